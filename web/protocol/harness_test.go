package protocol

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"
)

// fakeServer has Hermes WebUI's API with a password. The value of a session cookie is a login, which may use the
// conversations whose ids start with it.
type fakeServer struct {
	mu       sync.Mutex
	logins   map[string]bool
	rows     map[string][]string
	requests []*http.Request
	// holds delay each request for a path, after it has had its effect.
	holds   map[string]chan struct{}
	streams chan *fakeStream
}

type fakeStream struct {
	request *http.Request
	events  chan string
}

func (f *fakeServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	status, reply, hold := f.applyRequest(r)
	if hold != nil {
		select {
		case <-hold:
		case <-r.Context().Done():
		}
	}
	if status == http.StatusOK && isStreamPath(r.URL.Path) {
		f.serveStream(w, r)
		return
	}
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply)
}

func (f *fakeServer) applyRequest(r *http.Request) (status int, reply any, hold chan struct{}) {
	input := struct {
		ID        string `json:"session_id"`
		Message   string `json:"message"`
		KeepCount int    `json:"keep_count"`
	}{ID: r.URL.Query().Get("session_id")}
	_ = json.NewDecoder(r.Body).Decode(&input)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.requests = append(f.requests, r)
	cookie, err := r.Cookie("hermes_session")
	switch {
	case err != nil || !f.logins[cookie.Value]:
		return http.StatusUnauthorized, map[string]string{"error": "Authentication required"}, nil
	case input.ID != "" && !strings.HasPrefix(input.ID, cookie.Value):
		return http.StatusNotFound, map[string]string{"error": "Session not found"}, nil
	}
	switch r.URL.Path {
	case "/api/auth/logout":
		delete(f.logins, cookie.Value)
	case "/api/chat/start":
		f.rows[input.ID] = append(f.rows[input.ID], input.Message)
		reply = map[string]any{"stream_id": fmt.Sprint("stream-", len(f.rows[input.ID])), "pending_started_at": 1.5}
	case "/api/session/truncate":
		f.rows[input.ID] = f.rows[input.ID][:input.KeepCount]
		fallthrough
	case readPath:
		var messages []map[string]any
		for _, text := range f.rows[input.ID] {
			messages = append(messages, map[string]any{"role": "user", "content": text, "usage": len(f.requests)})
		}
		reply = map[string]any{"ok": true, "session": map[string]any{"messages": messages}}
	case compressionStatusPath:
		reply = map[string]string{"status": r.URL.Query().Get("status")}
	}
	return http.StatusOK, reply, f.holds[r.URL.Path]
}

func (f *fakeServer) serveStream(w http.ResponseWriter, r *http.Request) {
	stream := &fakeStream{r, make(chan string, 100)}
	f.streams <- stream
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		_ = http.NewResponseController(w).Flush()
		select {
		case event, isOpen := <-stream.events:
			if !isOpen {
				return
			}
			if _, err := io.WriteString(w, event); err != nil {
				panic(http.ErrAbortHandler)
			}
		case <-r.Context().Done():
			return
		}
	}
}

func (f *fakeServer) holdResponses(path string) (release func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	hold := make(chan struct{})
	f.holds[path] = hold
	return func() { close(hold) }
}

// getRows and readConversation are for the conversation "ann1".
func (f *fakeServer) getRows() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.rows["ann1"]
}

func (f *fakeServer) listRequests(path string) (requests []*http.Request) {
	synctest.Wait()
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, r := range f.requests {
		if r.URL.Path == path {
			requests = append(requests, r)
		}
	}
	return requests
}

// pipeListener gives connections in memory, on which a synctest bubble's clock can advance.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l pipeListener) Close() error { close(l.closed); return nil }

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

type fixture struct {
	t       *testing.T
	server  *fakeServer
	handler *Handler
	http    *http.Client
}

// runInBubble runs test on a fake clock, and fails if a goroutine is left at its end.
func runInBubble(t *testing.T, test func(t *testing.T, f *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{t: t, server: &fakeServer{
			logins: map[string]bool{"ann": true, "bob": true}, rows: map[string][]string{},
			holds: map[string]chan struct{}{}, streams: make(chan *fakeStream, 100),
		}}
		f.handler = New(f.server)
		listener := pipeListener{make(chan net.Conn), make(chan struct{})}
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { f.handler.ServeHTTP(w, r) })}
		go func() { _ = server.Serve(listener) }()
		f.http = &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
			clientEnd, serverEnd := net.Pipe()
			listener.conns <- serverEnd
			return clientEnd, nil
		}}}
		t.Cleanup(func() {
			f.handler.Close()
			_ = server.Close()
			// net/http lingers on a connection whose request body was left unread.
			time.Sleep(time.Second)
		})
		test(t, f)
	})
}

func (f *fixture) restartHandler() {
	f.handler.Close()
	synctest.Wait()
	f.handler = New(f.server)
}

