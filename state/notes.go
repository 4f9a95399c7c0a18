package state

import (
	"cmp"
	"math"
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
)

func (c *conversation) addHostNote(e *event.Note) *Error {
	data := record.Note{Before: c.history.Rows().Total(), JSON: cmp.Or(e.JSON, "{}")}
	if err := c.prepareSideRow(e, &data); err != nil {
		return err
	}
	data.ID = c.tab.generateID()
	afterTurnID := 0
	for _, t := range c.turns.Turns() {
		if !t.Phase().IsAbsent() && t.Phase() != inflight.Hidden {
			// Before is used if the page reloads first. The turn is then most likely stored as two rows.
			afterTurnID, data.Before = t.ID(), max(data.Before, t.Position().MinIndex)+2
		}
	}
	if !c.history.IsLoaded() {
		data.Before = note.NoIndex
	}
	c.makeRoomForNote(data.ID)
	c.notes.AddNote(data, c.tab.keys.AllocateKey(), afterTurnID, c.tab.now)
	c.history.RecordAppend(c.tab.now)
	if e.Command != "" && c.commands.TrackCommand(outcome.Send{ID: data.ID, Text: e.Command, AtMs: e.NowMs}) == nil {
		c.expireCommands(e.NowMs)
	}
	c.tab.emitEffect(&effect.Answer{ID: data.ID, Visible: c.isVisible})
	return nil
}

// makeRoomForNote removes the note that has this id, and evicts one if the list is full.
func (c *conversation) makeRoomForNote(id string) {
	if n := c.notes.FindNote(id); n != nil {
		c.unindexNote(n)
		c.notes.RemoveNote(n)
	}
	if n := c.notes.FindEvictable(); n != nil {
		c.deleteNote(n)
	}
}

func (c *conversation) deleteNote(n *note.Note) {
	c.unindexNote(n)
	c.commands.RemoveCommand(n.ID())
	c.notes.DeleteNote(n)
}

// deleteNotes deletes the note with this id, or all notes if id is empty.
func (c *conversation) deleteNotes(id string) {
	for _, n := range slices.Clone(c.notes.Notes()) {
		if id == "" || n.ID() == id {
			c.deleteNote(n)
		}
	}
}

// anchorNotes gives the notes that follow t the fixed position before.
func (c *conversation) anchorNotes(t *inflight.Turn, before int) {
	if !c.history.IsLoaded() {
		before = note.NoIndex
	}
	c.notes.AnchorNotes(t.ID(), before)
}

func (c *conversation) applyObservation(e *event.AgentObserved) {
	if e.Restarted {
		c.commands.ReportRestart(e.Agent)
	}
	c.commands.ReportSession(e.Agent, e.Session, e.NowMs)
	if e.Window != nil {
		c.commands.ReportWindow(*e.Window)
	}
	c.commands.ReportRecords(e.Records, e.NowMs)
	c.expireCommands(e.NowMs)
}

// expireCommands times out the commands that are due, and sets the timer for the next.
func (c *conversation) expireCommands(nowMs float64) {
	c.tab.nowMs = nowMs
	c.commands.ExpireCommands(nowMs)
	if deadlineMs, hasDeadline := c.commands.GetNextDeadline(); hasDeadline {
		// A time from a damaged record may be NaN.
		delayMs := float64(outcome.TimeoutMs)
		if deadlineMs-nowMs < delayMs {
			delayMs = max(deadlineMs-nowMs, 1)
		}
		c.scheduleTimer(event.CommandTimer, int(math.Ceil(delayMs)))
	}
}
