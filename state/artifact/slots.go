package artifact

import "slices"

// chunkRows bounds what an insertion has to shift.
const chunkRows = 128

// slotList holds what is kept of each row, sorted by position, in chunks that are never empty.
type slotList struct {
	chunks [][]slot
	// next follows the last insertion. Rows come in runs, so the next one tends to belong there.
	next cursor
}

// cursor is a position in a transcript. The end is the start of the chunk after the last.
type cursor struct{ chunk, index int }

func (p Position) isBefore(q Position) bool {
	return p.Row < q.Row || p.Row == q.Row && p.Part < q.Part
}

// findCursor returns the position of the first slot that is not before at.
func (t *slotList) findCursor(position Position) cursor {
	end := len(t.chunks)
	if end == 0 || getLast(t.chunks[end-1]).position.isBefore(position) {
		return cursor{chunk: end}
	}
	if c := t.next; c.chunk < end && c.index > 0 && c.index == len(t.chunks[c.chunk]) &&
		t.chunks[c.chunk][c.index-1].position.isBefore(position) && !t.chunks[c.chunk+1][0].position.isBefore(position) {
		return cursor{chunk: c.chunk + 1}
	}
	chunk := binarySearch(end, func(i int) bool { return getLast(t.chunks[i]).position.isBefore(position) })
	slots := t.chunks[chunk]
	return cursor{chunk, binarySearch(len(slots), func(i int) bool { return slots[i].position.isBefore(position) })}
}

// binarySearch is small enough to inline. The searches in slices call back, which is slow in WebAssembly.
func binarySearch(high int, tooLow func(int) bool) (low int) {
	for low < high {
		if middle := (low + high) >> 1; tooLow(middle) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func getLast[T any](list []T) *T { return &list[len(list)-1] }

// getSlot returns the slot at c, or nil at the end. It is valid until the next insertion or removal.
func (t *slotList) getSlot(c cursor) *slot {
	if c.chunk == len(t.chunks) {
		return nil
	}
	return &t.chunks[c.chunk][c.index]
}

// moveForward moves c on, and returns the slot there or nil.
func (t *slotList) moveForward(c *cursor) *slot {
	if c.index++; c.index == len(t.chunks[c.chunk]) {
		*c = cursor{chunk: c.chunk + 1}
	}
	return t.getSlot(*c)
}

// moveBack moves c back, and returns the slot there or nil.
func (t *slotList) moveBack(c *cursor) *slot {
	if c.index == 0 {
		if c.chunk == 0 {
			return nil
		}
		*c = cursor{c.chunk - 1, len(t.chunks[c.chunk-1])}
	}
	c.index--
	return &t.chunks[c.chunk][c.index]
}

// insertSlot splits a full chunk at the cursor, so that the rest of a run is appended and shifts nothing.
func (t *slotList) insertSlot(c cursor, s slot) {
	switch {
	case c.index == 0 && c.chunk > 0 && len(t.chunks[c.chunk-1]) < chunkRows:
		c = cursor{c.chunk - 1, len(t.chunks[c.chunk-1])}
	case len(t.chunks) == 0:
		// Most conversations never fill their first chunk.
		t.chunks = append(t.chunks, nil)
	case c.chunk == len(t.chunks):
		t.chunks = append(t.chunks, make([]slot, 0, chunkRows))
	case len(t.chunks[c.chunk]) == chunkRows:
		full := t.chunks[c.chunk]
		t.chunks = append(t.chunks, nil)
		copy(t.chunks[c.chunk+1:], t.chunks[c.chunk:])
		t.chunks[c.chunk] = append(make([]slot, 0, chunkRows), full[:c.index]...)
		t.chunks[c.chunk+1] = slices.Delete(full, 0, c.index)
	}
	slots := t.chunks[c.chunk]
	slots = append(slots, s)
	if c.index < len(slots)-1 {
		copy(slots[c.index+1:], slots[c.index:])
		slots[c.index] = s
	}
	t.chunks[c.chunk], t.next = slots, cursor{c.chunk, c.index + 1}
}

func (t *slotList) removeSlot(c cursor) {
	t.chunks[c.chunk] = slices.Delete(t.chunks[c.chunk], c.index, c.index+1)
	if len(t.chunks[c.chunk]) == 0 {
		t.chunks = slices.Delete(t.chunks, c.chunk, c.chunk+1)
	}
}
