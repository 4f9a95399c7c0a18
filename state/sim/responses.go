package sim

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// handleSuccess is the page's side of a successful request.
func (t *tab) handleSuccess(r *request) {
	switch {
	case r.kind.isRead():
		t.commitRead(r)
	case r.isMachineRewrite():
		t.replyToRewrite(r, nil)
	case r.kind == answerRequest:
		t.endAnswer(r, nil)
	case r.kind.isRewrite():
		t.commitRewrite(r)
	case r.kind.isSend():
		t.handleSendResponse(r)
	case r.kind == saveRequest:
		t.sendEvent(&event.DraftSaved{Address: createAddress(r.ownerID), Saved: r.ownerID == r.conversationID})
	}
}

// handleFailure is the page's side of a failed request.
func (t *tab) handleFailure(r *request, cause failure) {
	switch {
	case r.kind == cancelRequest:
	case r.isMachineRewrite():
		t.replyToRewrite(r, &cause.Failure)
	case r.kind == answerRequest:
		t.endAnswer(r, &cause.Failure)
	case r.kind == saveRequest:
		t.sendEvent(&event.DraftSaved{Address: createAddress(r.ownerID)})
	case r.kind.isSend():
		// Chromium repeats a request whose connection was reset, so a busy server may be running this very message.
		isBusy := cause.Status == 409 && !cause.NotBusy && cause.KeyStatus != event.KeyExpired
		t.oracle.RecordSendFailure(&t.observed, r.send, r.kind == startRequest && cause.isUnconfirmed, isBusy)
		t.reportSendProgress(&event.AdvanceMessage{Address: createAddress(r.ownerID), Message: r.send.MessageID, Failure: &cause.Failure})
	default:
		if r.kind.isRead() {
			t.oracle.RecordReadFailure(r.getConversationIndex())
		}
		t.lastSpentTicket = r.ticket
		t.sendEvent(&event.Fail{Ticket: r.ticket, Error: "request failed", Failure: cause.Failure})
	}
}

func (t *tab) commitRewrite(r *request) {
	t.oracle.RecordRewrite(r.getConversationIndex())
	if r.kind == undoRequest || r.kind == regenerateRequest {
		t.lastSpentTicket = r.ticket
		t.sendEvent(&event.Commit{Ticket: r.ticket})
		return
	}
	t.commitPage(event.Commit{Ticket: r.ticket}, r.response.page)
	if r.kind == truncateRequest {
		t.submitText(r.ownerID, server.RepeatedPrompts[0])
	}
}
