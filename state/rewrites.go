package state

import (
	"slices"
	"strconv"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/rewrite"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// beginRewrite starts nothing if e repeats the pending rewrite.
func (c *conversation) beginRewrite(e *event.Rewrite) *Error {
	if pending := c.rewrite.Pending(); c.rewrite.IsPending() && pending.Kind == e.Kind && pending.Key == e.Key {
		return nil
	}
	if err := c.validateRewrite(e); err != nil {
		return err
	}
	messageID := ""
	if e.Kind.SendsPrompt() {
		msg := c.outbox.HoldMessage(c.tab.generateID(), c.tab.host.Tab, e.Content, c.draft.Version())
		msg.SetOptions(e.Options)
		messageID = msg.ID()
	}
	if e.Kind == event.EditPrompt {
		c.closeInput(event.InputTarget{Key: e.Key})
	}
	c.rewrite = rewrite.BeginOperation(e.Kind, e.Key, c.getTranscriptEnd(), messageID)
	c.refreshHistory()
	c.logDecision("rewrite begun")
	return nil
}

func (c *conversation) validateRewrite(e *event.Rewrite) *Error {
	name := e.Kind.Names()[e.Kind]
	isPrompt, isByAgent, exists := c.describeRow(e.Key)
	switch {
	case !c.tab.host.Connected:
		return newInputError(name + ": no backend is connected")
	case !exists:
		return newInputError(name + ": no turn has a row with key " + strconv.Itoa(e.Key))
	case !isPrompt && e.Kind.TargetsPrompt():
		return newInputError(name + ": the row with key " + strconv.Itoa(e.Key) + " is not a prompt")
	case isByAgent && e.Kind.SendsPrompt():
		return newInputError(name + ": the agent began this turn, so it has no prompt to send")
	case c.rewrite.IsPending() || c.isRewriting():
		return newBusyError(name + ": another change of this conversation is pending")
	case c.hasStartedTurn() && e.Kind.RequiresIdle():
		return newBusyError(name + ": a turn is running")
	case e.Kind.SendsPrompt():
		return validateQueuedContent(name, e.Content)
	}
	return nil
}

// hasStartedTurn is isBusy without a message that has not been posted. That may be a queued command, which the
// host is running, and which has asked for the rewrite.
func (c *conversation) hasStartedTurn() bool {
	return c.hasRunningTurn() || c.outbox.IsBusy() || c.outbox.HasPosted()
}

// describeRow looks key up among the stored rows and the turns.
func (c *conversation) describeRow(key int) (isPrompt, isByAgent, exists bool) {
	for _, t := range c.turns.Turns() {
		if key != 0 && (t.PromptKey() == key || t.AnswerKey() == key) {
			return t.PromptKey() == key, t.IsByAgent(), true
		}
	}
	rows := c.history.Rows()
	index := rows.FindIndex(key)
	if index == rewrite.NoIndex {
		return false, false, false
	}
	entry := rows.GetEntry(index)
	return entry.IsPrompt, entry.IsByAgent, true
}

func (c *conversation) getTranscriptEnd() (end rewrite.End) {
	rows := c.history.Rows()
	promptIndex := rows.FindLastPrompt()
	end.IsRunning = c.hasRunningTurn() || c.turns.FindInPhase(inflight.Missed) != nil
	if promptIndex != rewrite.NoIndex {
		prompt := rows.GetEntry(promptIndex)
		end.PromptKey, end.StartedAt, end.PromptKeys = prompt.Key, prompt.Stamp, []int{prompt.Key}
	}
	if endIndex := rows.GetEndIndex(); endIndex > 0 && !c.turns.AwaitsCopy() && !c.hasStartedTurn() {
		last := rows.GetEntry(endIndex - 1)
		end.RowKey, end.RowStamp = last.Key, last.Stamp
	}
	if endIndex := rows.GetEndIndex(); endIndex > 0 && rows.GetEntry(endIndex-1).IsFinalReply() {
		end.ReplyKey = rows.GetEntry(endIndex - 1).Key
	}
	for _, t := range c.turns.Turns() {
		// The reply may yet take the key of a turn's answer.
		if end.PromptKeys = append(end.PromptKeys, t.PromptKey()); t.IsContinuation() || t.IsMatched() && t.PromptIndex() == promptIndex {
			end.ReplyKey = 0
		}
		isEarlier := t.Phase().IsAbsent() && t.Position().MinIndex <= promptIndex ||
			promptIndex != rewrite.NoIndex && t.StartedAt() != 0 && rows.GetEntry(promptIndex).Stamp > t.StartedAt()
		isUnsent := t.Phase() == inflight.Hidden || t.Phase() == inflight.Sending && !c.outbox.IsPosted(t.MessageID())
		if t.PromptKey() != 0 && !t.IsMatched() && !isUnsent && !isEarlier {
			end.PromptKey, end.StartedAt = t.PromptKey(), t.StartedAt()
		}
	}
	return end
}

// isRewriteUnindexed reports whether the pending rewrite needs indexes in the whole transcript, and older pages are missing.
func (c *conversation) isRewriteUnindexed() bool {
	state := c.rewrite.Pending().State
	return (state == effect.Verifying || state == effect.Unconfirmed) && c.history.Rows().OlderCursor() != ""
}

// advanceRewrite takes the step that a read has made possible.
func (c *conversation) advanceRewrite() {
	state := c.rewrite.Pending().State
	if state == effect.NoRewrite || state == effect.Requested || !c.history.IsCurrent() || c.isRewriting() ||
		c.tab.tickets.HasPartialResult(c.number) || c.isRewriteUnindexed() {
		return
	}
	switch state {
	case effect.Verifying:
		// Hermes WebUI undoes a rewrite that a draft write overlaps.
		if !c.draft.IsSaving() {
			c.requestRewrite()
		}
	case effect.Applied:
		c.endRewrite(effect.RewriteDone, "")
	default:
		outcome, isDecided := c.rewrite.CheckOutcome(c.history.Rows())
		if isDecided && outcome == effect.RewriteDone || c.rewrite.Pending().Kind == event.Regenerate && c.hasRunningTurn() {
			c.endRewrite(effect.RewriteDone, "")
		} else if isDecided {
			c.endRewrite(outcome, c.rewrite.ErrorText())
		}
	}
}

func (c *conversation) requestRewrite() {
	rows, pending := c.history.Rows(), c.rewrite.Pending()
	keepCount, isUnchanged := c.rewrite.VerifyTarget(rows, c.getTranscriptEnd())
	if !isUnchanged || c.isBusy() && pending.Kind.RequiresIdle() {
		c.endRewrite(effect.RewriteChanged, "")
		return
	}
	if pending.Kind.TargetsPrompt() && keepCount == rows.Total() {
		c.retireUnstoredTurn(pending.Key)
		c.endRewrite(effect.RewriteDone, "")
		return
	}
	// A fork removes nothing, so a turn that another client adds meanwhile does not refuse it.
	ticketID, revision := 0, ""
	if pending.Kind.ChangesRows() {
		revision = c.history.Revision()
		ticketID = c.tab.tickets.IssueTicket(ticket.Ticket{Owner: c.number, Kind: ticket.Rewrite, BeganAt: c.tab.now})
	}
	c.rewrite.MarkRequested(rows, keepCount, ticketID, revision)
	c.tab.emitEffect(&effect.RequestRewrite{Address: c.getAddress(), Kind: pending.Kind, KeepCount: keepCount, Revision: revision})
}

func (c *conversation) repeatRewrite() {
	if c.rewrite.EndBackoff() {
		c.tab.emitEffect(&effect.RequestRewrite{Address: c.getAddress(), Repeat: true})
		c.logDecision("rewrite retried")
	}
}

func (c *conversation) retireUnstoredTurn(promptKey int) {
	for _, t := range slices.Clone(c.turns.Turns()) {
		if t.PromptKey() == promptKey {
			c.retireTurn(t)
		}
	}
}

func (c *conversation) handleRewriteReply(e *event.RewriteReplied) {
	if c.rewrite.Pending().State != effect.Requested {
		return
	}
	if e.Failure != nil {
		c.handleRewriteFailure(e)
		return
	}
	keepCount := c.rewrite.KeepCount()
	if t, isOpen := c.tab.tickets.FindTicket(c.rewrite.TicketID()); isOpen {
		c.applyResult(t, &event.Commit{Page: &event.Page{Offset: keepCount, Total: keepCount}})
	}
	if c.announceRewrite(); c.rewrite.Pending().Kind == event.Regenerate {
		c.rewrite.MarkApplied()
	} else {
		c.endRewrite(effect.RewriteDone, "")
	}
}

func (c *conversation) handleRewriteFailure(e *event.RewriteReplied) {
	next, delayMs := c.rewrite.HandleFailure(*e.Failure, e.Keyed)
	if next == rewrite.Repeat {
		c.scheduleTimer(event.RewriteTimer, delayMs)
		return
	}
	if t, isOpen := c.tab.tickets.FindTicket(c.rewrite.TicketID()); isOpen {
		c.consumeTicket(t, next == rewrite.Lost)
	}
	switch c.announceRewrite(); {
	case next == rewrite.VerifyAgain:
		c.logDecision("rewrite verified again")
	case next == rewrite.Outdated:
		c.endRewrite(effect.RewriteChanged, "")
	case next == rewrite.Refused:
		c.endRewrite(effect.RewriteFailed, e.Error)
	case c.rewrite.Pending().Kind.ChangesRows():
		c.rewrite.MarkUnconfirmed(e.Error)
	default:
		c.endRewrite(effect.RewriteUnknown, e.Error)
	}
}

// announceRewrite makes this tab and the others read the transcript again, after a request that may have changed it.
func (c *conversation) announceRewrite() {
	if c.rewrite.Pending().Kind.ChangesRows() {
		c.refreshHistory()
		c.markDirty(persist.RewriteKey, persist.Immediate)
	}
}

// abortRewrite ends a rewrite that waits for a read, after the reads have been given up.
func (c *conversation) abortRewrite(errorText string) {
	switch c.rewrite.Pending().State {
	case effect.Verifying:
		c.endRewrite(effect.RewriteFailed, errorText)
	case effect.Unconfirmed:
		c.endRewrite(effect.RewriteUnknown, errorText)
	case effect.Applied:
		c.endRewrite(effect.RewriteDone, "")
	}
}

func (c *conversation) endRewrite(outcome effect.RewriteOutcome, errorText string) {
	ended := &effect.RewriteEnded{Address: c.getAddress(), Outcome: outcome, Error: errorText}
	kind, msg := c.rewrite.Pending().Kind, c.outbox.FindMessage(c.rewrite.MessageID())
	if outcome == effect.RewriteDone && kind.ChangesRows() {
		ended.RemovedCount = c.rewrite.GetRemovedCount()
		c.interactions.DropStored()
	}
	c.rewrite = rewrite.Operation{}
	c.tab.emitEffect(ended)
	c.logDecision("rewrite ended")
	if outcome == effect.RewriteDone && kind == event.Clear {
		// A turn's own notes have left with its rows. Any that remain belong to a turn that came after the request.
		for _, n := range slices.Clone(c.notes.Notes()) {
			if !n.IsAttached() {
				c.deleteNote(n)
			}
		}
	}
	switch {
	case msg == nil || msg.State() != outbox.Held:
	case outcome == effect.RewriteDone && c.canSend():
		c.dispatchMessage(msg)
	case outcome == effect.RewriteDone:
		c.outbox.EnqueueFirst(msg)
	case kind == event.Retry && outcome != effect.RewriteUnknown:
		// The transcript still has this prompt.
		c.endCustody(msg)
	default:
		c.returnMessage(msg)
	}
}

// inheritRewrite takes over the rewrite of a conversation that is merged into c, unless c has one of its own.
func (c *conversation) inheritRewrite(source *conversation) {
	if !c.rewrite.IsPending() {
		c.rewrite = source.rewrite
		return
	}
	// No reply will be matched to the source's request.
	if t, isOpen := c.tab.tickets.FindTicket(source.rewrite.TicketID()); isOpen {
		c.consumeTicket(t, true)
	}
	if msg := c.outbox.FindMessage(source.rewrite.MessageID()); msg != nil {
		c.returnMessage(msg)
	}
}
