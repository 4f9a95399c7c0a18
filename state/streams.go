package state

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/view"
)

// maxHiddenLinks leaves room for the page among a browser's six connections to one host.
const maxHiddenLinks = 2

func (c *conversation) handleStreamEvent(e *event.Stream) *Error {
	if e.Stream == "" {
		return newInputError("a stream event needs a stream id")
	}
	if e.Seq < 0 {
		return newInputError("a stream event's seq is " + strconv.Itoa(e.Seq) + "; expected a number that is not negative")
	}
	if e.Detail == nil {
		e.Detail = &event.StreamDetail{}
	}
	if err := validatePage(&event.Page{Offset: e.Detail.Offset, Count: e.Detail.Count, Total: cmp.Or(e.Detail.Total, -1)}); err != nil {
		return err
	}
	answer := &effect.Answer{Verdict: ticket.Stale, Visible: c.isVisible}
	c.tab.emitEffect(answer)
	if c.turns.IsRetired(e.Stream) {
		return nil
	}
	t := c.turns.FindByStream(e.Stream)
	if t == nil {
		t = c.turns.AddStream(strings.Clone(e.Stream), c.getNextPosition(), c.getTurnContext())
		c.history.RecordAppend(c.tab.now)
	}
	switch answer.Verdict = t.AdmitEvent(e, c.tab.host.Connected); answer.Verdict {
	case ticket.Gap:
		c.closeLink(t)
		c.logDecision("gap in stream")
	case ticket.Applied:
		isNamed := e.Detail.MessageID != "" && (t.AnswerID() == "" || e.Kind == event.Snapshot)
		if isNamed {
			c.turns.SetAnswerID(t, e.Detail.MessageID)
		}
		switch {
		case inflight.IsTerminal(e.Kind):
			c.endTurn(t, e)
		case e.Kind == event.TodoList:
			c.turns.SetTodos(t, strings.Clone(e.Text))
		case e.Kind == event.Snapshot:
			c.replaceAnswer(t, func() { t.ReplaceSegments(e.Detail.Segments) })
		default:
			c.updateAnswer(t, e)
		}
		if c.detectContinuation(t); isNamed {
			c.reconcileTurns(match.Read{})
		}
		c.markAnswersDirty()
	}
	return nil
}

func (c *conversation) updateAnswer(t *inflight.Turn, e *event.Stream) {
	previous := t.SegmentCount() - 1
	index := t.ApplyEvent(e)
	if index == inflight.NoSegment {
		return
	}
	shown := view.NewSegments(c.getAddress(), t, index, index+1)
	// The host keeps no content of a row that it does not show. It gets all segments with the row.
	if c.view.HasLocalRow(t.AnswerKey()) {
		c.tab.emitEffect(shown)
	}
	c.indexSegment(t.ArtifactRow(), t.AnswerKey(), index, shown.Segments[0])
	// Text is indexed once it has stopped growing.
	if previous >= 0 && index > previous {
		c.indexSegment(t.ArtifactRow(), t.AnswerKey(), previous, t.GetSegment(previous))
	}
}

// replaceAnswer shows and indexes all segments of t again, after replace has changed them.
func (c *conversation) replaceAnswer(t *inflight.Turn, replace func()) {
	c.unindexSegments(t.ArtifactRow(), t.AnswerKey(), t.SegmentCount())
	replace()
	c.showSegments(t)
	c.indexAnswer(t)
}

// showSegments gives the host all segments of t, if it shows that answer.
func (c *conversation) showSegments(t *inflight.Turn) {
	if c.view.HasLocalRow(t.AnswerKey()) {
		c.tab.emitEffect(view.NewSegments(c.getAddress(), t, 0, t.SegmentCount()))
	}
}

func (c *conversation) endTurn(t *inflight.Turn, e *event.Stream) {
	segmentCount := t.SegmentCount()
	c.turns.EndTurn(t, e, c.tab.now)
	c.history.RecordAppend(c.tab.now)
	if t.Phase() == inflight.Interrupted {
		c.closeLink(t)
	}
	if len(e.Detail.Rows) > 0 {
		c.unindexSegments(t.ArtifactRow(), t.AnswerKey(), segmentCount)
		c.tab.emitEffect(view.NewSegments(c.getAddress(), t, 0, t.SegmentCount()))
	}
	c.indexAnswer(t)
	c.deleteGoalStatus(t.Stream())
	if !c.hasRunningTurn() {
		c.interactions.ExpireAll(c.tab.now)
		c.interactions.AddStored(effect.Approval, e.Detail.Approvals, c.tab.now)
		c.interactions.AddStored(effect.Question, e.Detail.Questions, c.tab.now)
	}
	if ending := t.GetEnding(); ending != record.Done && (ending != record.Stopped || !t.IsPreempted()) && c.turns.IsLast(t) {
		c.outbox.SetPaused(true)
	}
	if t.AwaitsCopy() && !e.Detail.Final {
		c.refreshHistory()
	}
	c.logDecision("turn ended")
}

