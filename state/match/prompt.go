package match

import (
	"math"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// FindPrompt returns the index of t's stored prompt, or NoIndex, without regard to other turns. An id on both
// sides decides. Otherwise two of stamp, position and text must agree. endsTranscript means that rows came
// with t's terminal event, which makes the last prompt t's position.
func FindPrompt(t *Turn, rows *transcript.Rows, endsTranscript bool) int {
	if index := t.findPromptByID(rows); index != NoIndex || t.Continues {
		return index
	}
	minIndex := GetMinIndex(t.Position, rows.Total())
	from, isAtPosition := minIndex, t.IsExact
	start, isStartKnown := FindStartIndex(rows, t.StartedAt)
	if isStartKnown {
		from, isAtPosition = start, true
	} else if start < min(minIndex, rows.GetEndIndex()) {
		// Later prompts lie above the position, so a rewrite has invalidated it.
		from, isAtPosition = start, false
	}
	// An ended turn whose position was lost is at the last prompt, if no other was stored since it began.
	isEndedWithoutPosition := !t.IsExact && t.Ending != record.NotEnded && t.PromptKey != 0
	last := findLastPrompt(rows)
	if !endsTranscript && (last != start || !isEndedWithoutPosition) {
		last = NoIndex
	}
	for i := from; i < rows.Total(); i++ {
		row := getStampedEntry(rows, i)
		if !row.IsVerified() {
			// A row that awaits its reread is still on screen, so the turn's own prompt must not show beside it.
			hasStamp := t.hasStampOf(row) || row.Stamp != 0 && row.Stamp == math.Floor(t.StartedAt) && !row.IsClaimed
			if isAtPosition = false; row.IsPrompt && hasStamp && !t.isExcludedByID(rows, i) && t.hasTextOf(row, rows.GetDetail(i).Text) {
				return i
			}
			continue
		}
		if !row.IsPrompt {
			continue
		}
		detail := rows.GetDetail(i)
		switch {
		case detail.TurnID != "" && (detail.TurnID == t.Stream || detail.TurnID == t.TurnID):
			return i
		case detail.TurnID != "" && t.TurnID != "", t.isExcludedByID(rows, i):
		case row.IsActive && t.isRunning() && t.ReportedAt >= row.VerifiedAt:
			return i
		case IsStoredBefore(row, t.StartedAt), t.StartedAt == 0 && IsStoredBefore(row, t.LastStamp):
			continue
		case t.StartedAt == 0 && isSecondCopy(rows, findPromptBefore(rows, i), i):
			continue
		case row.IsClaimed && i != t.PromptIndex && t.StartedAt != 0 && !t.hasStampOf(row):
		case detail.IsRetained && t.hasOtherFiles(detail.Text), t.hasOtherAnswer(rows, i):
		// Only a rewrite can have moved the prompt below minIndex, and then the text must agree.
		case i < minIndex && !t.hasTextOf(row, detail.Text):
			isAtPosition = isAtPosition && !isStartKnown
			continue
		case t.hasTwoMatches(row, detail.Text, isAtPosition || i == last):
			return i
		}
		isAtPosition = false
	}
	if isStartKnown && start > minIndex && t.isReusedPrompt(rows, start-1) {
		return start - 1
	}
	return t.findPromptByAnswer(rows)
}

// hasTwoMatches reports whether two of stamp, position and text agree.
func (t *Turn) hasTwoMatches(row transcript.Entry, storedText string, isAtPosition bool) bool {
	hasStamp := t.hasStampOf(row)
	// A stopped turn's stamp is truncated to whole seconds. Adjacent turns can share that, so the text must agree.
	if row.Stamp != 0 && row.Stamp == math.Floor(t.StartedAt) && t.hasTextOf(row, storedText) {
		return true
	}
	// A turn known only from its stream has no text to compare.
	if t.PromptKey == 0 || hasStamp == isAtPosition {
		return hasStamp || isAtPosition
	}
	return t.hasTextOf(row, storedText)
}

// hasOtherAnswer reports whether the turn was cut short or absent, and the prompt at index has a later stamp and a whole reply
// without the text that was streamed. A completed turn's copy has a reply.
func (t *Turn) hasOtherAnswer(rows *transcript.Rows, index int) bool {
	if !t.IsCutShort() && !t.WasAbsent || len(t.AnswerTexts) == 0 || t.StartedAt == 0 || rows.GetEntry(index).Stamp < t.StartedAt+1 {
		return false
	}
	stored, isWhole := findCopy(rows, index+1)
	if isWhole && stored.From == stored.To && t.Ending == record.Done {
		return true
	}
	if !isWhole || stored.From == stored.To || stored.EndsInError(rows) || !rows.GetEntry(stored.To-1).IsFinalReply() {
		return false
	}
	for i := stored.From; i < stored.To; i++ {
		if detail := rows.GetDetail(i); rows.GetEntry(i).Role == transcript.Assistant && (!detail.IsRetained || t.hasAnswerIn(detail.Text)) {
			return false
		}
	}
	return true
}

// hasAnswerIn reports whether storedText contains any text that the turn has streamed.
func (t *Turn) hasAnswerIn(storedText string) bool {
	storedText = removeWhitespace(storedText)
	for _, text := range t.AnswerTexts {
		if removeWhitespace(text) != "" && containsSegment(storedText, text) {
			return true
		}
	}
	return false
}

// isReusedPrompt reports whether the row at index has the turn's text and an older stamp, and is directly
// followed by an answer stored since the turn began. Hermes WebUI stores a retried prompt that way.
func (t *Turn) isReusedPrompt(rows *transcript.Rows, index int) bool {
	if index+1 >= rows.GetEndIndex() {
		return false
	}
	prompt, answer := rows.GetEntry(index), rows.GetEntry(index+1)
	return prompt.IsPrompt && prompt.IsVerified() && t.hasTextOf(prompt, rows.GetDetail(index).Text) &&
		answer.IsVerified() && answer.Role == transcript.Assistant && answer.Stamp >= t.StartedAt
}

// findPromptByAnswer matches an ended turn that has no stamp or position, and either no prompt, as after Regenerate, or
// one whose id the server has replaced. It is the last stored turn if rows read since its end contain its streamed text.
func (t *Turn) findPromptByAnswer(rows *transcript.Rows) int {
	if t.PromptKey != 0 && t.PromptID == "" || t.StartedAt != 0 || t.IsExact || t.Ending == record.NotEnded || t.Rewritten {
		return NoIndex
	}
	index := findLastPrompt(rows)
	if index == NoIndex || rows.GetEntry(index).IsClaimed || t.PromptKey != 0 && !t.hasTextOf(rows.GetEntry(index), rows.GetDetail(index).Text) {
		return NoIndex
	}
	for i := index + 1; i < rows.GetEndIndex(); i++ {
		if row := rows.GetEntry(i); row.Role == transcript.Assistant && row.VerifiedAt > t.EndedAt && t.hasAnswerIn(rows.GetDetail(i).Text) {
			return index
		}
	}
	return NoIndex
}
