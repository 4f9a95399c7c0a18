package state_test

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// getConversationID is the conversation that a command is for: the one on screen, unless in= names another.
func (h *testHost) getConversationID(l commandLine) string {
	if id, given := l.options["in"]; given {
		return id
	}
	return h.current
}

func (h *testHost) runHostCommand(l commandLine) bool {
	switch l.command {
	case "host": // [connected] [drafts] [stores] [ids] [nostatus] [cursors=]: begins again with an empty host
		h.resetHost(event.Configure{Connected: l.hasWord("connected"), SavesDrafts: l.hasWord("drafts"), Stores: l.hasWord("stores")})
		if h.omitsStatus, h.cursorRows = l.hasWord("nostatus"), l.getNumber("cursors", 0); l.hasWord("ids") {
			h.promptCount = 0
		}
	case "tab": // NAME: turns to a tab, and loads it if it is new
		if h.tab = h.tabs[l.getWord(0)]; h.tab == nil {
			h.loadTab(l.getWord(0))
			h.restoreRecords()
		}
	case "gone": // NAME: says that a tab has closed, though it has not
		h.sendEvent(&event.TabClosed{Tab: h.tabs[l.getWord(0)].id})
	case "claimed": // TEXT: grants a claim that was not made
		h.sendEvent(&event.ClaimResolved{Address: newAddress(h.current), Key: "message/" + h.messages[l.getWord(0)].id + "/", Granted: true})
	case "reload": // [same] [slowly]: loses the writes that wait, and with same keeps the last tab's id
		if l.hasWord("same") {
			h.loads--
		}
		if h.loadTab(h.closeTab()); !l.hasWord("slowly") {
			h.restoreRecords()
		}
	case "restore": // after reload slowly
		h.restoreRecords()
	case "close":
		h.closeTab()
	case "online", "offline":
		h.sendEvent(&event.Online{Online: l.command == "online"})
	case "wait": // SECONDS: moves the clock, and fires nothing
		h.nowMs += float64(parseInt(h.t, l.getWord(0))) * 1000
	case "wake": // draft|retry|command|stream|send
		kind, _ := parseEnum[event.Timer](l.getWord(0))
		if !h.fireTimer(timer{h.getConversationID(l), kind}) {
			h.printLine("no %s timer", l.getWord(0))
		}
	case "flush": // [now]: fires the flush timer, or does not wait for it
		if l.hasWord("now") {
			h.sendEvent(&event.Flush{})
		} else if !h.fireTimer(timer{kind: event.FlushTimer}) {
			h.printLine("no flush timer")
		}
	case "hear": // what other tabs have written
		h.receiveBroadcasts()
	case "sync":
		h.syncTabs()
	case "unstore": // TEXT [exactly]: loses the records whose keys hold it
		for _, at := range h.listStorageKeys() {
			if at.key == l.getWord(0) || !l.hasWord("exactly") && strings.Contains(at.key, l.getWord(0)) {
				delete(h.storage, at)
			}
		}
	default:
		return false
	}
	return true
}

// runServerCommand changes the server, and tells no tab.
func (h *testHost) runServerCommand(l commandLine) bool {
	s := h.getSession(h.getConversationID(l))
	switch l.command {
	case "server": // ROWS: replaces the transcript
		s.rows = h.parseRows(l.words)
	case "append": // ROWS
		s.rows = append(s.rows, h.parseRows(l.words)...)
	case "running": // STREAM PROMPT [stamp=] [files=] [prompt=] [answer=] [continues]
		s.running = event.Running{Stream: l.getWord(0), Prompt: l.getWord(1), StartedAt: l.getStamp(), Attachments: l.getList("files")}
		s.running.PromptID, s.running.AnswerID, s.running.Continues = l.options["prompt"], l.options["answer"], l.hasWord("continues")
		h.getStream(l).conversation = h.getConversationID(l)
	case "idle": // [ROWS]: stores the rows and ends the turn
		s.rows, s.running = append(s.rows, h.parseRows(l.words)...), event.Running{}
	case "remote": // TEXT [files=] [size=]: another device's draft
		s.draft = record.Content{Text: l.getWord(0)}
		for _, name := range l.getList("files") {
			s.draft.Files = append(s.draft.Files, record.File{Name: name, Size: l.getNumber("size", 1)})
		}
	case "scope": // SCOPE: the proxy has started or restarted, and sends have keys from now on
		h.keyScope, s.acceptedSends = l.getWord(0), nil
	case "listed": // KEY stream= [stamp=]: reads list the key as accepted
		s.acceptedSends = append(s.acceptedSends, event.AcceptedSend{Key: l.getWord(0), StreamID: l.options["stream"], StartedAt: l.getStamp()})
	case "workspace":
		s.workspace = l.getWord(0)
	default:
		return false
	}
	return true
}

