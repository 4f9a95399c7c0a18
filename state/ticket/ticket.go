// Package ticket owns the open tickets and the visit counter: which conversation began which
// asynchronous work, in which visit and at which moment.
package ticket

// Moment is the machine's logical clock. It counts events, and orders them.
type Moment int

// Kind is the effect of a ticket's work on the transcript.
type Kind uint8

// The kinds of ticket.
const (
	// Page reads rows for the screen, and widens the window to them.
	Page Kind = iota
	// Background reads rows and does not change the window.
	Background
	// Rewrite changes stored rows: undo, retry, edit, clear or compression.
	Rewrite
	// Final carries the transcript that ends a stream.
	Final
)

// Names lists the kinds in order of value.
func (Kind) Names() []string { return []string{"page", "background", "rewrite", "final"} }

// Verdict is the core's answer to a result or a stream event.
type Verdict uint8

// The verdicts.
const (
	Applied Verdict = iota
	// Rebased means that the result was applied, and newer rows were kept.
	Rebased
	// Stale means that nothing changed.
	Stale
	// Gap means that earlier stream events are missing, and nothing changed.
	Gap
)

// Names lists the verdicts in order of value.
func (Verdict) Names() []string { return []string{"applied", "rebased", "stale", "gap"} }

// Ticket identifies one asynchronous operation.
type Ticket struct {
	ID int
	// Owner is the conversation's number, which does not change with its id.
	Owner int
	Kind  Kind
	// BeganAt is zero if the result cannot be ordered against other reads, which makes it stale.
	BeganAt Moment
	// ShareKey is equal for identical reads.
	ShareKey string
	// Stream is the stream that a Final ticket ends.
	Stream string
	// FirstSliceAt is when the first slice of the result was applied, or zero.
	FirstSliceAt Moment
	// ReadBeganAt is BeganAt as of the first slice. A rewrite that the result shows moves only BeganAt.
	ReadBeganAt Moment
	visit       int
}
