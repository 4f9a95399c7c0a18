package demo

import (
	"maps"
	"net/http"
	"slices"
	"strings"
)

// The two kinds of interaction, which name their event, their endpoints and their id field.
const (
	kindApproval = "approval"
	kindQuestion = "clarify"
)

var approvalChoices = []string{"once", "session", "always", "deny"}

// interaction is an approval or a question that waits for the user.
type interaction struct {
	kind   string
	fields object
}

// recordInteraction opens or closes the turn's interaction for st.
func (s *Server) recordInteraction(t *turn, st step) {
	switch {
	case st.Event == stepApproval:
		t.pending = &interaction{kindApproval, object{"command": st.Command, "description": st.Description}}
	case st.Event == stepCall && st.Tool == kindQuestion:
		t.pending = &interaction{kindQuestion, object{"question": st.Args["question"], "choices_offered": st.Args["choices"]}}
	case st.Event == stepResult:
		t.pending = nil
		return
	default:
		return
	}
	t.pending.fields[t.pending.kind+"_id"] = newID(16)
	s.emitEvent(t, t.pending.kind, maps.Clone(t.pending.fields))
}

func (c *conversation) findPending(kind string) *interaction {
	if c.turn == nil || c.turn.pending == nil || c.turn.pending.kind != kind {
		return nil
	}
	return c.turn.pending
}

// describeAttention returns the session list's summary of what waits, or nil.
func (c *conversation) describeAttention() any {
	if c.turn == nil || c.turn.pending == nil {
		return nil
	}
	return object{"kind": c.turn.pending.kind, "count": 1}
}

func newPendingHandler(kind string) func(*conversation, object) (object, error) {
	return func(c *conversation, _ object) (object, error) {
		if pending := c.findPending(kind); pending != nil {
			return object{"pending": pending.fields, "pending_count": 1}, nil
		}
		return object{"pending": nil, "pending_count": 0}, nil
	}
}

func (s *Server) handleApprovalResponse(c *conversation, input object) (object, error) {
	choice := getString(input, "choice")
	if !slices.Contains(approvalChoices, choice) {
		return nil, newHTTPError(http.StatusBadRequest, "Invalid choice: "+choice)
	}
	return object{"ok": s.answerPending(c, kindApproval, input, choice), "choice": choice}, nil
}

func (s *Server) handleQuestionResponse(c *conversation, input object) (object, error) {
	response := strings.TrimSpace(getString(input, "response"))
	if response == "" {
		return nil, newMissingFieldError("response")
	}
	if !s.answerPending(c, kindQuestion, input, response) {
		return nil, newHTTPError(http.StatusConflict, "This question no longer waits for an answer.").withField("stale", true)
	}
	return object{"ok": true, "response": response}, nil
}

// answerPending passes answer to the agent, and reports whether the interaction that input names was waiting.
func (s *Server) answerPending(c *conversation, kind string, input object, answer string) bool {
	pending := c.findPending(kind)
	if pending == nil || getString(input, kind+"_id") != pending.fields[kind+"_id"] {
		return false
	}
	live := c.turn.turnState
	live.pending = nil
	s.workers.Go(func() {
		select {
		case live.answers <- answer:
		case <-live.ctx.Done():
		}
	})
	return true
}
