package protocol

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

const (
	maxStreams = 64
	// windowBytes of a stream may be sent and not yet acknowledged. It bounds how long one stream delays the others.
	windowBytes   = 128 << 10
	maxChunkBytes = 16 << 10
	// ackTimeout resets a stream whose window stays full.
	ackTimeout = 30 * time.Second
)

// stream is the http.ResponseWriter that sends one response over a socket. It buffers nothing: a write waits
// until the client has acknowledged enough.
type stream struct {
	socket *socket
	id     uint32
	ctx    context.Context
	cancel context.CancelFunc

	header    http.Header
	hasStatus bool

	unackedBytes atomic.Int64
	acked        chan struct{}
}

// handleFrame returns an error if frame breaks the protocol. An ack or a close may cross the stream's end.
func (s *socket) handleFrame(frame clientFrame) error {
	s.mu.Lock()
	st, streamCount := s.streams[frame.ID], len(s.streams)
	s.mu.Unlock()
	switch {
	case frame.Type == "ping":
		s.sendHeartbeat()
	case frame.Type == "open" && st != nil:
		return errors.New("id names a stream that is open")
	case frame.Type == "open":
		s.openStream(frame, streamCount)
	case st == nil:
	case frame.Type == "close":
		st.cancel()
	case st.unackedBytes.Add(-int64(frame.Bytes)) < 0:
		return errors.New("bytes is more than the stream has sent")
	default:
		select {
		case st.acked <- struct{}{}:
		default:
		}
	}
	return nil
}

func (s *socket) openStream(frame clientFrame, streamCount int) {
	st := &stream{socket: s, id: frame.ID, header: http.Header{}, acked: make(chan struct{}, 1)}
	st.ctx, st.cancel = context.WithCancel(s.ctx)
	target, err := parseStreamURL(frame.Path)
	switch {
	case err != nil:
		st.refuseStream(http.StatusForbidden, err.Error())
		return
	case streamCount >= maxStreams:
		st.refuseStream(http.StatusTooManyRequests, fmt.Sprintf("This socket has %d open streams.", maxStreams))
		return
	}
	r := newClientRequest(s.handshake, target).WithContext(st.ctx)
	r.Header.Set("Accept", "text/event-stream")
	if frame.LastEventID != "" {
		r.Header.Set("Last-Event-ID", frame.LastEventID)
	}
	if frame.Trim {
		r.Header.Set(clientHeader, "socket")
	}
	s.mu.Lock()
	s.streams[st.id] = st
	s.mu.Unlock()
	s.workers.Go(func() {
		defer st.cancel()
		end := serverFrame{Type: "reset", ID: st.id}
		if callHandler(s.handler.Front, st, r) && st.ctx.Err() == nil {
			st.WriteHeader(http.StatusOK)
			end.Type = "end"
		}
		s.mu.Lock()
		delete(s.streams, st.id)
		s.mu.Unlock()
		s.sendFrame(end)
	})
}

func (st *stream) refuseStream(status int, message string) {
	defer st.cancel()
	newErrorResponse(status, message).writeTo(st)
	st.socket.sendFrame(serverFrame{Type: "end", ID: st.id})
}

func (s *socket) cancelStreams() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, st := range s.streams {
		st.cancel()
	}
}

func (st *stream) Header() http.Header { return st.header }

func (st *stream) WriteHeader(status int) {
	if !st.hasStatus {
		st.hasStatus = true
		st.socket.sendFrame(serverFrame{Type: "response", ID: st.id, Status: status, ContentType: st.header.Get("Content-Type")})
	}
}

func (st *stream) Flush() { st.WriteHeader(http.StatusOK) }

func (st *stream) Write(p []byte) (writtenBytes int, err error) {
	st.WriteHeader(http.StatusOK)
	for chunk := range slices.Chunk(p, maxChunkBytes) {
		if err := st.reserveWindow(len(chunk)); err != nil {
			return writtenBytes, err
		}
		message := append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(chunk)), st.id), chunk...)
		// A write whose context ends closes the whole connection, so this is not the stream's context.
		if err := st.socket.conn.Write(st.socket.ctx, websocket.MessageBinary, message); err != nil {
			return writtenBytes, err
		}
		writtenBytes += len(chunk)
	}
	return writtenBytes, nil
}

func (st *stream) reserveWindow(byteCount int) error {
	for st.ctx.Err() == nil && st.unackedBytes.Load()+int64(byteCount) > windowBytes {
		select {
		case <-st.acked:
		case <-st.ctx.Done():
		case <-time.After(ackTimeout):
			st.cancel()
		}
	}
	st.unackedBytes.Add(int64(byteCount))
	return st.ctx.Err()
}
