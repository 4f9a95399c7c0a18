package protocol

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"

	"github.com/buger/jsonparser"
)

const (
	keyHeader       = "Idempotency-Key"
	keyStatusHeader = "Turnkeep-Key-Status"

	// maxBodyBytes is Hermes WebUI's limit. It refuses a larger body itself.
	maxBodyBytes = 20 << 20
	// A body above maxAnonymousBodyBytes is buffered only for a client that is logged in.
	maxAnonymousBodyBytes  = 256 << 10
	maxConversationIDBytes = 256
)

type writeKind int

const (
	// kindDraft is not announced.
	kindDraft writeKind = iota + 1
	kindUpdate
	kindSend
	kindRewrite
)

// writeKinds lists the writes that outlive their client's connection, so that the lock covers all of their work.
var writeKinds = map[string]writeKind{
	"/api/session/draft":          kindDraft,
	"/api/session/rename":         kindUpdate,
	"/api/session/compress/start": kindUpdate,
	"/api/goal":                   kindUpdate,
	"/api/approval/respond":       kindUpdate,
	"/api/clarify/respond":        kindUpdate,
	"/api/chat/start":             kindSend,
	"/api/session/truncate":       kindRewrite,
	"/api/session/undo":           kindRewrite,
	"/api/session/retry":          kindRewrite,
	"/api/session/clear":          kindRewrite,
	"/api/session/branch":         kindRewrite,
}

// write is a request in writeKinds, with its body read.
type write struct {
	request        *http.Request
	body           []byte
	kind           writeKind
	conversationID string
}

func (h *Handler) serveWrite(w http.ResponseWriter, r *http.Request) {
	if r.ContentLength < 0 || r.ContentLength > maxBodyBytes {
		h.next.ServeHTTP(w, r)
		return
	}
	if r.ContentLength > maxAnonymousBodyBytes {
		if login := h.checkLogin(r); !login.isOK() {
			login.writeTo(w)
			return
		}
	}
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	op := write{request: replaceBody(r, bytes.NewReader(body)), body: body, kind: writeKinds[r.URL.Path]}
	op.conversationID, _ = jsonparser.GetString(body, "session_id")
	if isRegeneration, _ := jsonparser.GetBoolean(body, "regenerate"); isRegeneration && op.kind == kindSend {
		op.kind = kindRewrite
	}
	switch key := r.Header.Get(keyHeader); {
	case len(op.conversationID) > maxConversationIDBytes:
		newErrorResponse(http.StatusBadRequest, fmt.Sprintf("session_id is longer than %d bytes.", maxConversationIDBytes)).writeTo(w)
	case key == "" || r.Header.Get(clientHeader) == "":
		h.performWrite(op).writeTo(w)
	default:
		h.serveKeyedWrite(w, op, key)
	}
}

func (h *Handler) serveKeyedWrite(w http.ResponseWriter, op write, key string) {
	r, current := op.request, h.issueToken(op.request)
	candidate := &keyEntry{
		key: key, conversationID: op.conversationID, isSend: op.kind == kindSend,
		requestDigest: sha256.Sum256(fmt.Appendf(nil, "%q%q%s", r.URL.Path, r.Header.Get(expectedRevisionHeader), op.body)),
	}
	var entry *keyEntry
	if parsed, isValid := parseToken(key, current); isValid && len(key) <= maxKeyBytes {
		candidate.token = parsed
		entry = h.keys.claimKey(candidate, current.issuedAt)
	}
	switch entry {
	case nil:
		w.Header().Set(keyStatusHeader, "expired")
		newErrorResponse(http.StatusUnprocessableEntity,
			"The Idempotency-Key has expired, or belongs to another login or request. Nothing was sent.").writeTo(w)
	case candidate:
		first := h.performWrite(op)
		// A client without a login must not evict the keys of others.
		if first.status == http.StatusUnauthorized {
			h.keys.abandonKey(entry)
		} else {
			h.keys.storeResponse(entry, first)
			w.Header().Set(keyStatusHeader, "honoured")
		}
		first.writeTo(w)
	default:
		h.serveRepeat(w, r, entry)
	}
}

// serveRepeat gives the first response to a client that may still read the conversation.
func (h *Handler) serveRepeat(w http.ResponseWriter, r *http.Request, first *keyEntry) {
	waitForResponse(r, first)
	switch access := h.checkReadAccess(r, first.conversationID); {
	case !access.isOK():
		access.writeTo(w)
	case first.response == nil:
		newErrorResponse(http.StatusUnauthorized, "Authentication required").writeTo(w)
	default:
		w.Header().Set(keyStatusHeader, "honoured")
		first.response.writeTo(w)
	}
}

// waitForResponse aborts the handler if the client of r leaves first.
func waitForResponse(r *http.Request, entry *keyEntry) {
	select {
	case <-entry.done:
	case <-r.Context().Done():
		panic(http.ErrAbortHandler)
	}
}

// performWrite completes op even if its client leaves.
func (h *Handler) performWrite(op write) *response {
	ctx, weight := context.WithoutCancel(op.request.Context()), int64(sharedWeight)
	if op.kind == kindRewrite {
		weight = exclusiveWeight
	}
	release, _ := h.locks.acquireLock(ctx, op.conversationID, weight)
	defer release()
	if expected := op.request.Header.Get(expectedRevisionHeader); expected != "" {
		if refusal := h.compareRevision(ctx, op, expected); refusal != nil {
			return refusal
		}
	}
	result := fetchResponse(ctx, h.next, op.request)
	if result.isOK() && op.kind != kindDraft {
		h.recordChange(op.request, op.conversationID)
	}
	return result
}
