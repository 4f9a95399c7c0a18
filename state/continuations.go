package state

import (
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
)

// startContinuation follows stream, which the answer to an interaction has started.
func (c *conversation) startContinuation(stream string, startedAt float64) {
	c.interactions.DropStored()
	if c.isStreamRetired(stream) {
		return
	}
	t := c.getOrCreateTurn(record.Turn{Stream: stream, StartedAt: startedAt, Position: c.getNextPosition(), Continues: true})
	c.turns.MarkContinuation(t)
	c.handleMissedEndings(c.turns.StartTurn(t, c.tab.now), c.tab.now)
	c.reconcileTurns(match.Read{})
	c.logDecision("turn continued")
}

// detectContinuation makes t a continuation if it has no prompt of its own, and either names an earlier answer or
// streams what follows one.
func (c *conversation) detectContinuation(t *inflight.Turn) {
	rows := c.history.Rows()
	if prompt, _ := t.Prompt(); t.IsMatched() && !t.IsIdentified() && t.MessageID() == "" && (prompt == "" || rows.GetEntry(t.PromptIndex()).IsClaimed) {
		if first, exists := t.GetFirstSegment(); exists && match.IsContinuedBy(rows, t.PromptIndex(), first) {
			c.turns.MarkContinuation(t)
		}
	}
	if t.PromptKey() == 0 && !t.IsIdentified() && t.AnswerID() != "" && c.isAnswerKnown(t) {
		c.turns.MarkContinuation(t)
	}
	c.inheritAnswerKey(t)
}

// isAnswerKnown reports whether a stored row or another turn has the AnswerID of t.
func (c *conversation) isAnswerKnown(t *inflight.Turn) bool {
	for _, other := range c.turns.Turns() {
		if other != t && other.AnswerID() == t.AnswerID() {
			return true
		}
	}
	rows := c.history.Rows()
	return rows.FindMessage(t.AnswerID(), rows.Total()-match.SearchRows) != match.NoIndex
}

// inheritAnswerKey gives the answer of t the key of the message that it extends, if there is one, and shows that
// message once from then on.
func (c *conversation) inheritAnswerKey(t *inflight.Turn) {
	if t.SegmentCount() == 0 || c.turns.IsExtended(t) {
		return
	}
	rows := c.history.Rows()
	earlier, index := c.turns.FindExtendedTurn(t), t.FindExtendedRow(rows)
	switch isShown := c.view.HasLocalRow(t.AnswerKey()); {
	case !isShown && earlier != nil:
		key := earlier.AnswerKey()
		c.setAnswerKey(earlier, c.tab.keys.AllocateKey())
		c.setAnswerKey(t, key)
		c.showSegments(t)
	case index == match.NoIndex || rows.GetEntry(index).Key == t.AnswerKey():
	case isShown:
		c.setRowKey(index, t.AnswerKey())
	default:
		c.setAnswerKey(t, rows.GetEntry(index).Key)
	}
}

func (c *conversation) setAnswerKey(t *inflight.Turn, key int) {
	c.unindexSegments(t.ArtifactRow(), t.AnswerKey(), t.SegmentCount())
	t.SetAnswerKey(key)
	c.indexAnswer(t)
}
