package effect

import "github.com/turnkeep/turnkeep/state/event"

// RewriteState says how far a rewrite has come.
type RewriteState uint8

// The states of a rewrite.
const (
	NoRewrite RewriteState = iota
	// Verifying waits for a read, which shows whether the transcript is still the one that the user saw.
	Verifying
	// Requested waits for the server's reply.
	Requested
	// Unconfirmed has lost its reply, and a read decides.
	Unconfirmed
	// Applied waits for the read that shows the regenerated turn.
	Applied
)

// Names lists the states in order of value.
func (RewriteState) Names() []string {
	return []string{"", "verifying", "requested", "unconfirmed", "applied"}
}

// PendingRewrite is the rewrite that a view shows.
type PendingRewrite struct {
	State RewriteState
	Kind  event.RewriteKind
	Key   int
}

// RequestRewrite asks the server to keep the first KeepCount rows. The host answers with RewriteReplied.
type RequestRewrite struct {
	Address
	Kind      event.RewriteKind
	KeepCount int
	// Revision, unless empty, is the one that the transcript must still have.
	Revision string
	// Repeat asks for the last request again, unchanged and under its key.
	Repeat bool
}

// RewriteOutcome says how a rewrite ended.
type RewriteOutcome uint8

// The outcomes of a rewrite.
const (
	RewriteDone RewriteOutcome = iota
	// RewriteChanged means that nothing was removed, because the transcript is not the one that the user saw.
	RewriteChanged
	RewriteFailed
	// RewriteUnknown means that the reply was lost, and no read could show whether the server acted.
	RewriteUnknown
)

// Names lists the outcomes in order of value.
func (RewriteOutcome) Names() []string { return []string{"done", "changed", "failed", "unknown"} }

// RewriteEnded ends the pending rewrite.
type RewriteEnded struct {
	Address
	Outcome      RewriteOutcome
	RemovedCount int
	Error        string
}

// InteractionKind tells approvals and questions apart.
type InteractionKind uint8

// The kinds of interaction.
const (
	Approval InteractionKind = iota
	Question
)

// Names lists the kinds in order of value.
func (InteractionKind) Names() []string { return []string{"approval", "question"} }

// InteractionState is the lifecycle of an interaction.
type InteractionState uint8

// The states of an interaction that waits. One that is resolved or has expired leaves the list.
const (
	InteractionPending InteractionState = iota
	InteractionSubmitting
	// InteractionAnswered has an answer that waits for the turn's other interactions.
	InteractionAnswered
)

// Names lists the states in order of value.
func (InteractionState) Names() []string { return []string{"pending", "submitting", "answered"} }

// Interaction is one approval or question.
type Interaction struct {
	event.Interaction
	Kind  InteractionKind
	State InteractionState
	// Answer is JSON, in the state InteractionAnswered.
	Answer string
}

// Interactions lists what waits for the user.
type Interactions struct {
	Address
	Items []Interaction
}

// Input is one open text box.
type Input struct {
	event.InputTarget
	Text string
}

// Inputs lists the open text boxes.
type Inputs struct {
	Address
	Items []Input
}

// Todos is the agent's task list, as the host's own JSON.
type Todos struct {
	Address
	JSON string
}

// ListWorkspace asks for the workspace's files after Turn. The host may answer with WorkspaceListed.
type ListWorkspace struct {
	Address
	Turn event.ListedTurn
}
