// Package record declares what the core stores, and shares with other tabs.
//
// These types are the stored format. A field that a stored value lacks reads as zero. Any other change
// needs a new format version and a migration.
package record

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/outcome"
)

// Record is one stored value. Exactly one field is set.
type Record struct {
	Draft   *Draft
	Message *Message
	Pause   *Pause
	Turn    *Turn
	Chunk   *Chunk
	Note    *Note
	Command *outcome.Command
	Input   *Input
	// Interaction outlives the stream that announced it.
	Interaction *Interaction
	// File stands for the file's bytes, which the host stores with it.
	File *File
	// MovedTo is the conversation's next id, under which its other records now are.
	MovedTo string
}

// File describes an attachment. The host holds the bytes under ID.
type File struct {
	// ID is empty for a file that is known only from the server's draft.
	ID           string
	Name         string
	Type         string
	Size         int
	LastModified float64
	// Receipt is the host's note of a finished upload, so that a retry can skip the file.
	Receipt string
}

// HasSameDescriptor reports whether two descriptors name the same file.
func (f File) HasSameDescriptor(other File) bool {
	return f.Name == other.Name && f.Size == other.Size && f.Type == other.Type &&
		f.LastModified == other.LastModified
}

// Content is what a user composed.
type Content struct {
	Text  string
	Files []File
}

// IsEmpty reports whether there is no text and no file. Whitespace counts as text.
func (c Content) IsEmpty() bool { return c.Text == "" && len(c.Files) == 0 }

// Equal compares text and file descriptors.
func (c Content) Equal(other Content) bool {
	return c.Text == other.Text && slices.EqualFunc(c.Files, other.Files, File.HasSameDescriptor)
}

// Draft is one version of a conversation's draft.
type Draft struct {
	Content
	Revision string
	// Ancestors are the latest revisions that this one includes.
	Ancestors []string
	// Sources are the revisions whose input this one has. They differ from Revision for a merge.
	Sources []string
	// SentDigest, unless empty, is the digest of the draft whose send has left this revision.
	SentDigest string
	// Echoes are digests of drafts that the server is known to have held.
	Echoes []string
	// Unsynced means that the server has not acknowledged this content.
	Unsynced bool
	// KeepUntilMs is the Unix time before which an empty draft is not deleted, because Echoes may be needed.
	KeepUntilMs float64
}

// Stage says how far a message is on its way to the server.
type Stage uint8

// The stages of a message.
const (
	// Held is in custody and has not left the page.
	Held Stage = iota
	// Posted is in custody and may have reached the server.
	Posted
	Queued
	Unsent
)

// Names lists the stages in order of value.
func (Stage) Names() []string { return []string{"held", "posted", "queued", "unsent"} }

// Message is a draft that has left the composer and is not yet in the transcript.
type Message struct {
	Content
	ID    string
	Stage Stage
	// Revision is new at each write, so that only one tab can act on it.
	Revision string
	// Tab has custody.
	Tab   string
	Order int
	// FromQueue sends a failed message back to the queue instead of the composer.
	FromQueue bool
	// Paused holds a queued message back. On one in custody it records a Stop, which cancels its turn.
	Paused bool
	// BackupID is the unsent item that holds the latest edit. It is hidden while this message refers to it.
	BackupID string
	// CombinedIDs lists the messages whose content has been combined into this one.
	CombinedIDs []string
	// Options is the host's own JSON, such as the model to use.
	Options string
	// WireText is the text as it was posted.
	WireText string `js:"wire"`
	Position
	// LastStamp is the latest time of the server's that was known when the message was sent.
	LastStamp float64
	// Key is the idempotency key of the request, if it has one.
	Key string
	// Request is the host's own JSON, from which it repeats the request. It is empty once Key can prove nothing.
	Request string
	// PromptID, unless empty, is the message id that the host has given the prompt.
	PromptID string
}

// Pause records a Stop for the queued message that its key names. While it exists, no tab sends that message.
type Pause struct {
	Revision string
}

// Position says where in the transcript a turn's prompt can be.
type Position struct {
	// MinIndex is the lowest index that it can have.
	MinIndex int `js:"after"`
	// IsExact means that the prompt is expected to be the first one from MinIndex on.
	IsExact bool `js:"exact"`
}

// Ending says how a turn ended.
type Ending uint8

// The endings of a turn.
const (
	NotEnded Ending = iota
	Done
	Stopped
	Failed
	// Missed means that the server is idle, though the stream gave no ending.
	Missed
)

// Names lists the endings in order of value.
func (Ending) Names() []string { return []string{"none", "done", "stopped", "failed", "missed"} }

