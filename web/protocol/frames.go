package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"unicode"
)

const (
	turnStreamPath = "/api/chat/stream"

	maxFrameBytes = 8 << 10
)

// isStreamPath reports whether Hermes WebUI serves an event stream at path that its page uses.
func isStreamPath(path string) bool {
	switch path {
	case turnStreamPath, "/api/session/stream", "/api/sessions/events", "/api/sessions/gateway/stream",
		"/api/approval/stream", "/api/clarify/stream", "/api/terminal/output", "/api/kanban/events/stream":
		return true
	}
	return false
}

// clientFrame is a text message from the client.
type clientFrame struct {
	// Type is "open", "ack", "close" or "ping".
	Type string `json:"type"`
	// ID names a stream. The client chooses it.
	ID uint32 `json:"id"`

	// Path is what to open, relative to the mount and with its query.
	Path        string `json:"path"`
	LastEventID string `json:"lastEventId"`
	// Trim asks for endings without the earlier turns.
	Trim bool `json:"trim"`

	// Bytes is how much more of the stream the client has consumed.
	Bytes uint32 `json:"bytes"`
}

// serverFrame is a text message to the client. A binary message is a stream's id, as 4 big-endian bytes, and data.
type serverFrame struct {
	// Type is "response", "end", "reset", "heartbeat", "changed" or "missed".
	Type         string `json:"type"`
	ID           uint32 `json:"id,omitempty"`
	Status       int    `json:"status,omitempty"`
	ContentType  string `json:"contentType,omitempty"`
	Cursor       string `json:"cursor,omitempty"`
	Conversation string `json:"conversation,omitempty"`
}

// parseFrame's errors hold none of data, and fit in a close frame.
func parseFrame(data []byte) (frame clientFrame, err error) {
	switch {
	case json.Unmarshal(data, &frame) != nil:
		err = errors.New("a frame must be a JSON object with fields of the documented types")
	case frame.Type == "ping":
	case frame.Type != "open" && frame.Type != "ack" && frame.Type != "close":
		err = errors.New(`type must be "open", "ack", "close" or "ping"`)
	case frame.ID == 0:
		err = errors.New("id must be above 0")
	case strings.ContainsFunc(frame.LastEventID, unicode.IsControl):
		err = errors.New("lastEventId has a control character")
	}
	return frame, err
}

// parseStreamURL accepts only an exact stream path. The query is encoded again, so that it cannot end the request line.
func parseStreamURL(reference string) (url.URL, error) {
	path, rawQuery, _ := strings.Cut("/"+reference, "?")
	if !isStreamPath(path) {
		return url.URL{}, fmt.Errorf("%q is not the path of an event stream", path)
	}
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return url.URL{}, fmt.Errorf("the query is malformed: %w", err)
	}
	return url.URL{Path: path, RawQuery: query.Encode()}, nil
}
