// Package artifact owns the index of the files that a conversation changed.
//
// The caller puts rows in any order and reads changes. Strings passed in are borrowed: the index
// copies the few it keeps, and keeps no row text.
package artifact

// Position says where a row is. Positions are ordered by Row, then Part.
type Position struct {
	Row  int // index in the whole transcript
	Part int // 0 for the stored row, more for live or client-only pieces that follow it
}

// Call is one tool call. Result, Done and Failed are set where the record carries its own outcome.
type Call struct {
	ID     string `wire:"borrowed"`
	Name   string `wire:"borrowed"`
	Args   string `wire:"borrowed"` // JSON text; may be invalid or empty
	Result string `wire:"borrowed"`
	Done   bool
	Failed bool
	// ArgsTail and ResultTail are the Tail of an evidence.Text, whose Head is Args or Result.
	ArgsTail, ResultTail string `wire:"borrowed"`
}

// Row is what the index reads of a row. A tool result has IsResult, and its content in Text.
// A row with several results has them in Calls instead, each as its ID, Result and Failed.
type Row struct {
	Text     string `wire:"borrowed"`
	ResultOf string `wire:"borrowed"` // the call's id; may be empty
	IsResult bool
	Failed   bool
	Calls    []Call
	// TextTail is to the Text of a result what ResultTail is to Result.
	TextTail string
}

// Status is what became of a file.
type Status uint8

// The statuses, in the order of Names.
const (
	Pending Status = iota // a call is waiting for its result
	Changed
	Failed // every attempt failed
	Deleted
)

// Names returns the name of each status, indexed by its value.
func (Status) Names() []string { return []string{"pending", "changed", "failed", "deleted"} }

// Item is one file.
type Item struct {
	Path     string // relative to the workspace when inside it
	Source   string // a tool's name, or "diff"
	Status   Status
	Outside  bool
	Openable bool
	Rows     []int // the rows that touched the file, ascending
	Revision int   // 0 until the file changes, then different after each change; not a count
	Order    int   // sorts items by first touch
}
