package oracle

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// checkSteady checks that all that the view showed at the last check is still shown. Off screen, it
// applies until the history is evicted, and with a second tab only to what the user has seen.
func (c *viewCheck) checkSteady() {
	v, lastTurnID := c.view, len(c.shownParts)-1
	if !v.isVisible() {
		if c.getOtherPage(v.page) != nil {
			lastTurnID = v.lastSeenTurnID
		}
		if lastTurnID < 0 || v.mirror.EvictionCount != v.checkedEvictionCount {
			return
		}
	}
	v.shownParts = append(v.shownParts, make([]server.PartSet, len(c.shownParts)-len(v.shownParts))...)
	for _, send := range v.sending {
		switch {
		case slices.Contains(c.sending, send), send.hasFailed:
		case send.isRetried && send.page != v.page && send.acceptedPage != v.page:
			// The send had failed when both tabs took it over, and the other has repeated it.
		case send.turn == nil && (send.isWithdrawn || send.page != v.page || findMessageIndex(v.mirror.Queue, send.MessageID) >= 0):
			// The other tab changed the message before it was posted, which ends this attempt.
		case send.turn != nil:
			v.shownParts[send.turn.ID] |= server.PromptPart
			if !send.isAccepted && c.shownParts[send.turn.ID]&server.PromptPart == 0 &&
				c.applyExemption(SendShownAsOtherTurn, c.hasSameTextTurn(send)) {
				v.shownParts[send.turn.ID] &^= server.PromptPart
			}
		case !c.applyExemption(SendShownAsOtherTurn, c.hasSameTextTurn(send)):
			ReportViolation(Steady, "%v: message %s is no longer shown", v, send.MessageID)
		}
	}
	for id, previous := range v.shownParts[:lastTurnID+1] {
		if missing := previous &^ c.shownParts[id]; missing != 0 {
			c.checkMissingParts(c.server.Turns[id], missing)
		}
	}
	for _, id := range v.noteIDs {
		if !slices.Contains(c.noteIDs, id) && !slices.Contains(c.removedNoteIDs, id) &&
			!c.applyExemption(LocalRowAboveWindow, c.isNoteAboveWindow(id)) {
			ReportViolation(Steady, "%v: note %s is no longer shown", v, id)
		}
	}
}

func (c *viewCheck) checkMissingParts(turn *server.Turn, missing server.PartSet) {
	isEvicted := c.view.mirror.EvictionCount > 0 && !c.view.mirror.Loaded && turn.HasEnded && turn.StoredParts != 0
	if turn.IsRemoved || isEvicted {
		return
	}
	if missing&server.PromptPart != 0 && c.isPromptExplained(turn) {
		missing &^= server.PromptPart
	}
	if missing != 0 && !c.isMissingExempt(turn, missing) {
		ReportViolation(Steady, "%v: %s is no longer shown", c.view, describeParts(turn, missing))
	}
}

// isPromptExplained reports whether a turn's prompt seems to be missing only because local prompts with
// the same text cannot be told apart: the same row was assigned to another turn at one of the two checks.
func (c *viewCheck) isPromptExplained(turn *server.Turn) bool {
	if slices.ContainsFunc(c.sending, func(send *Send) bool { return send.turn == turn }) {
		return true
	}
	wasInferred := slices.Contains(c.view.inferredTurns, turn)
	for _, other := range c.knownTurns {
		if other.Conversation != turn.Conversation || other.Text != turn.Text || other == turn {
			continue
		}
		wasShown, isShown := c.view.shownParts[other.ID]&server.PromptPart != 0, c.shownParts[other.ID]&server.PromptPart != 0
		if index := slices.Index(c.inferredTurns, other); wasShown && index >= 0 && (other.IsRemoved || c.isMissingExempt(other, server.PromptPart)) {
			// The other turn's row has left, and the remaining row is this turn's.
			c.inferredTurns[index] = turn
			c.shownParts[other.ID] &^= server.PromptPart
			c.shownParts[turn.ID] |= server.PromptPart
			return true
		}
		if wasShown {
			continue
		}
		if isShown && (wasInferred || slices.Contains(c.inferredTurns, other)) {
			// One row explains one prompt.
			c.view.shownParts[other.ID] |= server.PromptPart
			return true
		}
		if wasInferred && !isShown && (other.IsRemoved || c.isMissingExempt(other, server.PromptPart)) {
			return true
		}
	}
	return false
}

func findMessageIndex(messages []record.Message, id string) int {
	return slices.IndexFunc(messages, func(message record.Message) bool { return message.ID == id })
}
