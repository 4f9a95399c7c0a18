package protocol

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/buger/jsonparser"
	"github.com/cespare/xxhash/v2"
)

const (
	revisionHeader         = "Turnkeep-Revision"
	expectedRevisionHeader = "Turnkeep-If-Revision"
	acceptedHeader         = "Turnkeep-Accepted"

	// maxAcceptedSends keeps acceptedHeader well below the 4 KB that nginx allows for all headers.
	maxAcceptedSends = 8
)

// acceptedSend is a key with the fields of the reply to its chat/start.
type acceptedSend struct {
	Key       string  `json:"key"`
	StreamID  string  `json:"stream_id"`
	StartedAt float64 `json:"pending_started_at,omitempty"`
	TurnID    string  `json:"turn_id,omitempty"`
}

// serveRead adds to a read its revision, and the keys of the sends that it can reflect.
func (h *Handler) serveRead(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	read := fetchResponse(r.Context(), http.HandlerFunc(h.serveShared), r)
	if read.isOK() {
		if !query.Has("msg_before") && query.Get("messages") != "0" {
			limit, _ := strconv.Atoi(query.Get("msg_limit"))
			read.header.Set(revisionHeader, computeRevision(read.decodeBody(), limit))
		}
		accepted, _ := json.Marshal(h.listAcceptedSends(r, query.Get("session_id")))
		read.header.Set(acceptedHeader, string(accepted))
	}
	read.relayTo(w)
}

// listAcceptedSends waits for the sends in flight, because the server starts a turn before it replies.
func (h *Handler) listAcceptedSends(r *http.Request, conversationID string) []acceptedSend {
	accepted := []acceptedSend{}
	for _, entry := range h.keys.listSends(h.scopes.computeScope(r), conversationID, maxAcceptedSends) {
		waitForResponse(r, entry)
		var send acceptedSend
		if entry.response != nil && json.Unmarshal(entry.response.body, &send) == nil && send.StreamID != "" {
			send.Key = entry.key
			accepted = append(accepted, send)
		}
	}
	return accepted
}

// computeRevision identifies the end of the transcript in a read of the last limit rows, or of all if limit is 0.
// It leaves out the fields that the server adds to a stored row later, such as its usage.
func computeRevision(body []byte, limit int) string {
	digest := xxhash.New()
	_ = jsonparser.ObjectEach(body, func(name, value []byte, _ jsonparser.ValueType, _ int) error {
		switch string(name) {
		case "active_stream_id", "_messages_offset":
			fmt.Fprintf(digest, "%s:%s,", name, value)
		case "messages":
			_, _ = jsonparser.ArrayEach(value, func(row []byte, _ jsonparser.ValueType, _ int, _ error) {
				for _, field := range []string{"role", "content", "timestamp"} {
					content, _, _, _ := jsonparser.Get(row, field)
					fmt.Fprintf(digest, "%d:%s", len(content), content)
				}
			})
		}
		return nil
	}, "session")
	return fmt.Sprintf("%d.%016x", limit, digest.Sum64())
}

// compareRevision repeats the read that gave expected. It returns nil if op may proceed, or else op's response.
// The caller holds the conversation's lock.
func (h *Handler) compareRevision(ctx context.Context, op write, expected string) *response {
	limitText, _, _ := strings.Cut(expected, ".")
	limit, _ := strconv.Atoi(limitText)
	query := url.Values{"messages": {"1"}}
	if limit != 0 {
		query.Set("msg_limit", strconv.Itoa(limit))
	}
	read := fetchResponse(ctx, h.next, newClientRequest(op.request, buildReadURL(op.conversationID, query)))
	switch {
	case !read.isOK():
		return read
	case computeRevision(read.decodeBody(), limit) != expected:
		return newErrorResponse(http.StatusPreconditionFailed, "The conversation has changed since it was read. Nothing was removed.")
	}
	return nil
}
