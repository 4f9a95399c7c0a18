package state

import (
	"strconv"

	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/record"
)

func (c *conversation) getWaitReason() effect.WaitReason {
	switch {
	case c.tab.isOffline:
		return effect.WaitOffline
	case c.isRewriting() || c.rewrite.BlocksSends():
		return effect.WaitRewrite
	case c.turns.FindInPhase(inflight.Interrupted) != nil:
		return effect.WaitInterrupted
	case c.outbox.IsRetrying():
		return effect.WaitRetrying
	}
	return effect.NoWait
}

func (c *conversation) canSend() bool {
	return c.tab.host.Connected && c.getWaitReason() == effect.NoWait && !c.isBusy()
}

func (c *conversation) submitMessage(msg *outbox.Message, options string) *Error {
	if msg.State() != outbox.Held {
		return newSpentError("message " + strconv.Quote(msg.ID()) + " has already been posted")
	}
	msg.SetOptions(options)
	c.withdrawSend(msg)
	switch {
	case c.canSend() && c.outbox.FindNextQueued() == nil:
		c.dispatchMessage(msg)
	case c.outbox.EnqueueLast(msg):
		c.adoptDeferredDraft()
		c.logDecision("message queued")
	default:
		c.returnMessage(msg)
	}
	return nil
}

func (c *conversation) dispatchMessage(msg *outbox.Message) {
	c.showSend(msg)
	c.outbox.MarkChanged(msg)
	c.tab.emitEffect(&effect.Dispatch{Address: c.getAddress(), Message: msg.Record()})
	c.logDecision("message dispatched")
}

// drainQueue sends the next message once it is known that the last turn is over, and how it ended.
func (c *conversation) drainQueue() {
	msg, host := c.outbox.FindNextQueued(), &c.tab.host
	if msg == nil || c.outbox.IsBackingOff() || !c.canSend() || !c.history.IsCurrent() || c.turns.AwaitsCopy() {
		return
	}
	if c.interactions.Len() > 0 || c.isBeingEdited(msg) {
		return
	}
	// Each tab has an unnamed conversation of its own, and only the one that shows it should create it.
	if c.id == "" && !c.isVisible && msg.Record().Tab != host.Tab {
		return
	}
	if c.outbox.DequeueMessage(msg, host.Tab, host.Stores) {
		c.dispatchMessage(msg)
	}
}

func (c *conversation) handleClaim(e *event.ClaimResolved) {
	kind, id := persist.ParseKey(e.Key)
	if kind == persist.Draft {
		c.draft.ConfirmStored()
		return
	}
	msg := c.outbox.FindMessage(id)
	if msg == nil {
		return
	}
	handleResult, messageKey := msg.HandleClaim, persist.FormatKey(persist.Message, id)
	if kind == persist.Pause {
		handleResult = msg.HandlePauseCheck
	}
	switch handleResult(e.Granted, c.storage.IsDirty(messageKey)) {
	case outbox.ClaimWon:
		if c.canSend() && !msg.IsPaused() && !c.isBeingEdited(msg) {
			c.dispatchMessage(msg)
		} else {
			c.outbox.ReturnToQueue(msg)
		}
	case outbox.ClaimRetry:
		c.resendMessage(msg)
	case outbox.CustodyRevoked:
		c.withdrawSend(msg)
		c.markClean(messageKey)
		fallthrough
	case outbox.ClaimLost:
		c.logDecision("message taken by another tab")
	}
}

// advanceListedMessage takes a step of Discard, Recall or SendNow for a queued or unsent message.
func (c *conversation) advanceListedMessage(msg *outbox.Message, step event.Step) {
	c.withdrawSend(msg)
	c.commitQueuedInput(msg)
	switch {
	case step == event.Recall:
		c.setDraft(draft.MergeContent(c.draft.Content(), msg.Content()))
		fallthrough
	case step == event.Discard:
		c.outbox.ReleaseMessage(msg)
	case msg.State() != outbox.Claiming:
		c.outbox.EnqueueUrgent(msg)
		c.logDecision("message queued first")
		if c.refreshIfOutdated(); c.isBusy() {
			c.turns.PreemptTurns()
			c.cancelTurn()
		}
	}
}

// findQueued returns the queued message with this id. operation names the host's call in the error.
func (c *conversation) findQueued(operation, id string) (*outbox.Message, *Error) {
	if msg := c.outbox.FindMessage(id); msg != nil && msg.State() == outbox.Queued {
		return msg, nil
	}
	return nil, newSpentError(operation + ": message " + strconv.Quote(id) + " is not queued")
}

func validateQueuedContent(operation string, content record.Content) *Error {
	if content.IsEmpty() {
		return newEmptyError(operation + ": text is empty, and the message has no file")
	}
	return validateDraftSize(len(content.Text), len(content.Files))
}

func (c *conversation) editQueued(e *event.EditQueued) *Error {
	msg, err := c.findQueued("outbox.edit", e.Message)
	if err != nil {
		return err
	}
	content := record.Content{Text: e.Text, Files: msg.Content().Files}
	if err := validateQueuedContent("outbox.edit", content); err != nil {
		return err
	}
	if e.Text != msg.Content().Text {
		c.outbox.EditMessage(msg, content, c.generateBackupID())
	}
	c.inputs.DeleteInput(msg.ID())
	return nil
}

// generateBackupID returns the backupID of Outbox.EditMessage. Without storage, no other tab can conflict with an edit.
func (c *conversation) generateBackupID() string {
	if !c.tab.host.Stores {
		return ""
	}
	return c.tab.generateID()
}

func (c *conversation) moveQueued(e *event.MoveQueued) *Error {
	msg, err := c.findQueued("outbox.move", e.Message)
	if err == nil {
		c.outbox.MoveMessage(msg, e.Index)
	}
	return err
}

func (c *conversation) combineQueued(e *event.Combine) *Error {
	if len(e.Messages) == 0 {
		return newInputError("outbox.combine: ids is empty")
	}
	for _, id := range e.Messages {
		if _, err := c.findQueued("outbox.combine", id); err != nil {
			return err
		}
	}
	selected, files := c.outbox.SelectQueued(e.Messages)
	content := record.Content{Text: e.Text, Files: files}
	if err := validateQueuedContent("outbox.combine", content); err != nil {
		return err
	}
	c.outbox.CombineMessages(selected, content, c.generateBackupID())
	return nil
}
