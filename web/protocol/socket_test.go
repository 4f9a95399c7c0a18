package protocol

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const streamPath = "api/chat/stream?stream_id=s1"

func assertFrames(t *testing.T, socket *clientSocket, expected ...serverFrame) {
	t.Helper()
	assert.Empty(t, cmp.Diff(expected, socket.takeFrames()))
}

func newResponseFrame(id uint32) serverFrame {
	return serverFrame{Type: "response", ID: id, Status: http.StatusOK, ContentType: "text/event-stream"}
}

func TestStreamsShareOneSocket(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		socket := f.openTab("ann", "tab1").openSocket()
		socket.sendFrame(clientFrame{Type: "open", ID: 1, Path: streamPath, Trim: true})
		socket.sendFrame(clientFrame{Type: "open", ID: 2, Path: streamPath, LastEventID: "s1:4"})
		trimmed, whole := <-f.server.streams, <-f.server.streams
		assert.Equal(t, http.Header{
			"Accept": {"text/event-stream"}, "Cookie": {"hermes_session=ann"}, "Last-Event-Id": {"s1:4"},
			"Origin": {"http://chat.test"}, "User-Agent": {"Go-http-client/1.1"},
		}, whole.request.Header)
		ending := formatEnding("done", 100)
		trimmed.events <- ending
		whole.events <- ending
		assert.Equal(t, trimStream(ending, 100), socket.getData(1))
		assert.Equal(t, ending, socket.getData(2))

		close(trimmed.events)
		assertFrames(t, socket, newResponseFrame(1), newResponseFrame(2), serverFrame{Type: "end", ID: 1})
		socket.sendFrame(clientFrame{Type: "close", ID: 2})
		assert.Error(t, whole.request.Context().Err())
	})
}

func TestSlowStreamDelaysNoOtherAndIsReset(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		socket := f.openTab("ann", "tab1").openSocket()
		socket.openStream(1, streamPath)
		socket.openStream(2, streamPath)
		slow, fast := <-f.server.streams, <-f.server.streams
		slow.events <- strings.Repeat("x", 3*windowBytes)
		assert.Len(t, socket.getData(1), windowBytes)
		fast.events <- "token"
		assert.Equal(t, "token", socket.getData(2))
		socket.sendFrame(clientFrame{Type: "ack", ID: 1, Bytes: windowBytes})
		assert.Len(t, socket.getData(1), 2*windowBytes)

		time.Sleep(ackTimeout)
		assertFrames(t, socket, newResponseFrame(1), newResponseFrame(2), serverFrame{Type: "reset", ID: 1})
		assert.NoError(t, fast.request.Context().Err())
	})
}

func TestHandshakeNeedsSameOriginAndLogin(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		for _, c := range []struct {
			login, id, origin string
			expected          int
		}{
			{"ann", "tab1", "http://other.test", http.StatusForbidden},
			{"ann", "tab1", "http://chat.test:8000", http.StatusForbidden},
			{"ann", "tab1", "null", http.StatusForbidden},
			{"nobody", "tab1", "http://chat.test", http.StatusUnauthorized},
			{"ann", "", "http://chat.test", http.StatusBadRequest},
		} {
			_, status := f.openTab(c.login, c.id).dialSocket("", http.Header{"Origin": {c.origin}})
			assert.Equal(t, c.expected, status, c)
		}
	})
}

func TestSocketOpensOnlyStreamsThatTheServerAllows(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		socket := f.openTab("bob", "tab1").openSocket()
		for path, expected := range map[string]int{
			"api/session?session_id=bob1":        http.StatusForbidden,
			"api/chat/cancel?stream_id=s1":       http.StatusForbidden,
			"api/chat/stream/../cancel":          http.StatusForbidden,
			"/api/chat/stream":                   http.StatusForbidden,
			"http://other.test/api/chat/stream":  http.StatusForbidden,
			"api/session/stream?session_id=ann1": http.StatusNotFound,
		} {
			socket.openStream(1, path)
			frames := socket.takeFrames()
			require.Len(t, frames, 2, path)
			assert.Equal(t, expected, frames[0].Status, path)
		}
		assert.Empty(t, f.server.streams)
		assert.Empty(t, f.server.listRequests(readPath))
	})
}

func TestStreamsPassTheFrontHandler(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		socket := f.openTab("ann", "tab1").openSocket()
		f.handler.Front = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
		socket.openStream(1, streamPath)
		assertFrames(t, socket, serverFrame{Type: "reset", ID: 1})
		// An unreachable server does not end the login.
		time.Sleep(2 * checkInterval)
		assert.Zero(t, socket.getCloseStatus())
	})
}

