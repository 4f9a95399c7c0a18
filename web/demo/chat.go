package demo

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

const activeStreamMessage = "session already has an active stream"

func requireIdle(c *conversation) error {
	if c.turn == nil {
		return nil
	}
	return newHTTPError(http.StatusConflict, activeStreamMessage).withField("active_stream_id", c.turn.id)
}

func (s *Server) handleChatStart(c *conversation, input object) (object, error) {
	start := s.startPromptTurn
	if input["regenerate"] == true {
		start = s.startRegeneration
	}
	t, err := start(c, input)
	if err != nil {
		return nil, err
	}
	return object{"stream_id": t.id, "session_id": c.id, "pending_started_at": t.startedAt, "turn_id": newID(6), "title": c.title}, nil
}

func (s *Server) startPromptTurn(c *conversation, input object) (*turn, error) {
	prompt := strings.TrimSpace(getString(input, "message"))
	if prompt == "" {
		return nil, newHTTPError(http.StatusBadRequest, "message is required")
	}
	if err := requireIdle(c); err != nil {
		return nil, err
	}
	if err := c.applySettings(input); err != nil {
		return nil, err
	}
	t, err := s.startTurn(c, prompt, parseAttachments(input), c.rows)
	if err == nil && c.title == defaultTitle {
		trimmedText, _, _ := strings.Cut(prompt, "\n\n[Attached files:")
		c.title = truncateText(trimmedText, 64)
	}
	return t, err
}

// startRegeneration answers the last prompt again. Its row stays, with the new turn's time.
func (s *Server) startRegeneration(c *conversation, input object) (*turn, error) {
	switch {
	case input["message"] != nil || input["attachments"] != nil:
		return nil, newHTTPError(http.StatusBadRequest, "regeneration accepts only regeneration_revision").withField("code", "invalid_regeneration_request")
	case getString(input, "regeneration_revision") != c.revision || !c.canRegenerate():
		return nil, newHTTPError(http.StatusConflict, "The conversation has changed").withField("code", "stale_regeneration_revision")
	}
	i := c.findLastPromptIndex()
	history, row := c.rows[:i], c.rows[i]
	t, err := s.startTurn(c, getRowText(row), parseAttachments(row), history)
	if err != nil {
		return nil, err
	}
	t.isPromptStored = true
	c.setRows(slices.Concat(history, []object{mergeObjects(row, object{"timestamp": t.startedAt})}))
	return t, nil
}

// parseAttachments keeps the fields that Hermes WebUI keeps. A bare string is a name.
func parseAttachments(input object) []any {
	items, _ := input["attachments"].([]any)
	attachments := []any{}
	for _, item := range items[:min(len(items), maxAttachments)] {
		fields, ok := item.(object)
		if !ok {
			fields = object{"name": item}
		}
		attachment := object{
			"name": cmp.Or(getString(fields, "name"), getString(fields, "filename"), getString(fields, "path")),
			"path": getString(fields, "path"),
			"mime": getString(fields, "mime"),
		}
		for _, key := range []string{"size", "is_image"} {
			if fields[key] != nil {
				attachment[key] = fields[key]
			}
		}
		attachments = append(attachments, attachment)
	}
	return attachments
}

// handleCancel cancels a turn after its agent has acknowledged the stop. It waits for the agent without the lock.
func (s *Server) handleCancel(r *http.Request) (object, error) {
	id := r.URL.Query().Get("stream_id")
	if id == "" {
		return nil, newMissingFieldError("stream_id")
	}
	s.mu.Lock()
	var live *turnState
	t := s.turns[id]
	if t != nil && t.turnState != nil {
		live = t.turnState
		live.isStopping = true
	}
	s.mu.Unlock()
	if live == nil {
		return object{"ok": true, "cancelled": false, "stream_id": id}, nil
	}

	var err error
	select {
	case <-live.runStarted:
		err = s.agent.stopRun(s.ctx, live.runID)
	case <-live.ctx.Done():
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if t.turnState != nil {
		if err != nil {
			t.isStopping = false
			return nil, newHTTPError(http.StatusBadGateway, "Gateway stop failed").withField("ok", false).withField("cancelled", false).withField("stream_id", id)
		}
		s.cancelTurn(t)
	}
	return object{"ok": true, "cancelled": t.lastEvent == "cancel", "stream_id": id}, nil
}

func (s *Server) handleSteer(input object) (object, error) {
	id, trimmedText := getString(input, "session_id"), strings.TrimSpace(getString(input, "text"))
	if id == "" || trimmedText == "" {
		return nil, newMissingFieldError("session_id, text")
	}
	buildRejection := func(reason string, streamID any) (object, error) {
		return object{"accepted": false, "fallback": reason, "stream_id": streamID}, nil
	}
	c := s.conversations[id]
	isIdle := c == nil || c.turn == nil
	switch {
	case isIdle && c != nil && c.hasCachedAgent:
		return buildRejection("not_running", nil)
	case isIdle:
		return buildRejection("no_cached_agent", nil)
	case !c.turn.isInProcess:
		return buildRejection("gateway_steer_queued", c.turn.id)
	case len(c.turn.pendingSteers) >= maxPendingSteers || len(trimmedText) > maxDraftChars:
		return buildRejection("steer_error", c.turn.id)
	}
	c.turn.pendingSteers = append(c.turn.pendingSteers, trimmedText)
	return object{"accepted": true, "fallback": nil, "stream_id": c.turn.id}, nil
}