// tab is a client that asks for the protocol, unless its id is empty.
type tab struct {
	*fixture
	login, id string
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (f *fixture) openTab(login, id string) tab { return tab{f, login, id} }

// sendRequest posts body, or gets path if body is empty. It returns a zero reply if ctx ends first.
func (c tab) sendRequest(ctx context.Context, path, body string, header http.Header) reply {
	r, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://chat.test"+path, strings.NewReader(body))
	require.NoError(c.t, err)
	if body != "" {
		r.Method = http.MethodPost
	}
	r.Header.Set("Cookie", "hermes_session="+c.login)
	r.Header.Set(clientHeader, c.id)
	maps.Copy(r.Header, header)
	response, err := c.http.Do(r)
	if err != nil {
		return reply{}
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(data)}
}

// startRequest returns once the request has gone as far as it can.
func (c tab) startRequest(ctx context.Context, path, body string, header http.Header) <-chan reply {
	result := make(chan reply, 1)
	go func() { result <- c.sendRequest(ctx, path, body, header) }()
	synctest.Wait()
	return result
}

func (c tab) getToken() string {
	return c.sendRequest(c.t.Context(), "/api/auth/status", "", nil).header.Get(tokenHeader)
}

func (c tab) readConversation() reply {
	return c.sendRequest(c.t.Context(), readPath+"?msg_limit=30&session_id=ann1", "", nil)
}

func formatSend(conversationID, text string) string {
	return fmt.Sprintf(`{"session_id":%q,"message":%q}`, conversationID, text)
}

func (c tab) sendMessage(conversationID, text, key string) reply {
	return c.sendRequest(c.t.Context(), "/api/chat/start", formatSend(conversationID, text), http.Header{keyHeader: {key}})
}

// clientSocket records what it receives. Its getters wait until nothing more is under way.
type clientSocket struct {
	t    *testing.T
	conn *websocket.Conn

	mu          sync.Mutex
	frames      []serverFrame
	heartbeats  []string
	data        map[uint32][]byte
	closeStatus websocket.StatusCode
}

func (c tab) dialSocket(cursor string, header http.Header) (*websocket.Conn, int) {
	options := &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: http.Header{"Cookie": {"hermes_session=" + c.login}}}
	maps.Copy(options.HTTPHeader, header)
	query := url.Values{"client": {c.id}, "cursor": {cursor}}
	conn, response, _ := websocket.Dial(c.t.Context(), "ws://chat.test"+socketPath+"?"+query.Encode(), options)
	if conn != nil {
		c.t.Cleanup(func() { _ = conn.CloseNow() })
	}
	return conn, response.StatusCode
}

func (c tab) openSocket() *clientSocket { return c.resumeSocket(c.getToken()) }

func (c tab) resumeSocket(cursor string) *clientSocket {
	conn, status := c.dialSocket(cursor, http.Header{"Origin": {"http://chat.test"}})
	require.Equal(c.t, http.StatusSwitchingProtocols, status)
	s := &clientSocket{t: c.t, conn: conn, data: map[uint32][]byte{}}
	go func() {
		for s.recordMessage(conn.Read(c.t.Context())) {
		}
	}()
	synctest.Wait()
	return s
}

func (s *clientSocket) recordMessage(kind websocket.MessageType, message []byte, err error) (isOpen bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var frame serverFrame
	switch _ = json.Unmarshal(message, &frame); {
	case err != nil:
		s.closeStatus = websocket.CloseStatus(err)
	case kind == websocket.MessageBinary:
		id := binary.BigEndian.Uint32(message)
		s.data[id] = append(s.data[id], message[4:]...)
	case frame.Type == "heartbeat":
		s.heartbeats = append(s.heartbeats, frame.Cursor)
	default:
		s.frames = append(s.frames, frame)
	}
	return err == nil
}

func (s *clientSocket) sendFrame(frame clientFrame) {
	require.NoError(s.t, s.conn.Write(s.t.Context(), websocket.MessageText, encodeJSON(frame)))
	synctest.Wait()
}

func (s *clientSocket) openStream(id uint32, path string) {
	s.sendFrame(clientFrame{Type: "open", ID: id, Path: path})
}

func (s *clientSocket) lockWhenIdle() (unlock func()) {
	synctest.Wait()
	s.mu.Lock()
	return s.mu.Unlock
}

// takeFrames returns the frames since the last call, without heartbeats.
func (s *clientSocket) takeFrames() (frames []serverFrame) {
	defer s.lockWhenIdle()()
	frames, s.frames = s.frames, nil
	return frames
}

func (s *clientSocket) getHeartbeats() []string {
	defer s.lockWhenIdle()()
	return s.heartbeats
}

func (s *clientSocket) getData(id uint32) string {
	defer s.lockWhenIdle()()
	return string(s.data[id])
}

// getCloseStatus returns 0 while the socket is open, and -1 if it ended without a close frame.
func (s *clientSocket) getCloseStatus() websocket.StatusCode {
	defer s.lockWhenIdle()()
	return s.closeStatus
}
