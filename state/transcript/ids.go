package transcript

import (
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// FindMessage returns the index of the last row from index from on that has messageID, or -1.
func (r *Rows) FindMessage(messageID string, from int) int {
	if messageID == "" {
		return -1
	}
	return r.findID(xxhash.Sum64String(messageID), from)
}

// FindIDDigest returns the index of the row whose GetIDDigest is digest, or -1. It checks expectedIndex first.
func (r *Rows) FindIDDigest(digest string, expectedIndex int) int {
	id, _ := strconv.ParseUint(digest, 36, 64)
	if expectedIndex >= 0 && expectedIndex < len(r.entries) && r.entries[expectedIndex].id == id {
		return expectedIndex
	}
	return r.findID(id, 0)
}

func (r *Rows) findID(id uint64, from int) int {
	for index := len(r.entries) - 1; index >= max(from, 0); index-- {
		if r.entries[index].id == id {
			return index
		}
	}
	return -1
}

// FindOffset returns the index that the first of page has, by the last loaded row that has the id of one of them.
// The offset is negative if page begins above the loaded rows.
func (r *Rows) FindOffset(page []Row) (offset int, isFound bool) {
	pageIndexes := make(map[uint64]int, len(page))
	for i := range page {
		pageIndexes[page[i].hashID()] = i
	}
	for index := len(r.entries) - 1; index >= 0; index-- {
		if i, isShared := pageIndexes[r.entries[index].id]; isShared {
			return index - i, true
		}
	}
	return 0, false
}

// CountRowsAbove returns how many rows of page, which was requested with OlderCursor, precede the first loaded row.
func (r *Rows) CountRowsAbove(page []Row) int {
	for i := range page {
		if len(r.entries) > 0 && page[i].hashID() == r.entries[0].id {
			return i
		}
	}
	return len(page)
}

// IsCursorPaged reports whether indexes count from the oldest loaded row.
func (r *Rows) IsCursorPaged() bool { return r.isCursorPaged }

// OlderCursor returns the cursor of the page above the first row, or an empty string if there is none.
func (r *Rows) OlderCursor() string { return r.olderCursor }

// ShiftRows adds count to every index. It inserts a hole at the start or, if count is negative, drops the first rows.
// olderCursor is the cursor of the page above the new first row.
func (t *Transcript) ShiftRows(count int, olderCursor string) {
	if t.isCursorPaged, t.olderCursor = true, olderCursor; count == 0 {
		return
	}
	droppedCount := max(-count, 0)
	for i := range droppedCount {
		if t.entries[i].IsVerified() {
			t.verifiedCount--
		}
	}
	t.entries = append(make([]Entry, max(count, 0), len(t.entries)+count), t.entries[droppedCount:]...)
	details := map[int]Detail{}
	for index, detail := range t.details {
		if index >= droppedCount {
			details[index+count] = detail
		}
	}
	t.details = details
}
