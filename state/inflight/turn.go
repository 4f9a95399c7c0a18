// Package inflight owns a conversation's live turns, each from its send until its stored copy is loaded:
// the TurnPhase, the answer's segments, the stream cursor and the state of the stream's connection.
package inflight

import (
	"cmp"

	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Turn is a prompt and its answer so far.
type Turn struct {
	// id is unique among all conversations, and never changes.
	id    int
	phase TurnPhase
	// record.Ending is the stream's terminal event. GetEnding gives the ending in any phase.
	record record.Turn
	// messageID is the send that is still in custody. Until that ends, a match is tentative.
	messageID string
	// answerKey and promptKey are row keys. promptKey is zero for a turn known only from its stream.
	promptKey, answerKey int
	promptIndex          int
	// artifactRow is the row under which the answer's files are indexed.
	artifactRow int
	answer      answer
	link        link
	timeline
	// hasStopRequest is a Stop that came before the stream id was known.
	hasStopRequest bool
	isSentHere     bool
}

// timeline orders a turn against reads.
type timeline struct {
	// lastStamp is the latest server timestamp that was known when the turn was sent.
	lastStamp float64
	// beganAt is when the turn was known to have started. Its terminal event is no older than earliestAt.
	beganAt, earliestAt, endedAt ticket.Moment
	// reportedAt is when a read last reported the turn as running, with reportedPrompt and reportedTotal rows.
	reportedAt     ticket.Moment
	reportedPrompt string
	reportedTotal  int
	// endedByRead is set when a read reports the turn as over before the stream's terminal event.
	endedByRead bool
	// wasAbsent is set by the first absent phase, and never cleared.
	wasAbsent bool
}

// beforeLoad is the moment of anything that happened before this page loaded.
const beforeLoad ticket.Moment = 1

// ID returns the number by which a note refers to the turn.
func (t *Turn) ID() int { return t.id }

// Phase returns the lifecycle state.
func (t *Turn) Phase() TurnPhase { return t.phase }

// Stream returns the stream id, or "" if it is not known.
func (t *Turn) Stream() string { return t.record.Stream }

// MessageID returns the id of the send that is still in custody, or "".
func (t *Turn) MessageID() string { return t.messageID }

// Prompt returns the prompt's text and the names of its attachments.
func (t *Turn) Prompt() (text string, attachments []string) {
	return t.record.Prompt, t.record.Attachments
}

// PromptKey returns the key of the prompt's row, or zero if the turn has none.
func (t *Turn) PromptKey() int { return t.promptKey }

// PromptIndex returns the index of the stored prompt, or match.NoIndex.
func (t *Turn) PromptIndex() int { return t.promptIndex }

// IsMatched reports whether the turn has a stored prompt.
func (t *Turn) IsMatched() bool { return t.promptIndex != match.NoIndex }

// AnswerKey returns the key of the answer's row.
func (t *Turn) AnswerKey() int { return t.answerKey }

// ArtifactRow returns the row under which the answer's files are indexed.
func (t *Turn) ArtifactRow() int { return t.artifactRow }

// Position returns where the stored prompt is expected.
func (t *Turn) Position() record.Position { return t.record.Position }

// StartedAt returns the server's start stamp in seconds, or zero.
func (t *Turn) StartedAt() float64 { return t.record.StartedAt }

// IsByAgent reports whether the agent began the turn.
func (t *Turn) IsByAgent() bool { return t.record.ByAgent }

// Todos returns the task list that the turn last reported, or an empty string.
func (t *Turn) Todos() string { return t.record.Todos }

// ErrorText returns the reason of a failed turn.
func (t *Turn) ErrorText() string { return t.record.Error }

// SegmentCount returns the number of segments in the answer.
func (t *Turn) SegmentCount() int { return len(t.answer.segments) }

// GetSegment returns a copy of one segment of the answer.
func (t *Turn) GetSegment(index int) record.Segment { return t.answer.getSegment(index) }

// GetSegments returns copies of the segments in [from, to).
func (t *Turn) GetSegments(from, to int) (segments []record.Segment) {
	for i := from; i < to; i++ {
		segments = append(segments, t.answer.getSegment(i))
	}
	return segments
}

// IsBehindRows reports whether the turn's stored rows have tool calls or a reply that its stream has not replayed yet.
// Hermes Agent stores each tool round while the turn runs.
func (t *Turn) IsBehindRows(rows *transcript.Rows) bool {
	roundCount, resultCount := 0, 0
	for i := t.promptIndex + 1; t.IsMatched() && i < rows.Total() && !rows.GetEntry(i).IsPrompt; i++ {
		switch row := rows.GetEntry(i); {
		// After a rewrite or a new id, only its stamp shows that an unverified row is this turn's.
		case !row.IsVerified() && (t.StartedAt() == 0 || row.Stamp < t.StartedAt()):
		// The turn is over, and its copy replaces it once that is verified.
		case !row.IsVerified() && row.IsFinalReply() && t.phase.AcceptsEvents():
			return true
		case row.Role == transcript.Tool:
			resultCount++
		case row.HasCalls:
			roundCount++
		}
	}
	missingCount := max(roundCount, resultCount)
	for i := 0; i < len(t.answer.segments) && missingCount > 0; i++ {
		if t.answer.segments[i].Kind == record.Tool {
			missingCount--
		}
	}
	return missingCount > 0
}

// HasAnswer reports whether there is a segment or an error to show.
func (t *Turn) HasAnswer() bool { return t.SegmentCount() > 0 || t.record.Error != "" }

// GetEnding returns how the turn ended.
func (t *Turn) GetEnding() record.Ending {
	if t.phase == Missed || t.phase == MissedAbsent {
		return record.Missed
	}
	return t.record.Ending
}

// AwaitsCopy reports whether the turn is over and a read must load its stored copy.
func (t *Turn) AwaitsCopy() bool {
	return (t.phase == Missed || t.phase == Interrupted || t.phase == Ended) && (!t.answer.isAuthoritative || t.record.Continues)
}

// IsInherited reports whether the turn began in another page.
func (t *Turn) IsInherited() bool { return t.earliestAt == beforeLoad }

// IsSentHere reports whether this page has posted the prompt.
func (t *Turn) IsSentHere() bool { return t.isSentHere }

// GetFinalBeganAt returns the BeganAt of a ticket for the rows that come with the terminal event. A journal
// can replay that event much later, so the rows are only as new as the turn.
func (t *Turn) GetFinalBeganAt() ticket.Moment {
	if t.endedByRead {
		return 0
	}
	return t.earliestAt
}

// GetEvidence returns the turn as package match reads it. IsExcluded is left to List.ListEvidence.
func (t *Turn) GetEvidence() match.Turn {
	evidence := match.Turn{
		Turn: t.record, ReportedPrompt: t.reportedPrompt, LastStamp: t.lastStamp, PromptKey: t.promptKey, PromptIndex: t.promptIndex,
		ReportedAt: t.reportedAt, ReportedTotal: t.reportedTotal, BeganAt: t.beganAt, EndedAt: t.endedAt,
		HasAnswer: t.HasAnswer(), IsUnanswered: t.messageID != "", WasAbsent: t.wasAbsent,
	}
	if evidence.Ending = t.GetEnding(); evidence.IsCutShort() || t.wasAbsent || evidence.Ending != record.NotEnded && (t.promptKey == 0 || t.record.PromptID != "") {
		for _, s := range t.answer.segments {
			if s.Kind == record.Text {
				evidence.AnswerTexts = append(evidence.AnswerTexts, string(s.text))
			}
		}
	}
	return evidence
}

// ToRecord returns the record to store. An interrupted turn is stored as running, so that a page which
// loads meanwhile follows the stream and learns of the interruption itself.
func (t *Turn) ToRecord() *record.Turn {
	stored := t.record
	if stored.Ending = t.GetEnding(); t.phase == Interrupted {
		stored.Ending, stored.Error = record.NotEnded, ""
	}
	return &stored
}

// SetWireText records the prompt as it was posted.
func (t *Turn) SetWireText(text string) { t.record.WireText, t.isSentHere = text, true }

// InheritSend marks the turn as another page's send, whose prompt is expected at position.
func (t *Turn) InheritSend(position record.Position) {
	t.record.Position, t.earliestAt = position, beforeLoad
}

// DetachMessage ends the turn's link to its message.
func (t *Turn) DetachMessage() { t.messageID = "" }

// HideSend takes the turn of a send that was declared unsent out of the view.
func (t *Turn) HideSend() { t.phase.applyTrigger(sendNotFound) }

// RequestStop makes TakeStopRequest return true once the turn is running.
func (t *Turn) RequestStop() { t.hasStopRequest = true }

// IsPreempted reports whether Send now has stopped the turn, in any tab.
func (t *Turn) IsPreempted() bool { return t.record.Preempted }

// MergeRecord takes from another description of the turn what its stream may not report.
func (t *Turn) MergeRecord(stored record.Turn) {
	t.record.Preempted = t.record.Preempted || stored.Preempted
	t.record.PromptID, t.record.AnswerID = cmp.Or(t.record.PromptID, stored.PromptID), cmp.Or(t.record.AnswerID, stored.AnswerID)
	t.record.Continues = t.record.Continues || stored.Continues && t.promptKey == 0
}

// TakeStopRequest reports, once, that a running turn must be cancelled.
func (t *Turn) TakeStopRequest() bool {
	isDue := t.hasStopRequest && t.phase == Running
	t.hasStopRequest = t.hasStopRequest && !isDue
	return isDue
}

// MatchPrompt matches the turn to the stored row at index, and returns the key that the row must take.
func (t *Turn) MatchPrompt(index int, rows *transcript.Rows) int {
	t.phase.applyTrigger(promptMatched)
	if t.promptIndex = index; t.promptKey == 0 {
		t.promptKey = rows.GetEntry(index).Key
	}
	return t.promptKey
}

// UnmatchPrompt undoes MatchPrompt. A turn known only from its stream has no prompt again.
func (t *Turn) UnmatchPrompt() {
	t.promptIndex = match.NoIndex
	if t.record.Prompt == "" && len(t.record.Attachments) == 0 {
		t.promptKey = 0
	}
}

// MarkAbsent makes the turn client-only, at the index where it would have been stored. It reports whether
// the phase or that index has changed.
func (t *Turn) MarkAbsent(rows *transcript.Rows) bool {
	start, isKnown := match.FindStartIndex(rows, t.record.StartedAt)
	if !t.phase.applyTrigger(copyNotFound) && (!isKnown || start >= t.record.MinIndex) {
		return false
	}
	t.wasAbsent = true
	if isKnown || !t.record.IsExact || t.record.MinIndex > rows.GetEndIndex() {
		t.record.MinIndex = start
	}
	return true
}

func (t *Turn) clearPosition() {
	t.record.Position = record.Position{}
	t.phase.applyTrigger(positionLost)
}
