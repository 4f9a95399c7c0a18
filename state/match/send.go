package match

import (
	"cmp"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// FindSendOfStream returns the index in turns of the posted send that a newly reported running turn is, or
// NoIndex. A stream that was unknown until now is at that send's position, so the text makes two matches.
func FindSendOfStream(turns []Turn, rows *transcript.Rows, prompt string, startedAt float64) int {
	found := NoIndex
	for i := range turns {
		t := &turns[i]
		if t.Stream != "" || t.IsExcluded || startedAt != 0 && startedAt <= t.LastStamp || !t.hasText(prompt) || t.hasOtherFiles(prompt) {
			continue
		}
		index := t.PromptIndex
		if index == NoIndex || index >= rows.Total() {
			index = FindPrompt(t, rows, false)
		}
		// If the send was stored before startedAt, the running turn only repeats its text.
		if index != NoIndex && !isMatchedToOtherTurn(turns, i, rows, index) && IsStoredBefore(rows.GetEntry(index), startedAt) {
			continue
		}
		// Of two such sends, the one with a stored prompt is preferred.
		if found == NoIndex || t.PromptIndex != NoIndex && turns[found].PromptIndex == NoIndex {
			found = i
		}
	}
	return found
}

// IsTurnOfSend reports whether t, whose prompt may be masked, can have been started by msg.
func IsTurnOfSend(t *Turn, msg *record.Message) bool {
	if t.PromptID != "" && msg.PromptID != "" {
		return t.PromptID == msg.PromptID
	}
	send := Turn{Turn: record.Turn{WireText: cmp.Or(msg.WireText, msg.Text)}}
	return t.StartedAt > msg.LastStamp && t.hasPromptVariant(func(own string) bool { return send.hasText(own) && !send.hasOtherFiles(own) })
}

// IsMatchRefuted reports whether the start stamp that t has just been given contradicts its match by position and text.
func IsMatchRefuted(t *Turn, rows *transcript.Rows) bool {
	if t.PromptIndex == NoIndex || t.PromptIndex == t.findPromptByID(rows) {
		return false
	}
	row := getStampedEntry(rows, t.PromptIndex)
	return IsStoredBefore(row, t.StartedAt) || row.IsVerified() && FindPrompt(t, rows, false) != t.PromptIndex
}

// FailedSend describes a send whose request failed without showing whether it started a turn.
type FailedSend struct {
	// FailedAt is zero for a send that has already been declared unsent.
	FailedAt ticket.Moment
	// IsBusyRefusal means that the server refused it because a turn was running.
	IsBusyRefusal bool
	// IsInherited means that another page made it, possibly after the loaded rows were read.
	IsInherited bool
	// HasRunningTurn means that some turn of the conversation is running.
	HasRunningTurn bool
}

// SendVerdict is the result of CheckSend.
type SendVerdict uint8

// The verdicts on a failed send.
const (
	SendUndecided SendVerdict = iota
	SendFound
	SendNotFound
)

// CheckSend decides whether the failed send of t reached the server. readBeganAt, unless zero, is when
// the read began that has just returned the newest rows.
func CheckSend(t *Turn, send FailedSend, rows *transcript.Rows, readBeganAt ticket.Moment) SendVerdict {
	if t.Stream != "" || t.PromptIndex != NoIndex && t.PromptIndex == t.findPromptByID(rows) {
		return SendFound
	}
	if t.PromptIndex != NoIndex {
		// A refusal concerns the latest turn, so an earlier one with the same text is not this send.
		isSuperseded := send.IsBusyRefusal && (send.HasRunningTurn || HasLaterPrompt(rows, t.PromptIndex, t.StartedAt))
		isOutdated := (send.IsInherited || send.IsBusyRefusal) && readBeganAt < send.FailedAt
		if !isSuperseded && !isOutdated && rows.GetEntry(t.PromptIndex).IsVerified() {
			return SendFound
		}
	}
	if send.FailedAt != 0 && readBeganAt >= send.FailedAt && t.isSearchComplete(rows) {
		return SendNotFound
	}
	return SendUndecided
}

// isSearchComplete reports whether every row that could be the turn's prompt is verified.
func (t *Turn) isSearchComplete(rows *transcript.Rows) bool {
	end := rows.GetEndIndex()
	return rows.FindUnverified(GetSearchStartIndex(rows, t.Position, t.StartedAt), end) == end
}