// Turn is an accepted turn whose stored copy is not yet loaded.
type Turn struct {
	Stream      string
	TurnID      string
	Prompt      string
	WireText    string `js:"wire"`
	Attachments []string
	StartedAt   float64
	Position
	// Rewritten means that a rewrite has come since, so a transcript that lacks the turn has removed it.
	Rewritten bool
	// Preempted means that Send now has stopped the turn, so that ending does not pause the queue.
	Preempted bool
	Ending    Ending
	Error     string
	// ByAgent means that the agent began the turn.
	ByAgent bool
	// Todos, unless empty, is the task list that the turn last reported.
	Todos string
	// SendKey, unless empty, is the idempotency key of the send that started the turn.
	SendKey string
	// PromptID and AnswerID, unless empty, are the message ids of the prompt and of the answer's first row.
	PromptID, AnswerID string
	// Continues means that the turn has no prompt, and adds to the answer of the turn before it.
	Continues bool
}

// IsIdentified reports whether the turn can be ordered against stored rows without the server's report of it.
func (t *Turn) IsIdentified() bool { return t.PromptID != "" || t.Continues }

// Interaction is an approval or a question for which an ended turn waits.
type Interaction struct {
	ID, JSON   string
	IsQuestion bool
	Order      int
	// Answer, unless empty, is the user's answer as JSON, which waits for the turn's other interactions.
	Answer string
}

// SegmentKind tells the parts of an answer apart.
type SegmentKind uint8

// The kinds of segment.
const (
	Text SegmentKind = iota
	Reasoning
	Tool
	// Opaque is any other part of a message. Its Name is the type, and its Args the content.
	Opaque
)

// Names lists the kinds in order of value.
func (SegmentKind) Names() []string { return []string{"text", "reasoning", "tool", "part"} }

// Segment is a run of text, one tool call or one opaque part.
type Segment struct {
	Kind SegmentKind
	// Text is a tool call's preview or result.
	Text string
	ID   string
	Name string
	// Args is JSON text.
	Args   string
	Done   bool
	Failed bool
	// Partial means that a tool call's Text is the beginning of its arguments.
	Partial bool
	// Meta is the host's own JSON.
	Meta string
}

// Chunk is what the events after From, up to To, added to an answer.
type Chunk struct {
	Stream string
	From   int
	To     int
	// Count is how many segments the answer then has. A turn's own transcript can leave fewer.
	Count int
	Parts []Part
	// Numbered means that To is zero, and is the number of an event that has been applied.
	Numbered bool
	// Cleared means that a snapshot has left no segment.
	Cleared bool
}

// Part replaces one segment, keeping the first Offset bytes of its text.
type Part struct {
	Segment
	Index  int
	Offset int
}

// Note is a client-only row: a message from the host, or what the server left out of a turn.
type Note struct {
	ID string
	// Before is the index of the stored row that follows it, or -1 until that is known.
	Before int
	Order  int
	JSON   string

	Segments []Segment
	Error    string
	// PromptIndex and PromptDigest tie segments to their turn, so that they leave when it does.
	PromptIndex  int `js:"promptAt"`
	PromptDigest string

	Kind RowKind
	// Stream is the turn that a steer or a goal's status belongs to.
	Stream string
	// Steer is a steer's text, and Outcome says whether the agent has read it.
	Steer   string
	Outcome outcome.State
	// Changes are the files that a listing of the workspace has shown the turn to change. Such a note has no row.
	Changes *artifact.Changes
	// AnchorID, unless empty, is the digest of the message id of the row at AnchorIndex. Under cursor paging, indexes
	// differ between pages, and each page moves the note to that row.
	AnchorID    string
	AnchorIndex int
}

// RowKind marks a row that is not part of an ordinary turn.
type RowKind uint8

// The kinds of row.
const (
	NoKind RowKind = iota
	Steer
	SideQuestion
	Goal
	// AgentTurn is the prompt of a turn that the agent began by itself.
	AgentTurn
)

// Names lists the kinds in order of value.
func (RowKind) Names() []string { return []string{"", "steer", "side-question", "goal", "agent-turn"} }

// InputKind says what a text box edits.
type InputKind uint8

// The kinds of input.
const (
	PromptInput InputKind = iota
	QueuedInput
	AnswerInput
)

// Names lists the kinds in order of value.
func (InputKind) Names() []string { return []string{"prompt", "queued", "answer"} }

// Input is the text of an open text box other than the composer.
type Input struct {
	// Version names the record, and is new at each change.
	Version string
	// SubmittedBy, unless empty, is the tab that waits for the server's reply to this answer.
	SubmittedBy string
	// BaseDigest is that of the text of the queued message when the box was changed.
	BaseDigest string
	Kind       InputKind
	// ID is that of the queued message or the question, or else is made from the prompt at Index.
	ID    string
	Index int
	Text  string
	// IsEdited means that the text exists nowhere else, and so returns to the user if its target goes.
	IsEdited bool `js:"edited"`
}