func (h *testHost) runHistoryCommand(l commandLine) bool {
	owner := newAddress(h.getConversationID(l))
	switch l.command {
	case "open": // ID [rows=]
		h.current = l.getWord(0)
		h.sendEvent(&event.Open{Address: newAddress(h.current), Rows: l.getNumber("rows", 0)})
	case "load": // ID [ROWS]: opens a conversation and quietly reads its newest page
		h.runSilently(func() {
			if len(l.words) > 1 {
				h.getSession(l.getWord(0)).rows = h.parseRows(l.words[1:])
			}
			h.runCommand("open %s", l.words[0])
			if !h.capabilities.Connected {
				h.runCommand("ticket newest")
				h.operations[len(h.operations)-1].limit = 30
			}
			h.runCommand("settle")
		})
	case "settle": // quietly answers the core's reads, until it asks for no more
		for round := 0; ; round++ {
			at := slices.IndexFunc(h.operations, func(read *pendingOperation) bool { return isCoreRead(read.name) })
			if at < 0 {
				break
			}
			require.Less(h.t, round, 20, "the reads never end")
			h.runSilently(func() { h.runCommand("commit %s in=%q", h.operations[at].name, h.operations[at].conversation) })
		}
	case "rename": // ID
		h.sendEvent(&event.Rename{Address: owner, To: l.getWord(0)})
	case "changed": // another client's change is announced
		h.sendEvent(&event.ChangeReported{Address: owner})
	case "delete":
		h.sendEvent(&event.Delete{Address: owner})
	case "want": // NEED
		need, _ := parseEnum[event.Need](l.getWord(0))
		h.sendEvent(&event.RequestRows{Address: owner, Need: need})
	case "ticket": // NAME [kind=] [share=] [stream=]
		kind, _ := parseEnum[ticket.Kind](l.options["kind"])
		id := h.sendEvent(&event.TakeTicket{Address: owner, Kind: kind, Share: l.options["share"], Stream: l.options["stream"]}).Ticket
		if at := slices.IndexFunc(h.operations, func(other *pendingOperation) bool { return other.ticket == id }); at >= 0 {
			h.printLine("%s shares %s", l.getWord(0), h.operations[at].name)
		}
		h.operations = append(h.operations, &pendingOperation{name: l.getWord(0), conversation: owner.Conversation, ticket: id})
	case "read": // NAME [rows=] [total=] [bare] [norows] [unpaged]: the server answers, but the reply is held
		h.readServer(h.findOperation(l), l)
	case "commit": // NAME [slice=] [unsaid], and the options of read
		h.commitOperation(l)
	case "fail": // NAME [final] [unreadable]
		read := h.findOperation(l)
		h.endOperation(read)
		failure := &event.Fail{Ticket: read.ticket, Error: "no route"}
		failure.Unreadable = l.hasWord("unreadable")
		if l.hasWord("final") {
			failure.Status = 404
		}
		if answer := h.sendEvent(failure); answer != nil {
			h.printLine("failure %s", formatVerdict(answer))
		}
	default:
		return false
	}
	return true
}

func isCoreRead(name string) bool { return name == "newest" || name == "older" || name == "whole" }

// findOperation finds the oldest ticket with a name. The core's own are named newest, older and whole.
func (h *testHost) findOperation(l commandLine) *pendingOperation {
	_, anyOwner := l.options["in"]
	at := slices.IndexFunc(h.operations, func(read *pendingOperation) bool {
		return read.name == l.getWord(0) && (!anyOwner || read.conversation == l.options["in"])
	})
	require.GreaterOrEqual(h.t, at, 0, "nothing named %s is under way; output so far:\n%s", l.getWord(0), &h.out)
	return h.operations[at]
}

// endOperation leaves the test's own tickets loaded, so that a script can try one twice.
func (h *testHost) endOperation(read *pendingOperation) {
	if isCoreRead(read.name) {
		h.operations = slices.DeleteFunc(h.operations, func(other *pendingOperation) bool { return other == read })
	}
}

