package demo

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"
)

const compressionDuration = time.Second

func formatSummary(c *conversation) string {
	return fmt.Sprintf("Compressed %d messages into a summary", len(c.rows))
}

// rotateID turns c into a snapshot, and returns its continuation, which has a new ID.
func (s *Server) rotateID(c *conversation) *conversation {
	next := *c
	next.id, next.createdAt, next.summary = newID(6), getUnixTime(), formatSummary(c)
	next.parent, next.source, next.continuation = c, "", nil
	next.uploads, next.backgroundResults, next.compression = maps.Clone(c.uploads), nil, nil
	c.continuation, c.turn = &next, nil
	return s.addConversation(&next)
}

func (s *Server) compressInTurn(t *turn, isInPlace bool) {
	old := t.conversation
	if s.conversations[old.id] != old || s.requireCapacity(old.rowBytes) != nil {
		return // a background task has no stored conversation, and a full server cannot store the snapshot
	}
	s.emitEvent(t, "compressing", object{"session_id": old.id, "message": "Compressing context"})
	if isInPlace {
		t.isCompressed = true
		return
	}
	t.conversation = s.rotateID(old)
	s.emitCompressed(t, old.id)
}

func (s *Server) emitCompressed(t *turn, oldID string) {
	s.emitEvent(t, "compressed", object{
		"session_id":              oldID,
		"old_session_id":          oldID,
		"new_session_id":          t.conversation.id,
		"continuation_session_id": t.conversation.id,
		"message":                 "Compression finished",
		"usage":                   object{},
	})
}

// handleCompressionStart begins a manual compression. It shortens only the agent's context: the id and the rows stay.
func (s *Server) handleCompressionStart(c *conversation, input object) (object, error) {
	if c.turn != nil {
		return nil, newHTTPError(http.StatusConflict, "Session is still streaming; wait for the current turn to finish.")
	}
	if c.compression["status"] == "running" || s.ctx.Err() != nil {
		return c.getCompressionStatus(), nil
	}
	focus := truncateText(strings.TrimSpace(getString(input, "focus_topic")), 500)
	c.compression = object{"ok": true, "status": "running", "session_id": c.id, "focus_topic": replaceZeroWithNil(focus), "started_at": getUnixTime()}
	started, revision := c.compression, c.revision
	s.workers.Go(func() {
		if sleepContext(s.ctx, compressionDuration) != nil {
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		c.compression = mergeObjects(started, c.finishCompression(revision))
	})
	return started, nil
}

// finishCompression finishes a manual compression that began at the given revision.
func (c *conversation) finishCompression(revision string) object {
	buildFailure := func(status int, message string) object {
		return object{"ok": false, "status": "error", "error": message, "error_status": status}
	}
	switch {
	case c.revision != revision || c.turn != nil:
		return buildFailure(http.StatusConflict, "The conversation changed during compression. Try again.")
	case len(c.rows) < 4:
		return buildFailure(http.StatusBadRequest, "Compression needs at least 4 messages.")
	}
	c.summary = formatSummary(c)
	return object{"status": "done", "summary": object{"headline": c.summary}, "session": c.buildFullSession()}
}

func (c *conversation) getCompressionStatus() object {
	if c.compression == nil {
		return object{"ok": true, "status": "idle", "session_id": c.id}
	}
	return c.compression
}

func (s *Server) handleCompressionStatus(input object) (object, error) {
	id := getString(input, "session_id")
	if id == "" {
		return nil, newMissingFieldError("session_id")
	}
	c := s.conversations[id]
	if c == nil {
		c = &conversation{id: id}
	}
	return c.getCompressionStatus(), nil
}
