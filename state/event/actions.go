package event

import (
	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/record"
)

// RewriteKind is an operation on a row.
type RewriteKind uint8

// The kinds of rewrite.
const (
	Undo RewriteKind = iota
	Retry
	EditPrompt
	Regenerate
	Fork
	Clear
)

// Names lists the kinds in order of value.
func (RewriteKind) Names() []string {
	return []string{"undo", "retry", "editPrompt", "regenerate", "fork", "clear"}
}

// TargetsPrompt reports whether the kind is aimed at a prompt, and removes that prompt with all that follows it.
func (k RewriteKind) TargetsPrompt() bool { return k == Undo || k.SendsPrompt() }

// SendsPrompt reports whether a prompt is sent after the rows have been removed.
func (k RewriteKind) SendsPrompt() bool { return k == Retry || k == EditPrompt }

// RequiresIdle reports whether a running turn refuses the kind.
func (k RewriteKind) RequiresIdle() bool { return k != Fork && k != Clear }

// ChangesRows reports whether the kind changes its own conversation's transcript.
func (k RewriteKind) ChangesRows() bool { return k != Fork }

// Rewrite begins an operation on the row with Key.
type Rewrite struct {
	Address
	Kind RewriteKind
	Key  int
	// Content and Options are the prompt that Retry and EditPrompt send.
	Content record.Content
	Options string
}

// RewriteReplied answers a RequestRewrite effect. Failure is nil if the server has performed it.
type RewriteReplied struct {
	Address
	Failure *Failure
	Error   string
	// Keyed means that the request had an idempotency key.
	Keyed bool
}

// Interaction is an approval or a question, as the server lists it.
type Interaction struct {
	ID string
	// JSON is the host's own description.
	JSON string
}

// InteractionList is all that waits for the user, of one kind.
type InteractionList struct{ Items []Interaction }

// Respond says that the user has answered an interaction.
type Respond struct {
	Address
	ID string
}

// ResponseSent ends the request that a Respond event began. Failure is nil if the server took the answer.
type ResponseSent struct {
	Address
	ID      string
	Failure *Failure
	// Text is what the question's text box held when the request began.
	Text string
	// Stream, unless empty, continues the turn that waited for the answer. StartedAt is its start stamp, or zero.
	Stream    string
	StartedAt float64
	// Answer, unless empty, is JSON that the host holds back until the turn's other interactions are answered.
	Answer string
}

// InputTarget names a text box: that of the prompt with Key, or else of the queued message or question with ID.
type InputTarget struct {
	Key int
	ID  string
}

// EditInput opens a text box, or replaces its text.
type EditInput struct {
	Address
	InputTarget
	Text string
}

// CloseInput discards a text box.
type CloseInput struct {
	Address
	InputTarget
}

// ListedTurn is the stored turn that a listing of the workspace follows. Its rows end before index End.
type ListedTurn struct {
	artifact.Interval
	Stream           string
	PromptIndex, End int
	PromptDigest     string
}

// WorkspaceListed answers a ListWorkspace effect, and repeats its Turn.
type WorkspaceListed struct {
	Address
	Turn    ListedTurn
	Listing artifact.Listing
}
