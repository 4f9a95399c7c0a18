// Package evidence reads which files a tool call, a tool result or a diff names.
//
// Its input may be cut off anywhere. The names it returns are as spelled, and may share memory
// with the input.
package evidence

// Action is what an edit does to its file.
type Action uint8

// The actions.
const (
	Write Action = iota
	Delete
	Move
	// Read is the action of a tool that returns content which exists already, such as a file or a page.
	// A diff in its result is not a change that the call made.
	Read
)

// Names lists the actions in order of value.
func (Action) Names() []string { return []string{"write", "delete", "move", "read"} }

// Edit is one action on one file.
type Edit struct {
	Action Action
	Path   string
	From   string // the old name, for Move
}

// Text is a call's arguments or its result. If Tail is not empty, the host has left out a part between the two, and
// vouches that the whole text either begins with a brace or opens no diff or patch fence.
type Text struct{ Head, Tail string }
