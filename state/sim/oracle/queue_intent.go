package oracle

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// sendIntent is what the user has asked for a message.
type sendIntent struct {
	// intentPage is the page in which the user last paused or withdrew it.
	intentPage *Page
	// isWithdrawn is set when the user removes it, moves it into the draft, or combines it into another.
	isWithdrawn bool
	// isPaused is set from a Stop until the next Resume or Send now.
	isPaused bool
	// isUrgent is set by Send now. Stop does not pause such a message.
	isUrgent bool
	// isStopped is set when the user presses Stop while the message is being sent.
	isStopped bool
	// stopPage must cancel the message's turn: it showed no running turn when the user pressed Stop in it.
	stopPage *Page
	// isIntentUnwritten is set from a pause or a withdrawal until storage has run intentPage's write of it.
	isIntentUnwritten bool
	// isClaimedFirst is set when the other tab's claim has been stored before that write.
	isClaimedFirst bool
	// claimPage has custody according to the stored record.
	claimPage *Page
	// hasLostIntent is set when intentPage ended before its last write.
	hasLostIntent bool
}

// recordIntent notes that the user pauses or withdraws a message in page.
func (o *Oracle) recordIntent(page *Page, send *Send) {
	send.intentPage, send.isIntentUnwritten = page, true
	send.isClaimedFirst = send.isClaimedFirst || send.claimPage != nil && send.claimPage != page
}

// recordIntentWrite notes that storage has accepted a write of page, which may be that of the user's action.
func (o *Oracle) recordIntentWrite(page *Page, stored event.Stored) {
	for _, send := range o.sends {
		if !send.isIntentUnwritten {
			continue
		}
		isRemoval := stored.Record == nil && stored.Key == "message/"+send.MessageID+"/"
		isPause := stored.Record != nil && stored.Key == "pause/"+send.MessageID+"/"
		if send.intentPage == page && (isRemoval || isPause && !send.isWithdrawn) {
			send.isIntentUnwritten = false
		}
	}
}

// recordClaimWrite notes that storage has accepted a write of page, which may take a message for sending.
func (o *Oracle) recordClaimWrite(page *Page, stored event.Stored) {
	if stored.Record == nil || stored.Record.Message == nil {
		return
	}
	send := o.findSend(stored.Record.Message.ID)
	if send == nil {
		return
	}
	if send.claimPage = nil; stored.Record.Message.Stage <= record.Posted {
		send.claimPage = page
		send.isClaimedFirst = send.isClaimedFirst || send.isIntentUnwritten && send.intentPage != page
	}
}

// RecordResume notes that the user resumes the visible conversation's queue.
func (o *Oracle) RecordResume(page *Page) {
	for _, send := range o.sends {
		if send.conversation == server.GetConversationIndex(page.Visible().ID) {
			send.isPaused = false
		}
	}
}

// RecordSendNow notes that the user presses Send now, which stops a running turn and pauses no message.
func (o *Oracle) RecordSendNow(page *Page, messageID string) {
	send := o.getOrCreateSend(page, server.GetConversationIndex(page.Visible().ID), messageID)
	send.isPaused, send.isUrgent = false, true
	if page.Visible().Busy {
		o.recordCancellation(page)
	}
}

// RecordWithdrawal notes that the user takes a message out of the queue or the unsent items.
func (o *Oracle) RecordWithdrawal(page *Page, message record.Message) {
	send := o.getOrCreateSend(page, server.GetConversationIndex(page.Visible().ID), message.ID)
	send.isRequired, send.isWithdrawn = false, true
	o.recordIntent(page, send)
}

// RecordRestore notes that the user moves content back into a draft, from where it may be sent again.
func (o *Oracle) RecordRestore(content record.Content) { o.restored |= input.FindInContent(content) }

// RecordQueueEdit notes that the user adds input to a queued message.
func (o *Oracle) RecordQueueEdit(added input.Set) {
	if o.hasStorageFailed {
		o.mayBeLost[InputLostWithoutStorage] |= added
	}
}

// CheckQueueOrder checks the visible queue directly after the user has changed it.
func (o *Oracle) CheckQueueOrder(page *Page, expectedIDs []string) {
	var actualIDs []string
	for _, message := range page.Visible().Queue {
		actualIDs = append(actualIDs, message.ID)
	}
	if !slices.Equal(actualIDs, expectedIDs) {
		ReportViolation(Intended, "tab %d: the queue is %v, expected %v", page.tabIndex+1, actualIDs, expectedIDs)
	}
}

// checkAttemptIntended checks that a paused message stays in the queue.
func (o *Oracle) checkAttemptIntended(page *Page, send *Send) {
	if send.isPaused && !o.isIntentOverrideExempt(send) {
		ReportViolation(Intended, "tab %d sends message %s, which the user has paused", page.tabIndex+1, send.MessageID)
	}
	send.isPaused, send.isUrgent, send.isStopped, send.stopPage = false, false, false, nil
}

// CheckStartRequest checks that a page does not post a message that the user has withdrawn.
func (o *Oracle) CheckStartRequest(page *Page, send *Send) {
	if send.isWithdrawn && !o.isIntentOverrideExempt(send) {
		ReportViolation(Intended, "tab %d sends message %s, which the user has withdrawn", page.tabIndex+1, send.MessageID)
	}
	// An attempt under an expired key does not end the withdrawal.
	send.isWithdrawn = send.isWithdrawn && send.hasVoidKey(page)
}

// CheckNotBeingEdited checks that a page which begins to send a message shows no text box for it.
func (o *Oracle) CheckNotBeingEdited(page *Page, conversationID string, send *Send) {
	if v := page.getView(conversationID); v.mirror.HasInput(send.MessageID) {
		ReportViolation(Intended, "%v: message %s is sent while it is being edited", v, send.MessageID)
	}
}

func (o *Oracle) isIntentOverrideExempt(send *Send) bool {
	return o.applyExemption(MessageClaimedFirst, send.isClaimedFirst) || o.applyExemption(UnwrittenChangeReverted, send.hasLostIntent)
}

// RecordCombine notes that the user merges the second queued message into the first.
func (o *Oracle) RecordCombine(page *Page, second record.Message) {
	o.RecordWithdrawal(page, second)
	o.RecordQueueEdit(input.FindInContent(second.Content))
}
