package demo

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// client calls a Server's handler directly.
type client struct {
	*testing.T
	server *Server
}

func newTestClient(t *testing.T, a agent) client {
	s := newServer(a)
	t.Cleanup(s.Close)
	return client{t, s}
}

// instantAgent is the scripted agent with no pauses.
var instantAgent = scriptedAgent{sleep: func(ctx context.Context, _ time.Duration) error { return ctx.Err() }}

// newBlockedAgent returns a scripted agent that blocks until release is called.
func newBlockedAgent() (a agent, release func()) {
	gate := make(chan struct{})
	return scriptedAgent{sleep: func(ctx context.Context, _ time.Duration) error {
		select {
		case <-gate:
		case <-ctx.Done():
		}
		return ctx.Err()
	}}, func() { close(gate) }
}

func (c client) sendRequest(r *http.Request) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	c.server.ServeHTTP(response, r)
	return response
}

// newRequest returns a POST if body is set, and otherwise a GET.
func newRequest(path string, body object) *http.Request {
	if body == nil {
		return httptest.NewRequest(http.MethodGet, "/api/"+path, nil)
	}
	return httptest.NewRequest(http.MethodPost, "/api/"+path, strings.NewReader(encodeJSON(body)))
}

func (c client) getStatus(path string, body object) int {
	return c.sendRequest(newRequest(path, body)).Code
}

func (c client) callAPI(path string, body object) object {
	c.Helper()
	response := c.sendRequest(newRequest(path, body))
	require.Equal(c, http.StatusOK, response.Code, response.Body.String())
	return c.decodeJSON(response.Body)
}

func (c client) decodeJSON(r io.Reader) (o object) {
	require.NoError(c, json.NewDecoder(r).Decode(&o))
	return o
}

func (c client) readSession(id string) object {
	return c.callAPI("session?session_id="+id, nil)["session"].(object)
}

func (c client) readRows(id string) []object { return filterObjects(c.readSession(id)["messages"]) }

func (c client) listSessions() map[string]object {
	byID := map[string]object{}
	for _, row := range filterObjects(c.callAPI("sessions", nil)["sessions"]) {
		byID[getString(row, "session_id")] = row
	}
	return byID
}

func (c client) createSession(workspace string) string {
	return getString(c.callAPI("session/new", object{"workspace": workspace})["session"].(object), "session_id")
}

func (c client) startTurn(id, message string) object {
	return c.callAPI("chat/start", object{"session_id": id, "message": message})
}

var framePattern = regexp.MustCompile(`event: (.*)\ndata: (.*)\n`)

// readFrames waits for the end of the turn that a response started, and returns the last frame of each kind.
func (c client) readFrames(started object) map[string]object {
	body := c.sendRequest(newRequest("chat/stream?replay=1&stream_id="+getString(started, "stream_id"), nil)).Body.String()
	frames := map[string]object{}
	for _, match := range framePattern.FindAllStringSubmatch(body, -1) {
		frames[match[1]] = c.decodeJSON(strings.NewReader(match[2]))
	}
	return frames
}

func collectField(rows []object, key string) (values []any) {
	for _, row := range rows {
		values = append(values, row[key])
	}
	return values
}
