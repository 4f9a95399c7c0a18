package state

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/view"
)

func (c *conversation) getTurnContext() inflight.Context {
	return inflight.Context{Now: c.tab.now, Rows: c.history.Rows(), Keys: &c.tab.keys, IsMatchable: c.outbox.IsMatchable}
}

// getNextPosition returns where a turn that starts now will be stored.
func (c *conversation) getNextPosition() record.Position {
	rows := c.history.Rows()
	if rows.CountedAt() == 0 || c.isRewriting() {
		return record.Position{}
	}
	return record.Position{MinIndex: rows.Total(), IsExact: true}
}

// applyRunning applies the server's report of its running turn, from a read that began at beganAt.
func (c *conversation) applyRunning(e *event.Running, page *event.Page, beganAt ticket.Moment) {
	c.endInterruptions(e.Stream, beganAt)
	c.handleMissedEndings(c.turns.EndOtherTurns(e.Stream, beganAt), beganAt)
	switch {
	case e.Stream == "" || c.isStreamRetired(e.Stream):
	case c.isPageOutdated(page) && c.turns.FindByStream(e.Stream) == nil:
		// The rows that the page lacks may be this turn's.
		c.history.RequireNewest(c.tab.now)
	default:
		t := c.getOrCreateTurn(record.Turn{
			Stream: e.Stream, Prompt: e.Prompt, Attachments: e.Attachments, StartedAt: e.StartedAt, ByAgent: e.ByAgent,
			PromptID: e.PromptID, AnswerID: e.AnswerID, Continues: e.Continues,
		})
		if e.Continues {
			c.turns.MarkContinuation(t)
		}
		c.turns.SetSendKey(t, c.outbox.FindKeyOfStream(e.Stream))
		c.turns.ConfirmRunning(t, e.Prompt, page, beganAt, c.getTurnContext())
	}
}

func (c *conversation) endInterruptions(runningStream string, beganAt ticket.Moment) {
	if c.turns.EndInterruptions(runningStream, beganAt) {
		c.history.RequireNewest(beganAt)
	}
}

func (c *conversation) handleMissedEndings(count int, endedAt ticket.Moment) {
	for range count {
		c.history.RequireNewest(endedAt)
		c.logDecision("ending missed")
	}
}

func (c *conversation) getOrCreateTurn(known record.Turn) *inflight.Turn {
	t, origin := c.turns.GetOrCreateTurn(known, c.getTurnContext())
	switch origin {
	case inflight.FromSend:
		c.logDecision("running turn is the message sent")
	case inflight.Created:
		c.history.RecordAppend(c.tab.now)
		c.logDecision("running turn found")
		c.applyRemoteStop(t)
	}
	return t
}

// isStreamRetired reports whether the turn of stream has been replaced by its stored copy, in this tab or another.
func (c *conversation) isStreamRetired(stream string) bool {
	detail := c.notes.FindNote(note.GetDetailID(stream))
	return c.turns.IsRetired(stream) || detail != nil && view.IsNoteShown(detail, c.history.Rows(), &c.turns)
}

// retireTurn removes t for good.
func (c *conversation) retireTurn(t *inflight.Turn) {
	c.removeTurn(t)
	c.turns.RetireStream(t)
}

func (c *conversation) removeTurn(t *inflight.Turn) {
	// After its terminal event a stream stays open, because a title may follow.
	if t.Phase().AcceptsEvents() {
		c.closeLink(t)
	}
	c.anchorNotes(t, c.history.Rows().Total())
	c.unindexSegments(t.ArtifactRow(), t.AnswerKey(), t.SegmentCount())
	c.turns.RemoveTurn(t)
}

// joinTurns makes one turn of send and of streamed, which was created for its stream before the server's reply.
func (c *conversation) joinTurns(send, streamed *inflight.Turn) {
	// The stream's match had the server's stamp as evidence, so it wins.
	if streamed.IsMatched() {
		c.unmatchPrompt(send)
		c.setRowKey(streamed.PromptIndex(), send.PromptKey())
	}
	c.notes.ReassignNotes(streamed.ID(), send.ID())
	c.turns.JoinTurns(send, streamed)
}
