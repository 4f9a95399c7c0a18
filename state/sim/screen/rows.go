package screen

import (
	"cmp"
	"maps"
	"slices"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// The values of Row.Status that callers test for.
const (
	Stored     = "stored"
	Gap        = "gap"
	Sending    = "sending"
	ClientOnly = "local"
)

// NoWait is the WaitReason of a conversation that can send at once.
const NoWait = effect.NoWait

var localStatuses = effect.RowStatus(0).Names()

// Row is one line of the transcript on screen.
type Row struct {
	// Key is zero for a gap.
	Key int
	// Status is stored, gap, sending, pending, live or local.
	Status string
	// Index is a stored row's index in the whole transcript, or where a gap begins. It is -1 for a local row.
	Index int
	Role  transcript.Role
	// Text is a row's text, the joined text segments of an answer, or a note's JSON.
	Text        string
	Attachments []string
	Segments    []record.Segment
	// Stored is the row as it was committed, and nil for any other.
	Stored *transcript.Row
	// Local has a local row's id, ending, error and outcome.
	Local effect.Row
}

// Rows lists what is on screen.
func (c *Conversation) Rows() (rows []Row) {
	local := c.AppendLocalRows(nil)
	rows = slices.Grow(rows, len(local)+max(c.End-c.Start, 0))
	for index := c.Start; index <= c.End; index++ {
		for ; len(local) > 0 && (local[0].Local.Before <= index || index == c.End); local = local[1:] {
			if local[0].Local.Before >= c.Start {
				rows = append(rows, local[0])
			}
		}
		switch row, key := c.GetStoredRow(index); {
		case index == c.End:
		case row != nil:
			rows = append(rows, Row{Key: key, Status: Stored, Index: index, Role: row.Role, Text: row.Text, Stored: row})
		case len(rows) == 0 || rows[len(rows)-1].Status != Gap:
			rows = append(rows, Row{Status: Gap, Index: index})
		}
	}
	return rows
}

// AppendLocalRows appends the local rows in order. One whose Local.Before is below Start is above the window.
func (c *Conversation) AppendLocalRows(rows []Row) []Row {
	for _, positioned := range c.layout {
		rows = append(rows, c.buildLocalRow(positioned))
	}
	return rows
}

// IsRewritePending reports whether the frame shows a rewrite.
func (c *Conversation) IsRewritePending() bool { return c.Rewrite.State != effect.NoRewrite }

// HasInput reports whether the queued message or the question with this id has an open text box.
func (c *Conversation) HasInput(id string) bool {
	return slices.ContainsFunc(c.Inputs, func(box effect.Input) bool { return box.ID == id })
}

// GetHandle returns the Input.Handles entry of the stored row at an index, or 0 for a hole.
func (c *Conversation) GetHandle(index int) int {
	if index < 0 || index >= len(c.stored) {
		return 0
	}
	return c.stored[index].handle
}

// GetStoredRow returns the loaded row at an index, in the window or not, and its key. A hole gives nil.
func (c *Conversation) GetStoredRow(index int) (*transcript.Row, int) {
	if index >= len(c.stored) {
		return nil, 0
	}
	return c.stored[index].row, c.stored[index].key
}

func (c *Conversation) buildLocalRow(positioned effect.Row) Row {
	row := Row{Key: positioned.Key, Status: localStatuses[positioned.Status], Index: -1, Role: transcript.Assistant, Local: positioned}
	switch local := c.local[positioned.Key]; {
	case local == nil:
	case local.content.Prompt:
		row.Role, row.Text, row.Attachments = transcript.User, local.content.Text, local.content.Attachments
	case local.content.JSON != "":
		row.Role, row.Text = transcript.Other, local.content.JSON
	default:
		row.Segments = local.segments
		for _, segment := range local.segments {
			if segment.Kind == record.Text {
				row.Text += segment.Text
			}
		}
	}
	return row
}

// Artifacts lists the files in order of first touch.
func (c *Conversation) Artifacts() []artifact.Item {
	return slices.SortedFunc(maps.Values(c.artifacts), func(a, b artifact.Item) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Path, b.Path))
	})
}
