package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/effect"
)

// Bounds on the transcripts that are cached for conversations off screen.
const (
	MaxCachedConversations = 16
	MaxCachedRows          = 200_000
)

// evictHistories drops the least recently used transcripts. Input is never evicted.
func (m *Machine) evictHistories() {
	for {
		var oldest *conversation
		conversationCount, rowCount := 0, 0
		for _, c := range m.conversations.cached {
			total := c.history.Rows().Total()
			if c.isActive() {
				continue
			}
			conversationCount, rowCount = conversationCount+1, rowCount+total
			if oldest == nil || c.lastUsedAt < oldest.lastUsedAt {
				oldest = c
			}
		}
		if conversationCount <= 1 || conversationCount <= MaxCachedConversations && rowCount <= MaxCachedRows {
			return
		}
		if oldest.logDecision("history evicted"); oldest.hasOnlyRows() {
			m.forgetConversation(oldest)
		} else {
			oldest.evictRows()
			m.conversations.updateSubsets(oldest)
		}
	}
}

// hasOnlyRows reports whether a read could restore all of the conversation. No read returns its former ids.
func (c *conversation) hasOnlyRows() bool {
	return len(c.formerIDs) == 0 && c.draft.IsIdle() && c.outbox.Len()+c.turns.Len()+c.notes.Len()+c.inputs.Len() == 0 &&
		!c.interactions.HasStored() && !c.storage.HasDirtyKeys() && !c.isRewriting()
}

func (c *conversation) evictRows() {
	c.tab.emitEffect(&effect.Evicted{Address: c.getAddress()})
	// A send that was found among the stored rows has no content of its own.
	for _, t := range slices.Clone(c.turns.Turns()) {
		if t.IsMatched() && t.Stream() == "" && t.MessageID() == "" {
			c.removeTurn(t)
		}
	}
	c.history.EvictRows(c.tab.now)
	c.turns.DropStaleMatches(c.history.Rows())
	c.artifacts = artifact.Index{Tools: c.tab.fileTools}
	for _, t := range c.turns.Turns() {
		c.indexAnswer(t)
	}
	for _, n := range c.notes.Notes() {
		c.indexNote(n)
	}
	c.publishView()
}
