package server

import (
	"slices"
	"strconv"

	"github.com/turnkeep/turnkeep/state/event"
)

// steerPrefix is what Hermes Agent puts before a steer in a tool result.
const steerPrefix = "\n\n[OUT-OF-BAND USER MESSAGE]\n"

// Interaction is an approval or a question. Its ID begins with its turn's StreamID.
type Interaction struct {
	ID         string
	IsQuestion bool
}

// RaiseInteraction makes the running turn wait for the user, and reports whether it could.
func (s *Server) RaiseInteraction(c *Conversation, isQuestion bool) bool {
	turn := c.Running
	if turn == nil || turn.IsOrphaned || turn.interaction != nil {
		return false
	}
	turn.interactionCount++
	turn.interaction = &Interaction{ID: turn.StreamID + "-" + strconv.Itoa(turn.interactionCount), IsQuestion: isQuestion}
	return true
}

// GetInteraction returns what waits for the user, or nil. It expires with its turn.
func (c *Conversation) GetInteraction() *Interaction {
	if c.Running == nil || c.Running.IsOrphaned {
		return nil
	}
	return c.Running.interaction
}

// ResolveInteraction reports whether the interaction with this id was waiting.
func (c *Conversation) ResolveInteraction(id string) bool {
	if waiting := c.GetInteraction(); waiting == nil || waiting.ID != id {
		return false
	}
	c.Running.interaction = nil
	return true
}

// CanSteer reports whether the server accepts a steer for the turn.
func (t *Turn) CanSteer() bool { return !t.HasEnded && !t.IsOrphaned }

// AddSteer gives text to the agent, which reads it only if a tool call has yet to finish.
func (t *Turn) AddSteer(text string) {
	if !slices.ContainsFunc(t.Journal, func(entry JournalEntry) bool { return entry.Kind == event.ToolDone }) {
		t.steers += steerPrefix + text
	}
}
