package main

import (
	"context"
	"log"
	"net"
	"net/http"
	"strings"
	"time"
)

const (
	headerTimeout   = 30 * time.Second
	idleTimeout     = 2 * time.Minute
	shutdownTimeout = 10 * time.Second
)

// serveUntilDone serves until ctx ends. Then it cancels event streams, which never finish, and
// waits up to shutdownTimeout for other requests.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, logger *log.Logger) error {
	server := &http.Server{
		Handler:           cancelStreamsOnShutdown(ctx, handler),
		ReadHeaderTimeout: headerTimeout,
		IdleTimeout:       idleTimeout,
		ErrorLog:          logger,
	}
	serveErr := make(chan error, 1)
	go func() { serveErr <- server.Serve(listener) }()
	select {
	case err := <-serveErr:
		return err
	case <-ctx.Done():
	}
	shutdownCtx, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if server.Shutdown(shutdownCtx) != nil {
		logger.Printf("aborting the requests that were still running after %v", shutdownTimeout)
	}
	return server.Close()
}

func cancelStreamsOnShutdown(shutdown context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		watcher := &streamWatcher{ResponseWriter: w, started: make(chan struct{})}
		defer context.AfterFunc(shutdown, func() {
			select {
			case <-watcher.started:
				cancel()
			case <-ctx.Done():
			}
		})()
		next.ServeHTTP(watcher, r.WithContext(ctx))
	})
}

// streamWatcher closes started when the response is flushed as an event stream.
type streamWatcher struct {
	http.ResponseWriter
	started     chan struct{}
	isStreaming bool
}

func (w *streamWatcher) Flush() {
	if !w.isStreaming && strings.HasPrefix(w.Header().Get("Content-Type"), "text/event-stream") {
		w.isStreaming = true
		close(w.started)
	}
	_ = http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *streamWatcher) Unwrap() http.ResponseWriter { return w.ResponseWriter }
