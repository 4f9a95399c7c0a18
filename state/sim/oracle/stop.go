package oracle

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/sim/server"
)

// turnIntent is what the user has asked for running turns.
type turnIntent struct {
	// stoppedTurns were on screen when the user pressed Stop. cancelledTurns have had a cancel request.
	stoppedTurns, cancelledTurns []*server.Turn
}

// RecordStop notes that the user presses Stop in the visible conversation.
func (o *Oracle) RecordStop(page *Page) {
	v := page.getView(page.Visible().ID)
	for _, message := range v.mirror.Queue {
		if send := o.getOrCreateSend(page, v.conversation, message.ID); !send.isUrgent {
			if send.isPaused = true; !send.isWithdrawn {
				o.recordIntent(page, send)
			}
		}
	}
	o.recordCancellation(page)
}

// recordCancellation notes that the user stops the visible conversation's turn, or the send that will start it.
func (o *Oracle) recordCancellation(page *Page) {
	v := page.getView(page.Visible().ID)
	if v.mirror.IsRewritePending() {
		page.rewrites[v.conversation].isStopped = true
	}
	if v.mirror.Stream != "" {
		o.stoppedTurns = append(o.stoppedTurns, o.server.GetTurnByStreamID(v.mirror.Stream))
	}
	for _, send := range o.sends {
		if send.conversation != v.conversation || !send.hasAttempt || send.isAccepted && !slices.Contains(v.sending, send) {
			continue
		}
		send.isStopped = true
		if v.mirror.Stream == "" && slices.Contains(v.sending, send) {
			send.stopPage = page
		}
	}
}

// RecordCancelRequest checks that a page cancels only a turn that the user has stopped.
func (o *Oracle) RecordCancelRequest(page *Page, turn *server.Turn) {
	o.cancelledTurns = append(o.cancelledTurns, turn)
	isOwnTurn := func(send *Send) bool { return send.isStopped && send.turn == turn }
	hasSameText := func(send *Send) bool {
		return send.isStopped && !send.isAccepted && !send.hasValidKey && send.text == turn.Text
	}
	if !slices.Contains(o.stoppedTurns, turn) && !slices.ContainsFunc(o.sends, isOwnTurn) &&
		!o.applyExemption(StopAppliedToOtherTurn, slices.ContainsFunc(o.sends, hasSameText)) {
		ReportViolation(Intended, "tab %d cancels turn %d, which the user did not stop", page.tabIndex+1, turn.ID)
	}
}

// checkStopApplied checks that a stopped turn has had a cancel request once a page shows it as running.
func (o *Oracle) checkStopApplied(v *view) {
	// Stop does not apply to a message that has since been shown as unsent.
	for _, message := range v.mirror.Unsent {
		if send := o.findSend(message.ID); send != nil {
			send.stopPage = nil
		}
	}
	if v.mirror.Stream == "" {
		return
	}
	turn := o.server.GetTurnByStreamID(v.mirror.Stream)
	if turn.HasEnded || slices.Contains(o.cancelledTurns, turn) {
		return
	}
	isStopped := slices.Contains(o.stoppedTurns, turn) || slices.ContainsFunc(o.sends, func(send *Send) bool {
		return send.stopPage == v.page && send.turn == turn && !send.isInFlight() && !slices.Contains(v.sending, send) &&
			!o.applyExemption(StopAppliedToOtherTurn, o.hasSameTextTurn(send))
	})
	if isStopped {
		ReportViolation(Intended, "%v: the user stopped turn %d, and no cancel request was made", v, turn.ID)
	}
}

// CheckStreamOwner returns the turn of a stream that a page follows or cancels in a conversation.
func (o *Oracle) CheckStreamOwner(conversationID, streamID string) *server.Turn {
	turn := o.server.GetTurnByStreamID(streamID)
	if turn.Conversation != server.GetConversationIndex(conversationID) {
		ReportViolation(Owner, "stream %s is used in conversation %s", streamID, conversationID)
	}
	return turn
}