func (h *testHost) commitOperation(l commandLine) {
	read := h.findOperation(l)
	if read.reply == nil {
		h.readServer(read, l)
	}
	reply := *read.reply
	input := screen.GetInput(&reply)
	if span := spanPattern.FindStringSubmatch(l.options["slice"]); span != nil {
		page := *reply.Page
		page.From = parseInt(h.t, span[1]) - page.Offset
		page.Rows, reply.Page = page.Rows[page.From:parseInt(h.t, span[2])+1-page.Offset], &page
	}
	if reply.Page == nil || reply.Page.From == 0 {
		h.endOperation(read)
	}
	if answer := h.sendEventWithInput(&reply, input); answer != nil && !l.hasWord("unsaid") {
		shown := read.conversation
		if answer.Visible {
			shown = h.current
		}
		h.printLine("%s: %s", formatVerdict(answer), h.formatWindow(shown))
	}
}

func formatVerdict(answer *effect.Answer) string {
	text := answer.Verdict.Names()[answer.Verdict]
	switch {
	case !answer.Visible:
		return text + " off screen"
	case !answer.Current:
		return text + " from an earlier visit"
	}
	return text
}

func (h *testHost) runInputCommand(l commandLine) bool {
	owner := newAddress(h.getConversationID(l))
	msg := h.messages[l.getWord(0)]
	step, moves := parseEnum[event.Step](l.command)
	switch l.command {
	case "type": // TEXT [base=]
		base, late := l.options["base"]
		h.sendEvent(&event.Edit{Address: owner, Text: l.getWord(0), Late: late, Base: base})
	case "attach": // NAME
		h.sendEvent(&event.Attach{Address: owner, File: record.File{ID: l.getWord(0), Name: l.getWord(0), Size: 1}})
	case "detach": // NAME
		h.sendEvent(&event.Detach{Address: owner, File: l.getWord(0)})
	case "saved": // [failed]: answers the oldest write of a draft
		require.NotEmpty(h.t, h.saves, "no draft is being saved; output so far:\n%s", &h.out)
		save := h.saves[0]
		if h.saves = h.saves[1:]; !l.hasWord("failed") {
			stored := record.Content{Text: save.Text, Files: slices.Clone(save.Files)}
			for i := range stored.Files {
				stored.Files[i].ID = ""
			}
			h.getSession(save.Conversation).draft = stored
		}
		h.sendEvent(&event.DraftSaved{Address: newAddress(save.Conversation), Saved: !l.hasWord("failed")})
	case "hold": // [TEXT]: takes custody of the draft, or of a text that is not in the composer
		h.holdMessage(owner, l.getWord(0))
	case "send", "queue": // [TEXT] [options=]: types the text if there is one, and sends the draft
		if len(l.words) > 0 {
			h.sendEvent(&event.Edit{Address: owner, Text: l.getWord(0)})
		}
		if !h.holdMessage(owner, "") {
			break
		}
		if h.capabilities.Connected || l.command == "queue" {
			h.runCommand("submit text=%q", l.options["options"])
		} else {
			h.runCommand("post")
		}
	case "start": // STREAM TEXT [stamp=]: quietly sends, and is accepted
		h.runCommand("quietly send %s in=%q", l.words[1], owner.Conversation)
		h.runCommand("quietly accept stream=%s stamp=%s", l.getWord(0), l.options["stamp"])
	case "uploaded": // [TEXT] file=
		h.sendEvent(&event.Uploaded{Address: newAddress(msg.conversation), Message: msg.id, File: l.options["file"], Receipt: "receipt"})
	case "accept": // [TEXT] stream= [stamp=] [turn=] [late]: with late, the server is left as it is
		id := l.options["stream"]
		if h.streams[id] == nil {
			h.streams[id] = &stream{conversation: msg.conversation}
		}
		if !l.hasWord("late") {
			h.getSession(msg.conversation).running = event.Running{Stream: id, Prompt: h.getMessageText(msg), StartedAt: l.getStamp()}
		} else {
			msg = h.messages[""]
		}
		h.printIfOffScreen(h.sendEvent(&event.Accept{
			Address: newAddress(msg.conversation), Message: msg.id, Stream: id, TurnID: l.options["turn"], StartedAt: l.getStamp(),
		}))
	case "revise": // TEXT to=
		h.rememberMessage(msg.conversation, msg.id, l.options["to"])
		h.sendEvent(&event.EditQueued{Address: newAddress(msg.conversation), Message: msg.id, Text: l.options["to"]})
	case "reorder": // TEXT place=
		h.sendEvent(&event.MoveQueued{Address: newAddress(msg.conversation), Message: msg.id, Index: l.getNumber("place", 0)})
	case "combine": // TEXT... to=
		e := &event.Combine{Address: owner, Text: l.options["to"]}
		for i := range l.words {
			e.Messages = append(e.Messages, h.messages[l.getWord(i)].id)
		}
		h.rememberMessage(msg.conversation, msg.id, e.Text)
		h.sendEvent(e)
	case "failure": // [TEXT] status= [notbusy] [undelivered] [key=honoured|expired]: fails a send, and prints what the core decided
		failure := &event.Failure{Status: float64(l.getNumber("status", 0)), NotBusy: l.hasWord("notbusy"), Unsent: l.hasWord("undelivered")}
		failure.KeyStatus, _ = parseEnum[event.KeyStatus](l.options["key"])
		if answer := h.sendEvent(&event.AdvanceMessage{Address: newAddress(msg.conversation), Message: msg.id, Failure: failure}); answer != nil {
			h.printLine("send %s", answer.Disposition.Names()[answer.Disposition])
		}
	case "resume":
		h.sendEvent(&event.Resume{Address: owner})
	case "stop":
		h.sendEvent(&event.Stop{Address: owner})
	default: // STEP [TEXT] [text=]: prepare, post, submit, refused, lost, busy, discard, recall or sendNow
		if moves {
			text := l.options["text"]
			if step == event.Post {
				text = cmp.Or(text, h.getMessageText(msg))
			}
			h.printIfOffScreen(h.sendEvent(&event.AdvanceMessage{Address: newAddress(msg.conversation), Message: msg.id, Step: step, Text: text}))
		}
		return moves
	}
	return true
}

