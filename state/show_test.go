package state_test

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// runShowCommand prints what the effects so far have put on screen or in storage.
func (h *testHost) runShowCommand(l commandLine) bool {
	id := h.getConversationID(l)
	c := h.screen.Conversation(id)
	switch l.command {
	case "show":
		h.printConversation(id)
	case "frame":
		h.printLine("%s of %d%s", h.formatWindow(id), c.Total, formatFlags(map[string]bool{
			"complete": c.Complete, "loading": c.Loading, "not loaded": !c.Loaded, c.Workspace: c.Workspace != "",
			fmt.Sprint("started at ", c.StartedAt): c.StartedAt != 0,
		}))
	case "link":
		h.printLine("reconnecting %t, wait reason %q", c.Reconnecting, c.WaitReason.Names()[c.WaitReason])
	case "files":
		var files []string
		for _, item := range c.Artifacts() {
			files = append(files, fmt.Sprint(item.Path, " ", item.Status.Names()[item.Status], " ", item.Rows,
				formatFlags(map[string]bool{"outside": item.Outside, "opens": item.Openable})))
		}
		h.printLine("files%s: %s", formatFlags(map[string]bool{"partial": !c.Complete}), joinWords(files, ", "))
	case "mark": // remembers the keys on screen
		h.marked = map[int]bool{}
		for _, r := range c.Rows() {
			h.marked[r.Key] = true
		}
	case "kept": // lists the rows that still have a marked key
		h.printLine("kept: %s", formatRowList(slices.DeleteFunc(c.Rows(), func(r screen.Row) bool { return !h.marked[r.Key] })))
	case "timers":
		var due []string
		for at, afterMs := range h.timers {
			due = append(due, fmt.Sprintf("%s %d ms", at.kind.Names()[at.kind], afterMs))
		}
		slices.Sort(due)
		h.printLine("timers: %s", joinWords(due, ", "))
	case "stored":
		var kinds []string
		for _, at := range h.listStorageKeys() {
			kinds = append(kinds, at.conversation+"/"+formatRecord(h.storage[at]))
		}
		h.printLine("stored: %s", joinWords(kinds, ", "))
	case "status":
		s := h.getStatus()
		h.printLine("conversations %d, rows %d, tickets %d, turns %d, messages %d, notes %d",
			s.Conversations, s.Rows, s.Tickets, s.Turns, s.Messages, s.Notes)
	case "log":
		for _, decision := range h.getStatus().Decisions {
			h.printLine("%d: %s", decision.Conversation, decision.Description)
		}
	default:
		return false
	}
	return true
}

func (h *testHost) getStatus() *effect.Status {
	effects, err := h.machine.Step(&event.Inspect{})
	require.NoError(h.t, err)
	same, err := h.shadowMachine.Step(&event.Inspect{})
	require.NoError(h.t, err)
	require.Equal(h.t, same, effects)
	return effects[0].(*effect.Status)
}

func (h *testHost) printConversation(id string) {
	c := h.screen.Conversation(id)
	parts := []string{h.formatRows(id)}
	if c.Busy {
		parts = append(parts, strings.TrimSpace("busy "+c.Stream))
	}
	if c.StreamError != "" {
		parts = append(parts, "stream error "+quoteText(c.StreamError))
	}
	if c.OlderCursor != "" {
		parts = append(parts, "older "+c.OlderCursor)
	}
	for _, item := range c.Interactions {
		parts = append(parts, strings.TrimSpace(item.State.Names()[item.State]+" "+item.ID+" "+item.Answer))
	}
	if c.Error != "" {
		parts = append(parts, "error "+quoteText(c.Error))
	}
	if !c.Draft.IsEmpty() {
		parts = append(parts, "draft "+formatContent(c.Draft))
	}
	for _, msg := range c.Queue {
		parts = append(parts, "queued "+formatContent(msg.Content)+formatFlags(map[string]bool{"paused": msg.Paused}))
	}
	for _, msg := range c.Unsent {
		parts = append(parts, "unsent "+formatContent(msg.Content))
	}
	h.printLine("%s: %s", quoteText(id), strings.Join(parts, "; "))
}

func (h *testHost) formatWindow(id string) string {
	if c := h.screen.Conversation(id); c.Start < c.End {
		return fmt.Sprintf("rows %d..%d", c.Start, c.End-1)
	}
	return "no rows"
}

func (h *testHost) formatRows(id string) string {
	return formatRowList(h.screen.Conversation(id).Rows())
}

