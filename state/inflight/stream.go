package inflight

import (
	"strings"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// NoSegment is the result of ApplyEvent for an event that changed no segment.
const NoSegment = -1

// IsTerminal reports whether an event of this kind ends its turn.
func IsTerminal(kind event.StreamKind) bool {
	return kind == event.Done || kind == event.Stopped || kind == event.Failed || kind == event.Interrupted
}

func getSegmentKind(kind event.StreamKind) record.SegmentKind {
	switch kind {
	case event.Reasoning:
		return record.Reasoning
	case event.ToolInput:
		return record.Tool
	}
	return record.Text
}

// FindTokenSegment returns the index of the segment that the token e only extends, or NoSegment.
func (t *Turn) FindTokenSegment(e *event.Stream) int {
	if !e.Kind.IsToken() || e.Numbered && e.Seq == 0 {
		return NoSegment
	}
	return t.answer.findTokenSegment(getSegmentKind(e.Kind), e.Segment)
}

// AppendToken is the fast path for a token: it extends the segment at index if seq is the next event and nothing
// else changes. If it returns false, nothing has changed: use AdmitEvent.
func (t *Turn) AppendToken(index int, text string, seq int) bool {
	if seq != t.answer.cursor+1 && seq != 0 || t.link.failureCount > 0 || !t.phase.AcceptsEvents() {
		return false
	}
	t.answer.segments[index].appendText(text)
	t.answer.cursor = max(t.answer.cursor, seq)
	return true
}

// AdmitEvent checks e against the cursor. After Applied the cursor has moved, and the caller must call
// ApplyEvent or EndTurn. canResume means that a Gap makes the host replay from the cursor.
func (t *Turn) AdmitEvent(e *event.Stream, canResume bool) ticket.Verdict {
	isNumbered := e.Numbered || e.Seq != 0
	isReplay := isNumbered && e.Seq <= t.answer.cursor && (t.answer.isNumbered || t.answer.cursor > 0)
	switch {
	// A terminal event can repeat the sequence number of the event before it.
	case !t.phase.AcceptsEvents(), isReplay && !IsTerminal(e.Kind):
		return ticket.Stale
	// If resuming brings the same gap, the server has lost those events. The stored copy will have them.
	case e.Seq > t.answer.cursor+1 && !e.Detail.Final && (e.Seq != t.link.gapSeq || !canResume):
		t.link.gapSeq = e.Seq
		return ticket.Gap
	}
	// A connection that opens and ends with no new event still counts as a failure.
	if e.Seq > t.answer.cursor || e.Seq == 0 && e.Kind != event.Other {
		t.link.failureCount, t.link.errorCount = 0, 0
	}
	t.answer.cursor, t.link.isReconnecting = max(t.answer.cursor, e.Seq), false
	t.answer.isNumbered = t.answer.isNumbered || isNumbered
	return ticket.Applied
}

// ApplyEvent applies an admitted event that is neither terminal nor a Snapshot. It returns the index of the segment that changed, or NoSegment.
func (t *Turn) ApplyEvent(e *event.Stream) int {
	a := &t.answer
	switch {
	case e.Kind == event.ToolStarted || e.Kind == event.ToolDone:
		return a.putCall(record.Segment{
			ID: e.Detail.ID, Name: e.Detail.Name, Args: e.Detail.Args, Text: e.Text,
			Done: e.Kind == event.ToolDone, Failed: e.Detail.Failed, Meta: e.Detail.Meta,
		})
	case e.Kind == event.Part:
		return a.putPart(record.Segment{Kind: record.Opaque, ID: e.Detail.ID, Name: e.Detail.Name, Args: e.Detail.Args, Meta: e.Detail.Meta})
	case e.Kind == event.Interim && e.Segment != "":
		return a.endText(e.Segment, e.Detail.Meta)
	case e.Kind == event.Interim:
		if a.sealSegment(); e.Text != "" {
			a.addSegment(record.Segment{Kind: record.Text, Text: e.Text})
			a.sealSegment()
		}
		return len(a.segments) - 1
	case e.Kind == event.Other || e.Text == "" && (e.Segment == "" || !e.Kind.IsToken()):
		return NoSegment
	case e.Kind == event.Reply:
		return a.setReply(e.Text)
	}
	return a.putToken(getSegmentKind(e.Kind), e.Segment, e.Text)
}

// ReplaceSegments applies an admitted Snapshot.
func (t *Turn) ReplaceSegments(segments []record.Segment) { t.answer.replaceSegments(segments) }

// EndTurn applies an admitted terminal event. Rows in its detail replace all segments.
func (l *List) EndTurn(t *Turn, e *event.Stream, now ticket.Moment) {
	switch t.endedAt = now; e.Kind {
	case event.Done:
		t.record.Ending = record.Done
	case event.Stopped:
		t.record.Ending = record.Stopped
	default:
		t.record.Ending, t.record.Error = record.Failed, strings.Clone(e.Text)
	}
	if e.Kind == event.Interrupted {
		t.phase.applyTrigger(streamInterrupted)
	} else {
		t.phase.applyTrigger(streamEnded)
	}
	if len(e.Detail.Rows) > 0 {
		t.answer.replaceWithRows(e.Detail.Rows)
	}
	l.markChanged(t)
}
