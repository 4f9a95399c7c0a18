package transcript

import (
	"math"
	"slices"

	"github.com/turnkeep/turnkeep/state/ticket"
)

// MaxRows bounds one transcript.
const MaxRows = 1_000_000

// Detail is the text and turn id of a row, which are retained only while a turn may be matched to it.
type Detail struct {
	Text, TurnID string
	IsRetained   bool
}

// Rows is the read-only side of a Transcript. It addresses rows by their index in the whole conversation.
type Rows struct {
	entries       []Entry
	verifiedCount int
	countedAt     ticket.Moment
	details       map[int]Detail
	// isCursorPaged means that indexes count from the oldest loaded row. olderCursor is empty if that is the first row.
	isCursorPaged bool
	olderCursor   string
}

// Total returns the number of rows, holes included.
func (r *Rows) Total() int { return len(r.entries) }

// CountedAt returns when a read last confirmed the total, or zero while the total is unverified.
func (r *Rows) CountedAt() ticket.Moment { return r.countedAt }

// GetEntry returns the entry at an index below Total.
func (r *Rows) GetEntry(index int) Entry { return r.entries[index] }

// GetDetail returns what RetainDetails kept of the row at index.
func (r *Rows) GetDetail(index int) Detail { return r.details[index] }

// IsComplete reports whether the total and every row are verified.
func (r *Rows) IsComplete() bool {
	return r.countedAt != 0 && r.verifiedCount == len(r.entries) && r.olderCursor == ""
}

// GetEndIndex returns the index after the last loaded row. A server may omit invisible rows from a page's end.
func (r *Rows) GetEndIndex() int {
	end := len(r.entries)
	for end > 0 && r.entries[end-1].Key == 0 {
		end--
	}
	return end
}

// HasVerifiedRow reports whether any row in [from, to) is verified.
func (r *Rows) HasVerifiedRow(from, to int) bool {
	to = min(to, len(r.entries))
	return slices.ContainsFunc(r.entries[min(from, to):to], Entry.IsVerified)
}

// IsAdjacent reports whether a page from offset would continue the verified rows with no overlap to compare.
// The running prompt does not count as overlap, because its stamp may change.
func (r *Rows) IsAdjacent(offset int) bool {
	return offset > 0 && r.HasVerifiedRow(offset-1, offset) && (!r.HasVerifiedRow(offset, offset+1) || r.entries[offset].IsActive)
}

// FindUnverified returns the first index in [from, to) that is not verified, or else to.
func (r *Rows) FindUnverified(from, to int) int {
	if r.verifiedCount < len(r.entries) {
		for i := from; i < to; i++ {
			if r.entries[i].VerifiedAt == 0 {
				return i
			}
		}
	}
	return to
}

// FindConflict compares the whole overlap of p with the verified rows. It returns the latest
// VerifiedAt of a row that differs, or zero if none differs. A read that began at beganAt may revise earlier copies of a message.
func (r *Rows) FindConflict(p Page, beganAt ticket.Moment) (verifiedAt ticket.Moment) {
	for i := range min(len(p.entries), len(r.entries)-p.offset) {
		current, incoming := &r.entries[p.offset+i], &p.entries[i]
		if current.VerifiedAt > verifiedAt && !current.isSameRow(incoming) && (current.VerifiedAt > beganAt || !current.isRevisedBy(incoming)) {
			verifiedAt = current.VerifiedAt
		}
	}
	return verifiedAt
}

// CompareRow reports whether row is the loaded row at index, and whether it has that row's stamp, to the second.
// A loaded row without a stamp agrees with any, because Hermes Agent stamps imported rows at their next turn.
func (r *Rows) CompareRow(index int, row *Row) (isSame, hasSameStamp bool) {
	if index >= len(r.entries) || r.entries[index].Key == 0 {
		return false, false
	}
	current, incoming := &r.entries[index], row.buildEntry()
	return current.isSameRow(&incoming), current.Stamp == 0 || math.Abs(current.Stamp-incoming.Stamp) < 1
}

// FindIndex returns the index of the row with this key, or -1. It searches from the end.
func (r *Rows) FindIndex(key int) int {
	for index := len(r.entries) - 1; index >= 0 && key != 0; index-- {
		if r.entries[index].Key == key {
			return index
		}
	}
	return -1
}

// FindLastPrompt returns the index of the last prompt, or -1 if there is none or a hole follows it.
func (r *Rows) FindLastPrompt() int {
	for index := r.GetEndIndex() - 1; index >= 0 && r.entries[index].Key != 0; index-- {
		if r.entries[index].IsPrompt {
			return index
		}
	}
	return -1
}

// HasClippedRow reports whether the server has shortened any loaded row.
func (r *Rows) HasClippedRow() bool {
	for index := range r.entries {
		if r.entries[index].IsClipped {
			return true
		}
	}
	return false
}
