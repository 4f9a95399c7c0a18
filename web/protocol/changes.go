package protocol

import (
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/buger/jsonparser"
)

const (
	compressionStatusPath = "/api/session/compress/status"

	maxChanges       = 1024
	maxClientIDBytes = 64
	// maxAnnouncements bounds the access checks for one socket that has fallen behind.
	maxAnnouncements = 64
)

type change struct {
	conversationID string
	// clientID is that of the tab that made the change, and so knows of it.
	clientID   string
	recordedAt time.Duration
}

// changeLog has the latest changes to conversations, so that a socket can resume from a cursor.
type changeLog struct {
	broadcast
	mu      sync.Mutex
	changes []change // oldest first
	// evictedUntil is later than every evicted change.
	evictedUntil time.Duration
}

func (h *Handler) recordChange(r *http.Request, conversationID string) {
	clientID, log := r.Header.Get(clientHeader), &h.changes
	if len(clientID) > maxClientIDBytes {
		clientID = ""
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	if len(log.changes) == maxChanges {
		log.evictedUntil, log.changes = log.changes[0].recordedAt+1, log.changes[1:]
	}
	log.changes = append(log.changes, change{conversationID, clientID, h.getUptime()})
	log.notifyAll()
}

// listChanges returns the conversations that other clients have changed from cursor on, and the next cursor.
// isComplete is false if some are not listed.
func (h *Handler) listChanges(cursor time.Duration, clientID string) (conversationIDs []string, next time.Duration, isComplete bool) {
	log := &h.changes
	log.mu.Lock()
	defer log.mu.Unlock()
	next, isComplete = h.getUptime(), cursor >= log.evictedUntil
	for _, c := range slices.Backward(log.changes) {
		if c.recordedAt < cursor {
			break
		}
		// A clock that has not advanced must not repeat this change.
		next = max(next, c.recordedAt+1)
		if c.clientID != clientID && !slices.Contains(conversationIDs, c.conversationID) {
			if conversationIDs = append(conversationIDs, c.conversationID); len(conversationIDs) > maxAnnouncements {
				return nil, next, false
			}
		}
	}
	return conversationIDs, next, isComplete
}

// serveCompressionStatus records the change that a compression makes, since that ends after its request.
func (h *Handler) serveCompressionStatus(w http.ResponseWriter, r *http.Request) {
	result := fetchResponse(r.Context(), h.next, r)
	if status, _ := jsonparser.GetString(result.decodeBody(), "status"); result.isOK() && status == "done" {
		h.recordChange(r, r.URL.Query().Get("session_id"))
	}
	result.relayTo(w)
}

// announceChanges tells the client of each changed conversation that the server lets it read.
func (s *socket) announceChanges(cursor time.Duration) {
	h := s.handler
	ticker := time.NewTicker(heartbeatInterval)
	defer ticker.Stop()
	for isTick := true; ; {
		changed := h.changes.subscribeOnce()
		conversationIDs, next, isComplete := h.listChanges(cursor, s.clientID)
		if cursor = next; !isComplete {
			s.sendFrame(serverFrame{Type: "missed"})
		}
		for _, id := range conversationIDs {
			if h.checkReadAccess(s.handshake, id).isOK() {
				s.sendFrame(serverFrame{Type: "changed", Conversation: id})
			}
		}
		// A cursor that was taken at a change would tell the time of one that the client may not read.
		if isTick {
			s.announcedUntil.Store(int64(cursor))
		}
		select {
		case <-changed:
			isTick = false
		case <-ticker.C:
			isTick = true
		case <-s.ctx.Done():
			return
		}
	}
}
