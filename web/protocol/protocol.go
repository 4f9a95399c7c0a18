// Package protocol adds to a server with Hermes WebUI's API what a client needs for exactly-once delivery:
// idempotency keys, conditional rewrites, and one WebSocket for all event streams and change announcements.
// It keeps all state in memory and leaves every authorization decision to that server.
// docs/protocol.md has the wire format.
package protocol

import (
	"context"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	// clientHeader has a random id of the tab. A request without it gets the server's response unchanged.
	clientHeader = "Turnkeep-Client"
	tokenHeader  = "Turnkeep-Token"

	socketPath = "/api/turnkeep/socket"
	readPath   = "/api/session"
)

// Handler serves the protocol in front of another handler.
type Handler struct {
	// Front receives the requests that the Handler makes for a client, and must lead back to the Handler.
	// It is the Handler itself unless a check in front of it must also apply to those requests.
	Front http.Handler

	next      http.Handler
	ctx       context.Context
	cancel    context.CancelFunc
	startedAt time.Time

	scopes  *scopeHasher
	keys    *keyStore
	locks   lockTable
	changes changeLog
	sockets socketTable
	// loginChanges fires after a request that can end a login.
	loginChanges broadcast
	accessChecks singleflight.Group
}

// New returns a Handler that forwards to next. Call Close when done with it.
func New(next http.Handler) *Handler {
	h := &Handler{next: stripProtocolHeaders(next), startedAt: time.Now(), scopes: newScopeHasher(), keys: newKeyStore()}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.Front = h
	return h
}

// Close closes every socket. An http.Server does not, because their connections are hijacked.
func (h *Handler) Close() { h.cancel() }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	if !strings.HasPrefix(path, "/api/") {
		h.next.ServeHTTP(w, r)
		return
	}
	isProtocolClient := r.Header.Get(clientHeader) != ""
	if isProtocolClient {
		w.Header().Set(tokenHeader, h.issueToken(r).String())
	}
	isGet, isPost := r.Method == http.MethodGet, r.Method == http.MethodPost
	switch {
	case path == socketPath:
		h.serveSocket(w, r)
		return
	case isGet && path == turnStreamPath && isProtocolClient:
		h.next.ServeHTTP(&endingTrimmer{ResponseWriter: w}, r)
	case isStreamPath(path):
		h.next.ServeHTTP(w, r)
	case isGet && path == readPath && isProtocolClient:
		h.serveRead(w, r)
	case isGet && path == compressionStatusPath:
		h.serveCompressionStatus(w, r)
	case isPost && writeKinds[path] != 0:
		h.serveWrite(w, r)
	default:
		h.serveShared(w, r)
	}
	h.scopes.learnCookieNames(w.Header())
	if isPost && (path == "/api/auth/logout" || path == "/api/settings") {
		h.loginChanges.notifyAll()
	}
}

// stripProtocolHeaders makes every request look to next like that of any other client.
func stripProtocolHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get(clientHeader) != "" {
			r = r.Clone(r.Context())
			// net/http's client would also repeat a request that has keyHeader.
			for _, name := range []string{clientHeader, keyHeader, expectedRevisionHeader} {
				r.Header.Del(name)
			}
		}
		next.ServeHTTP(w, r)
	})
}

// getUptime is the clock of tokens, keys and changes. It is monotonic.
func (h *Handler) getUptime() time.Duration { return time.Since(h.startedAt) }