// formatLoadedRows lists every stored row, in the window or not.
func (h *testHost) formatLoadedRows(id string) string {
	c := h.screen.Conversation(id)
	var rows []screen.Row
	for index := range c.Total {
		if stored, _ := c.GetStoredRow(index); stored != nil {
			rows = append(rows, screen.Row{Status: screen.Stored, Index: index, Role: stored.Role, Text: stored.Text, Stored: stored})
		}
	}
	return formatRowList(rows)
}

// formatRowList writes rows as scripts do. A local row has its status in brackets, and the segments of
// an answer are joined by +, with reasoning in braces a tool call in angle brackets and an opaque part in parentheses.
func formatRowList(rows []screen.Row) string {
	var words []string
	first, last := -1, -1
	for _, r := range rows {
		if r.Status != screen.Stored || r.Text != newFillerRow(r.Index).Text {
			first, words = -1, append(words, formatRow(r))
			continue
		}
		if first < 0 || r.Index != last+1 {
			first, words = r.Index, append(words, "")
		}
		last = r.Index
		words[len(words)-1] = fmt.Sprintf("%d..%d", first, last)
	}
	return joinWords(words, " ")
}

func formatRow(r screen.Row) string {
	prefix := [...]string{transcript.Other: "s:", transcript.User: "u:", transcript.Assistant: "a:", transcript.Tool: "t:"}[r.Role]
	switch r.Status {
	case screen.Gap:
		return "[gap]"
	case screen.Stored:
		text := quoteText(r.Text)
		for _, call := range r.Stored.Calls {
			text = strings.TrimPrefix(text+"+<"+call.ID+">", `""+`)
		}
		return prefix + text
	}
	parts := append([]string{quoteText(r.Text)}, r.Attachments...)
	if r.Role == transcript.Assistant {
		parts = nil
		for _, segment := range r.Segments {
			parts = append(parts, formatSegment(segment))
		}
	}
	status := []string{r.Status}
	if r.Local.Ending != record.NotEnded {
		status = append(status, r.Local.Ending.Names()[r.Local.Ending])
	}
	if r.Local.Error != "" {
		status = append(status, quoteText(r.Local.Error))
	}
	if r.Local.Tracked {
		status = append(status, r.Local.Outcome.Names()[r.Local.Outcome])
	}
	return prefix + strings.Join(parts, "+") + "[" + strings.Join(status, ",") + "]"
}

func formatSegment(s record.Segment) string {
	switch {
	case s.Kind == record.Text:
		return quoteText(s.Text)
	case s.Kind == record.Reasoning:
		return "{" + s.Text + "}"
	case s.Kind == record.Opaque:
		return "(" + s.Name + " " + s.Args + ")"
	case s.Partial:
		return "<" + s.ID + " input " + s.Text + ">"
	case s.Failed:
		return "<" + s.ID + " failed>"
	case s.Done:
		return "<" + s.ID + ">"
	}
	return "<" + s.ID + " running>"
}

func formatContent(c record.Content) string {
	text := strconv.Quote(c.Text)
	for _, file := range c.Files {
		text += " " + file.Name + formatFlags(map[string]bool{"elsewhere": file.ID == "", "uploaded": file.Receipt != ""})
	}
	return text
}

func formatRecord(r *record.Record) string {
	switch {
	case r.MovedTo != "":
		return "moved to " + r.MovedTo
	case r.Draft != nil:
		return "draft " + formatContent(r.Draft.Content)
	case r.Message != nil:
		return r.Message.Stage.Names()[r.Message.Stage] + " " + formatContent(r.Message.Content)
	case r.Turn != nil:
		return "turn " + r.Turn.Stream
	case r.Chunk != nil:
		text := fmt.Sprintf("chunk %d..%d", r.Chunk.From+1, r.Chunk.To)
		for _, part := range r.Chunk.Parts {
			text += " " + formatSegment(part.Segment)
		}
		return text
	case r.Note != nil:
		return strings.TrimSpace("note " + r.Note.JSON)
	case r.Interaction != nil:
		return "interaction " + r.Interaction.ID
	case r.Command != nil:
		return "command " + r.Command.Text
	}
	return "file " + r.File.Name
}

var plain = regexp.MustCompile(`^[\w/.]+$`)

func quoteText(text string) string {
	if plain.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

func formatFlags(all map[string]bool) string {
	maps.DeleteFunc(all, func(_ string, set bool) bool { return !set })
	if len(all) == 0 {
		return ""
	}
	return " (" + strings.Join(slices.Sorted(maps.Keys(all)), ", ") + ")"
}

func joinWords(words []string, separator string) string {
	if len(words) == 0 {
		return "none"
	}
	return strings.Join(words, separator)
}
