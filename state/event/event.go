// Package event declares every input of the machine.
package event

import (
	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Event is a pointer to one of the structs in All.
type Event interface{ isEvent() }

// marker makes a struct incomparable, which spares the module its equality function.
type marker struct{ _ [0]func() }

func (*marker) isEvent() {}

// Address names a conversation. The empty id is the new conversation that the server has not named yet.
type Address struct {
	marker
	Conversation string
}

// GetConversationID returns the conversation that an event belongs to.
func (e *Address) GetConversationID() string { return e.Conversation }

// All lists the events. Their order is their number in a frame.
var All = []Event{
	&Stream{}, &Configure{}, &Online{}, &TimerFired{}, &Flush{}, &Inspect{},
	&Open{}, &Rename{}, &Delete{}, &RequestRows{},
	&TakeTicket{}, &PlanPage{}, &Commit{}, &Fail{}, &StreamClosed{}, &Stop{},
	&Edit{}, &Attach{}, &Detach{}, &DraftSaved{},
	&Hold{}, &AdvanceMessage{}, &Uploaded{}, &Accept{}, &EditQueued{}, &MoveQueued{}, &Combine{}, &Resume{},
	&Note{}, &RemoveNote{}, &CommandAnswered{}, &AgentObserved{},
	&Restore{}, &ClaimResolved{}, &TabClosed{},
	&Classify{}, &Stitch{}, &Sidebar{}, &AggregateMarkers{}, &Resolve{},
	&Rewrite{}, &RewriteReplied{}, &Respond{}, &ResponseSent{}, &EditInput{}, &CloseInput{}, &WorkspaceListed{},
	&ChangeReported{}, &IndexRows{},
}

// Configure says who the host is and what it can do.
type Configure struct {
	marker
	// Tab is unique to this machine among all that share its storage, now or later.
	Tab string
	// Connected hosts perform Read, Dispatch, Follow and Cancel.
	Connected   bool
	SavesDrafts bool
	Stores      bool
	// ListsWorkspace hosts perform ListWorkspace.
	ListsWorkspace bool
	// FileTools are the host's own tools that change files. They apply to the conversations that are created afterwards.
	FileTools []artifact.ToolDeclaration
}

// Online says whether the server can be reached.
type Online struct {
	marker
	Online bool
}

// Timer names what a SetTimer effect is for.
type Timer uint8

// The timers.
const (
	FlushTimer Timer = iota
	DraftTimer
	RetryTimer
	CommandTimer
	StreamTimer
	SendTimer
	RewriteTimer
)

// Names lists the timers in order of value.
func (Timer) Names() []string {
	return []string{"flush", "draft", "retry", "command", "stream", "send", "rewrite"}
}

// TimerFired answers a SetTimer effect.
type TimerFired struct {
	Address
	Timer Timer
	NowMs float64
}

// Flush asks for every pending write at once.
type Flush struct{ marker }

// Inspect asks for a Status effect.
type Inspect struct{ marker }

// Open begins a visit.
type Open struct {
	Address
	// Rows, unless zero, narrows the window to about that many of the newest rows.
	Rows int
}

// Rename says that a conversation got its first id or a new one.
type Rename struct {
	Address
	To string
}

// Delete removes a conversation and all that is stored for it.
type Delete struct{ Address }

// Need is a request for rows.
type Need uint8

// The needs.
const (
	Newest Need = iota
	Older
	Start
	Export
	ShowArtifacts
	HideArtifacts
)

// Names lists the needs in order of value.
func (Need) Names() []string {
	return []string{"newest", "older", "start", "export", "showArtifacts", "hideArtifacts"}
}

// RequestRows asks the core to read what a need requires.
type RequestRows struct {
	Address
	Need Need
}

// ChangeReported says that another client has changed a conversation. One that the machine does not hold is ignored.
type ChangeReported struct{ Address }

// TakeTicket asks for a ticket.
type TakeTicket struct {
	Address
	Kind ticket.Kind
	// Share, unless empty, is equal for identical reads.
	Share string
	// Stream is the one that a Final ticket ends.
	Stream string
}

// Running is the server's report of its current turn. An empty Stream says that it is idle.
type Running struct {
	Stream      string `js:"streamId"`
	Prompt      string
	Attachments []string
	StartedAt   float64
	// ByAgent means that the agent began the turn, and Prompt is its reason.
	ByAgent bool
	// PromptID, AnswerID and Continues are those of record.Turn.
	PromptID, AnswerID string
	Continues          bool
}

// Page is the rows of one read. A large one comes in slices, newest first, under one ticket.
type Page struct {
	Offset int
	Count  int
	// Total is negative if the server did not give it.
	Total int
	// Rows is the slice that begins From rows into the page. The slice from zero is the last.
	From int
	Rows []transcript.Row
	// Cursor, unless nil, replaces Offset and Total. Such a page comes in one slice, and each of its rows has an id.
	Cursor *Cursor
}

// Cursor positions a page of a server that gives no indexes.
type Cursor struct {
	// Before is the cursor that the page was requested with. It is empty for the newest page.
	Before string
	// Older is the cursor of the page above. It is empty at the start of the transcript.
	Older string
}

// PlanPage asks for Answer.RequiredRows before a page is committed in slices. It changes nothing.
type PlanPage struct {
	marker
	Ticket int
	Offset int
	Count  int
	// Running says that the result reports a running turn.
	Running bool
}

// Commit consumes a ticket with a result. A nil field is one that the result says nothing about.
type Commit struct {
	marker
	Ticket    int
	Page      *Page
	Running   *Running
	Draft     *record.Content
	Workspace string
	// Todos, unless empty, is the agent's task list as JSON.
	Todos                string
	Approvals, Questions *InteractionList
	// Revision identifies the end of the transcript, for a conditional rewrite.
	Revision string
	// KeyScope begins every idempotency key that AcceptedSends covers.
	KeyScope      string
	AcceptedSends []AcceptedSend
}

// IndexRows answers effect.RowsNeeded with the whole of each row.
type IndexRows struct {
	Address
	Indexes []int
	Rows    []transcript.Row
}

// AcceptedSend is the turn that the send with Key has started.
type AcceptedSend struct {
	Key       string
	StreamID  string
	TurnID    string
	StartedAt float64
}

// Fail consumes a ticket with a failure.
type Fail struct {
	marker
	Ticket int
	Error  string
	// Unreadable means that the result arrived and cannot be committed, so reading it again cannot help.
	Unreadable bool
	Failure
}

// StreamKind is the type of a stream event.
type StreamKind uint8

// The kinds of stream event.
const (
	Token StreamKind = iota
	Reasoning
	// Interim ends a segment. Its text, if any, was not streamed.
	Interim
	ToolStarted
	ToolDone
	// Reply holds the last reply, whole.
	Reply
	Done
	Stopped
	Failed
	// Other only moves the cursor.
	Other
	// Interrupted says that the turn's worker is dead, for the reason in its text. It is a Failed whose
	// stored copy is not final while the server still reports the turn as running.
	Interrupted
	// TodoList has the agent's task list, as JSON, in its text.
	TodoList
	// ToolInput appends its text to the arguments of the call that Segment names.
	ToolInput
	// Part adds an opaque part, or replaces the one with its name and id.
	Part
	// Snapshot replaces all segments.
	Snapshot
)

// IsToken reports whether an event of this kind appends its text to a segment.
func (k StreamKind) IsToken() bool { return k <= Reasoning || k == ToolInput }

// Names lists the kinds in order of value.
func (StreamKind) Names() []string {
	return []string{
		"token", "reasoning", "interim", "tool", "toolDone", "reply", "done", "stopped", "failed", "other", "interrupted", "todos",
		"toolInput", "part", "snapshot",
	}
}

// Stream is one event of a turn. Seq counts from 0 or 1; an event without one is always applied.
type Stream struct {
	marker
	Conversation string `wire:"borrowed"`
	Stream       string `wire:"borrowed"`
	Seq          int
	Kind         StreamKind
	Text         string `wire:"borrowed"`
	// Numbered tells a Seq of zero from none.
	Numbered bool
	// Segment, unless empty, is the id of the segment that a token extends, or that an Interim ends.
	Segment string `wire:"borrowed"`
	Detail  *StreamDetail
}

// StreamDetail is what tool events and endings carry.
type StreamDetail struct {
	ID     string
	Name   string
	Args   string
	Failed bool
	Meta   string
	// MessageID, unless empty, names the answer.
	MessageID string
	// Segments are those of a Snapshot.
	Segments []record.Segment
	// Approvals and Questions, on a Done event, are what the ended turn waits for.
	Approvals, Questions []Interaction
	// Rows is the turn's own transcript, without its prompt.
	Rows []transcript.Row
	// Final says that the whole transcript follows under a Final ticket.
	Final bool
	// These describe it, so that an ending is refused whole. A Total of zero is not checked.
	Offset, Count, Total int
	Workspace            string `wire:"borrowed"`
}

// StreamClosed says that a followed stream's connection has ended.
type StreamClosed struct {
	Address
	Stream string
	// Failure is nil unless the connection has ended with an error, whose message is Error.
	Failure *Failure
	Error   string
}

// Stop is the user's Stop.
type Stop struct{ Address }

// Edit replaces the draft's text.
type Edit struct {
	Address
	Text string
	// Late says that Text was made from Base, and the user may have typed since.
	Late bool
	Base string
}

// Attach adds a file to the draft.
type Attach struct {
	Address
	File record.File
}

// Detach removes a file from the draft.
type Detach struct {
	Address
	File string
}

// DraftSaved answers a SaveDraft effect.
type DraftSaved struct {
	Address
	Saved bool
}

// Hold takes custody of the draft, or of Content, which does not change the composer.
type Hold struct {
	Address
	Content *record.Content
}

// Step is an action on a message.
type Step uint8

// The steps of a message.
const (
	// Prepare shows the row, while the host uploads.
	Prepare Step = iota
	// Post shows the row and says that the request may leave.
	Post
	// Submit sends the message when it can go, and queues it until then.
	Submit
	// Refused is a failure that certainly started no turn.
	Refused
	// Lost is a failure that may have started one.
	Lost
	// Busy is a refusal because a turn is running.
	Busy
	// Discard ends custody of a message that the host has used, or removes a queued or unsent one.
	Discard
	// Recall moves a queued or unsent message into the draft.
	Recall
	// SendNow stops the running turn for a queued message.
	SendNow
)

// Names lists the steps in order of value.
func (Step) Names() []string {
	return []string{"prepare", "post", "submit", "refused", "lost", "busy", "discard", "recall", "sendNow"}
}

// AdvanceMessage applies one Step to a message.
type AdvanceMessage struct {
	Address
	Message string
	Step    Step
	// Text is the wire text for Post, and the host's options for Submit.
	Text string
	// Key, Request and PromptID, for Post, are those of record.Message.
	Key, Request, PromptID string
	// Failure, if given, decides the step.
	Failure *Failure
}

// Uploaded records that one of a message's files has arrived.
type Uploaded struct {
	Address
	Message string
	File    string
	Receipt string
}

// Accept says that the server started a turn for a message.
type Accept struct {
	Address
	Message   string
	Stream    string `js:"streamId"`
	TurnID    string
	StartedAt float64
	// PromptID, unless empty, is the server's message id of the prompt.
	PromptID string
}

// EditQueued changes a queued message's text.
type EditQueued struct {
	Address
	Message string
	Text    string
}

// MoveQueued moves a queued message to Index, which is clamped to the queue.
type MoveQueued struct {
	Address
	Message string
	Index   int
}

// Combine replaces queued messages by one that has Text and all their files. It keeps the id,
// position, options and paused state of the one that is first in the queue.
type Combine struct {
	Address
	Messages []string
	Text     string
}

// Resume lets a paused queue drain.
type Resume struct{ Address }

// Note adds a client-only row. With Command, the row's outcome is tracked.
type Note struct {
	Address
	JSON    string
	Command string
	Kind    record.RowKind
	// Text is that of a steer.
	Text  string
	NowMs float64
}

// RemoveNote removes one client-only row, or all if ID is empty.
type RemoveNote struct {
	Address
	ID string
}

// CommandAnswered is evidence that the host has tied to one command.
type CommandAnswered struct {
	Address
	ID    string
	State outcome.State
}

// AgentObserved is what a host sees of its agent, for commands whose results come only by transcript.
type AgentObserved struct {
	Address
	Agent     string
	Session   string
	Restarted bool
	Window    *outcome.Window
	Records   []outcome.Record
	NowMs     float64
}

// Stored is one record and its key. A nil Record is a deletion.
type Stored struct {
	Conversation string
	Key          string
	Record       *record.Record
}

// Restore brings records from storage at start, or from another tab as it writes them.
type Restore struct {
	marker
	Records []Stored
	Live    bool
	NowMs   float64
}

// ClaimResolved says whether a Store effect with Claim set was written.
type ClaimResolved struct {
	Address
	Key     string
	Granted bool
}

// TabClosed answers a WatchTab effect.
type TabClosed struct {
	marker
	Tab string
}
