package view

import (
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

const (
	// overlapRows is how far above a turn's row its stored prompt can be.
	overlapRows = 30
	// unpositionedRows is how many rows are required if a turn's position is unknown because no row is loaded.
	unpositionedRows = 1000
)

// CountRequiredRows returns how many of page's newest rows must be in its first slice. They can be the stored
// copy of a turn on screen, which would otherwise show twice until the last slice. isRewritten means that the rows on
// screen may have moved.
func (v *View) CountRequiredRows(page *event.PlanPage, isRewritten bool) int {
	pageEnd := page.Offset + page.Count
	turnIndex, hasTurn := min(v.frame.End, pageEnd), page.Running || v.frame.Busy
	for _, row := range v.localRows {
		if isNote := row.Status == effect.Local && row.ID != ""; !isNote {
			turnIndex, hasTurn = min(turnIndex, row.Before), true
		}
	}
	switch {
	case !hasTurn && isRewritten && v.frame.End > 0:
		return min(unpositionedRows, page.Count)
	case !hasTurn && v.frame.End > 0 && pageEnd-v.frame.End < unpositionedRows:
		// One row in common shows whether the page continues the rows on screen.
		return min(max(pageEnd-v.frame.End+1, 0), page.Count)
	case !hasTurn:
		return 0
	case turnIndex == 0:
		return min(unpositionedRows, page.Count)
	case isRewritten:
		return min(max(pageEnd-turnIndex+overlapRows, unpositionedRows), page.Count)
	}
	return min(pageEnd-turnIndex+overlapRows, page.Count)
}
