package state_test

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

type row = transcript.Row

// session is what the server holds of one conversation.
type session struct {
	rows          []row
	running       event.Running
	draft         record.Content
	workspace     string
	acceptedSends []event.AcceptedSend
}

// pendingOperation is a ticket that the test holds. reply is set once the server has been read for it.
type pendingOperation struct {
	name, conversation    string
	ticket, limit, before int
	cursor                string
	reply                 *event.Commit
}

type stream struct {
	conversation string
	seq          int
}

func (h *testHost) getSession(id string) *session {
	if h.server[id] == nil {
		h.server[id] = &session{}
	}
	return h.server[id]
}

// readServer reads the server as it is now.
func (h *testHost) readServer(read *pendingOperation, l commandLine) {
	s := h.getSession(read.conversation)
	from, to := 0, len(s.rows)
	if read.before > 0 {
		to = min(to, read.before)
	}
	for left := read.limit; left > 0 && !l.hasWord("unpaged"); left-- {
		if left == read.limit {
			from = to
		}
		for from = max(from-1, 0); from > 0 && s.rows[from].Role == transcript.Tool; {
			from--
		}
	}
	if span := spanPattern.FindStringSubmatch(l.options["rows"]); span != nil {
		from, to = parseInt(h.t, span[1]), parseInt(h.t, span[2])+1
	}
	if h.cursorRows > 0 {
		if read.cursor != "" {
			to = parseInt(h.t, read.cursor)
		}
		from = max(to-h.cursorRows, 0)
	}
	running, draft := s.running, s.draft
	read.reply = &event.Commit{Ticket: read.ticket, Running: &running, Draft: &draft, Workspace: s.workspace}
	read.reply.KeyScope, read.reply.AcceptedSends = h.keyScope, s.acceptedSends
	if h.omitsStatus {
		read.reply.Running = nil
	}
	if l.hasWord("bare") {
		read.reply = &event.Commit{Ticket: read.ticket}
	}
	if !l.hasWord("norows") {
		read.reply.Page = &event.Page{
			Offset: l.getNumber("offset", from), Count: to - from, Total: l.getNumber("total", len(s.rows)),
			Rows: slices.Clone(s.rows[from:to]),
		}
	}
	if page := read.reply.Page; page != nil && h.cursorRows > 0 {
		if page.Offset, page.Total, page.Cursor = 0, -1, (&event.Cursor{Before: read.cursor}); from > 0 {
			page.Cursor.Older = strconv.Itoa(from)
		}
	}
}

var (
	spanPattern = regexp.MustCompile(`^(\d+)\.\.(\d+)$`)
	rowPattern  = regexp.MustCompile(`^([a-z]+):(` + quoted + `|[^|]*)(.*)$`)
	roles       = map[string]transcript.Role{"u": transcript.User, "a": transcript.Assistant, "t": transcript.Tool, "s": transcript.Other}
)

// newFillerRow is the row that a span such as 0..99 puts at an index: prompts and answers in turn.
func newFillerRow(index int) row {
	return row{Role: transcript.User + transcript.Role(index%2), Text: "row " + strconv.Itoa(index)}
}

// parseRows reads spans, and rows such as u:hi, a:"good day", t:result and s:system.
// Details follow a row after bars: u:hi|stamp=100|active, a:|call=t1|write=x.md, t:ok|of=t1.
func (h *testHost) parseRows(words []string) (rows []row) {
	for _, word := range words {
		if span := spanPattern.FindStringSubmatch(word); span != nil {
			for i := parseInt(h.t, span[1]); i <= parseInt(h.t, span[2]); i++ {
				rows = append(rows, newFillerRow(i))
			}
			continue
		}
		parts := rowPattern.FindStringSubmatch(word)
		require.NotNil(h.t, parts, "not a row: %s", word)
		l := commandLine{t: h.t, words: strings.Split(parts[3], "|"), options: map[string]string{}}
		for _, detail := range l.words {
			name, value, _ := strings.Cut(detail, "=")
			l.options[name] = value
		}
		r := row{
			Role: roles[parts[1]], Text: unquoteWord(h.t, parts[2]), ID: l.getNumber("id", 0), Stamp: l.getStamp(),
			MessageID: l.options["message"], Turn: l.options["turn"], ResultOf: l.options["of"],
			Clipped: l.hasWord("clipped"), Failed: l.hasWord("failed"), Active: l.hasWord("active"),
		}
		// With cursors, a row's text is its default id.
		if h.cursorRows > 0 && r.MessageID == "" && !l.hasWord("anonymous") {
			r.MessageID = r.Text
		}
		if id := l.options["call"]; id != "" {
			r.Calls = []artifact.Call{newToolCall(id, l)}
			r.Calls[0].Done = l.hasWord("answered")
		}
		rows = append(rows, r)
	}
	return rows
}

func newToolCall(id string, l commandLine) artifact.Call {
	switch {
	case l.options["write"] != "":
		return artifact.Call{ID: id, Name: "write_file", Args: `{"path":` + strconv.Quote(l.options["write"]) + `}`}
	case l.options["delete"] != "":
		return newPatchCall(id, "*** Delete File: "+l.options["delete"])
	case l.options["patch"] != "":
		return newPatchCall(id, "*** Update File: "+strings.Join(l.getList("patch"), "\n*** Update File: "))
	}
	return artifact.Call{ID: id, Name: "terminal"}
}

func newPatchCall(id, patch string) artifact.Call {
	return artifact.Call{ID: id, Name: "patch", Args: `{"mode":"patch","patch":` + strconv.Quote(patch) + `}`}
}
