package demo

import (
	"cmp"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	heartbeatInterval = 5 * time.Second
	writeTimeout      = 20 * time.Second
)

// writeFrames sends frames at once, and reports whether the client is still connected.
func writeFrames(w http.ResponseWriter, frames ...string) bool {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(writeTimeout)) // a wrapped writer may have no deadlines
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	for _, f := range frames {
		if _, err := io.WriteString(w, f); err != nil {
			return false
		}
	}
	return control.Flush() == nil
}

// waitForChange keeps a stream alive until changed is closed, and reports whether the stream should go on.
func (s *Server) waitForChange(w http.ResponseWriter, r *http.Request, changed <-chan struct{}) bool {
	for {
		select {
		case <-changed:
			return true
		case <-r.Context().Done():
			return false
		case <-s.ctx.Done():
			return false
		case <-time.After(heartbeatInterval):
			if !writeFrames(w, ": heartbeat\n\n") {
				return false
			}
		}
	}
}

// handleTurnStream serves one turn's frames from the request's cursor to the end.
func (s *Server) handleTurnStream(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	t := s.turns[r.URL.Query().Get("stream_id")]
	if t == nil {
		s.mu.Unlock()
		writeError(w, newHTTPError(http.StatusNotFound, "stream not found"))
		return
	}
	sentCount, openedLive := t.parseCursor(r), t.turnState != nil
	t.readerCount++
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		t.readerCount--
	}()

	for {
		s.mu.Lock()
		frames, changed, ended := slices.Clone(t.frames[sentCount:]), t.changed, t.turnState == nil
		if openedLive && t.liveTerminalFrame != "" {
			frames[len(frames)-1] = t.liveTerminalFrame
		}
		s.mu.Unlock()
		sentCount += len(frames)
		if ended && openedLive && t.lastEvent == "done" {
			// A btw stream has no stream_end, and stays open until the client closes it.
			ended, changed = false, nil
		}
		if !writeFrames(w, frames...) || ended || !s.waitForChange(w, r, changed) {
			return
		}
	}
}

func (s *Server) handleStreamStatus(input object) (object, error) {
	t := s.turns[getString(input, "stream_id")]
	status := object{"stream_id": getString(input, "stream_id"), "active": t != nil && t.turnState != nil, "replay_available": t != nil}
	if t != nil {
		status["journal"] = object{
			"session_id":     t.conversationID,
			"run_id":         t.id,
			"last_seq":       len(t.frames),
			"last_event_id":  t.getLastEventID(),
			"last_event":     t.lastEvent,
			"terminal":       t.turnState == nil,
			"terminal_state": cmp.Or(t.terminalState, "running"),
		}
	}
	return status, nil
}

// handleSessionStream serves a conversation's channel. Hermes WebUI announces on it only turns that it starts itself.
// This backend starts none, so it reports only what a new subscriber has missed.
func (s *Server) handleSessionStream(w http.ResponseWriter, r *http.Request) {
	id := r.URL.Query().Get("session_id")
	if id == "" {
		writeError(w, newMissingFieldError("session_id"))
		return
	}
	knownCount, err := strconv.Atoi(r.URL.Query().Get("known_count"))
	frames := []string{formatFrame("initial", object{"session_id": id})}
	s.mu.Lock()
	switch c := s.conversations[id]; {
	case c == nil:
	case c.turn != nil:
		frames = append(frames, formatFrame("server_turn_started", object{
			"session_id": id, "stream_id": c.turn.id, "pending_started_at": c.turn.startedAt, "recovered": true,
		}))
	case err == nil && len(c.rows) > knownCount:
		frames = append(frames, formatFrame("session-updated", object{"session_id": id, "message_count": len(c.rows), "known_count": knownCount}))
	}
	s.mu.Unlock()
	if writeFrames(w, frames...) {
		s.waitForChange(w, r, nil)
	}
}