func TestStreamPastLimitIsRefused(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		socket := f.openTab("ann", "tab1").openSocket()
		for id := range uint32(maxStreams + 1) {
			socket.openStream(id+1, streamPath)
		}
		assert.Equal(t, http.StatusTooManyRequests, socket.takeFrames()[maxStreams].Status)
		assert.Contains(t, socket.getData(maxStreams+1), "64 open streams")
		socket.sendFrame(clientFrame{Type: "close", ID: 1})
		socket.openStream(100, streamPath)
		assertFrames(t, socket, serverFrame{Type: "reset", ID: 1}, newResponseFrame(100))
	})
}

func TestSocketPastLimitIsClosed(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		first := f.openTab("ann", "first").openSocket()
		for index := range maxSockets - 1 {
			require.True(t, f.handler.sockets.addSocket(&socket{clientID: fmt.Sprint(index)}))
		}
		assert.Equal(t, websocket.StatusTryAgainLater, f.openTab("ann", "last").openSocket().getCloseStatus())
		assert.Zero(t, first.getCloseStatus())
	})
}

func TestMalformedFrameClosesOnlyItsSocket(t *testing.T) {
	for frame, expected := range map[string]websocket.StatusCode{
		`{"type":"open"`:                         websocket.StatusPolicyViolation,
		`{"type":"post","id":2}`:                 websocket.StatusPolicyViolation,
		`{"type":"open","id":1}`:                 websocket.StatusPolicyViolation,
		`{"type":"ack","id":1,"bytes":1}`:        websocket.StatusPolicyViolation,
		strings.Repeat(" ", maxFrameBytes) + "{": websocket.StatusMessageTooBig,
	} {
		runInBubble(t, func(t *testing.T, f *fixture) {
			socket, other := f.openTab("ann", "tab1").openSocket(), f.openTab("ann", "tab2").openSocket()
			socket.openStream(1, streamPath)
			other.openStream(1, streamPath)
			_ = socket.conn.Write(t.Context(), websocket.MessageText, []byte(frame))
			assert.Equal(t, expected, socket.getCloseStatus(), "%.40s", frame)
			assert.Error(t, (<-f.server.streams).request.Context().Err())
			(<-f.server.streams).events <- "token"
			assert.Equal(t, "token", other.getData(1))
		})
	}
}

func TestEndOfLoginEndsItsStreams(t *testing.T) {
	for name, endLogin := range map[string]func(ann tab){
		"sign-out": func(ann tab) { ann.sendRequest(ann.t.Context(), "/api/auth/logout", "{}", nil) },
		"expiry": func(ann tab) {
			ann.server.mu.Lock()
			delete(ann.server.logins, "ann")
			ann.server.mu.Unlock()
			time.Sleep(checkInterval)
		},
	} {
		runInBubble(t, func(t *testing.T, f *fixture) {
			ann := f.openTab("ann", "tab1")
			socket, other := ann.openSocket(), f.openTab("bob", "tab2").openSocket()
			socket.openStream(1, streamPath)
			endLogin(ann)
			assert.Equal(t, statusSignedOut, socket.getCloseStatus(), name)
			assert.Error(t, (<-f.server.streams).request.Context().Err(), name)
			assert.Zero(t, other.getCloseStatus(), name)
		})
	}
}

func TestHeartbeatsContinueWhileServerIsSlow(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		socket := f.openTab("ann", "tab1").openSocket()
		defer f.server.holdResponses(readPath)()
		defer f.server.holdResponses(loginCheckURL.Path)()
		f.openTab("ann", "tab2").sendMessage("ann1", "hi", "")
		time.Sleep(10 * heartbeatInterval)
		assert.Len(t, socket.getHeartbeats(), 11)
		socket.sendFrame(clientFrame{Type: "ping"})
		assert.Len(t, socket.getHeartbeats(), 12)
	})
}

func TestDeadClientReleasesItsStreams(t *testing.T) {
	for name, detectLoss := range map[string]func(ann tab){
		"no pong":        func(tab) { time.Sleep(checkInterval + pongTimeout) },
		"a later socket": func(ann tab) { ann.openSocket() },
	} {
		runInBubble(t, func(t *testing.T, f *fixture) {
			ann := f.openTab("ann", "tab1")
			conn, _ := ann.dialSocket(ann.getToken(), nil)
			require.NoError(t, conn.Write(t.Context(), websocket.MessageText, encodeJSON(clientFrame{Type: "open", ID: 1, Path: streamPath})))
			stream := <-f.server.streams
			detectLoss(ann)
			synctest.Wait()
			assert.Error(t, stream.request.Context().Err(), name)
		})
	}
}
