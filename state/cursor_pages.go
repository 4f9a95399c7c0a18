package state

import (
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// positionPage gives the page of e, the result of t, indexes in place of its cursor, and moves all that has an index
// to make room. It returns nil if the page cannot be joined to the loaded rows.
func (c *conversation) positionPage(t ticket.Ticket, e *event.Commit) *event.Commit {
	// A position from before the first page counts from another page's oldest row.
	hasForeignPositions := !c.history.IsLoaded()
	page, shift := c.history.PositionPage(t, e.Page)
	if page == nil {
		return nil
	}
	if hasForeignPositions {
		c.turns.ClearPositions()
	}
	if shift != 0 {
		c.shiftRows(shift)
	}
	positioned := *e
	positioned.Page = page
	return &positioned
}

func (c *conversation) shiftRows(count int) {
	c.tab.emitEffect(&effect.ShiftRows{Address: c.getAddress(), Count: count})
	for _, t := range c.turns.Turns() {
		c.unindexSegments(t.ArtifactRow(), t.AnswerKey(), t.SegmentCount())
	}
	c.moveNotes(func() {
		c.artifacts.ShiftRows(count)
		c.notes.ShiftNotes(count)
	})
	c.turns.ShiftTurns(count)
	for _, t := range c.turns.Turns() {
		c.indexAnswer(t)
	}
}

// followAnchors moves each note to the row that it is anchored to, under cursor paging.
func (c *conversation) followAnchors() {
	if rows := c.history.Rows(); rows.IsCursorPaged() {
		c.moveNotes(func() { c.notes.FollowAnchors(rows) })
	}
}

// moveNotes keeps the notes out of the artifact index while move changes their positions.
func (c *conversation) moveNotes(move func()) {
	for _, n := range c.notes.Notes() {
		c.unindexNote(n)
	}
	move()
	for _, n := range c.notes.Notes() {
		c.indexNote(n)
	}
}
