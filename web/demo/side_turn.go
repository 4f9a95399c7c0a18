package demo

import (
	"net/http"
	"strings"
)

// startSideTurn starts a turn in a new conversation that begins with history.
func (s *Server) startSideTurn(parent *conversation, input object, field string, history []object) (*turn, error) {
	prompt := strings.TrimSpace(getString(input, field))
	if prompt == "" {
		return nil, newMissingFieldError(field)
	}
	if truncateText(prompt, maxDraftChars) != prompt {
		return nil, newHTTPError(http.StatusRequestEntityTooLarge, field+" is longer than 50,000 characters")
	}
	c := newConversation(defaultTitle, parent.workspace, history)
	c.model = parent.model
	return s.startTurn(c, prompt, nil, history)
}

func (s *Server) handleSideQuestion(c *conversation, input object) (object, error) {
	if c.turn != nil {
		return nil, newHTTPError(http.StatusConflict, activeStreamMessage)
	}
	if err := s.requireCapacity(c.rowBytes); err != nil {
		return nil, err
	}
	t, err := s.startSideTurn(c, input, "question", c.rows)
	if err != nil {
		return nil, err
	}
	t.isEphemeral = true
	s.addConversation(t.conversation).title = "btw: " + truncateText(t.prompt, 60)
	return object{"stream_id": t.id, "session_id": t.conversationID, "parent_session_id": c.id}, nil
}

func (s *Server) handleBackground(c *conversation, input object) (object, error) {
	if len(c.backgroundResults) >= maxUnreadResults {
		return nil, newHTTPError(http.StatusTooManyRequests, "Too many background results are unread")
	}
	t, err := s.startSideTurn(c, input, "prompt", nil)
	if err != nil {
		return nil, err
	}
	taskID, prompt := newID(4), t.prompt
	t.onEnd = func(answer string) {
		c.backgroundResults = append(c.backgroundResults, object{"task_id": taskID, "prompt": prompt, "answer": answer, "completed_at": getUnixTime()})
	}
	return object{"task_id": taskID, "stream_id": t.id, "session_id": t.conversationID}, nil
}

// handleBackgroundStatus returns each result once.
func (s *Server) handleBackgroundStatus(input object) (object, error) {
	id := getString(input, "session_id")
	if id == "" {
		return nil, newMissingFieldError("session_id")
	}
	results := []object{}
	if c := s.conversations[id]; c != nil {
		results, c.backgroundResults = append(results, c.backgroundResults...), nil
	}
	return object{"results": results}, nil
}
