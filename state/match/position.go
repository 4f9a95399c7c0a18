package match

import (
	"math"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

const (
	// SearchRows is how far from the end a prompt of unknown position is searched for.
	SearchRows = 2000
	// lookBehindRows is how far above a turn's start index an unverified row may still be its prompt.
	lookBehindRows = 30
)

// GetMinIndex returns the lowest index at which a prompt with this position is searched for.
func GetMinIndex(position record.Position, total int) int {
	if position.IsExact {
		return position.MinIndex
	}
	return max(position.MinIndex, total-SearchRows)
}

// FindStartIndex returns the index of the first loaded prompt or answer stored since startedAt, or else the
// end index. That is a turn's position by the server's clock, which no rewrite changes. isKnown is false if
// a hole or a prompt without a usable stamp comes first.
func FindStartIndex(rows *transcript.Rows, startedAt float64) (index int, isKnown bool) {
	end := rows.GetEndIndex()
	if index, isKnown = end, true; startedAt == 0 {
		return end, false
	}
	// A stopped turn's stamp is truncated to whole seconds, so such a prompt may also be an earlier turn's.
	hasSameSecond := false
	for i := end - 1; i >= 0; i-- {
		row := getStampedEntry(rows, i)
		// The rows between an unverified one and a later prompt may belong to a later turn too.
		if !row.IsVerified() && index < end && isKnown && (row.Key == 0 || rows.GetEntry(i+1).IsVerified()) {
			index = i + 1
		}
		switch {
		case rows.Total()-i > SearchRows:
			return index, false
		case row.Key == 0:
			isKnown = false
		case IsStoredBefore(row, startedAt):
			if !row.IsVerified() {
				isKnown = false
			} else if promptIndex := findPromptSince(rows, i, startedAt); promptIndex != NoIndex {
				i, index, isKnown = promptIndex, promptIndex, true
			} else {
				return index, isKnown && !hasSameSecond
			}
		case row.Role == transcript.Assistant && row.Stamp >= startedAt:
			index = i
		case !row.IsPrompt:
		case row.Stamp >= startedAt-stampToleranceSeconds:
			index, isKnown = i, true
		case row.Stamp == math.Floor(startedAt):
			index, hasSameSecond = i, true
		default:
			return index, false
		}
	}
	return index, isKnown && !hasSameSecond && rows.CountedAt() != 0
}

// FindDisplayIndex returns the index of the first stored row that follows an unmatched turn. A prompt with
// startedAt's whole second as its stamp is an earlier turn's if it lies above position, so that turn is skipped.
func FindDisplayIndex(rows *transcript.Rows, position record.Position, startedAt float64) int {
	index, _ := FindStartIndex(rows, startedAt)
	end := rows.GetEndIndex()
	for index < min(position.MinIndex, end) && getStampedEntry(rows, index).Stamp == math.Floor(startedAt) {
		promptIndex := index
		for index++; index < end; index++ {
			if row := rows.GetEntry(index); row.Stamp >= startedAt || row.IsPrompt && !isSecondCopy(rows, promptIndex, index) {
				break
			}
		}
	}
	return index
}

// getStampedEntry returns the entry at index. Hermes Agent stores a failed turn's rows without stamps, so
// such a prompt gets the stamp of the row that ends them: the error, or the second copy of the
// prompt that follows the agent's notice.
func getStampedEntry(rows *transcript.Rows, index int) transcript.Entry {
	row := rows.GetEntry(index)
	for i := index + 1; row.IsPrompt && row.Stamp == 0 && i < rows.Total(); i++ {
		next := rows.GetEntry(i)
		if next.Role == transcript.Assistant && next.IsFailed || isSecondCopy(rows, index, i) {
			row.Stamp = next.Stamp
			break
		}
		if next.Stamp != 0 || next.IsPrompt || next.Key == 0 {
			break
		}
	}
	return row
}

// isSecondCopy reports whether the row at index repeats the prompt at promptIndex within one turn. After a
// provider error, Hermes Agent stores a notice as a user row, and then the prompt again.
func isSecondCopy(rows *transcript.Rows, promptIndex, index int) bool {
	if promptIndex < 0 {
		return false
	}
	prompt, previous, row := rows.GetEntry(promptIndex), rows.GetEntry(index-1), rows.GetEntry(index)
	return row.IsPrompt && row.TextDigest == prompt.TextDigest && (prompt.Stamp == 0 || row.Stamp == math.Floor(prompt.Stamp)) &&
		previous.Role == transcript.User && !previous.IsPrompt
}

// findPromptBefore returns the index of the last prompt above index, or NoIndex if a hole comes first.
func findPromptBefore(rows *transcript.Rows, index int) int {
	for i := index - 1; i >= 0 && rows.GetEntry(i).Key != 0; i-- {
		if rows.GetEntry(i).IsPrompt {
			return i
		}
	}
	return NoIndex
}

// findPromptSince returns the prompt of the row at index if it was stored since startedAt, or NoIndex.
// Stamps are not monotonic: Hermes WebUI gives an answer the stamp of an earlier row with the same text.
func findPromptSince(rows *transcript.Rows, index int, startedAt float64) int {
	for i := index; i >= 0 && rows.Total()-i <= SearchRows; i-- {
		if row := rows.GetEntry(i); row.IsVerified() && row.IsPrompt && row.Stamp >= startedAt-stampToleranceSeconds {
			return i
		} else if row.IsPrompt || !row.IsVerified() {
			break
		}
	}
	return NoIndex
}

// GetSearchStartIndex returns the first row that must be verified before a turn can be called absent.
func GetSearchStartIndex(rows *transcript.Rows, position record.Position, startedAt float64) int {
	end := rows.GetEndIndex()
	start, isKnown := FindStartIndex(rows, startedAt)
	switch {
	case isKnown:
		return start
	case position.IsExact && position.MinIndex < start:
		return position.MinIndex
	}
	for i := start - 1; i >= max(start-lookBehindRows, 0) && end-i < SearchRows; i-- {
		if row := rows.GetEntry(i); !row.IsVerified() {
			return i
		} else if row.IsPrompt {
			break
		}
	}
	return end
}

// FindRunningPosition returns the position of a running turn, given a read that ends at index end.
// It allows for a server that stores the running prompt at once.
func FindRunningPosition(rows *transcript.Rows, startedAt float64, end int) record.Position {
	isAnswered := false
	for i := end - 1; i >= 0 && rows.GetEntry(i).IsVerified(); i-- {
		row := rows.GetEntry(i)
		if row.IsPrompt {
			if !isAnswered || row.IsActive || row.Stamp != 0 && row.Stamp >= startedAt && startedAt != 0 {
				end = i
			}
			break
		}
		isAnswered = isAnswered || row.IsFinalReply()
	}
	return record.Position{MinIndex: end, IsExact: true}
}

// HasLaterPrompt reports whether a later turn's prompt is loaded after promptIndex. After a rewrite,
// unverified prompts from before startedAt can lie there too.
func HasLaterPrompt(rows *transcript.Rows, promptIndex int, startedAt float64) bool {
	for i := promptIndex + 1; i < rows.Total(); i++ {
		if row := rows.GetEntry(i); row.IsPrompt && (row.IsVerified() || !IsStoredBefore(row, startedAt)) {
			return true
		}
	}
	return false
}

// findLastPrompt returns the index of the last loaded prompt, or NoIndex if an unverified row follows it.
func findLastPrompt(rows *transcript.Rows) int {
	for i := rows.GetEndIndex() - 1; i >= 0 && rows.GetEntry(i).IsVerified(); i-- {
		if rows.GetEntry(i).IsPrompt {
			return i
		}
	}
	return NoIndex
}
