package inflight

import (
	"math"
	"slices"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// GetLastStamp returns the latest server timestamp of the last row and of any turn.
func (l *List) GetLastStamp(rows *transcript.Rows) (stamp float64) {
	if end := rows.GetEndIndex(); end > 0 {
		stamp = rows.GetEntry(end - 1).Stamp
	}
	for _, t := range l.turns {
		stamp = max(stamp, t.record.StartedAt)
	}
	return stamp
}

// GetStandalonePosition returns t's position for a page that may not know of the turns before it.
func (l *List) GetStandalonePosition(t *Turn, rows *transcript.Rows) record.Position {
	position := t.record.Position
	for _, earlier := range l.turns[:slices.Index(l.turns, t)] {
		// An unanswered send is listed last, but may have run before a turn that began after it was made.
		if t.record.Stream == "" && earlier.record.StartedAt > t.lastStamp {
			continue
		}
		if earlier.IsMatched() {
			position.MinIndex = max(position.MinIndex, earlier.promptIndex+1)
		} else if !earlier.record.Continues && !earlier.phase.IsAbsent() && earlier.phase != Hidden && !earlier.precedesLastPrompt(rows) {
			position.IsExact = position.IsExact && position.MinIndex == t.record.MinIndex
			position.MinIndex++
		}
	}
	return position
}

// precedesLastPrompt reports whether a later turn is loaded, so that t adds no row after the loaded ones.
func (t *Turn) precedesLastPrompt(rows *transcript.Rows) bool {
	index := rows.FindLastPrompt()
	return index >= 0 && t.record.StartedAt != 0 && rows.GetEntry(index).Stamp > t.record.StartedAt
}

// GetFirstNeededIndex returns the first row that must be loaded to match the ended turns and the sends.
func (l *List) GetFirstNeededIndex(rows *transcript.Rows) int {
	index := rows.Total()
	for _, t := range l.turns {
		if !t.IsMatched() && (t.AwaitsCopy() || t.messageID != "") {
			index = min(index, match.GetSearchStartIndex(rows, t.record.Position, t.record.StartedAt))
		}
	}
	return index
}

// GetFirstComparedIndex returns the first row whose text a turn may be compared with.
func (l *List) GetFirstComparedIndex(rows *transcript.Rows) int {
	index := rows.Total()
	for _, t := range l.turns {
		start, _ := match.FindStartIndex(rows, t.record.StartedAt)
		index = min(index, start, match.GetMinIndex(t.record.Position, rows.Total()))
	}
	return index
}

// MayBeStoredAbove reports whether the prompt of any turn but that of runningStream may be stored at or above the
// first row of page.
func (l *List) MayBeStoredAbove(page *event.Page, runningStream string, isMatchable func(messageID string) bool) bool {
	stamp, stampIndex := 0.0, 0
	for ; stampIndex < len(page.Rows) && stamp == 0; stampIndex++ {
		stamp = transcript.ConvertToSeconds(page.Rows[stampIndex].Stamp)
	}
	return slices.ContainsFunc(l.turns, func(t *Turn) bool {
		isStored := t.record.Stream != runningStream && t.record.Stream != "" || t.phase == Sending && isMatchable(t.messageID)
		switch {
		case !isStored || t.phase.IsAbsent() || t.record.Continues:
			return false
		case stamp != 0 && (stamp < math.Floor(t.record.StartedAt) || stamp <= t.lastStamp):
			return false
		case stampIndex == 1 && stamp != 0 && max(t.record.StartedAt, t.lastStamp) != 0:
			// A stopped turn's prompt has its stamp in whole seconds.
			return stamp >= t.record.StartedAt || page.Rows[0].Role == transcript.User
		}
		return t.record.IsExact && t.record.MinIndex <= page.Offset || !t.record.IsExact && stamp != 0 && t.record.StartedAt != 0
	})
}

// DropStaleMatches unmatches each turn whose stored prompt has been replaced, truncated or evicted.
func (l *List) DropStaleMatches(rows *transcript.Rows) {
	for _, t := range l.turns {
		if t.IsMatched() && (t.promptIndex >= rows.Total() || rows.GetEntry(t.promptIndex).Key != t.promptKey) {
			t.UnmatchPrompt()
		}
	}
}

// AdvanceLaterTurns moves the turns after t past t's stored copy, which ends at index end.
// It returns the ids of the messages whose position has changed.
func (l *List) AdvanceLaterTurns(t *Turn, end int, rows *transcript.Rows) (messageIDs []string) {
	for _, later := range l.turns[slices.Index(l.turns, t)+1:] {
		if later.record.Stream != "" {
			l.markChanged(later)
		} else {
			// Unanswered sends are listed last, but one may have run first.
			evidence := later.GetEvidence()
			index := match.FindPrompt(&evidence, rows, false)
			mayBeUnread := later.record.IsExact && (t.record.StartedAt == 0 || later.lastStamp < t.record.StartedAt) &&
				rows.FindUnverified(later.record.MinIndex, t.promptIndex) < t.promptIndex
			if index != match.NoIndex && index < t.promptIndex || mayBeUnread {
				continue
			}
			messageIDs = append(messageIDs, later.messageID)
		}
		later.record.MinIndex = max(later.record.MinIndex, end)
	}
	return messageIDs
}

// HandleRewrite clears every position. A transcript that lacks one of the turns may now have removed it.
func (l *List) HandleRewrite() {
	for _, t := range l.turns {
		t.clearPosition()
		t.answer.isAuthoritative = false
		if t.record.Stream != "" && !t.record.Rewritten {
			t.record.Rewritten = true
			l.markChanged(t)
		}
	}
}

// ShiftTurns adds count to every index, as the stored rows have been shifted.
func (l *List) ShiftTurns(count int) {
	for _, t := range l.turns {
		t.artifactRow, t.reportedTotal = max(t.artifactRow+count, 0), t.reportedTotal+count
		if t.record.MinIndex += count; t.record.MinIndex < 0 || count < 0 && t.record.MinIndex == 0 {
			t.clearPosition()
		}
		if t.IsMatched() {
			if t.promptIndex += count; t.promptIndex < 0 {
				t.UnmatchPrompt()
			}
		}
	}
}

// ClearPositions forgets every position, after the conversation's id or the base of its indexes has changed.
func (l *List) ClearPositions() {
	for _, t := range l.turns {
		t.clearPosition()
	}
}
