package state

import (
	"cmp"
	"strconv"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

const statusNotFound = 404

func (m *Machine) planPage(e *event.PlanPage) {
	answer := &effect.Answer{}
	t, _ := m.tab.tickets.FindTicket(e.Ticket)
	if c := m.conversations.findByNumber(t.Owner); c != nil {
		answer.RequiredRows = c.view.CountRequiredRows(e, c.history.Rows().CountedAt() == 0)
		answer.ID, answer.WholeRoles = c.id, c.listWholeRoles(e.Running)
	}
	m.tab.emitEffect(answer)
}

func (m *Machine) commitTicket(e *event.Commit) *Error {
	if err := validatePage(e.Page); err != nil {
		return err
	}
	return m.resolveTicket(e.Ticket, func(c *conversation, t ticket.Ticket) ticket.Verdict { return c.applyResult(t, e) })
}

func (m *Machine) failTicket(e *event.Fail) *Error {
	return m.resolveTicket(e.Ticket, func(c *conversation, t ticket.Ticket) ticket.Verdict { return c.applyFailure(t, e) })
}

// resolveTicket answers with the verdict of apply. If the ticket has expired or its conversation is gone,
// apply is not called and the verdict is Stale.
func (m *Machine) resolveTicket(id int, apply func(*conversation, ticket.Ticket) ticket.Verdict) *Error {
	t, isOpen := m.tab.tickets.FindTicket(id)
	if !isOpen && !m.tab.tickets.IsExpired(id) {
		return newSpentError("ticket " + strconv.Itoa(id) + " is already spent")
	}
	answer := &effect.Answer{Verdict: ticket.Stale, Current: isOpen && m.tab.tickets.IsCurrent(t)}
	m.tab.emitEffect(answer)
	c := m.conversations.findByNumber(t.Owner)
	if c == nil {
		m.tab.tickets.ConsumeTicket(id)
		return nil
	}
	m.conversations.markChanged(c)
	answer.Visible, answer.Verdict = c.isVisible, apply(c, t)
	return nil
}

// expireTickets closes the oldest tickets past the limit. A rewrite under one may have reached the server.
func (m *Machine) expireTickets() {
	for t, ok := m.tab.tickets.ExpireOldest(); ok; t, ok = m.tab.tickets.ExpireOldest() {
		if c := m.conversations.findByNumber(t.Owner); c != nil && t.Kind == ticket.Rewrite {
			m.conversations.markChanged(c)
			c.consumeTicket(t, true)
		}
	}
}

func (c *conversation) takeTicket(e *event.TakeTicket) {
	tickets := &c.tab.tickets
	if e.Share != "" && !c.isRewriting() {
		since := max(c.history.AppendedAt(), c.history.GetInvalidatedAt())
		if shared, ok := tickets.FindShared(c.number, e.Share, since); ok && tickets.IsCurrent(shared) {
			c.logDecision("read shared")
			c.tab.emitEffect(&effect.Answer{Ticket: shared.ID})
			return
		}
	}
	issued := ticket.Ticket{Owner: c.number, Kind: e.Kind, ShareKey: e.Share, BeganAt: c.tab.now}
	if e.Kind == ticket.Final {
		issued.Stream, issued.BeganAt = e.Stream, 0
		if t := c.turns.FindByStream(e.Stream); t != nil {
			issued.BeganAt = t.GetFinalBeganAt()
		}
	}
	c.tab.emitEffect(&effect.Answer{Ticket: tickets.IssueTicket(issued)})
}

// consumeTicket closes t. mayHaveRewritten means that a rewrite under it may have changed rows that no page has shown.
func (c *conversation) consumeTicket(t ticket.Ticket, mayHaveRewritten bool) {
	c.tab.tickets.ConsumeTicket(t.ID)
	if t.Kind == ticket.Rewrite && mayHaveRewritten {
		c.history.RecordRewrite(c.tab.now)
		c.turns.HandleRewrite()
		c.refreshHistory()
	}
}

func (c *conversation) isTicketStale(t ticket.Ticket) bool {
	return c.history.IsStale(t, c.tab.tickets.CountRewrites(c.number))
}

func (c *conversation) applyResult(t ticket.Ticket, e *event.Commit) ticket.Verdict {
	// What a result says of keys is true even if its rows are stale.
	c.applyAcceptedSends(t, e)
	// Applying a page can move both of these.
	beganAt, isFirstSlice := t.BeganAt, t.FirstSliceAt == 0
	hasMissedAppends := isFirstSlice && c.history.AppendedAt() > beganAt && t.Kind != ticket.Final
	isLatest := c.isAnsweredLast(e)
	isStale := c.isTicketStale(t) || c.mayHideSend(t, e) || c.isEndingOutdated(t, e.Page) || c.isPageTooShort(t, e)
	if !isStale && e.Page != nil && e.Page.Cursor != nil {
		positioned := c.positionPage(t, e)
		isStale, e = positioned == nil, cmp.Or(positioned, e)
	}
	if isStale || e.Page != nil && !c.applyPage(&t, e) {
		c.consumeTicket(t, true)
		// If the read that a rewrite has caused is already open, no other is needed.
		isReplaced := beganAt < c.history.RewrittenAt() && history.IsCoreRead(t) &&
			c.isReadPending(history.NewestKey, c.history.GetInvalidatedAt())
		if e.Page != nil && t.Kind == ticket.Final {
			c.history.RequestRefreshAfterBackoff(c.tab.now)
		} else if e.Page != nil && !isReplaced {
			c.history.RequireNewest(c.tab.now)
		}
		c.logDecision("result stale")
		return ticket.Stale
	}
	isLastSlice := e.Page == nil || e.Page.From == 0
	if isLastSlice {
		c.consumeTicket(t, e.Page == nil)
	} else {
		c.tab.tickets.UpdateTicket(t)
	}
	verdict := ticket.Applied
	if hasMissedAppends || c.isPageOutdated(e.Page) {
		verdict = ticket.Rebased
		c.logDecision("result rebased")
	} else if isFirstSlice && e.Page != nil {
		c.logDecision("result applied")
	}
	if isFirstSlice {
		c.applyMetadata(t, beganAt, isLatest, e)
	} else if e.Page != nil {
		var read match.Read
		if isLastSlice && history.HasNewestRows(t, e.Page) && !c.isPageOutdated(e.Page) {
			read.BeganAt = t.ReadBeganAt
		}
		c.reconcileTurns(read)
	}
	return verdict
}

// isEndingOutdated reports whether page, which may be nil, ends the stream of t, and a later turn is loaded. A rename may
// have made those rows unverified, so that no conflict would show it.
func (c *conversation) isEndingOutdated(t ticket.Ticket, page *event.Page) bool {
	turn, rows := c.turns.FindByStream(t.Stream), c.history.Rows()
	if turn == nil || turn.StartedAt() == 0 || page == nil || t.FirstSliceAt != 0 || len(page.Rows) == 0 {
		return false
	}
	index, lastStamp := rows.FindLastPrompt(), transcript.ConvertToSeconds(page.Rows[len(page.Rows)-1].Stamp)
	return index >= 0 && !rows.GetEntry(index).IsVerified() && rows.GetEntry(index).Stamp >= max(lastStamp, turn.StartedAt())+1
}

// isAnsweredLast reports whether e, which has not been applied, has more rows or a later turn than are known. The server
// has then answered its read after all others, whichever began first.
func (c *conversation) isAnsweredLast(e *event.Commit) bool {
	rows := c.history.Rows()
	return e.Page != nil && e.Page.Total > rows.Total() ||
		e.Running != nil && transcript.ConvertToSeconds(e.Running.StartedAt) > c.turns.GetLastStamp(rows)
}

// isPageOutdated reports whether the applied page, which may be nil, has fewer rows than are known. The server has
// then answered its read before another, whichever began first.
func (c *conversation) isPageOutdated(page *event.Page) bool {
	return page != nil && page.Total >= 0 && page.Total < c.history.Rows().Total()
}

// applyPage applies one slice of a result, and reports false if the history rejects it.
func (c *conversation) applyPage(t *ticket.Ticket, e *event.Commit) bool {
	page, beganAt := e.Page, t.BeganAt
	result := c.history.ApplyPage(t, page, c.tab.now, &c.tab.keys, c.turns.Len() > 0)
	if result == nil {
		if t.FirstSliceAt == 0 && c.history.RewrittenAt() == c.tab.now {
			c.turns.HandleRewrite()
		}
		return false
	}
	if result.FoundRewrite {
		c.turns.HandleRewrite()
		c.logDecision("rewrite found")
	}
	rows := c.history.Rows()
	if result.IsTruncated {
		c.artifacts.TruncateRows(rows.Total())
	}
	for _, r := range result.Ranges {
		c.tab.emitEffect(&effect.PutRows{Address: c.getAddress(), Index: r.Index, Count: r.Count, Key: r.Key, PageIndex: r.Index - page.Offset})
	}
	c.indexPage(page, result.ChangedRows)
	c.findReadSteers(page.Rows, page.Offset+page.From)
	retainedFrom := rows.Total()
	// Only the stored text shows whether a newly reported stream replays the last turn or continues it.
	if c.needsRowDetails() || e.Running != nil && e.Running.Stream != "" {
		// A rewrite that no read has shown may have moved a turn up by as much as a page.
		retainedFrom = min(rows.Total()-history.PageRows, c.turns.GetFirstComparedIndex(rows))
	}
	c.history.RetainDetails(result, retainedFrom)
	c.followAnchors()
	read := note.Read{BeganAt: beganAt, From: page.Offset, To: page.Offset + page.Count, RewrittenAt: c.history.GetInvalidatedAt()}
	for _, n := range c.notes.FitToRows(rows, read, c.turns.Len() > 0) {
		// A later slice may still bring the detail's prompt.
		if page.From == 0 {
			c.returnSteer(n)
			c.deleteNote(n)
		}
	}
	return true
}

// applyMetadata applies all of a result but its rows, and then matches the turns. isLatest means that the server
// has answered no applied read after this one.
func (c *conversation) applyMetadata(t ticket.Ticket, beganAt ticket.Moment, isLatest bool, e *event.Commit) {
	if c.history.ApplyMetadata(beganAt, e.Workspace, e.Running != nil) || isLatest {
		if e.Workspace != "" {
			c.artifacts.SetWorkspace(e.Workspace)
		}
		if e.Running != nil {
			c.applyRunning(e.Running, e.Page, beganAt)
		} else if t.ShareKey == history.NewestKey {
			c.endInterruptions("", beganAt)
		}
	}
	if c.applyInteractions(e, beganAt); e.Todos != "" {
		c.todos.SetStored(e.Todos, beganAt)
	}
	var read match.Read
	if c.history.CompleteRead(t, e.Page, beganAt) {
		if e.Revision != "" || history.IsCoreRead(t) {
			c.history.SetRevision(e.Revision)
		}
		read = match.Read{BeganAt: beganAt, EndedStream: t.Stream}
		if t.Stream == "" && c.isPageOutdated(e.Page) {
			read = match.Read{}
		}
	}
	c.reconcileTurns(read)
	if e.Draft != nil {
		c.applyServerDraft(*e.Draft, beganAt)
	}
}

func (c *conversation) applyFailure(t ticket.Ticket, e *event.Fail) ticket.Verdict {
	verdict := ticket.Applied
	if c.isTicketStale(t) {
		verdict = ticket.Stale
	}
	c.consumeTicket(t, !e.IsPermanent())
	if e.Unreadable {
		c.history.FailRead(e.Error, true)
		c.abortReads()
	} else if history.IsCoreRead(t) {
		c.scheduleTimer(event.RetryTimer, c.history.FailRead(e.Error, e.IsPermanent()))
		// The conversation is gone, so no later read will report an interrupted turn as over.
		if e.Status == statusNotFound {
			c.endInterruptions("", c.tab.now)
		}
	}
	c.logDecision("work failed")
	return verdict
}