func (c *conversation) stopTurn() {
	c.outbox.PauseForStop()
	c.cancelTurn()
}

func (c *conversation) cancelTurn() {
	cancelledID := ""
	if t := c.turns.FindInPhase(inflight.Running); t != nil {
		c.tab.emitEffect(&effect.Cancel{Address: c.getAddress(), Stream: t.Stream()})
		cancelledID = t.MessageID()
	}
	// A send has no stream to cancel until the server's reply or a read has identified it.
	if c.outbox.StopSends(cancelledID, c.tab.now) {
		c.refreshHistory()
	}
}

// applyRemoteStop stops t if it is the turn of a stopped send that has passed to another tab, which may not have seen t yet.
// The text counts only for a send that this tab has also taken over: another record may be outdated.
func (c *conversation) applyRemoteStop(t *inflight.Turn) {
	for _, msg := range c.outbox.ListActive() {
		data, evidence := msg.Record(), t.GetEvidence()
		if msg.State() != outbox.Remote || !data.Paused || data.Stage != record.Posted {
			continue
		}
		if started, isListed := c.outbox.FindAccepted(data.Key); isListed && started.StreamID == t.Stream() ||
			!isListed && msg.IsRetried() && c.outbox.IsMatchable(data.ID) && match.IsTurnOfSend(&evidence, &data) {
			t.RequestStop()
		}
	}
}

// updateLinks keeps the running turn's stream open while it is on screen, or a queue waits for its end.
func (c *conversation) updateLinks() {
	t := c.turns.FindInPhase(inflight.Running)
	if t != nil && t.TakeStopRequest() {
		c.tab.emitEffect(&effect.Cancel{Address: c.getAddress(), Stream: t.Stream()})
	}
	if !c.tab.host.Connected {
		return
	}
	// Only a read can show that the server has given up an interrupted turn.
	if interrupted := c.turns.FindInPhase(inflight.Interrupted); interrupted != nil && !c.tab.isOffline && c.isActive() {
		c.scheduleTimer(event.StreamTimer, interrupted.StartBackoff())
	}
	if t == nil {
		return
	}
	hasQueue := c.outbox.FindNextQueued() != nil
	if c.isVisible || hasQueue && c.tab.peers.countHiddenLinks(c) < maxHiddenLinks {
		if cursor, isOpened := t.OpenLink(); isOpened {
			c.tab.emitEffect(&effect.Follow{Address: c.getAddress(), Stream: t.Stream(), After: cursor})
		}
		return
	}
	c.closeLink(t)
	// Without a link, only a read can tell the queue that the turn is over.
	if hasQueue && !c.history.IsBackingOff() && !c.history.NeedsNewest() {
		c.scheduleTimer(event.RetryTimer, c.history.SchedulePoll(c.tab.now))
	}
}

func (c *conversation) closeLink(t *inflight.Turn) {
	if t.CloseLink() {
		c.tab.emitEffect(&effect.Unfollow{Address: c.getAddress(), Stream: t.Stream()})
	}
}

func (c *conversation) handleDisconnect(e *event.StreamClosed) {
	t := c.turns.FindByStream(e.Stream)
	if t == nil {
		return
	}
	errorText := ""
	if e.Failure != nil {
		errorText = cmp.Or(e.Error, "the stream has failed")
	}
	// Where no read says whether the turn runs, only its stream could end it.
	if t.IsLinked() && t.Phase() == inflight.Running && (t.RecordStreamError(errorText) || e.Failure != nil && e.Failure.IsPermanent()) &&
		errorText != "" && !c.history.HasStatus() && !c.tab.isOffline {
		c.endTurn(t, &event.Stream{Kind: event.Failed, Text: errorText, Detail: &event.StreamDetail{}})
	}
	if delayMs := t.HandleDisconnect(); delayMs > 0 {
		c.scheduleTimer(event.StreamTimer, delayMs)
		c.logDecision("link dropped")
	}
}
