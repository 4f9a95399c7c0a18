package state

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/input"
	"github.com/turnkeep/turnkeep/state/interaction"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/rewrite"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/todo"
	"github.com/turnkeep/turnkeep/state/view"
)

// conversation is one instance of each part. Its methods call the parts in order, and turn their results into effects.
type conversation struct {
	tab *tab

	id        string
	formerIDs []string
	// number identifies the conversation in tickets and in the decision log.
	number     int
	lastUsedAt ticket.Moment
	// isVisible and isChanged are maintained by the registry.
	isVisible, isChanged bool

	history      history.History
	turns        inflight.List
	outbox       outbox.Outbox
	rewrite      rewrite.Operation
	interactions interaction.List
	draft        draft.Draft
	inputs       input.List
	todos        todo.List
	notes        note.List
	commands     outcome.Tracker
	artifacts    artifact.Index
	storage      persist.Tracker
	view         view.View
}

func newConversation(tab *tab, id string) *conversation {
	c := &conversation{tab: tab, id: strings.Clone(id), artifacts: artifact.Index{Tools: tab.fileTools}}
	if id == "" {
		c.history.MarkEmpty(tab.now)
	}
	return c
}

func (c *conversation) dispatchEvent(e any) *Error {
	switch e := e.(type) {
	case *event.RequestRows:
		c.history.AddNeed(e.Need, c.tab.now)
	case *event.TakeTicket:
		c.takeTicket(e)
	case *event.StreamClosed:
		c.handleDisconnect(e)
	case *event.Stop:
		c.stopTurn()
	case *event.Edit:
		return c.editDraft(e)
	case *event.Attach:
		return c.attachFile(e.File)
	case *event.Detach:
		c.detachFile(e.File)
	case *event.DraftSaved:
		c.scheduleTimer(event.DraftTimer, c.draft.EndSave(e.Saved, c.tab.now, c.tab.nowMs))
	case *event.Hold:
		return c.holdMessage(e.Content)
	case *event.AdvanceMessage:
		return c.advanceMessage(e)
	case *event.Uploaded:
		return c.recordUpload(e)
	case *event.Accept:
		return c.acceptSend(e)
	case *event.EditQueued:
		return c.editQueued(e)
	case *event.MoveQueued:
		return c.moveQueued(e)
	case *event.Combine:
		return c.combineQueued(e)
	case *event.Resume:
		c.outbox.SetPaused(false)
		c.refreshIfOutdated()
	case *event.ClaimResolved:
		c.handleClaim(e)
	case *event.Note:
		return c.addHostNote(e)
	case *event.RemoveNote:
		c.deleteNotes(e.ID)
	case *event.CommandAnswered:
		c.commands.ReportAnswer(e.ID, e.State, "")
	case *event.AgentObserved:
		c.applyObservation(e)
	case *event.Rewrite:
		return c.beginRewrite(e)
	case *event.RewriteReplied:
		c.handleRewriteReply(e)
	case *event.Respond:
		return c.beginResponse(e.ID)
	case *event.ResponseSent:
		c.endResponse(e)
	case *event.EditInput:
		return c.editInput(e)
	case *event.CloseInput:
		c.closeInput(e.InputTarget)
	case *event.IndexRows:
		return c.indexRows(e)
	case *event.WorkspaceListed:
		c.applyListing(e)
	}
	return nil
}

func (c *conversation) handleTimer(e *event.TimerFired) {
	switch e.Timer {
	case event.DraftTimer:
		c.draft.EndDelay()
	case event.RetryTimer:
		c.history.EndBackoff()
	case event.SendTimer:
		c.outbox.EndBackoff()
	case event.RewriteTimer:
		c.repeatRewrite()
	case event.StreamTimer:
		c.turns.EndBackoff()
		if c.hasRunningTurn() || c.turns.FindInPhase(inflight.Interrupted) != nil {
			c.history.RequestRefreshAfterBackoff(c.tab.now)
		}
	default:
		c.expireCommands(e.NowMs)
	}
}

// finishStep starts the work that the conversation now needs, and publishes what changed in its view.
func (c *conversation) finishStep() {
	c.lastUsedAt = c.tab.now
	c.advanceRewrite()
	c.scheduleReads()
	c.returnUnreadSteers()
	c.returnOrphanedInputs()
	c.retryKeyedSends()
	c.drainQueue()
	c.updateLinks()
	c.saveDraft()
	if rows := c.history.Rows(); rows.IsCursorPaged() {
		c.notes.UpdateAnchors(rows)
	}
	c.publishView()
	c.trackChanges()
}

