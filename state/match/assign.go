package match

import (
	"math"
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Assignment is the result of Assign for one turn.
type Assignment struct {
	// PromptIndex is the index of the turn's stored prompt, or NoIndex.
	PromptIndex int
	// SameTurn, unless NoIndex, is set for an unanswered send. It is the index in turns of a turn that is
	// known only from its stream and has the same prompt: the two are one turn.
	SameTurn int
}

// Assign matches turns, given in start order, to stored prompts. It returns one Assignment per turn, and
// gives no row to two turns. A turn keeps its PromptIndex unless stamps show that the row is another's.
// endedStream, unless empty, is the stream whose terminal event carried rows.
func Assign(turns []Turn, rows *transcript.Rows, endedStream string) []Assignment {
	turns = slices.Clone(turns)
	assignments := make([]Assignment, len(turns))
	for i := range turns {
		if t := &turns[i]; t.Stream == "" && t.PromptIndex != NoIndex && isPromptOfAcceptedSend(turns, rows.GetEntry(t.PromptIndex)) {
			t.PromptIndex = NoIndex
		}
	}
	isIdentified := assignByID(turns, rows)
	// minIndex is the index after the last prompt of an earlier turn that the server has accepted.
	minIndex := 0
	for i := range turns {
		t := &turns[i]
		if t.PromptIndex != NoIndex && !isIdentified[i] && t.StartedAt != 0 && isMatchedToOtherTurn(turns, i, rows, t.PromptIndex) {
			t.PromptIndex = NoIndex
			if t.Prompt == "" && len(t.Attachments) == 0 {
				t.PromptKey = 0
			}
		}
		if t.PromptIndex == NoIndex && !t.IsExcluded {
			// An unanswered send is listed last, but may have run first.
			if t.Stream != "" {
				t.MinIndex = max(t.MinIndex, minIndex)
			}
			t.PromptIndex = findFreePrompt(turns, i, rows, endedStream != "" && t.Stream == endedStream)
		}
		if t.PromptIndex != NoIndex && !t.IsUnanswered {
			minIndex = max(minIndex, t.PromptIndex+1)
		}
		assignments[i] = Assignment{PromptIndex: t.PromptIndex, SameTurn: findStreamOfSend(turns, t, rows)}
	}
	return assignments
}

// assignByID gives each turn the prompt that its message ids name, even if another turn has that row. Of two turns that
// name one prompt, as after Regenerate, the first has it. It reports for each turn whether it was matched so.
func assignByID(turns []Turn, rows *transcript.Rows) []bool {
	isIdentified := make([]bool, len(turns))
	for i := range turns {
		index := turns[i].findPromptByID(rows)
		if index == NoIndex {
			continue
		}
		holder := slices.IndexFunc(turns, func(other Turn) bool { return other.PromptIndex == index })
		if holder != NoIndex && isIdentified[holder] {
			continue
		}
		if holder != NoIndex {
			turns[holder].PromptIndex = NoIndex
		}
		turns[i].PromptIndex, isIdentified[i] = index, true
	}
	return isIdentified
}

// isPromptOfAcceptedSend reports whether row has the stamp of an unmatched turn whose send the server has answered.
func isPromptOfAcceptedSend(turns []Turn, row transcript.Entry) bool {
	for i := range turns {
		if t := &turns[i]; t.WireText != "" && !t.IsUnanswered && t.PromptIndex == NoIndex && t.hasStampOf(row) {
			return true
		}
	}
	return false
}

func findFreePrompt(turns []Turn, turnIndex int, rows *transcript.Rows, endsTranscript bool) int {
	t := &turns[turnIndex]
	index := FindPrompt(t, rows, endsTranscript)
	// A server may store a completed turn late, but not after the next one has been sent.
	needsStamp := t.WasAbsent && (t.Ending != record.Done || turnIndex != len(turns)-1)
	if index == NoIndex || isMatchedToOtherTurn(turns, turnIndex, rows, index) || needsStamp && !t.hasStampOf(rows.GetEntry(index)) {
		return NoIndex
	}
	return index
}

// isMatchedToOtherTurn stops a turn that was never stored from matching the row of a repeated prompt.
func isMatchedToOtherTurn(turns []Turn, turnIndex int, rows *transcript.Rows, promptIndex int) bool {
	stamp := rows.GetEntry(promptIndex).Stamp
	for i := range turns {
		other := &turns[i]
		if i != turnIndex && (other.PromptIndex == promptIndex || other.StartedAt != 0 && turns[turnIndex].StartedAt != stamp &&
			(other.StartedAt == stamp || i > turnIndex && other.StartedAt < stamp)) {
			return true
		}
		// A stopped turn's stamp is truncated to whole seconds.
		ownStamp := turns[turnIndex].StartedAt
		if (ownStamp == 0 || i > turnIndex && math.Floor(ownStamp) != stamp) && other.StartedAt != 0 && other.PromptIndex == NoIndex && math.Floor(other.StartedAt) == stamp {
			return true
		}
	}
	return false
}

func findStreamOfSend(turns []Turn, send *Turn, rows *transcript.Rows) int {
	if send.Stream != "" || send.PromptIndex == NoIndex {
		return NoIndex
	}
	for i := range turns {
		if t := &turns[i]; t.PromptKey == 0 && t.PromptIndex == NoIndex && FindPrompt(t, rows, false) == send.PromptIndex {
			return i
		}
	}
	return NoIndex
}