func (h *testHost) holdMessage(owner event.Address, given string) bool {
	e, text := &event.Hold{Address: owner}, h.screen.Conversation(owner.Conversation).Draft.Text
	if given != "" {
		e.Content, text = &record.Content{Text: given}, given
	}
	answer := h.sendEvent(e)
	if h.printIfOffScreen(answer); answer != nil {
		h.rememberMessage(owner.Conversation, answer.ID, text)
	}
	return answer != nil
}

func (h *testHost) printIfOffScreen(answer *effect.Answer) {
	if answer != nil && !answer.Visible {
		h.printLine("off screen")
	}
}

func (h *testHost) getMessageText(msg qualifiedID) string {
	for text, other := range h.messages {
		if other == msg && text != "" {
			return text
		}
	}
	return ""
}

func (h *testHost) getStream(l commandLine) *stream {
	if h.streams[l.getWord(0)] == nil {
		h.streams[l.getWord(0)] = &stream{conversation: h.getConversationID(l)}
	}
	return h.streams[l.getWord(0)]
}

func (h *testHost) runStreamCommand(l commandLine) bool {
	kind, pushes := parseEnum[event.StreamKind](l.command)
	switch {
	case l.command == "unlink": // STREAM [error=] [status=]
		e := &event.StreamClosed{Address: newAddress(h.getStream(l).conversation), Stream: l.getWord(0), Error: l.options["error"]}
		if e.Error != "" {
			e.Failure = &event.Failure{Status: float64(l.getNumber("status", 0))}
		}
		h.sendEvent(e)
	case l.command == "respond": // ID [stream=] [answer=]: answers an interaction, and the server takes the answer
		h.sendEvent(&event.Respond{Address: newAddress(h.current), ID: l.getWord(0)})
		h.sendEvent(&event.ResponseSent{Address: newAddress(h.current), ID: l.getWord(0), Stream: l.options["stream"], Answer: l.options["answer"]})
	case l.command == "undo": // ROW: begins an undo of the prompt at that index of the screen
		key := h.screen.Conversation(h.current).Rows()[parseInt(h.t, l.getWord(0))].Key
		h.sendEvent(&event.Rewrite{Address: newAddress(h.current), Kind: event.Undo, Key: key})
	case l.command == "rewritten":
		h.sendEvent(&event.RewriteReplied{Address: newAddress(h.current)})
	case l.command == "finish": // STREAM [TEXT]: a last token, and an ending that carries the transcript
		id, owner := l.getWord(0), h.getStream(l).conversation
		s := h.getSession(owner)
		s.rows = append(s.rows,
			row{Role: transcript.User, Text: s.running.Prompt, Stamp: s.running.StartedAt},
			row{Role: transcript.Assistant, Text: l.getWord(1)})
		s.running = event.Running{}
		h.runCommand("token %s %q", id, l.getWord(1))
		h.runCommand("done %s final", id)
		name := "final" + strconv.Itoa(len(h.operations))
		h.runCommand("ticket %s kind=final stream=%s in=%q", name, id, owner)
		h.runCommand("commit %s bare unsaid", name)
	case pushes:
		h.pushEvent(kind, l)
	default:
		return false
	}
	return true
}

