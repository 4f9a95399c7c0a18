// Package outcome owns the state of the commands sent in one conversation.
//
// A command moves only on evidence tied to its send. Where the evidence is
// missing or ambiguous its state is Unknown, never a guess. All times are
// milliseconds on the caller's clock.
package outcome

// State says what is known of a command.
type State uint8

// The states of a command.
const (
	Accepted State = iota
	InteractionRequired
	ResultObserved
	Unknown
	Failed
)

// Names lists the states as a page sees them, in order of value.
func (State) Names() []string {
	return []string{"accepted", "interaction-required", "result-observed", "unknown", "failed"}
}

const (
	// TimeoutMs is how long a command waits for its first evidence.
	TimeoutMs = 10 * 60 * 1000
	// SessionChangeTimeoutMs is how long a command sent just after an agent restart follows a change of session.
	SessionChangeTimeoutMs = 60 * 1000
	// MaxCommands bounds the commands of one conversation.
	MaxCommands = 200
	// MaxRemembered bounds the transcript rows, and the records, that a tracker remembers.
	MaxRemembered = 4096
)

// Command is one send and all that is needed to restore it after a reload.
type Command struct {
	ID       string
	Text     string
	State    State
	SentAtMs float64
	// Hidden is set while another session or branch is on screen.
	Hidden bool

	Agent   string
	Session string
	// Provisional means that Session may be the one from before an agent restart.
	Provisional bool

	// Anchor is the newest transcript row at the time of the send.
	Anchor string
	// Leaf is the newest row known to descend from Anchor on the command's branch.
	Leaf string
	// PresumedLeaf stands in for Leaf after the window slid past rows that were never seen.
	PresumedLeaf string
	OffBranch    bool

	// PriorCommand, unless empty, is an identical command that had no result at the time of the send. A tab that has
	// not received that one cannot tell whose a result is.
	PriorCommand string
	// PriorRecord is the newest record at the time of the send. Nothing up to it is evidence.
	PriorRecord       string
	InteractionRecord string
	ResultRecord      string
	// HasOffBranchResult means that the result appeared on another branch, so no evidence counts any more.
	HasOffBranchResult bool `js:"strayed"`
}

func (c *Command) getDeadlineMs() float64 { return c.SentAtMs + TimeoutMs }

func (c *Command) isFinal() bool { return c.State >= ResultObserved }

// getEvidenceRank orders the states as a command can pass through them.
func (c *Command) getEvidenceRank() int {
	switch {
	case c.State == ResultObserved || c.State == Failed:
		return 4
	case c.HasOffBranchResult:
		return 3
	case c.State == InteractionRequired:
		return 2
	case c.State == Unknown:
		return 1
	}
	return 0
}
