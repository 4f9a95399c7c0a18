// Package effect declares every output of the machine: answers, view changes and work to do.
package effect

import (
	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Effect is a pointer to one of the structs in All.
type Effect interface{ isEffect() }

// marker makes a struct incomparable, which spares the module its equality function.
type marker struct{ _ [0]func() }

func (*marker) isEffect() {}

// Address names the conversation that an effect belongs to.
type Address struct {
	marker
	Conversation string
}

// All lists the effects. Their order is their number in a frame.
var All = []Effect{
	&TokenAppended{}, &Answer{}, &Status{},
	&PutRows{}, &Rekey{}, &Content{}, &Segments{}, &Layout{}, &Draft{}, &Outbox{}, &Artifacts{},
	&Renamed{}, &Evicted{}, &FileReleased{}, &Exported{},
	&Read{}, &SaveDraft{}, &Dispatch{}, &Follow{}, &Unfollow{}, &Cancel{},
	&Store{}, &SetTimer{}, &WatchTab{},
	&Classified{}, &Stitched{}, &SidebarBuilt{}, &MarkersAggregated{}, &Resolved{},
	&RequestRewrite{}, &RewriteEnded{}, &Interactions{}, &Inputs{}, &Todos{}, &ListWorkspace{}, &Resend{},
	&ShiftRows{}, &RowsNeeded{},
}

// TokenAppended says that the event's text extends the segment at Index of the answer with this key.
// It stands for an Applied answer too.
type TokenAppended struct {
	marker
	Key, Index int
}

// Answer is the reply to the event.
type Answer struct {
	marker
	Verdict ticket.Verdict
	// Visible says that the result's conversation is on screen.
	Visible bool
	// Current says that the user has not moved since the ticket was taken.
	Current bool
	Ticket  int
	// ID names a new message or note or, for PlanPage, the ticket's conversation.
	ID string
	// Disposition is set in the answer to a failed send.
	Disposition Disposition
	// RequiredRows answers PlanPage: the first slice must have at least this many of the newest rows.
	RequiredRows int
	// WholeRoles answers PlanPage too: the next slice must not abridge the text of rows with these roles.
	WholeRoles []transcript.Role
}

// Disposition is what the core decided to do with a failed send.
type Disposition uint8

// The dispositions.
const (
	NoDisposition Disposition = iota
	// SendQueued means that the message only waits for its turn.
	SendQueued
	// SendUnconfirmed means that the request may have arrived, and a read decides.
	SendUnconfirmed
	// SendReturned means that the message is in its draft, in the paused queue, or unsent.
	SendReturned
	// SendRetrying means that a Resend effect follows.
	SendRetrying
)

// Names lists the dispositions in order of value.
func (Disposition) Names() []string {
	return []string{"", "queued", "unconfirmed", "returned", "retrying"}
}

// Status is what the core holds and has decided. It has no text, ids, paths or file names.
type Status struct {
	marker
	Conversations, Rows, Tickets, Turns, Messages, Notes int
	Decisions                                            []Decision
}

// Decision is one entry of the log. Conversations are numbered in order of creation.
type Decision struct {
	Moment       int
	Conversation int
	Description  string `js:"what"`
}

// PutRows shows Count rows of the committed page, from Index, with keys that count up from Key.
// A key that was already there marks a new copy of the same row.
type PutRows struct {
	Address
	Index, Count, Key int
	// PageIndex is the index of the first of them among the page's rows.
	PageIndex int
}

// ShiftRows adds Count to the index of every stored row. A row whose index becomes negative is dropped.
type ShiftRows struct {
	Address
	Count int
}

// RowsNeeded asks for IndexRows at once, because the artifact index needs text that these rows of the committed page lack.
type RowsNeeded struct {
	Address
	Indexes, PageIndexes []int
}

// Rekey gives a stored row another key: that of the local row which it confirms, if there is one.
type Rekey struct {
	Address
	Index, Key int
}

// Content is the content of a local row. It comes before each Layout that brings the row on screen.
type Content struct {
	Address
	Key int
	// Text and Attachments make a prompt. JSON is a host's own message. With neither, it is an answer.
	Prompt      bool
	Text        string
	Attachments []string
	JSON        string
}

// Segments sets an answer's segments from an index on, and cuts them to Count.
type Segments struct {
	Address
	Key, From, Count int
	Segments         []record.Segment
}

// RowStatus is the state of a local row.
type RowStatus uint8

// The statuses of a local row.
const (
	// Sending is a prompt that the server has not accepted yet.
	Sending RowStatus = iota
	// Pending is accepted or finished, and waits for its stored copy.
	Pending
	// Live is an answer that is still growing.
	Live
	// Local is client-only.
	Local
)

// Names lists the statuses in order of value.
func (RowStatus) Names() []string { return []string{"sending", "pending", "live", "local"} }

// Row positions a row that the server has not stored.
type Row struct {
	Key int
	// Before is the index of the stored row that follows it.
	Before int
	Status RowStatus
	// ID names a note, or the message of a prompt that is still sending.
	ID      string
	Ending  record.Ending
	Error   string
	Tracked bool
	Outcome outcome.State
	Kind    record.RowKind
	// MessageID is the message id of a prompt or an answer, if it has one.
	MessageID string
}

// WaitReason says why a submitted message would be queued even if no turn were running.
type WaitReason uint8

// The wait reasons.
const (
	NoWait WaitReason = iota
	WaitOffline
	WaitRewrite
	// WaitInterrupted means that the server still reports an interrupted turn as running.
	WaitInterrupted
	// WaitRetrying means that a send is being repeated under its idempotency key.
	WaitRetrying
)

// Names lists the wait reasons in order of value.
func (WaitReason) Names() []string {
	return []string{"", "offline", "rewrite", "interrupted", "retrying"}
}

// Frame is the part of a view that is not a list.
type Frame struct {
	// Start and End bound the stored rows that are shown.
	Start, End, Total int
	Loaded            bool
	Loading           bool
	Complete          bool
	Busy              bool
	Error             string
	Workspace         string
	// Live is the key of the running turn's answer, or zero.
	Live      int
	Stream    string
	StartedAt float64
	// Reconnecting means that the running turn's stream has failed, and has delivered no event since.
	Reconnecting bool
	WaitReason   WaitReason
	Rewrite      PendingRewrite
	// StreamError is the error of the running turn's last connection, while it is Reconnecting.
	StreamError string
	// OlderCursor, unless empty, requests the page above the loaded rows.
	OlderCursor string
}

// Layout says which rows are shown. Local rows that it does not list are removed.
type Layout struct {
	Address
	Frame
	Rows []Row
}

// Splice says how many items at the start and at the end of a list stay. The effect's items replace all others.
type Splice struct{ Head, Tail int }

// Draft is the composer's text, and the files that have changed.
type Draft struct {
	Address
	record.Content
	KeptFiles Splice
	// Typed says that the text is the Edit event's, and is left out here.
	Typed bool
}

// Outbox has the waiting messages that have changed.
type Outbox struct {
	Address
	Queue, Unsent         []record.Message
	KeptQueue, KeptUnsent Splice
}

// Artifacts changes the file list.
type Artifacts struct {
	Address
	Changed []artifact.Item
	Removed []string
}

// Renamed moves all of a conversation to another id.
type Renamed struct {
	Address
	To string
	// Merged says that the other id was already held. Its view stays, and later effects add to it.
	Merged bool
}

// Evicted drops a conversation's stored rows, or with Forgotten, all of it.
type Evicted struct {
	Address
	Forgotten bool
}

// FileReleased says that nothing refers to a file any more.
type FileReleased struct {
	Address
	File string
}

// Exported ends an export. Without an Error, the whole transcript is loaded.
type Exported struct {
	Address
	Error string
}

// Read asks for the last Limit rows before index Before. Zero stands for all rows, and for the end.
type Read struct {
	Address
	Ticket, Limit, Before int
	// Cursor, unless empty, replaces Before.
	Cursor string
}

// SaveDraft writes the server's draft. The host answers with DraftSaved.
type SaveDraft struct {
	Address
	record.Content
}

// Dispatch asks the host to upload and post a message that is in custody.
type Dispatch struct {
	Address
	Message record.Message
}

// Resend asks the host to repeat Message.Request, and to report the outcome as it does for a Dispatch.
type Resend struct {
	Address
	Message record.Message
	// NeedsKey means that the host must first replace the key, with a Post step.
	NeedsKey bool
}

// Follow asks for a stream's events after a cursor, replacing any connection to it.
type Follow struct {
	Address
	Stream string
	After  int
}

// Unfollow closes a stream's connection.
type Unfollow struct {
	Address
	Stream string
}

// Cancel asks the server to stop a turn.
type Cancel struct {
	Address
	Stream string
}

// Store writes a record, or with a nil Record deletes every key that begins with Key.
// The Store effects of one step are one transaction, and other tabs are told of it.
type Store struct {
	Address
	Key    string
	Record *record.Record
	// Expect, unless empty, is the revision that the stored record must have. If it has another, the host writes
	// nothing and returns what is stored, as a Restore event, unless that is a draft. A deletion
	// is also accepted if there is no record.
	Expect string
	// Claim asks for a ClaimResolved event.
	Claim bool
	// Exclusive means that the host must not grant the claim unless it is certain that no other tab replaces
	// the same revision. While storage fails, it may grant any other write and retry it later.
	Exclusive bool
}

// SetTimer asks for a TimerFired event, replacing any that is due for the same timer and conversation.
type SetTimer struct {
	Address
	Timer   event.Timer
	AfterMs int
}

// WatchTab asks for a TabClosed event when a tab has closed.
type WatchTab struct {
	marker
	Tab string
}
