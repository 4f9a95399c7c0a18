package match

import (
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// findPromptByID returns the index of the prompt that has t's PromptID, or that precedes the row with its AnswerID, or NoIndex.
func (t *Turn) findPromptByID(rows *transcript.Rows) int {
	from := rows.Total() - SearchRows
	if index := rows.FindMessage(t.PromptID, from); index != NoIndex && rows.GetEntry(index).Role == transcript.User {
		return index
	}
	if index := rows.FindMessage(t.AnswerID, from); index != NoIndex && !t.Continues {
		return findPromptBefore(rows, index)
	}
	return NoIndex
}

// isExcludedByID reports whether the prompt at index has another id than t's prompt, and so is another turn's. A server may
// replace the client's id, so the other evidence still counts once the server has accepted t and must have stored it.
func (t *Turn) isExcludedByID(rows *transcript.Rows, index int) bool {
	switch row := rows.GetEntry(index); {
	case t.PromptID == "" || !row.HasMessageID:
		return false
	case t.Stream == "":
		return true
	case t.Ending != record.NotEnded:
		return row.VerifiedAt < t.EndedAt
	}
	return index+1 < rows.GetEndIndex()
}

// IsAnswerStoredBefore reports whether the row above index end is part of an answer, and older than startedAt.
func IsAnswerStoredBefore(rows *transcript.Rows, startedAt float64, end int) bool {
	return end > 0 && !rows.GetEntry(end-1).IsPrompt && IsStoredBefore(rows.GetEntry(end-1), startedAt)
}

// IsContinuedBy reports whether first, the first segment of a stream, follows the tool calls that are stored after the
// prompt at promptIndex. Otherwise the stream may be replaying them.
func IsContinuedBy(rows *transcript.Rows, promptIndex int, first record.Segment) bool {
	hasCalls := false
	for i := promptIndex + 1; i < rows.Total() && !rows.GetEntry(i).IsPrompt; i++ {
		row, detail := rows.GetEntry(i), rows.GetDetail(i)
		hasCalls = hasCalls || row.HasCalls && row.IsVerified()
		if first.Kind == record.Text && row.Role == transcript.Assistant && (!detail.IsRetained || containsSegment(removeWhitespace(detail.Text), first.Text)) {
			return false
		}
	}
	// A result with no name is that of a call which an earlier stream began.
	return hasCalls && (first.Kind == record.Text || first.Done && first.Name == "")
}

// findAnswerRow returns the index of the row that has t's AnswerID or, among the last turns, its text, or NoIndex.
func (t *Turn) findAnswerRow(rows *transcript.Rows) int {
	if index := rows.FindMessage(t.AnswerID, rows.Total()-SearchRows); index != NoIndex {
		return index
	}
	end := rows.GetEndIndex()
	for i := end - 1; i >= max(end-lookBehindRows, 0); i-- {
		if row := rows.GetEntry(i); row.Role == transcript.Assistant && row.IsVerified() && t.hasAnswerIn(rows.GetDetail(i).Text) {
			return i
		}
	}
	return NoIndex
}

// resolveContinuation is ResolveTurn for an ended turn without a prompt, after a read since its end. Its copy is the
// whole answer that it has added to, which is the last one unless another contains it.
func (t *Turn) resolveContinuation(rows *transcript.Rows) (Action, Copy) {
	from := t.findAnswerRow(rows)
	if from == NoIndex && t.Rewritten {
		return Remove, Copy{}
	}
	if from == NoIndex {
		from = rows.GetEndIndex()
	}
	for from > 0 && !rows.GetEntry(from-1).IsPrompt && rows.GetEntry(from-1).IsVerified() {
		from--
	}
	if stored, isWhole := findCopy(rows, from); isWhole {
		return Replace, stored
	}
	return Keep, Copy{}
}
