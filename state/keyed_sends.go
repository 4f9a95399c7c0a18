package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// handleKeyedFailure takes the failure of a request that has an idempotency key.
func (c *conversation) handleKeyedFailure(msg *outbox.Message, failure event.Failure) effect.Disposition {
	step := failure.GetSendStep()
	switch failure.GetKeyVerdict(msg.IsRetried()) {
	case event.RepeatRequest:
		if delayMs := c.outbox.ScheduleRetry(msg); delayMs > 0 {
			c.scheduleTimer(event.SendTimer, delayMs)
			// A read can list the key even if every reply is lost.
			c.history.RequestRefreshAfterBackoff(c.tab.now)
			c.logDecision("send to be retried")
			return effect.SendRetrying
		}
		return c.handleSendFailure(msg, event.Lost, false)
	case event.ReplaceKey:
		if !c.outbox.RefuseKey(msg) {
			return c.handleSendFailure(msg, event.Refused, false)
		}
		// Nothing has left, so a turn that was matched by its text is another's.
		if t := c.showSend(msg); t.Stream() != "" {
			c.withdrawSend(msg)
			c.showSend(msg)
		} else {
			c.unmatchPrompt(t)
		}
		c.tab.emitEffect(&effect.Resend{Address: c.getAddress(), Message: msg.Record(), NeedsKey: true})
		c.logDecision("key replaced")
		return effect.SendRetrying
	case event.CheckByRead:
		if failure.KeyStatus == event.KeyExpired {
			msg.DropRequest()
		}
		return c.handleSendFailure(msg, event.Lost, false)
	}
	if step == event.Busy && failure.KeyStatus == event.KeyHonoured && !failure.Unsent {
		c.retrySend(msg, c.outbox.RetryConflict)
		c.refreshHistory()
		return effect.SendQueued
	}
	msg.DropRequest()
	// The proxy has lost upstream's reply, so a read may have shown the send's turn without listing its key.
	if t, data := c.showSend(msg), msg.Record(); step == event.Lost && t.Stream() == "" && !t.IsMatched() && c.turns.AttachMessage(&data) {
		c.removeTurn(t)
	}
	return c.handleSendFailure(msg, step, failure.Unsent)
}

// retryKeyedSends repeats the requests whose back-off has ended.
func (c *conversation) retryKeyedSends() {
	for _, msg := range c.outbox.ListActive() {
		if c.tab.host.Connected && !c.tab.isOffline && c.outbox.BeginRetry(msg, c.tab.host.Stores) {
			c.resendMessage(msg)
		}
	}
}

func (c *conversation) resendMessage(msg *outbox.Message) {
	c.tab.emitEffect(&effect.Resend{Address: c.getAddress(), Message: msg.Record()})
	c.logDecision("send retried")
}

// applyAcceptedSends takes what the result e of t says of keyed sends. It must precede the matching of e's rows.
func (c *conversation) applyAcceptedSends(t ticket.Ticket, e *event.Commit) {
	if e.KeyScope != "" || history.IsCoreRead(t) {
		c.outbox.ApplyKeyScope(e.KeyScope, t.BeganAt)
	}
	if len(e.AcceptedSends) > 0 {
		c.acceptKnownSends(e.AcceptedSends...)
	}
}

// mayHideSend reports whether e, which is not the result of a read, can have the turn of a keyed send without listing it.
func (c *conversation) mayHideSend(t ticket.Ticket, e *event.Commit) bool {
	return (t.Kind == ticket.Final || t.Kind == ticket.Rewrite) && t.FirstSliceAt == 0 && e.KeyScope == "" &&
		e.Page != nil && e.Page.Count > 0 && c.outbox.AwaitsListing()
}

// acceptKnownSends adds listed to the keys that are known to have started a turn, and accepts each message with such a key
// that is unsent or in this tab's custody.
func (c *conversation) acceptKnownSends(listed ...event.AcceptedSend) {
	c.outbox.RememberAccepted(listed...)
	for _, msg := range slices.Clone(c.outbox.Messages()) {
		data := msg.Record()
		started, isKnown := c.outbox.FindAccepted(data.Key)
		if !isKnown || !msg.State().IsInCustody() && msg.State() != outbox.Unsent {
			continue
		}
		if c.turns.FindByMessage(data.ID) == nil {
			c.showSend(msg).InheritSend(data.Position)
		}
		c.startTurn(msg, started)
	}
}
