package state

import (
	"strconv"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/record"
)

// holdMessage takes custody of given, or if that is nil, of the draft.
func (c *conversation) holdMessage(given *record.Content) *Error {
	content := c.draft.GetSendable()
	if given != nil {
		content = *given
		if err := validateDraftSize(len(content.Text), len(content.Files)); err != nil {
			return err
		}
	}
	if content.IsEmpty() {
		return newEmptyError("there is nothing to send")
	}
	if given == nil {
		c.draft.ClearForSend(c.tab.host.Stores && c.tab.host.SavesDrafts)
	}
	msg := c.outbox.HoldMessage(c.tab.generateID(), c.tab.host.Tab, content, c.draft.Version())
	c.tab.emitEffect(&effect.Answer{ID: msg.ID(), Visible: c.isVisible})
	c.logDecision("custody taken")
	return nil
}

// findOpenSend returns the message with this id, if the host has yet to report its outcome.
func (c *conversation) findOpenSend(id string) (*outbox.Message, *Error) {
	if msg := c.outbox.FindMessage(id); msg != nil && msg.State().AwaitsHost() {
		return msg, nil
	}
	return nil, newSpentError("message " + strconv.Quote(id) + " already has its outcome")
}

func (c *conversation) advanceMessage(e *event.AdvanceMessage) *Error {
	step := e.Step
	if e.Failure != nil {
		step = e.Failure.GetSendStep()
	}
	if msg := c.outbox.FindMessage(e.Message); msg != nil && msg.State().IsListed() && step >= event.Discard {
		c.advanceListedMessage(msg, step)
		return nil
	}
	msg, err := c.findOpenSend(e.Message)
	if err != nil {
		return err
	}
	var disposition effect.Disposition
	switch step {
	case event.Prepare:
		c.showSend(msg)
		c.outbox.MarkChanged(msg)
	case event.Post:
		if (e.Key == "") != (e.Request == "") || e.Key != "" && !c.tab.host.Connected {
			return newInputError("post: a message needs a key and a connected backend")
		}
		t := c.showSend(msg)
		t.SetWireText(e.Text)
		t.SetPromptID(e.PromptID)
		msg.SetPromptID(e.PromptID)
		msg.SetKey(e.Key, e.Request, c.tab.now)
		c.outbox.PostMessage(msg, e.Text, c.tab.host.Stores)
	case event.Submit:
		return c.submitMessage(msg, e.Text)
	case event.Refused, event.Lost, event.Busy:
		if e.Failure != nil && msg.IsKeyed() && c.outbox.IsPosted(msg.ID()) {
			disposition = c.handleKeyedFailure(msg, *e.Failure)
		} else {
			disposition = c.handleSendFailure(msg, step, e.Failure != nil && e.Failure.Unsent)
		}
	case event.Discard:
		c.withdrawSend(msg)
		c.endCustody(msg)
	default:
		return newInputError("message " + strconv.Quote(e.Message) + " is being sent, so step " + step.Names()[step] + " does not apply")
	}
	c.tab.emitEffect(&effect.Answer{Visible: c.isVisible, Disposition: disposition})
	return nil
}

func (c *conversation) recordUpload(e *event.Uploaded) *Error {
	msg, err := c.findOpenSend(e.Message)
	if err == nil && !c.outbox.SetReceipt(msg, e.File, e.Receipt) {
		return newInputError("file " + strconv.Quote(e.File) + " is not part of message " + strconv.Quote(e.Message))
	}
	return err
}

// showSend returns the turn of msg, and creates it if its prompt is not on screen yet.
func (c *conversation) showSend(msg *outbox.Message) *inflight.Turn {
	if t := c.turns.FindByMessage(msg.ID()); t != nil {
		return t
	}
	c.turns.DropHiddenSends()
	msg.SetLastStamp(c.turns.GetLastStamp(c.history.Rows()))
	c.history.RecordAppend(c.tab.now)
	data := msg.Record()
	return c.turns.AddSend(&data, c.getNextPosition(), c.getTurnContext())
}

// withdrawSend takes the prompt of msg off the screen. A turn that the server was seen to run stays.
func (c *conversation) withdrawSend(msg *outbox.Message) {
	if t := c.turns.FindByMessage(msg.ID()); t != nil {
		if t.DetachMessage(); t.Stream() == "" {
			c.removeTurn(t)
		}
	}
}

func (c *conversation) endCustody(msg *outbox.Message) {
	c.outbox.ReleaseMessage(msg)
	c.adoptDeferredDraft()
}

func (c *conversation) acceptSend(e *event.Accept) *Error {
	msg, err := c.findOpenSend(e.Message)
	if err != nil {
		return err
	}
	if e.Stream == "" {
		return newInputError("an accepted send needs its stream id")
	}
	c.tab.emitEffect(&effect.Answer{Visible: c.isVisible})
	msg.SetPromptID(e.PromptID)
	c.startTurn(msg, event.AcceptedSend{StreamID: e.Stream, TurnID: e.TurnID, StartedAt: e.StartedAt})
	return nil
}

// startTurn ends the custody of msg, which has started a turn.
func (c *conversation) startTurn(msg *outbox.Message, started event.AcceptedSend) {
	// The stream that the send was identified with may be that of another send with the same text.
	if t := c.turns.FindByMessage(msg.ID()); t != nil && t.Stream() != "" && t.Stream() != started.StreamID {
		if other := c.turns.ReassignStream(t, c.getTurnContext()); other != nil {
			c.joinTurns(other, t)
		}
	}
	t, isRetired := c.showSend(msg), c.isStreamRetired(started.StreamID)
	if streamed := c.turns.FindByStream(started.StreamID); streamed != nil && streamed != t {
		c.joinTurns(t, streamed)
	}
	t.AcceptSend(started.StreamID, started.TurnID, started.StartedAt, c.tab.now)
	t.SetPromptID(msg.Record().PromptID)
	c.turns.SetSendKey(t, msg.Record().Key)
	if evidence := t.GetEvidence(); match.IsMatchRefuted(&evidence, c.history.Rows()) {
		c.unmatchPrompt(t)
	}
	c.endCustody(msg)
	c.logDecision("send accepted")
	if isRetired {
		c.removeTurn(t)
		return
	}
	if msg.IsPaused() {
		t.RequestStop()
	}
	if t.Phase() == inflight.Running {
		c.interactions.DropStored()
	}
	// The response may be late, and then says nothing about a turn that started after this one.
	if interrupted := c.turns.FindInPhase(inflight.Interrupted); interrupted != nil && (t.StartedAt() == 0 || interrupted.StartedAt() <= t.StartedAt()) {
		c.endInterruptions(started.StreamID, c.tab.now)
	}
	c.handleMissedEndings(c.turns.StartTurn(t, c.tab.now), c.tab.now)
	c.reconcileTurns(match.Read{})
}
