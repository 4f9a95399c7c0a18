package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/ticket"
)

func (c *conversation) refreshHistory() { c.history.RequestRefresh(c.tab.now) }

// refreshIfOutdated gives the reads that a queued message waits for a new set of attempts.
func (c *conversation) refreshIfOutdated() {
	if !c.history.IsCurrent() {
		c.refreshHistory()
	}
}

func (c *conversation) isReadPending(shareKey string, since ticket.Moment) bool {
	_, isPending := c.tab.tickets.FindShared(c.number, shareKey, since)
	return isPending
}

// scheduleReads satisfies what needs it can from the loaded rows, and starts reads for the rest.
func (c *conversation) scheduleReads() {
	h, isConnected, isRewriting := &c.history, c.tab.host.Connected, c.isRewriting()
	if h.ServeFromCache(); c.id == "" {
		h.CancelNewest()
	}
	isWhole := !h.NeedsNewest() && !h.NeedsUnclippedRows() && !c.tab.tickets.HasPartialResult(c.number)
	if h.Rows().IsComplete() && !isRewriting && (isWhole || !isConnected) {
		c.endExport("")
	}
	if !isConnected {
		c.endExport("the history is partial, and no backend is connected")
		return
	}
	if isRewriting || !c.isActive() {
		return
	}
	needsWhole := c.isRewriteUnindexed() ||
		slices.ContainsFunc(c.notes.Notes(), func(n *note.Note) bool { return c.isSteerOver(n) && c.lacksSteeredRows(n) })
	planned, isExhausted := h.PlanReads(history.Demand{
		FirstIndex: c.turns.GetFirstNeededIndex(h.Rows()), IsVisible: c.isVisible,
		NeedsWhole:       needsWhole,
		HasPartialResult: c.tab.tickets.HasPartialResult(c.number), IsPending: c.isReadPending,
	})
	for _, read := range planned {
		id := c.tab.tickets.IssueTicket(ticket.Ticket{Owner: c.number, Kind: read.Kind, ShareKey: read.ShareKey, BeganAt: c.tab.now})
		c.tab.emitEffect(&effect.Read{Address: c.getAddress(), Ticket: id, Limit: read.Limit, Before: read.Before, Cursor: read.Cursor})
	}
	if isExhausted {
		c.abortReads()
	}
}

// abortReads shows the last error, and ends all that waits for a read.
func (c *conversation) abortReads() {
	if c.history.ShownError() == "" {
		c.logDecision("reads given up")
	}
	c.history.AbortReads()
	c.endExport(c.history.ShownError())
	c.abortRewrite(c.history.ShownError())
	for !c.tab.isOffline {
		msg := c.outbox.FindByState(outbox.SendState.AwaitsRead)
		if msg == nil {
			break
		}
		c.handleSendNotFound(msg)
	}
}

// endExport ends a waiting export, with errorText unless the whole transcript is loaded.
func (c *conversation) endExport(errorText string) {
	if c.history.EndExport() {
		c.publishView()
		c.tab.emitEffect(&effect.Exported{Address: c.getAddress(), Error: errorText})
	}
}
