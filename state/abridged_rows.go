package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// listWholeRoles returns the roles whose text a rule other than the artifact index's may read in the next page.
// isRunning means that its result reports a running turn.
func (c *conversation) listWholeRoles(isRunning bool) []transcript.Role {
	roles := []transcript.Role{transcript.User}
	// The result may show that an unsent message has started a turn.
	if isRunning || c.needsRowDetails() || c.outbox.Len() > 0 {
		roles = append(roles, transcript.Assistant, transcript.Other)
	}
	if slices.ContainsFunc(c.notes.Notes(), (*note.Note).IsWaitingSteer) {
		roles = append(roles, transcript.Tool)
	}
	return roles
}

// indexPage gives the artifact index the rows of a slice that have changed, and asks for those that it needs whole.
func (c *conversation) indexPage(page *event.Page, changedRows []int) {
	var indexes, pageIndexes []int
	for _, i := range changedRows {
		index := page.Offset + page.From + i
		if c.artifacts.PutRow(artifact.Position{Row: index}, page.Rows[i].ToArtifactRow()) {
			indexes, pageIndexes = append(indexes, index), append(pageIndexes, page.From+i)
		}
	}
	if indexes != nil {
		c.tab.emitEffect(&effect.RowsNeeded{Address: c.getAddress(), Indexes: indexes, PageIndexes: pageIndexes})
	}
}

func (c *conversation) indexRows(e *event.IndexRows) *Error {
	total := c.history.Rows().Total()
	if len(e.Indexes) != len(e.Rows) || slices.ContainsFunc(e.Indexes, func(index int) bool { return index < 0 || index >= total }) {
		return newInputError("indexRows needs the index of a stored row for each of its rows")
	}
	for i, index := range e.Indexes {
		c.artifacts.PutRow(artifact.Position{Row: index}, e.Rows[i].ToArtifactRow())
	}
	return nil
}
