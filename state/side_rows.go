package state

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// prepareSideRow adds to data, the record of e's note, what a steer or a goal's status needs.
func (c *conversation) prepareSideRow(e *event.Note, data *record.Note) *Error {
	data.Kind = e.Kind
	for _, t := range c.turns.Turns() {
		if e.Kind != record.NoKind && t.Stream() != "" && !t.Phase().IsAbsent() {
			data.Stream, data.PromptIndex = t.Stream(), max(t.PromptIndex(), t.Position().MinIndex)
		}
	}
	switch e.Kind {
	case record.AgentTurn:
		return newInputError("note: kind agent-turn belongs to a prompt, and not to a note")
	case record.Steer:
		if data.Steer = strings.TrimSpace(e.Text); data.Steer == "" {
			return newEmptyError("note: a steer's content is empty")
		}
	}
	return nil
}

// deleteGoalStatus deletes the status of a goal, unless it was reported for the turn of exceptStream.
func (c *conversation) deleteGoalStatus(exceptStream string) {
	for _, n := range slices.Clone(c.notes.Notes()) {
		if n.Kind() == record.Goal && n.Record().Stream != exceptStream {
			c.deleteNote(n)
		}
	}
}

// findReadSteers marks each steer that a tool result among rows, which begin at index offset, contains.
func (c *conversation) findReadSteers(rows []transcript.Row, offset int) {
	for _, n := range c.notes.Notes() {
		for i := 0; i < len(rows) && n.IsWaitingSteer(); i++ {
			switch {
			case offset+i <= c.getSteeredPromptIndex(n):
			case rows[i].ContainsSteer(n.Record().Steer):
				c.notes.SetOutcome(n, outcome.ResultObserved)
			case rows[i].Clipped:
				n.MarkSearchClipped()
			}
		}
	}
}

// getSteeredPromptIndex returns the lowest index that the prompt of the steer n can have. A rewrite can move it up.
func (c *conversation) getSteeredPromptIndex(n *note.Note) int {
	// The index of another page's steer may be from rows that were already outdated.
	isUnchecked := !n.IsAttached() && c.turns.FindByStream(n.Record().Stream) == nil
	if isUnchecked || c.history.GetInvalidatedAt() > n.AddedAt() {
		return 0
	}
	return max(n.Record().PromptIndex, 0)
}

// attachSteers moves the steers of stream's turn directly below its stored prompt, with which they then leave.
func (c *conversation) attachSteers(stream string, promptIndex int) {
	for _, n := range c.notes.Notes() {
		if promptIndex >= 0 && n.Kind() == record.Steer && n.Record().Stream == stream {
			c.notes.AttachToPrompt(n, promptIndex, c.history.Rows(), c.tab.now)
		}
	}
}

// returnUnreadSteers gives back the text of each steer whose turn is over, and whose stored rows do not contain it.
func (c *conversation) returnUnreadSteers() {
	for _, n := range c.notes.Notes() {
		if c.isSteerOver(n) && !c.lacksSteeredRows(n) {
			c.returnSteer(n)
		}
	}
}

// returnSteer gives back the text of n, if it is a waiting steer.
func (c *conversation) returnSteer(n *note.Note) {
	if n.IsWaitingSteer() {
		c.notes.SetOutcome(n, outcome.Failed)
		c.returnText(n.Record().Steer, n.ID())
		c.logDecision("steer returned")
	}
}

// isSteerOver reports whether n is a waiting steer whose turn has ended and has been read.
func (c *conversation) isSteerOver(n *note.Note) bool {
	if !n.IsWaitingSteer() {
		return false
	}
	t := c.turns.FindByStream(n.Record().Stream)
	return (t == nil || t.Phase().IsAbsent()) && c.history.IsCurrent() && !c.tab.tickets.HasPartialResult(c.number)
}

// lacksSteeredRows reports whether a row that may contain the steer n is unread since n was added, or is clipped.
// The agent appends a steer to the end of a tool result.
func (c *conversation) lacksSteeredRows(n *note.Note) bool {
	rows := c.history.Rows()
	if !c.tab.host.Connected || c.history.HasWholeReadSince(n.AddedAt()) {
		return false
	}
	if n.IsSearchClipped() {
		return true
	}
	for index := c.getSteeredPromptIndex(n); index < rows.GetEndIndex(); index++ {
		if row := rows.GetEntry(index); !row.IsVerified() || row.Role == transcript.Tool && row.VerifiedAt <= n.AddedAt() {
			return true
		}
	}
	return false
}
