package server

import (
	"slices"
	"strconv"

	"github.com/turnkeep/turnkeep/state/transcript"
)

// Origin is the identity of a stored row.
type Origin struct {
	// TurnID is 0 for a row of no turn.
	TurnID int
	Parts  PartSet
	// Previous is the handle of the row that this one was stored after, or 0.
	Previous int
	// Text is what the user sees, which for a prompt lacks the workspace prefix.
	Text      string
	Timestamp float64
}

// Transcript is a list of stored rows and their handles. It is only appended to or replaced, so a
// copy is a snapshot.
type Transcript struct {
	Rows    []transcript.Row
	Handles []int
}

// Len returns the row count.
func (t Transcript) Len() int { return len(t.Rows) }

func (t Transcript) sliceRows(from, to int) Transcript {
	return Transcript{Rows: t.Rows[from:to:to], Handles: t.Handles[from:to:to]}
}

func (s *Server) storeRow(c *Conversation, row transcript.Row, turn *Turn, parts PartSet) {
	origin := Origin{Parts: parts, Text: row.Text, Timestamp: row.Stamp}
	if turn != nil {
		origin.TurnID = turn.ID
		if parts == PromptPart {
			origin.Text = turn.WireText
		}
		if row.MessageID = turn.MessageID; parts != PromptPart && turn.MessageID != "" {
			row.MessageID = turn.StreamID + "-" + strconv.Itoa(int(parts)) + "-" + strconv.Itoa(int(row.Role))
		}
		turn.StoredParts |= parts
	}
	if rowCount := c.Transcript.Len(); rowCount > 0 {
		origin.Previous = c.Transcript.Handles[rowCount-1]
	}
	c.Transcript.Rows = append(c.Transcript.Rows, row)
	c.Transcript.Handles = append(c.Transcript.Handles, len(s.Origins))
	s.Origins = append(s.Origins, origin)
}

// IsSameRow reports whether two handles are one row. The server stores a row again when it gives it
// an id, and when compression moves it.
func (s *Server) IsSameRow(a, b int) bool {
	first, second := &s.Origins[a], &s.Origins[b]
	return a == b || first.TurnID == second.TurnID && first.Parts == second.Parts && first.Text == second.Text
}

// FindPromptIndex returns the index of a turn's stored prompt, or -1.
func (s *Server) FindPromptIndex(turn *Turn) int {
	return slices.IndexFunc(s.Conversations[turn.Conversation].Transcript.Handles, func(handle int) bool {
		return s.Origins[handle].TurnID == turn.ID && s.Origins[handle].Parts == PromptPart
	})
}

func (s *Server) findLastPromptIndex(c *Conversation) int {
	index := c.Transcript.Len() - 1
	for index >= 0 && s.Origins[c.Transcript.Handles[index]].Parts != PromptPart {
		index--
	}
	return index
}
