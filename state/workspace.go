package state

import (
	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
)

// requestListing asks for the workspace's files if t, whose copy is stored, has called a tool. A shell command
// leaves no other evidence of what it changed.
func (c *conversation) requestListing(t *inflight.Turn, stored match.Copy) {
	rows, hasCalls := c.history.Rows(), false
	turn := event.ListedTurn{Stream: t.Stream(), PromptIndex: stored.From - 1, End: stored.To}
	for index := stored.From; index < stored.To; index++ {
		entry := rows.GetEntry(index)
		hasCalls, turn.EndedAt = hasCalls || entry.HasCalls, max(turn.EndedAt, entry.Stamp)
	}
	for index := range t.SegmentCount() {
		hasCalls = hasCalls || t.GetSegment(index).Kind == record.Tool
	}
	if turn.StartedAt = t.StartedAt(); hasCalls && c.tab.host.ListsWorkspace && turn.StartedAt > 0 && stored.From > 0 {
		turn.PromptDigest = rows.GetEntry(turn.PromptIndex).GetFingerprint()
		c.tab.emitEffect(&effect.ListWorkspace{Address: c.getAddress(), Turn: turn})
	}
}

// applyListing keeps the changes in a note that is not shown, so that they are stored and leave with their turn.
func (c *conversation) applyListing(e *event.WorkspaceListed) {
	turn, rows := e.Turn, c.history.Rows()
	if turn.PromptIndex < 0 || turn.PromptIndex >= rows.Total() || !rows.GetEntry(turn.PromptIndex).HasFingerprint(turn.PromptDigest) {
		return
	}
	changes := c.artifacts.FindChanges(&e.Listing, turn.Interval)
	if len(changes.Written)+len(changes.Deleted) == 0 {
		return
	}
	data := record.Note{ID: "files-" + turn.Stream, Before: turn.End, PromptIndex: turn.PromptIndex, PromptDigest: turn.PromptDigest, Changes: &changes}
	c.makeRoomForNote(data.ID)
	c.indexNote(c.notes.AddNote(data, c.tab.keys.AllocateKey(), 0, c.tab.now))
}

// getChangesPosition puts a listing's changes after the last row of their turn, so that a tool call is the source
// of a file that both name.
func getChangesPosition(data *record.Note, key int) artifact.Position {
	return getSegmentPosition(max(data.Before-1, 0), key, 0)
}