func (c *conversation) publishView() {
	c.tab.effects = c.view.AppendChanges(c.tab.effects, &view.Source{
		Address: c.getAddress(), Now: c.tab.now, History: &c.history, Turns: &c.turns, Notes: &c.notes, Commands: &c.commands,
		Draft: c.draft.Content(), IsBusy: c.isBusy(), WaitReason: c.getWaitReason(), Rewrite: c.rewrite.Pending(),
		HasPartialPage: c.tab.tickets.HasPartialResult(c.number),
	})
	if changes := c.outbox.TakeChanges(); changes != nil {
		changes.Address = c.getAddress()
		c.tab.emitEffect(changes)
	}
	if changed, removed := c.artifacts.TakeChanges(); len(changed) > 0 || len(removed) > 0 {
		c.tab.emitEffect(&effect.Artifacts{Address: c.getAddress(), Changed: changed, Removed: removed})
	}
	if items, isChanged := c.interactions.TakeChanges(); isChanged {
		c.tab.emitEffect(&effect.Interactions{Address: c.getAddress(), Items: items})
	}
	if items, isChanged := c.inputs.TakeChanges(c.history.Rows()); isChanged {
		c.tab.emitEffect(&effect.Inputs{Address: c.getAddress(), Items: items})
	}
	if json, isChanged := c.todos.TakeChanges(c.turns.GetTodos()); isChanged {
		c.tab.emitEffect(&effect.Todos{Address: c.getAddress(), JSON: json})
	}
}

// beginVisit narrows the window to rowCount rows, unless that is zero.
func (c *conversation) beginVisit(rowCount int) {
	if rowCount > 0 {
		c.history.NarrowWindow(rowCount)
	}
	// The server has had time to store a completed turn, so another page has removed one that is still absent.
	for _, t := range slices.Clone(c.turns.Turns()) {
		if t.Phase() == inflight.EndedAbsent && t.GetEnding() == record.Done {
			c.retireTurn(t)
		}
	}
	c.turns.EndBackoff()
	c.refreshHistory()
	c.logDecision("visit begun")
}

func (c *conversation) endVisit() {
	c.draft.EndDelay()
	c.history.CancelPaging()
	c.endExport("the conversation was left before its history had loaded")
}

func (c *conversation) handleOnline() {
	c.scheduleTimer(event.DraftTimer, c.draft.HandleOnline())
	if c.outbox.IsRetrying() {
		c.outbox.EndBackoff()
	}
	if c.isActive() {
		c.history.RequestRefreshAfterBackoff(c.tab.now)
	}
}

// deleteData ends all work of a conversation that is being deleted, and erases its records.
func (c *conversation) deleteData() {
	for _, t := range c.turns.Turns() {
		c.closeLink(t)
	}
	for _, id := range c.storage.FileIDs() {
		c.tab.emitEffect(&effect.FileReleased{Address: c.getAddress(), File: id})
	}
	c.endExport("the conversation was deleted")
	if c.rewrite.IsPending() {
		c.tab.emitEffect(&effect.RewriteEnded{Address: c.getAddress(), Outcome: effect.RewriteChanged})
	}
	c.tab.eraseRecords(c.id)
	for _, id := range c.formerIDs {
		c.tab.eraseRecords(id)
	}
	c.logDecision("deleted")
}

// isActive reports whether the conversation may use the network: it is on screen, or input depends on a read.
func (c *conversation) isActive() bool {
	return c.isVisible || c.history.IsExporting() || c.rewrite.IsPending() || c.draft.AwaitsRead() || c.outbox.FindNextQueued() != nil ||
		c.outbox.FindByState(outbox.SendState.AwaitsRead) != nil || c.outbox.IsRetrying()
}

// isBusy reports whether a turn is starting or running, in this tab or another.
func (c *conversation) isBusy() bool { return c.turns.IsBusy() || c.outbox.IsBusy() }

func (c *conversation) hasRunningTurn() bool { return c.turns.FindInPhase(inflight.Running) != nil }

func (c *conversation) isRewriting() bool { return c.tab.tickets.CountRewrites(c.number) > 0 }

func (c *conversation) getAddress() effect.Address { return effect.Address{Conversation: c.id} }

// scheduleTimer sets a timer, unless delayMs is zero.
//
//go:noinline
func (c *conversation) scheduleTimer(timer event.Timer, delayMs int) {
	if delayMs > 0 {
		c.tab.emitEffect(&effect.SetTimer{Address: c.getAddress(), Timer: timer, AfterMs: delayMs})
	}
}

// logDecision takes only constants, so that the log never holds a user's data.
//
//go:noinline
func (c *conversation) logDecision(description string) {
	c.tab.log.addDecision(effect.Decision{Moment: int(c.tab.now), Conversation: c.number, Description: description})
}
