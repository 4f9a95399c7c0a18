package state

import (
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// handleSendFailure takes a step of Refused, Lost or Busy. isUndelivered means that the request certainly did not
// reach the server, so a turn with the same text is not this send.
func (c *conversation) handleSendFailure(msg *outbox.Message, step event.Step, isUndelivered bool) effect.Disposition {
	switch {
	case isUndelivered:
		c.retrySend(msg, c.outbox.RetryRefused)
		c.refreshHistory()
		return effect.SendQueued
	case step == event.Busy:
		c.outbox.MarkBusyRefused(msg, c.tab.now)
		c.verifySend(msg)
		return effect.SendQueued
	case step == event.Lost && c.outbox.MarkUnconfirmed(msg, c.tab.now):
		c.verifySend(msg)
		return effect.SendUnconfirmed
	}
	c.returnMessage(msg)
	return effect.SendReturned
}

// verifySend starts the read that decides whether the failed request of msg started a turn.
func (c *conversation) verifySend(msg *outbox.Message) {
	c.showSend(msg)
	c.refreshHistory()
	c.logDecision("send in doubt")
	c.reconcileTurns(match.Read{})
}

// checkFailedSend applies match.CheckSend to t, if its request has failed. It reports whether the send was found.
func (c *conversation) checkFailedSend(t *inflight.Turn, readBeganAt ticket.Moment) bool {
	msg := c.outbox.FindMessage(t.MessageID())
	if !msg.State().AwaitsRead() && msg.State() != outbox.Unsent {
		return false
	}
	evidence := t.GetEvidence()
	verdict := match.CheckSend(&evidence, match.FailedSend{
		FailedAt: msg.FailedAt(), IsBusyRefusal: msg.State() == outbox.BusyRefused,
		IsInherited: t.IsInherited(), HasRunningTurn: c.hasRunningTurn(),
	}, c.history.Rows(), readBeganAt)
	switch verdict {
	case match.SendFound:
		if msg.IsPaused() {
			t.RequestStop()
		}
		c.turns.ConfirmSend(t, msg.FailedAt(), c.history.Rows())
		c.endCustody(msg)
		c.logDecision("send found on the server")
	case match.SendNotFound:
		c.handleSendNotFound(msg)
	}
	return verdict == match.SendFound
}

// handleSendNotFound ends the wait for a read. The message is sent again only if the server refused it.
func (c *conversation) handleSendNotFound(msg *outbox.Message) {
	if msg.State() == outbox.BusyRefused {
		c.retrySend(msg, c.outbox.RetryRefused)
		return
	}
	c.adoptDeferredDraft()
	t := c.turns.FindByMessage(msg.ID())
	t.HideSend()
	c.anchorNotes(t, c.history.Rows().Total())
	c.outbox.SetPaused(true)
	c.outbox.MarkUnsent(msg, msg.Content().Files)
	c.logDecision("lost send kept as unsent")
}

// retrySend takes msg off the screen, and gives it to requeue, which returns the delay of the send timer.
func (c *conversation) retrySend(msg *outbox.Message, requeue func(msg *outbox.Message, hasRunningTurn bool) int) {
	c.adoptDeferredDraft()
	c.withdrawSend(msg)
	c.scheduleTimer(event.SendTimer, requeue(msg, c.hasRunningTurn()))
	c.logDecision("message queued first")
}

// returnMessage gives back a message that certainly started no turn.
func (c *conversation) returnMessage(msg *outbox.Message) {
	wasShown := c.turns.FindByMessage(msg.ID()) != nil
	c.withdrawSend(msg)
	c.adoptDeferredDraft()
	switch {
	case msg.IsFromQueue():
		c.outbox.EnqueueFirst(msg)
		c.outbox.SetPaused(true)
		c.logDecision("message queued first")
	case c.draft.CanReturnSend(msg.DraftVersion()):
		c.outbox.ReleaseMessage(msg)
		c.draft.ReturnSend(msg.Content(), wasShown, c.tab.now)
		c.logDecision("send returned to its draft")
		if wasShown {
			c.refreshHistory()
		}
	default:
		c.keepFailedSend(msg)
	}
}

// keepFailedSend makes an unsent item of a failed send that a newer draft has followed, unless that draft contains it.
func (c *conversation) keepFailedSend(msg *outbox.Message) {
	if files, isAbsorbed := c.draft.AbsorbSend(msg.Content()); isAbsorbed {
		c.endCustody(msg)
	} else {
		c.outbox.MarkUnsent(msg, files)
	}
	c.logDecision("send kept as unsent")
}

// addUnsent keeps content, which was never sent, as an unsent item.
func (c *conversation) addUnsent(id string, content record.Content) {
	c.outbox.MarkUnsent(c.outbox.HoldMessage(id, "", content, 0), content.Files)
}
