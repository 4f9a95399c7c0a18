package protocol

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

const (
	maxSockets = 1024

	// A browser hides pings from the page, so the client detects a dead link by heartbeats.
	heartbeatInterval = 2 * time.Second
	// checkInterval is the time between two checks of a socket's login, and between two pings.
	checkInterval = 5 * time.Second
	pongTimeout   = 30 * time.Second

	statusSignedOut websocket.StatusCode = 4401
)

// socket is one tab's WebSocket.
type socket struct {
	handler *Handler
	conn    *websocket.Conn
	// handshake has the credentials for every request that the socket makes.
	handshake *http.Request
	clientID  string
	scope     string
	// announcedUntil is the uptime before which every change has been announced.
	announcedUntil atomic.Int64

	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu      sync.Mutex
	streams map[uint32]*stream
}

// socketTable has the open sockets, by scope and client id.
type socketTable struct {
	mu      sync.Mutex
	sockets map[[2]string]*socket
}

// addSocket reports whether there is room. It ends the client's earlier socket, whose link is dead, because
// each of that one's streams holds one of the server's threads.
func (t *socketTable) addSocket(s *socket) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := [2]string{s.scope, s.clientID}
	switch earlier := t.sockets[key]; {
	case earlier != nil:
		earlier.cancel()
	case len(t.sockets) == maxSockets:
		return false
	case t.sockets == nil:
		t.sockets = map[[2]string]*socket{}
	}
	t.sockets[key] = s
	return true
}

func (t *socketTable) removeSocket(s *socket) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if key := [2]string{s.scope, s.clientID}; t.sockets[key] == s {
		delete(t.sockets, key)
	}
}

func (h *Handler) serveSocket(w http.ResponseWriter, r *http.Request) {
	query, current := r.URL.Query(), h.issueToken(r)
	s := &socket{handler: h, handshake: r, clientID: query.Get("client"), scope: current.scope, streams: map[uint32]*stream{}}
	if s.clientID == "" || len(s.clientID) > maxClientIDBytes {
		newErrorResponse(http.StatusBadRequest, fmt.Sprintf("client must have 1 to %d bytes.", maxClientIDBytes)).writeTo(w)
		return
	}
	loginChanged := h.loginChanges.subscribeOnce()
	if login := h.checkLogin(r); !login.isOK() {
		login.writeTo(w)
		return
	}
	var err error
	// Accept refuses an Origin that differs from Host, and writes the response to each refusal.
	if s.conn, err = websocket.Accept(w, r, nil); err != nil {
		return
	}
	s.ctx, s.cancel = context.WithCancel(context.WithoutCancel(r.Context()))
	defer s.workers.Wait()
	defer func() { _ = s.conn.CloseNow() }()
	defer s.cancel()
	defer context.AfterFunc(h.ctx, s.cancel)()
	if !h.sockets.addSocket(s) {
		s.closeSocket(websocket.StatusTryAgainLater, fmt.Sprintf("%d sockets are open", maxSockets))
		return
	}
	defer h.sockets.removeSocket(s)

	cursor, isResumable := parseToken(query.Get("cursor"), current)
	if !isResumable {
		cursor = current
		s.sendFrame(serverFrame{Type: "missed"})
	}
	s.announcedUntil.Store(int64(cursor.issuedAt))
	s.workers.Go(func() { s.announceChanges(cursor.issuedAt) })
	s.workers.Go(s.sendHeartbeats)
	s.workers.Go(s.sendPings)
	s.workers.Go(func() { s.monitorLogin(loginChanged) })
	s.readFrames()
}

func (s *socket) readFrames() {
	s.conn.SetReadLimit(maxFrameBytes)
	for {
		_, data, err := s.conn.Read(s.ctx)
		if err != nil {
			return
		}
		frame, err := parseFrame(data)
		if err == nil {
			err = s.handleFrame(frame)
		}
		if err != nil {
			s.closeSocket(websocket.StatusPolicyViolation, err.Error())
			return
		}
	}
}

// sendFrame ignores errors, because a failed write closes the connection and so ends readFrames.
func (s *socket) sendFrame(frame serverFrame) {
	data, _ := json.Marshal(frame)
	_ = s.conn.Write(s.ctx, websocket.MessageText, data)
}

// closeSocket sends no data after its close frame, even to a client that does not answer it.
func (s *socket) closeSocket(status websocket.StatusCode, reason string) {
	s.cancelStreams()
	_ = s.conn.Close(status, reason)
}

func (s *socket) sendHeartbeats() {
	for isOpen := true; isOpen; isOpen = s.waitForTimeout(heartbeatInterval, nil) {
		s.sendHeartbeat()
	}
}

func (s *socket) sendHeartbeat() {
	s.sendFrame(serverFrame{Type: "heartbeat", Cursor: token{s.scope, time.Duration(s.announcedUntil.Load())}.String()})
}

// sendPings ends the socket when the client is gone without a FIN.
func (s *socket) sendPings() {
	for s.waitForTimeout(checkInterval, nil) {
		ctx, cancel := context.WithTimeout(s.ctx, pongTimeout)
		if s.conn.Ping(ctx) != nil {
			s.cancel()
		}
		cancel()
	}
}

// monitorLogin closes the socket once the server refuses its credentials. An unreachable server refuses nothing.
func (s *socket) monitorLogin(loginChanged <-chan struct{}) {
	h := s.handler
	// All sockets check at the same moments, so that those of one browser share a request.
	for s.waitForTimeout(checkInterval-h.getUptime()%checkInterval, loginChanged) {
		loginChanged = h.loginChanges.subscribeOnce()
		if status := h.checkLogin(s.handshake).status; status == http.StatusUnauthorized || status == http.StatusForbidden {
			s.closeSocket(statusSignedOut, "the login has ended")
			return
		}
	}
}

// waitForTimeout returns early when interrupt is closed, and reports whether the socket is still open.
func (s *socket) waitForTimeout(timeout time.Duration, interrupt <-chan struct{}) bool {
	select {
	case <-time.After(timeout):
	case <-interrupt:
	case <-s.ctx.Done():
	}
	return s.ctx.Err() == nil
}
