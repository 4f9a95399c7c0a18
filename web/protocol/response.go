package protocol

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"time"
)

// upstreamTimeout bounds a request whose response is buffered.
const upstreamTimeout = 2 * time.Minute

// response is a buffered response. It is also the http.ResponseWriter that fills it.
type response struct {
	status int
	header http.Header
	body   []byte
	// isAborted is set if the handler gave up on the response, in which case the rest is a 502.
	isAborted bool
}

func newJSONResponse(status int, body []byte) *response {
	return &response{status: status, body: body, header: http.Header{
		"Content-Type": {"application/json"}, "Cache-Control": {"no-store"}, "X-Content-Type-Options": {"nosniff"},
	}}
}

// newErrorResponse uses Hermes WebUI's error format.
func newErrorResponse(status int, message string) *response {
	body, _ := json.Marshal(map[string]string{"error": message})
	return newJSONResponse(status, body)
}

func (r *response) Header() http.Header { return r.header }

func (r *response) WriteHeader(status int) { r.status = status }

func (r *response) Write(p []byte) (int, error) {
	r.body = append(r.body, p...)
	return len(p), nil
}

func (r *response) isOK() bool { return r.status == http.StatusOK }

func (r *response) writeTo(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header.Clone())
	w.WriteHeader(r.status)
	_, _ = w.Write(r.body)
}

// relayTo also repeats an abort, which the page needs to tell an unreachable server from one that refuses a read.
func (r *response) relayTo(w http.ResponseWriter) {
	if r.isAborted {
		panic(http.ErrAbortHandler)
	}
	r.writeTo(w)
}

// decodeBody returns the body without its content coding, or nil if that is damaged.
func (r *response) decodeBody() []byte {
	if r.header.Get("Content-Encoding") != "gzip" {
		return r.body
	}
	reader, err := gzip.NewReader(bytes.NewReader(r.body))
	if err != nil {
		return nil
	}
	body, _ := io.ReadAll(reader)
	return body
}

// fetchResponse buffers the response of handler to r.
func fetchResponse(ctx context.Context, handler http.Handler, r *http.Request) *response {
	ctx, cancel := context.WithTimeout(ctx, upstreamTimeout)
	defer cancel()
	result := &response{status: http.StatusOK, header: http.Header{}}
	if !callHandler(handler, result, r.WithContext(ctx)) {
		result = newErrorResponse(http.StatusBadGateway, "The server did not complete its response.")
		result.isAborted = true
	}
	return result
}

// callHandler reports whether handler returned, as opposed to aborting with http.ErrAbortHandler.
func callHandler(handler http.Handler, w http.ResponseWriter, r *http.Request) (isComplete bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != any(http.ErrAbortHandler) {
			panic(cause)
		}
	}()
	handler.ServeHTTP(w, r)
	return true
}
