package protocol

import (
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/buger/jsonparser"
)

const (
	keyLifetime = 24 * time.Hour
	maxKeys     = 10_000
	maxKeyBytes = 128
	// maxStoredBodyBytes holds any reply of the server but for the transcript that a rewrite's reply includes.
	maxStoredBodyBytes = 4 << 10
)

// keyEntry is the first request with one idempotency key.
type keyEntry struct {
	key string
	token
	requestDigest  [sha256.Size]byte
	conversationID string
	isSend         bool

	// done is closed once response is set.
	done     chan struct{}
	response *response
}

// keyStore decides whether a key is new, a repeat, or too old to tell. A key states when its token was issued, so
// one that was evicted is never taken for a new one.
type keyStore struct {
	mu      sync.Mutex
	byKey   map[string]*keyEntry
	entries []*keyEntry // oldest first
	// storedCount counts the entries that have a response.
	storedCount int
	// evictedUntil is later than the token of every evicted key.
	evictedUntil time.Duration
}

func newKeyStore() *keyStore { return &keyStore{byKey: map[string]*keyEntry{}} }

// claimKey returns candidate if its key is new, and the caller must then call storeResponse or abandonKey.
// It returns the first entry for a repeat, and nil if the key has expired or belongs to another request.
func (s *keyStore) claimKey(candidate *keyEntry, now time.Duration) *keyEntry {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.evictEntries(now)
	if first := s.byKey[candidate.key]; first != nil {
		if first.requestDigest != candidate.requestDigest {
			return nil
		}
		return first
	}
	if candidate.issuedAt < max(s.evictedUntil, now-keyLifetime) {
		return nil
	}
	candidate.done = make(chan struct{})
	s.byKey[candidate.key] = candidate
	s.entries = append(s.entries, candidate)
	return candidate
}

func (s *keyStore) evictEntries(now time.Duration) {
	for len(s.entries) > 0 {
		oldest := s.entries[0]
		if oldest.response == nil || s.storedCount < maxKeys && oldest.issuedAt >= now-keyLifetime {
			return
		}
		s.evictedUntil = max(s.evictedUntil, oldest.issuedAt+1)
		delete(s.byKey, oldest.key)
		s.entries[0], s.entries = nil, s.entries[1:]
		s.storedCount--
	}
}

func (s *keyStore) storeResponse(entry *keyEntry, first *response) {
	body := first.decodeBody()
	if len(body) > maxStoredBodyBytes {
		body = jsonparser.Delete(body, "session")
	}
	if len(body) > maxStoredBodyBytes {
		body = []byte("{}")
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	entry.response = newJSONResponse(first.status, slices.Clone(body))
	s.storedCount++
	close(entry.done)
}

// abandonKey removes an entry that gets no response. Repeats that wait for it find its response nil.
func (s *keyStore) abandonKey(entry *keyEntry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.byKey, entry.key)
	s.entries = slices.DeleteFunc(s.entries, func(other *keyEntry) bool { return other == entry })
	close(entry.done)
}

// listSends returns the newest count sends to a conversation under a scope, with those that are still in flight.
func (s *keyStore) listSends(scope, conversationID string, count int) (sends []*keyEntry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range slices.Backward(s.entries) {
		isRefused := entry.response != nil && !entry.response.isOK()
		if entry.conversationID == conversationID && entry.scope == scope && entry.isSend && !isRefused {
			if sends = append(sends, entry); len(sends) == count {
				break
			}
		}
	}
	return sends
}
