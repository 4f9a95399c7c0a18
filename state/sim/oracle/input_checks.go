package oracle

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/sim/storage"
)

// maxDraftBytes is far more than the user can type in one schedule.
const maxDraftBytes = 5000

// CheckInput checks drafts, queues and unsent items. Call it after each step of a schedule.
func (o *Oracle) CheckInput() { o.checkInput(false) }

// checkInput counts only what a page shows if isAtRest, and otherwise storage too.
func (o *Oracle) checkInput(isAtRest bool) {
	missing := o.required
	for _, page := range o.pages {
		if page == nil {
			continue
		}
		if isAtRest && page.Storage.HasFailed {
			o.mayBeLost[InputLostWithoutStorage] |= page.unwrittenBoxInput
		}
		if isAtRest || !page.Storage.HasPendingWrites() && !page.Storage.HasFailed {
			page.unwrittenBoxInput = 0
		}
		missing &^= page.unwrittenBoxInput
		o.recordConcurrentReturns(page)
		for _, v := range page.views {
			shown := v.findShownInput()
			o.checkInputOwner(v.conversation, shown, "the composer or outbox")
			o.checkDraftOnce(v, isAtRest)
			o.checkInteractions(v)
			o.checkRetries(v)
			missing &^= shown
		}
	}
	o.checkInputKept(missing, isAtRest)
	for _, send := range o.sends {
		o.checkSendKept(send, isAtRest)
	}
}

func (o *Oracle) checkInputOwner(conversation int, found input.Set, location string) {
	if foreign := found &^ o.inputOf[conversation]; foreign != 0 {
		ReportViolation(Owner, "%v is in %s of conversation %s", foreign, location, server.Names[conversation])
	}
}

func (o *Oracle) checkDraftOnce(v *view, isAtRest bool) {
	draft := v.mirror.Draft
	if len(draft.Text) > maxDraftBytes {
		ReportViolation(Once, "%v: the draft has grown to %d bytes", v, len(draft.Text))
	}
	// The other tab shows a sent draft until it receives the write that cleared it.
	sent := o.sentBy[v.page.tabIndex]
	if isAtRest {
		sent = o.sent
	}
	if repeated := o.removeExemptRepeats(input.FindInContent(draft) & sent); repeated != 0 {
		ReportViolation(Once, "%v: %v is in the composer after it was sent", v, repeated)
	}
}

// removeExemptRepeats returns the repeated input that neither the user restored nor an exemption covers.
func (o *Oracle) removeExemptRepeats(repeated input.Set) input.Set {
	return o.removeExemptInput(repeated&^o.restored, &o.mayBeRepeated)
}

func (o *Oracle) removeExemptInput(failing input.Set, covered *[ExemptionCount]input.Set) input.Set {
	for exemption := Exemption(0); failing != 0 && exemption < ExemptionCount; exemption++ {
		if o.applyExemption(exemption, failing&covered[exemption] != 0) {
			failing &^= covered[exemption]
		}
	}
	return failing
}

func (o *Oracle) checkInputKept(missing input.Set, isAtRest bool) {
	for conversation, owned := range o.inputOf {
		if o.isDeleted(conversation) {
			missing &^= owned
		}
	}
	if missing != 0 && isAtRest {
		missing &^= o.findHiddenBoxInput()
	} else if missing != 0 {
		records := slices.Clip(o.database.Records)
		for _, page := range o.pages {
			if page != nil {
				records = append(records, page.Storage.ListInboxRecords()...)
			}
		}
		missing &^= storage.FindInput(records)
	}
	if missing&o.returnable != 0 {
		for _, turn := range o.server.Turns[1:] {
			missing &^= input.FindInText(turn.ReadSteers)
		}
	}
	if lost := o.removeExemptInput(missing, &o.mayBeLost); lost != 0 {
		ReportViolation(Kept, "%v is in no draft, queue, unsent item, send or transcript", lost)
	}
	o.required &^= missing
}

// checkSendKept is Kept for a repeated prompt, which only its message id identifies.
func (o *Oracle) checkSendKept(send *Send, isAtRest bool) {
	if !send.isRequired || o.isDeleted(send.conversation) {
		return
	}
	switch {
	case send.hasFailed && o.isTextInDraft(send):
	case o.isSendShown(send), !isAtRest && o.database.FindMessage(send.MessageID) != nil:
		return
	case send.lossExemption != nil && o.applyExemption(*send.lossExemption, true):
	case !send.hasFailed && o.applyExemption(SendShownAsOtherTurn, o.hasSameTextTurn(send)):
		// The response can still return it.
		return
	case o.applyExemption(SendLostToOtherTurn, send.isUnconfirmed && o.hasSameTextTurn(send)):
	default:
		ReportViolation(Kept, "message %s is in no draft, queue, unsent item, send or transcript", send.MessageID)
	}
	send.isRequired = false
}

func (o *Oracle) isSendShown(send *Send) bool {
	isSend := func(message record.Message) bool { return message.ID == send.MessageID }
	return o.hasView(func(v *view) bool {
		return slices.Contains(v.sending, send) ||
			slices.ContainsFunc(v.mirror.Queue, isSend) || slices.ContainsFunc(v.mirror.Unsent, isSend)
	})
}

func (o *Oracle) isTextInDraft(send *Send) bool {
	for _, stored := range o.database.Records {
		draft := stored.Record.Draft
		if draft != nil && server.GetConversationIndex(stored.Conversation) == send.conversation && strings.Contains(draft.Text, send.text) {
			return true
		}
	}
	return o.hasView(func(v *view) bool {
		return v.conversation == send.conversation && strings.Contains(v.mirror.Draft.Text, send.text)
	})
}
