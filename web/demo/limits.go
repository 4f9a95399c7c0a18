package demo

import (
	"net/http"
	"slices"
)

// Hermes WebUI's limits.
const (
	maxBodyBytes   = 20 << 20
	maxPageRows    = 500
	maxToolChars   = 4096
	maxDraftChars  = 50_000
	maxDraftFiles  = 50
	maxAttachments = 20
	maxTitleChars  = 80
)

// Limits that keep this backend's memory bounded.
const (
	maxStoredBytes   = 512 << 20
	maxConversations = 20_000
	maxRunningTurns  = 256
	maxLiveBytes     = 64 << 20
	maxJournals      = 512
	maxJournalBytes  = 64 << 20
	maxUnreadResults = 100
	maxPendingSteers = 20
	maxPathBytes     = 4096
)

// estimateBytes estimates the memory that a JSON value holds.
func estimateBytes(value any) int {
	byteCount := 16
	switch v := value.(type) {
	case string:
		byteCount += len(v)
	case []any:
		for _, item := range v {
			byteCount += estimateBytes(item)
		}
	case []object:
		for _, item := range v {
			byteCount += estimateBytes(item)
		}
	case object:
		byteCount += 256
		for key, item := range v {
			byteCount += len(key) + estimateBytes(item)
		}
	}
	return byteCount
}

// requireCapacity returns an error if byteCount more bytes would exceed maxStoredBytes. Nothing stored is ever evicted.
func (s *Server) requireCapacity(byteCount int) error {
	for _, c := range s.conversations {
		byteCount += c.rowBytes + c.draftBytes + len(c.uploads)*maxUploadNameChars + estimateBytes(c.backgroundResults)
		if c.turn != nil {
			byteCount += c.turn.promptBytes
		}
	}
	for name, file := range s.files {
		byteCount += len(name) + len(file.content)
	}
	if byteCount > maxStoredBytes || len(s.conversations) >= maxConversations {
		return newHTTPError(http.StatusInsufficientStorage, "The demo backend is full. Delete a conversation or restart it.")
	}
	return nil
}

// retainJournal keeps a finished turn's journal for replay, and evicts the oldest ones.
func (s *Server) retainJournal(t *turn) {
	s.finishedTurns = append(s.finishedTurns, t)
	byteCount := 0
	for _, kept := range s.finishedTurns {
		byteCount += kept.byteCount
	}
	for len(s.finishedTurns) > maxJournals || byteCount > maxJournalBytes && len(s.finishedTurns) > 1 {
		oldest := s.finishedTurns[0]
		byteCount -= oldest.byteCount
		delete(s.turns, oldest.id)
		s.finishedTurns = slices.Delete(s.finishedTurns, 0, 1)
	}
}
