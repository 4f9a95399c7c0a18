package note

import "github.com/turnkeep/turnkeep/state/transcript"

// IsAboveRows reports whether the note's anchor is not loaded, and may be on an older page.
func (n *Note) IsAboveRows() bool { return n.isAboveRows }

// ShiftNotes adds count to every index, as the stored rows have been shifted.
func (l *List) ShiftNotes(count int) {
	for _, n := range l.notes {
		n.shiftIndexes(count)
	}
}

func (n *Note) shiftIndexes(count int) {
	if n.record.AnchorID != "" {
		n.record.AnchorIndex += count
		n.record.Before += count
	} else if n.record.Before != NoIndex {
		n.record.Before = max(n.record.Before+count, 0)
	}
	if n.record.PromptDigest != "" || n.record.Stream != "" {
		n.record.PromptIndex += count
	}
}

// FollowAnchors moves each note to the row of rows that it is anchored to.
func (l *List) FollowAnchors(rows *transcript.Rows) {
	for _, n := range l.notes {
		if n.record.AnchorID == "" {
			continue
		}
		index := rows.FindIDDigest(n.record.AnchorID, n.record.AnchorIndex)
		if n.isAboveRows = index < 0 && rows.OlderCursor() != ""; index >= 0 {
			n.shiftIndexes(index - n.record.AnchorIndex)
		} else if !n.isAboveRows {
			n.record.AnchorID = ""
		}
	}
}

// UpdateAnchors anchors each note that is new or has moved to the row of rows above it.
func (l *List) UpdateAnchors(rows *transcript.Rows) {
	for _, n := range l.notes {
		index := min(n.record.Before, rows.GetEndIndex()) - 1
		if index >= 0 && !n.isAboveRows && (n.record.AnchorID == "" || n.record.AnchorIndex != index) {
			n.record.AnchorID, n.record.AnchorIndex = rows.GetEntry(index).GetIDDigest(), index
			l.changedIDs = append(l.changedIDs, n.record.ID)
		}
	}
}
