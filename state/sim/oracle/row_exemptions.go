package oracle

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// isDuplicateExempt applies the exemptions from Once to a turn that is shown twice.
func (c *viewCheck) isDuplicateExempt(turn *server.Turn) bool {
	return c.applyExemption(RewrittenTurnShownTwice, c.awaitsReread(turn)) ||
		c.applyExemption(UnstoredTurnShownAsNext, slices.ContainsFunc(c.knownTurns, func(unstored *server.Turn) bool {
			return c.findShadowingTurn(unstored) == turn
		}))
}

// isDisorderExempt applies the exemptions from Ordered to one of two turns that are in the wrong order.
func (c *viewCheck) isDisorderExempt(turn *server.Turn) bool {
	return c.applyExemption(RewrittenTurnOutOfOrder, c.awaitsReread(turn)) ||
		c.applyExemption(UnstoredTurnShownAsNext, c.findShadowingTurn(turn) != nil)
}

// isMissingExempt applies the exemptions from Steady to parts of a turn that are no longer shown.
func (c *viewCheck) isMissingExempt(turn *server.Turn, missing server.PartSet) bool {
	v := c.view
	isSameText := func(send *Send) bool { return send.text == turn.Text && !send.isAccepted && !send.hasValidKey }
	return c.applyExemption(LocalRowAboveWindow, c.isTurnAboveWindow(turn)) ||
		c.applyExemption(UnstoredTurnShownAsNext, c.findShadowingTurn(turn) != nil) ||
		c.applyExemption(SendShownAsOtherTurn, missing == server.PromptPart && slices.ContainsFunc(c.sending, isSameText)) ||
		c.applyExemption(RewrittenTurnHidden, turn.HasEnded && turn.IsMoved) ||
		c.applyExemption(UnstoredTurnDroppedByRewrite, turn.HasEnded && turn.StoredParts == 0 && c.getRewriteCount(v.conversation) > 0) ||
		c.applyExemption(OffscreenTurnDropped, !v.isVisible() && c.getOtherPage(v.page) != nil && turn.HasEnded)
}

// awaitsReread reports whether a rewrite has removed a turn, or moved it while the history is partial.
func (c *viewCheck) awaitsReread(turn *server.Turn) bool {
	return turn.IsRemoved || turn.IsMoved && !c.view.mirror.Complete
}

// findShadowingTurn returns the turn that a page can mistake for an unstored one: the next stored turn,
// if it has the same text. A page that has shown the unstored turn as client-only knows better, unless
// it follows the other tab's match.
func (c *viewCheck) findShadowingTurn(unstored *server.Turn) *server.Turn {
	if !unstored.HasEnded || unstored.StoredParts != 0 ||
		slices.Contains(c.view.clientOnlyTurns, unstored) && c.getOtherPage(c.view.page) == nil {
		return nil
	}
	return c.findNextTurnWithSameText(unstored)
}

// findNextTurnWithSameText returns the first stored turn after an unstored one if it has its text, or else nil.
func (o *Oracle) findNextTurnWithSameText(unstored *server.Turn) *server.Turn {
	for _, next := range o.server.Turns[unstored.ID+1:] {
		if next.Conversation == unstored.Conversation && next.StoredParts != 0 {
			if next.Text == unstored.Text {
				return next
			}
			break
		}
	}
	return nil
}

// hasRowAboveWindow reports whether the first page of history, or the reread after a rewrite, has left
// a matching local row above the window.
func (c *viewCheck) hasRowAboveWindow(matches func(*screen.Row) bool) bool {
	if c.view.wasLoaded && c.getRewriteCount(c.view.conversation) == 0 {
		return false
	}
	for index := range c.localRows {
		if row := &c.localRows[index]; row.Local.Before < c.view.mirror.Start && matches(row) {
			return true
		}
	}
	return false
}

func (c *viewCheck) isNoteAboveWindow(noteID string) bool {
	return c.hasRowAboveWindow(func(row *screen.Row) bool { return row.Local.ID == noteID })
}

func (c *viewCheck) isTurnAboveWindow(turn *server.Turn) bool {
	return c.hasRowAboveWindow(func(row *screen.Row) bool {
		isMatch := row.Role == transcript.User && isPromptOf(row, turn)
		c.visitTokens(row, func(owner *server.Turn, _ server.PartSet) { isMatch = isMatch || owner == turn })
		return isMatch
	})
}
