package inflight

import "github.com/turnkeep/turnkeep/state/record"

// TakeChunk returns what has changed in the answer since the last chunk, or nil, and the chunk's ordinal.
func (t *Turn) TakeChunk() (chunk *record.Chunk, ordinal int) {
	a := &t.answer
	var parts []record.Part
	for i := range a.segments {
		if s := &a.segments[i]; s.isUnsaved {
			part := record.Part{Segment: s.Segment, Index: i, Offset: s.savedBytes}
			part.Text = string(s.text[s.savedBytes:])
			parts = append(parts, part)
			s.savedBytes, s.isUnsaved = len(s.text), false
		}
	}
	if len(parts) == 0 && !a.isTruncated {
		return nil, 0
	}
	chunk = &record.Chunk{Stream: t.record.Stream, From: a.savedCursor, To: a.cursor, Count: len(a.segments), Parts: parts}
	chunk.Numbered, chunk.Cleared = a.isNumbered && a.cursor == 0, len(a.segments) == 0
	a.savedCursor, a.isTruncated = a.cursor, false
	a.chunkCount++
	return chunk, a.chunkCount
}

// RestoreChunk applies a stored chunk, and reports whether it did. Chunks come in order of To, and overlap
// if two tabs saved one stream. One that would leave a hole is rejected, so the cursor never passes the text.
func (t *Turn) RestoreChunk(chunk *record.Chunk) bool {
	a := &t.answer
	if chunk.From > a.cursor || chunk.To < a.cursor || !a.canApplyChunk(chunk) {
		return false
	}
	for _, part := range chunk.Parts {
		if part.Index == len(a.segments) {
			a.segments = append(a.segments, segment{})
		}
		s := &a.segments[part.Index]
		text := append(s.text[:part.Offset], part.Text...) //nolint:gocritic // replaces the tail in place
		part.Text = ""
		*s = segment{Segment: part.Segment, text: text, savedBytes: len(text)}
	}
	a.segments = a.segments[:chunk.Count]
	a.dropIndexes()
	a.isSealed, a.isNumbered = chunk.Count > 0 && a.segments[chunk.Count-1].Done, a.isNumbered || chunk.Numbered || chunk.To > 0
	a.cursor, a.savedCursor = chunk.To, chunk.To
	a.chunkCount++
	return true
}

// ReceiveChunk is RestoreChunk for a chunk that another tab has just stored. It is rejected unless it has later events.
func (t *Turn) ReceiveChunk(chunk *record.Chunk) bool {
	return t.phase.AcceptsEvents() && chunk.To > t.answer.cursor && t.RestoreChunk(chunk)
}

func (a *answer) canApplyChunk(chunk *record.Chunk) bool {
	segmentCount, previousIndex := len(a.segments), -1
	for _, part := range chunk.Parts {
		textBytes := 0
		if part.Index <= previousIndex || part.Index > segmentCount {
			return false
		} else if part.Index < len(a.segments) {
			textBytes = len(a.segments[part.Index].text)
		}
		if part.Offset < 0 || part.Offset > textBytes {
			return false
		}
		segmentCount, previousIndex = max(segmentCount, part.Index+1), part.Index
	}
	return (chunk.Count > 0 || chunk.Count == 0 && chunk.Cleared) && chunk.Count <= segmentCount
}

// markUnsaved makes the next chunk hold the whole answer.
func (a *answer) markUnsaved() {
	a.savedCursor = 0
	for i := range a.segments {
		a.segments[i].savedBytes, a.segments[i].isUnsaved = 0, true
	}
}
