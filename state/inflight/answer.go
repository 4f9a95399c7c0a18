package inflight

import (
	"cmp"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// answer is the segments of a turn, in event order.
type answer struct {
	// cursor is the sequence number of the last event applied, and savedCursor that of the last chunk.
	cursor, savedCursor int
	segments            []segment
	chunkCount          int
	// isNumbered means that an event with a sequence number has been applied, which can be zero.
	isNumbered bool
	// openIndexes finds the segments that have an id and can still change. It is nil until it is needed.
	openIndexes map[segmentKey]int
	// firstOpenCall is at most the index of the first tool call that is not done.
	firstOpenCall int
	// isSealed makes the next text begin a segment.
	isSealed bool
	// isTruncated means that the last chunk may have more segments than the answer.
	isTruncated bool
	// isAuthoritative means that the segments are the turn's own transcript, so no read is needed.
	isAuthoritative bool
}

type segment struct {
	// Segment.Text is unused: text holds it, so that a token is one append.
	record.Segment
	text []byte
	// savedBytes is the length of the prefix of text that is in a chunk.
	savedBytes int
	isUnsaved  bool
}

// segmentKey identifies a segment within its answer. Only an opaque part's id is scoped by its name.
type segmentKey struct {
	kind     record.SegmentKind
	name, id string
}

func getSegmentKey(s *record.Segment) segmentKey {
	if s.Kind == record.Opaque {
		return segmentKey{s.Kind, s.Name, s.ID}
	}
	return segmentKey{kind: s.Kind, id: s.ID}
}

// findOpenSegment returns the index of the segment with key that is not done, or NoSegment.
func (a *answer) findOpenSegment(key segmentKey) int {
	if key.id == "" {
		return NoSegment
	}
	if a.openIndexes == nil {
		a.openIndexes = map[segmentKey]int{}
		for index := range a.segments {
			a.indexSegment(index)
		}
	}
	if index, isFound := a.openIndexes[key]; isFound && !a.segments[index].Done {
		return index
	}
	return NoSegment
}

func (a *answer) indexSegment(index int) {
	if s := &a.segments[index]; s.ID != "" && !s.Done && a.openIndexes != nil {
		a.openIndexes[getSegmentKey(&s.Segment)] = index
	}
}

// dropIndexes must follow any change of segments but through setSegment.
func (a *answer) dropIndexes() { a.openIndexes, a.firstOpenCall = nil, 0 }

func (a *answer) getSegment(index int) record.Segment {
	s := a.segments[index].Segment
	s.Text = string(a.segments[index].text)
	return s
}

// findTokenSegment returns the index of the segment that a token of kind extends, or NoSegment: the open one with
// this id or, if id is empty, the last one unless that is sealed.
func (a *answer) findTokenSegment(kind record.SegmentKind, id string) int {
	index := len(a.segments) - 1
	switch {
	case id != "":
		index = a.findOpenSegment(segmentKey{kind: kind, id: id})
	case a.isSealed || index < 0 || a.segments[index].Kind != kind:
		return NoSegment
	}
	if index != NoSegment && kind == record.Tool && !a.segments[index].Partial {
		return NoSegment
	}
	return index
}

// putToken appends text to its segment, which it begins if necessary, and returns that segment's index.
func (a *answer) putToken(kind record.SegmentKind, id, text string) int {
	if index := a.findTokenSegment(kind, id); index != NoSegment {
		a.segments[index].appendText(text)
		return index
	}
	begun := record.Segment{Kind: kind, ID: strings.Clone(id), Text: text, Partial: kind == record.Tool}
	if kind == record.Tool {
		return a.putCall(begun)
	}
	return a.addSegment(begun)
}

// endText ends the open text or reasoning with this id, and returns its index, or NoSegment.
func (a *answer) endText(id, meta string) int {
	index := a.findOpenSegment(segmentKey{kind: record.Reasoning, id: id})
	if textIndex := a.findOpenSegment(segmentKey{kind: record.Text, id: id}); index == NoSegment || textIndex != NoSegment && textIndex < index {
		index = textIndex
	}
	if index != NoSegment {
		s := &a.segments[index]
		s.Done, s.isUnsaved, s.Meta = true, true, cmp.Or(meta, s.Meta)
		a.isSealed = a.isSealed || index == len(a.segments)-1
	}
	return index
}

// putPart appends an opaque part, or replaces the one with its name and id. It returns the part's index.
func (a *answer) putPart(part record.Segment) int {
	index := a.findOpenSegment(getSegmentKey(&part))
	if index == NoSegment {
		return a.addSegment(part)
	}
	part.Meta = cmp.Or(part.Meta, a.segments[index].Meta)
	a.setSegment(index, part)
	return index
}

// appendText joins the halves of a surrogate pair that two tokens split, so that the text has the same
// bytes as the server's copy.
func (s *segment) appendText(text string) {
	const surrogateBytes = 3
	if offset := len(s.text) - surrogateBytes; offset >= 0 && len(text) >= surrogateBytes && text[0] == 0xED && s.text[offset] == 0xED {
		high := decodeSurrogate(s.text[offset+1], s.text[offset+2])
		if joined := utf16.DecodeRune(high, decodeSurrogate(text[1], text[2])); joined != utf8.RuneError {
			s.text = utf8.AppendRune(s.text[:offset], joined)
			s.savedBytes = min(s.savedBytes, offset)
			text = text[surrogateBytes:]
		}
	}
	s.text, s.isUnsaved = append(s.text, text...), true
}

func decodeSurrogate(second, third byte) rune {
	return 0xD000 | rune(second&0x3F)<<6 | rune(third&0x3F)
}

// addSegment appends s and returns its index.
func (a *answer) addSegment(s record.Segment) int {
	a.isSealed = false
	a.segments = append(a.segments, segment{})
	a.setSegment(len(a.segments)-1, s)
	return len(a.segments) - 1
}

func (a *answer) setSegment(index int, s record.Segment) {
	text := []byte(s.Text)
	s.Text = ""
	a.segments[index] = segment{Segment: s, text: text, isUnsaved: true}
	a.indexSegment(index)
}

// sealSegment ends the last segment. It sets Done on text, from which a restored answer derives isSealed.
func (a *answer) sealSegment() {
	a.isSealed = true
	if len(a.segments) > 0 {
		if last := &a.segments[len(a.segments)-1]; last.Kind == record.Text || last.Kind == record.Reasoning {
			last.Done, last.isUnsaved = true, true
		}
	}
}

// putCall records the start or the result of a tool call, and returns the index of its segment.
func (a *answer) putCall(call record.Segment) int {
	call.Kind = record.Tool
	index := a.findOpenSegment(getSegmentKey(&call))
	if index == NoSegment && call.Done {
		index = a.findCallByName(call)
	}
	if index == NoSegment {
		return a.addSegment(call)
	}
	started := a.getSegment(index)
	switch {
	case started.Partial && call.Args == "" && !call.Done && call.Text == "":
		call.Partial = true
	case started.Partial:
		started.Args, started.Text = started.Text, ""
	}
	if call.Args == "" || call.Args == "{}" && started.Args != "" {
		call.Args = started.Args
	}
	call.Meta = cmp.Or(call.Meta, started.Meta)
	call.ID, call.Name, call.Text = cmp.Or(call.ID, started.ID), cmp.Or(call.Name, started.Name), cmp.Or(call.Text, started.Text)
	a.setSegment(index, call)
	return index
}

// findCallByName returns the index of the first open call with the name of result, where either has no id, or NoSegment.
func (a *answer) findCallByName(result record.Segment) int {
	isOpenCall := func(s *segment) bool { return s.Kind == record.Tool && !s.Done }
	for a.firstOpenCall < len(a.segments) && !isOpenCall(&a.segments[a.firstOpenCall]) {
		a.firstOpenCall++
	}
	for index := a.firstOpenCall; index < len(a.segments); index++ {
		if s := &a.segments[index]; isOpenCall(s) && s.Name == result.Name && (s.ID == "" || result.ID == "") {
			return index
		}
	}
	return NoSegment
}

// setReply applies a final message that holds the last reply only, and returns its segment's index.
func (a *answer) setReply(text string) int {
	reply := record.Segment{Kind: record.Text, Text: text}
	if last := len(a.segments) - 1; last >= 0 && a.segments[last].Kind == record.Text && !a.isSealed {
		a.setSegment(last, reply)
		return last
	}
	return a.addSegment(reply)
}

// replaceSegments replaces all segments.
func (a *answer) replaceSegments(segments []record.Segment) {
	a.segments, a.isTruncated = nil, true
	a.dropIndexes()
	for _, s := range segments {
		a.addSegment(s)
		a.isSealed = s.Done
	}
}

// replaceWithRows replaces all segments with the turn's own transcript.
func (a *answer) replaceWithRows(rows []transcript.Row) {
	a.replaceSegments(nil)
	a.isAuthoritative = true
	for i := range rows {
		row := &rows[i]
		if row.Role == transcript.Tool {
			a.putCall(record.Segment{ID: strings.Clone(row.ResultOf), Text: row.Text, Done: true, Failed: row.Failed})
		} else if row.Role == transcript.Assistant && row.Text != "" {
			a.addSegment(record.Segment{Kind: record.Text, Text: row.Text})
		}
		for _, call := range row.Calls {
			a.putCall(record.Segment{ID: strings.Clone(call.ID), Name: strings.Clone(call.Name), Args: strings.Clone(call.Args)})
		}
	}
}
