package match

import (
	"strings"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Copy is the range [From, To) of stored rows that answer one prompt.
type Copy struct {
	From, To int
	// HasNextTurn means that another prompt is stored at To.
	HasNextTurn bool
}

// Read describes the read that caused the current matching. The zero value stands for none.
type Read struct {
	// BeganAt is when the read began, if it returned the newest rows.
	BeganAt ticket.Moment
	// EndedStream, unless empty, is the stream whose terminal event carried the rows.
	EndedStream string
}

// Action is what to do with a live turn.
type Action uint8

// The actions.
const (
	// Keep means that the evidence is not sufficient yet.
	Keep Action = iota
	// Replace means that the turn's whole stored copy is loaded.
	Replace
	// Remove means that a rewrite has removed the turn, or that it has nothing to show.
	Remove
	// MarkAbsent means that the turn has ended and the server has not stored it.
	MarkAbsent
)

// ResolveTurn decides what to do with t after Assign. The Copy is set for Replace. rewrittenAt is when a
// rewrite was last recorded.
func ResolveTurn(t *Turn, rows *transcript.Rows, read Read, rewrittenAt ticket.Moment) (Action, Copy) {
	endsTranscript := read.EndedStream != "" && read.EndedStream == t.Stream
	isReadSinceEnd := endsTranscript || t.Ending != record.NotEnded && read.BeganAt != 0 && read.BeganAt >= t.EndedAt
	from := t.PromptIndex + 1
	switch {
	case t.Continues && isReadSinceEnd:
		return t.resolveContinuation(rows)
	case t.Continues:
		return Keep, Copy{}
	case t.PromptIndex != NoIndex:
	case t.IsExact && t.MinIndex < rows.GetEndIndex() && (t.PromptKey == 0 || t.isMergedWithPreviousPrompt(rows)):
		from = t.MinIndex
	case !isReadSinceEnd || !t.isSearchComplete(rows):
		return Keep, Copy{}
	case (t.Rewritten || rewrittenAt > t.BeganAt) && !endsTranscript, t.PromptKey == 0 && !t.HasAnswer:
		return Remove, Copy{}
	// The stream has continued a turn whose copy was loaded with its own.
	case t.PromptKey == 0 && t.StartedAt == 0 && t.Ending == record.Done && t.findAnswerRow(rows) != NoIndex:
		return t.resolveContinuation(rows)
	default:
		return MarkAbsent, Copy{}
	}
	if stored, isWhole := findCopy(rows, from); isWhole && (isReadSinceEnd || stored.HasNextTurn || t.hasFinalReply(rows, stored)) {
		return Replace, stored
	}
	return Keep, Copy{}
}

// isMergedWithPreviousPrompt reports whether the server answered an unanswered prompt with the same text,
// which was the last row at the send, and did not store this turn's prompt.
func (t *Turn) isMergedWithPreviousPrompt(rows *transcript.Rows) bool {
	if t.MinIndex == 0 || t.Ending == record.NotEnded {
		return false
	}
	previous, next := rows.GetEntry(t.MinIndex-1), rows.GetEntry(t.MinIndex)
	return previous.IsPrompt && IsStoredBefore(previous, t.StartedAt) && t.hasTextOf(previous, "") &&
		next.IsVerified() && next.Role == transcript.Assistant && !IsStoredBefore(next, t.StartedAt)
}

// hasFinalReply reports whether stored ends in a final reply from a read that did not report the turn as running.
func (t *Turn) hasFinalReply(rows *transcript.Rows, stored Copy) bool {
	// A server with message ids may store an answer while it grows.
	if stored.From == stored.To || t.PromptID != "" && t.isRunning() && t.LacksStatus {
		return false
	}
	last := rows.GetEntry(stored.To - 1)
	return last.IsFinalReply() && (last.VerifiedAt > t.ReportedAt || stored.To > t.ReportedTotal)
}

// findCopy returns the answer that begins at index from. isWhole is false if part of it may not be loaded.
func findCopy(rows *transcript.Rows, from int) (stored Copy, isWhole bool) {
	end := rows.GetEndIndex()
	for i := from; i < end; i++ {
		if row := rows.GetEntry(i); !row.IsVerified() {
			return Copy{From: from, To: i}, i > from && rows.GetEntry(i-1).IsFinalReply()
		} else if row.IsPrompt && (i == from || !isSecondCopy(rows, from-1, i)) {
			return Copy{From: from, To: i, HasNextTurn: true}, true
		}
	}
	return Copy{From: from, To: max(from, end)}, rows.CountedAt() != 0
}

// EndsInError reports whether the last row of the copy is an error row.
func (c Copy) EndsInError(rows *transcript.Rows) bool {
	return c.From < c.To && rows.GetEntry(c.To-1).IsFailed
}

// FindAnswerRow returns the index of the copy's last assistant row, which takes the live answer's key, or NoIndex.
func (c Copy) FindAnswerRow(rows *transcript.Rows) int {
	for i := c.To - 1; i >= c.From; i-- {
		if rows.GetEntry(i).Role == transcript.Assistant {
			return i
		}
	}
	return NoIndex
}

// FindUnstoredSegments returns those of t's segments that its stored copy does not contain.
func FindUnstoredSegments(t *Turn, segments []record.Segment, rows *transcript.Rows, stored Copy) []record.Segment {
	var storedText strings.Builder
	hasCalls, hasReply, hasAnswer, hasUnknownText := false, false, false, false
	for i := stored.From; i < stored.To; i++ {
		row, detail := rows.GetEntry(i), rows.GetDetail(i)
		hasCalls = hasCalls || row.HasCalls || row.Role == transcript.Tool
		hasReply = hasReply || row.IsFinalReply() && !row.IsFailed
		hasAnswer = hasAnswer || row.Role == transcript.Assistant && !row.IsFailed
		hasUnknownText = hasUnknownText || row.Role == transcript.Assistant && !row.IsFailed && !detail.IsRetained
		storedText.WriteString(removeWhitespace(detail.Text))
	}
	// The reply in the copy of a continuation may be the one that it has followed.
	isCompleted := hasReply && (!t.Continues || t.findAnswerRow(rows) != NoIndex) && t.Ending != record.Stopped && t.Ending != record.Failed
	// The copy of a successful turn has no error row, so a rewrite removed the turn and its prompt was repeated.
	isRemoved := t.Rewritten && t.Ending == record.Done && stored.EndsInError(rows)
	if isCompleted && hasCalls || isRemoved {
		return nil
	}
	var unstored []record.Segment
	// Segments are stored in order, so each search begins where the last one has ended.
	remainingText := storedText.String()
	isStored := func(text string) bool {
		_, rest, isFound := strings.Cut(remainingText, getSamples(text)[0])
		if isFound {
			remainingText = rest
		}
		return isFound || containsSegment(storedText.String(), text)
	}
	for i, s := range segments {
		switch {
		case s.Kind == record.Tool && hasCalls, s.Kind == record.Reasoning, s.Kind == record.Opaque && hasAnswer:
		// The server may edit a reply, so the stored one replaces the last text even if it differs.
		// So does one that was read before the turn was known, and whose text was not retained.
		case s.Kind == record.Text && (hasUnknownText || isCompleted && i == len(segments)-1 || isStored(s.Text)):
		default:
			unstored = append(unstored, s)
		}
	}
	return unstored
}

// containsSegment searches storedText, which has no whitespace, for either end of segment only,
// because a masked secret can change the rest.
func containsSegment(storedText, segment string) bool {
	samples := getSamples(segment)
	return strings.Contains(storedText, samples[0]) || strings.Contains(storedText, samples[1])
}

// getSamples returns the start and the end of segment, without whitespace.
func getSamples(segment string) [2]string {
	const sampleBytes = 24
	segment = removeWhitespace(segment)
	length := min(len(segment), sampleBytes)
	return [2]string{segment[:length], segment[len(segment)-length:]}
}

func removeWhitespace(text string) string { return strings.Join(strings.Fields(text), "") }
