package protocol

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/buger/jsonparser"
	"golang.org/x/sync/semaphore"
)

const (
	sharedWeight    = 1
	exclusiveWeight = 1 << 30

	// maxSharedHold keeps a long request, such as a download or a git push, from delaying a rewrite for longer.
	maxSharedHold = 5 * time.Second
	// maxPeekBytes of a body are searched for its session_id.
	maxPeekBytes = 16 << 10
)

// lockTable has a first-come, first-served reader-writer lock for each conversation that is in use. A rewrite
// holds it exclusively: Hermes WebUI undoes a rewrite that another request for the conversation overlaps,
// even a read.
type lockTable struct {
	mu    sync.Mutex
	locks map[string]*conversationLock
}

type conversationLock struct {
	*semaphore.Weighted
	userCount int
}

// acquireLock fails only when ctx ends. release may be called more than once.
func (t *lockTable) acquireLock(ctx context.Context, conversationID string, weight int64) (release func(), err error) {
	lock := t.addUsers(conversationID, 1)
	if err := lock.Acquire(ctx, weight); err != nil {
		t.addUsers(conversationID, -1)
		return nil, err
	}
	return sync.OnceFunc(func() {
		lock.Release(weight)
		t.addUsers(conversationID, -1)
	}), nil
}

func (t *lockTable) addUsers(conversationID string, count int) *conversationLock {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.locks == nil {
		t.locks = map[string]*conversationLock{}
	}
	lock := t.locks[conversationID]
	if lock == nil {
		lock = &conversationLock{Weighted: semaphore.NewWeighted(exclusiveWeight)}
		t.locks[conversationID] = lock
	}
	if lock.userCount += count; lock.userCount == 0 {
		delete(t.locks, conversationID)
	}
	return lock
}

// serveShared forwards a request once no rewrite of the conversation that it names is under way.
func (h *Handler) serveShared(w http.ResponseWriter, r *http.Request) {
	conversationID := r.URL.Query().Get("session_id")
	if conversationID == "" && r.ContentLength > 0 {
		conversationID, r = peekConversationID(r)
	}
	if conversationID != "" {
		release, err := h.locks.acquireLock(r.Context(), conversationID, sharedWeight)
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		defer release()
		defer time.AfterFunc(maxSharedHold, release).Stop()
	}
	h.next.ServeHTTP(w, r)
}

// peekConversationID returns the session_id near the start of a JSON body, and a request that still has all of it.
func peekConversationID(r *http.Request) (string, *http.Request) {
	reader := bufio.NewReaderSize(r.Body, maxPeekBytes)
	prefix, _ := reader.Peek(int(min(r.ContentLength, maxPeekBytes)))
	conversationID, _ := jsonparser.GetString(prefix, "session_id")
	return conversationID, replaceBody(r, reader)
}

func replaceBody(original *http.Request, body io.Reader) *http.Request {
	r := original.Clone(original.Context())
	r.Body = io.NopCloser(body)
	return r
}
