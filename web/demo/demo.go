// Package demo is an in-memory backend that speaks Hermes WebUI's HTTP and SSE contract, quirks included.
package demo

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Options configures a Server.
type Options struct {
	// GatewayURL is the base URL of a runs API. Empty selects the built-in scripted agent.
	GatewayURL string
}

// Server handles everything under /api/.
type Server struct {
	handler http.Handler
	agent   agent
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	// mu guards the fields below and all that they reach. Rows and frames are never edited once
	// stored, so a response may hold them after the lock is released.
	mu            sync.Mutex
	conversations map[string]*conversation
	turns         map[string]*turn
	finishedTurns []*turn                  // oldest first
	liveBytes     int                      // journalled by running turns
	files         map[string]workspaceFile // by absolute path
}

// New returns a backend that holds a few conversations. Call Close when done with it.
func New(options Options) *Server {
	if options.GatewayURL != "" {
		return newServer(gateway{url: strings.TrimRight(options.GatewayURL, "/")})
	}
	return newServer(scriptedAgent{sleep: sleepContext})
}

func newServer(a agent) *Server {
	s := &Server{
		agent:         a,
		conversations: map[string]*conversation{},
		turns:         map[string]*turn{},
		files:         map[string]workspaceFile{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.seedConversations()

	guard := http.NewCrossOriginProtection()
	guard.SetDenyHandler(jsonHandler(func(*http.Request) (object, error) {
		return nil, newHTTPError(http.StatusForbidden, "Cross-origin request rejected")
	}))
	s.handler = guard.Handler(s.buildRoutes())
	return s
}

func (s *Server) buildRoutes() http.Handler {
	mux := http.NewServeMux()
	for pattern, handler := range map[string]http.Handler{
		"GET /api/auth/status":             newConstantHandler(object{"auth_enabled": false, "logged_in": false}),
		"POST /api/auth/logout":            newConstantHandler(object{"ok": true}),
		"GET /api/sessions":                s.withLock(s.handleList),
		"GET /api/session":                 s.withConversation(handleRead),
		"GET /api/session/stream":          http.HandlerFunc(s.handleSessionStream),
		"POST /api/session/new":            s.withLock(s.handleCreate),
		"POST /api/session/import":         s.withLock(s.handleImport),
		"POST /api/session/delete":         s.withLock(s.handleDelete),
		"POST /api/session/branch":         s.withConversation(s.handleBranch),
		"POST /api/session/rename":         s.withWritableConversation(handleRename),
		"POST /api/session/archive":        s.withWritableConversation(handleArchive),
		"POST /api/session/truncate":       s.withWritableConversation(handleTruncate),
		"POST /api/session/retry":          s.withWritableConversation(handleRetry),
		"POST /api/session/undo":           s.withWritableConversation(handleUndo),
		"POST /api/session/clear":          s.withWritableConversation(s.handleClear),
		"POST /api/session/draft":          s.withWritableConversation(s.handleSaveDraft),
		"POST /api/session/compress/start": s.withWritableConversation(s.handleCompressionStart),
		"GET /api/session/compress/status": s.withLock(s.handleCompressionStatus),
		"POST /api/chat/start":             s.withWritableConversation(s.handleChatStart),
		"POST /api/chat/steer":             s.withLock(s.handleSteer),
		"GET /api/chat/stream":             http.HandlerFunc(s.handleTurnStream),
		"GET /api/chat/stream/status":      s.withLock(s.handleStreamStatus),
		"GET /api/chat/cancel":             jsonHandler(s.handleCancel),
		"GET /api/approval/pending":        s.withConversation(newPendingHandler(kindApproval)),
		"POST /api/approval/respond":       s.withConversation(s.handleApprovalResponse),
		"GET /api/clarify/pending":         s.withConversation(newPendingHandler(kindQuestion)),
		"POST /api/clarify/respond":        s.withConversation(s.handleQuestionResponse),
		"POST /api/btw":                    s.withWritableConversation(s.handleSideQuestion),
		"POST /api/background":             s.withConversation(s.handleBackground),
		"GET /api/background/status":       s.withLock(s.handleBackgroundStatus),
		"POST /api/upload":                 jsonHandler(s.handleUpload),
		"GET /api/file":                    s.withConversation(s.handleReadFile),
		"POST /api/file/create":            s.withConversation(s.handleCreateFile),
		"GET /api/list":                    s.withConversation(s.handleListDirectory),
		"GET /api/git/status":              newConstantHandler(object{"git": object{"is_git": false}}),
		"/": jsonHandler(func(*http.Request) (object, error) {
			return nil, newHTTPError(http.StatusNotFound, "not found")
		}),
	} {
		mux.Handle(pattern, handler)
	}
	return http.MaxBytesHandler(mux, maxBodyBytes)
}

// ServeHTTP answers one request. Paths keep their /api/ prefix.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	s.handler.ServeHTTP(w, r)
}

// Close ends running turns and open streams. Call it before http.Server.Shutdown, which waits for streams.
func (s *Server) Close() {
	// Workers start under the lock, so none can start after this.
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	s.workers.Wait()
}

func sleepContext(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func getUnixTime() float64 { return float64(time.Now().UnixMicro()) / 1e6 }
