package demo

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// object is a JSON object. Rows are objects because imported ones must keep their unknown fields.
type object = map[string]any

func getString(o object, key string) string {
	s, _ := o[key].(string)
	return s
}

// parseInteger reads a number that came as JSON or in a query.
func parseInteger(value any) (int, bool) {
	switch v := value.(type) {
	case int:
		return v, true
	case float64:
		return int(max(-1<<30, min(v, 1<<30))), true
	case string:
		n, err := strconv.Atoi(v)
		return n, err == nil
	}
	return 0, false
}

// replaceZeroWithNil returns JSON null for a zero value.
func replaceZeroWithNil[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// truncateText keeps the first n code points.
func truncateText(s string, n int) string {
	for i := range s {
		if n--; n < 0 {
			return strings.Clone(s[:i]) // releases the rest of the string
		}
	}
	return s
}

// httpError is an error with the status and body of the response.
type httpError struct {
	status int
	body   object
}

func newHTTPError(status int, message string) httpError {
	return httpError{status, object{"error": message}}
}

func (r httpError) Error() string { return getString(r.body, "error") }

func (r httpError) withField(key string, value any) httpError {
	r.body[key] = value
	return r
}

func newMissingFieldError(field string) error {
	return newHTTPError(http.StatusBadRequest, "Missing required field(s): "+field)
}

// jsonHandler is a handler that replies with JSON.
type jsonHandler func(*http.Request) (object, error)

func (a jsonHandler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := a(r)
	if err != nil {
		writeError(w, err)
		return
	}
	writeJSON(w, http.StatusOK, body)
}

func writeError(w http.ResponseWriter, err error) {
	reply := newHTTPError(http.StatusBadRequest, err.Error())
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		reply = newHTTPError(http.StatusRequestEntityTooLarge, "Request too large (max 20MB)")
	} else if statusError, ok := errors.AsType[httpError](err); ok {
		reply = statusError
	}
	writeJSON(w, reply.status, reply.body)
}

func writeJSON(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // fails only when the client has disconnected
}

func newConstantHandler(body object) jsonHandler {
	return func(*http.Request) (object, error) { return body, nil }
}

// parseInput returns the query of a GET, or the JSON body of a POST.
func parseInput(r *http.Request) (object, error) {
	input := object{}
	if r.Method != http.MethodPost {
		for key, values := range r.URL.Query() {
			input[key] = values[0]
		}
		return input, nil
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return nil, err
	}
	if len(body) > 0 && json.Unmarshal(body, &input) != nil {
		return nil, newHTTPError(http.StatusBadRequest, "Request body must be a JSON object")
	}
	return input, nil
}

// withLock runs f on the request's input with the server locked.
func (s *Server) withLock(f func(input object) (object, error)) jsonHandler {
	return func(r *http.Request) (object, error) {
		input, err := parseInput(r)
		if err != nil {
			return nil, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		return f(input)
	}
}

type conversationHandler func(c *conversation, input object) (object, error)

// withConversation runs f, with the server locked, on the conversation that session_id names.
func (s *Server) withConversation(f conversationHandler) jsonHandler {
	return s.withLock(func(input object) (object, error) {
		c, err := s.findConversation(getString(input, "session_id"))
		if err != nil {
			return nil, err
		}
		return f(c, input)
	})
}

// withWritableConversation is withConversation, but rejects a subagent's conversation.
func (s *Server) withWritableConversation(f conversationHandler) jsonHandler {
	return s.withConversation(func(c *conversation, input object) (object, error) {
		if c.source == sourceSubagent {
			return nil, newHTTPError(http.StatusBadRequest, "A subagent's conversation is view-only")
		}
		return f(c, input)
	})
}

func (s *Server) findConversation(id string) (*conversation, error) {
	if id == "" {
		return nil, newMissingFieldError("session_id")
	}
	if c := s.conversations[id]; c != nil {
		return c, nil
	}
	return nil, newHTTPError(http.StatusNotFound, "Session not found")
}