// pushEvent is KIND STREAM [TEXT] [seq=] [numbered] [id=] [write=] [message=] [final] [error], or done STREAM ROWS [waits=],
// or snapshot STREAM SEGMENTS, where a segment is a text or <CALL>.
// It prints the verdict of an event that is not applied.
func (h *testHost) pushEvent(kind event.StreamKind, l commandLine) {
	s := h.getStream(l)
	e := &event.Stream{Conversation: s.conversation, Stream: l.getWord(0), Kind: kind, Seq: l.getNumber("seq", s.seq+1)}
	if _, given := l.options["in"]; given {
		e.Conversation = l.options["in"]
	}
	if e.Seq > 0 {
		s.seq = e.Seq
	}
	switch {
	case l.hasWord("final"):
		e.Detail = &event.StreamDetail{Final: true}
	case kind == event.Done:
		e.Detail = &event.StreamDetail{Rows: h.parseRows(l.words[1:])}
		for _, id := range l.getList("waits") {
			e.Detail.Approvals = append(e.Detail.Approvals, event.Interaction{ID: id, JSON: "{}"})
		}
	case kind == event.Part:
		e.Detail = &event.StreamDetail{Name: l.getWord(1), Args: l.getWord(2), ID: l.options["id"]}
	case kind == event.Snapshot:
		e.Detail = &event.StreamDetail{}
		for _, word := range l.words[1:] {
			segment := record.Segment{Text: word}
			if id := strings.Trim(word, "<>"); id != word {
				segment = record.Segment{Kind: record.Tool, ID: id, Name: "terminal"}
			}
			e.Detail.Segments = append(e.Detail.Segments, segment)
		}
	case kind == event.ToolStarted || kind == event.ToolDone:
		call := newToolCall(l.options["id"], l)
		e.Text, e.Detail = l.getWord(1), &event.StreamDetail{ID: call.ID, Name: call.Name, Args: call.Args, Failed: l.hasWord("error")}
		if kind == event.ToolDone && call.Args == "" && call.ID != "" {
			e.Detail.Name = ""
		}
	default:
		e.Text, e.Segment = l.getWord(1), l.options["id"]
	}
	if e.Numbered = l.hasWord("numbered"); l.options["message"] != "" {
		e.Detail = cmp.Or(e.Detail, &event.StreamDetail{})
		e.Detail.MessageID = l.options["message"]
	}
	if answer := h.sendEvent(e); answer != nil && answer.Verdict != ticket.Applied {
		answer.Current = true
		h.printLine("%s %s", l.command, formatVerdict(answer))
	}
}

func (h *testHost) runNoteCommand(l commandLine) bool {
	owner := newAddress(h.getConversationID(l))
	switch l.command {
	case "note", "command": // TEXT [as=]: a client-only row; a command's outcome is tracked
		e := &event.Note{Address: owner, JSON: l.getWord(0), NowMs: h.nowMs}
		if l.command == "command" {
			e.Command = e.JSON
		}
		answer := h.sendEvent(e)
		h.printIfOffScreen(answer)
		h.notes[cmp.Or(l.options["as"], e.JSON)] = qualifiedID{owner.Conversation, answer.ID}
	case "unnote": // [NAME]
		h.sendEvent(&event.RemoveNote{Address: owner, ID: h.notes[l.getWord(0)].id})
	case "answered": // NAME STATE
		state, _ := parseEnum[outcome.State](l.getWord(1))
		h.sendEvent(&event.CommandAnswered{Address: newAddress(h.notes[l.getWord(0)].conversation), ID: h.notes[l.getWord(0)].id, State: state})
	case "observe": // [agent=] [session=] [restarted] [window=PARENT,ID,...] [switched] [results=ID:TEXT,...]
		e := &event.AgentObserved{Address: owner, Agent: l.options["agent"], Session: l.options["session"], Restarted: l.hasWord("restarted"), NowMs: h.nowMs}
		if path := l.getList("window"); len(path) > 0 {
			e.Window = &outcome.Window{Switched: l.hasWord("switched")}
			for i, id := range path[1:] {
				e.Window.Rows = append(e.Window.Rows, outcome.Node{ID: id, ParentID: path[i]})
			}
		}
		for _, result := range l.getList("results") {
			id, text, _ := strings.Cut(result, ":")
			e.Records = append(e.Records, outcome.Record{ID: id, Text: text, State: outcome.ResultObserved})
		}
		h.sendEvent(e)
	default:
		return false
	}
	return true
}
