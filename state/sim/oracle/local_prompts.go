package oracle

import (
	"math"
	"slices"

	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// inferTurn chooses the turn of the local prompt at an index of items. Such a row shows only text, so
// it can be any known turn with that text. The choice is the one that breaks the fewest invariants: a
// violation is reported only if no turn explains the row.
func (c *viewCheck) inferTurn(index int) {
	row := c.items[index].local
	maxTurnID := c.findMaxTurnID(index)
	var best *server.Turn
	bestPenalty := math.MaxInt
	// Of equal candidates the earliest wins, which leaves the later ones for the prompts below.
	for _, turn := range c.knownTurns {
		if turn.Conversation != c.view.conversation || !isPromptOf(row, turn) {
			continue
		}
		if penalty := c.computePenalty(index, turn, maxTurnID); penalty < bestPenalty {
			best, bestPenalty = turn, penalty
		}
	}
	if best == nil {
		ReportViolation(Once, "%v: the prompt %q is shown as accepted, and no such turn has started", c.view, row.Text)
	}
	c.items[index].turn = best
	c.inferredTurns = append(c.inferredTurns, best)
	if row.Status == screen.ClientOnly && !slices.Contains(c.view.clientOnlyTurns, best) {
		c.view.clientOnlyTurns = append(c.view.clientOnlyTurns, best)
	}
}

// findMaxTurnID returns the highest id that the local prompt at an index can have if the items below it are in order.
func (c *viewCheck) findMaxTurnID(index int) int {
	if index+1 == len(c.items) {
		return math.MaxInt
	}
	next := c.items[index+1]
	if next.turn != nil {
		return next.turn.ID
	}
	maxID := c.findMaxTurnID(index + 1)
	for _, turn := range slices.Backward(c.knownTurns) {
		isSending := slices.ContainsFunc(c.sending, func(send *Send) bool { return send.turn == turn })
		if turn.ID <= maxID && !isSending && turn.Conversation == c.view.conversation && isPromptOf(next.local, turn) {
			return turn.ID - 1
		}
	}
	return maxID
}

func isPromptOf(row *screen.Row, turn *server.Turn) bool {
	return row.Text == turn.Text || row.Text == turn.WireText || row.Text == server.MaskSecrets(turn.WireText)
}

// computePenalty ranks a candidate for the prompt at an index.
func (c *viewCheck) computePenalty(index int, turn *server.Turn, maxTurnID int) (penalty int) {
	// A removed turn can show twice until the reread, which isDuplicateExempt counts.
	isShown := slices.ContainsFunc(c.items, func(each item) bool { return each.turn == turn && each.parts == server.PromptPart })
	isOutOfOrder := turn.ID > maxTurnID || c.lastTurn != nil && turn.ID <= c.lastTurn.ID
	isSending := slices.ContainsFunc(c.sending, func(send *Send) bool { return send.turn == turn })
	isAboveOwnAnswer := index+1 < len(c.items) && c.items[index+1].turn == turn
	isNewlyRemoved := turn.IsRemoved && !slices.Contains(c.view.inferredTurns, turn)
	isLive := c.view.mirror.Stream == turn.StreamID
	for _, applies := range [...]bool{isShown && !turn.IsRemoved, isOutOfOrder, isShown, isSending, !isAboveOwnAnswer, isNewlyRemoved, !isLive} {
		if penalty *= 2; applies {
			penalty++
		}
	}
	return penalty
}
