package inflight

import (
	"cmp"
	"slices"

	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// PromptID returns the message id of the prompt, or an empty string.
func (t *Turn) PromptID() string { return t.record.PromptID }

// AnswerID returns the message id of the answer, or an empty string.
func (t *Turn) AnswerID() string { return t.record.AnswerID }

// IsIdentified is record.Turn.IsIdentified.
func (t *Turn) IsIdentified() bool { return t.record.IsIdentified() }

// IsContinuation reports whether the turn adds to the answer of the turn before it.
func (t *Turn) IsContinuation() bool { return t.record.Continues }

// SetPromptID records the prompt's message id, unless id is empty.
func (t *Turn) SetPromptID(id string) { t.record.PromptID = cmp.Or(id, t.record.PromptID) }

// SetAnswerID records the message id of t's answer, unless id is empty.
func (l *List) SetAnswerID(t *Turn, id string) {
	if id != "" && id != t.record.AnswerID {
		t.record.AnswerID = id
		l.markChanged(t)
	}
}

// MarkContinuation makes t a turn without a prompt, which adds to the answer of the turn before it.
func (l *List) MarkContinuation(t *Turn) {
	if !t.record.Continues {
		t.record.Continues, t.record.Prompt, t.record.Attachments = true, "", nil
		t.UnmatchPrompt()
		l.markChanged(t)
	}
}

// GetFirstSegment returns the first text or tool call of the answer, if there is one.
func (t *Turn) GetFirstSegment() (first record.Segment, exists bool) {
	for index := range t.answer.segments {
		if kind := t.answer.segments[index].Kind; kind == record.Text || kind == record.Tool {
			return t.answer.getSegment(index), true
		}
	}
	return first, false
}

// FindExtendedRow returns the index of the stored row that the continuation t streams again, whole, or match.NoIndex.
func (t *Turn) FindExtendedRow(rows *transcript.Rows) int {
	if !t.record.Continues {
		return match.NoIndex
	}
	return rows.FindMessage(t.record.AnswerID, rows.Total()-match.SearchRows)
}

// FindExtendedTurn returns the earlier turn whose answer the continuation t streams again, whole, or nil.
func (l *List) FindExtendedTurn(t *Turn) *Turn {
	if t.record.Continues && t.record.AnswerID != "" {
		for _, earlier := range slices.Backward(l.turns[:slices.Index(l.turns, t)]) {
			if earlier.record.AnswerID == t.record.AnswerID {
				return earlier
			}
		}
	}
	return nil
}

// IsExtended reports whether a later turn shows t's answer as part of its own.
func (l *List) IsExtended(t *Turn) bool {
	return t.record.AnswerID != "" && slices.ContainsFunc(l.turns, func(later *Turn) bool {
		return later.SegmentCount() > 0 && l.FindExtendedTurn(later) == t
	})
}

// SetAnswerKey replaces the key of the answer's row.
func (t *Turn) SetAnswerKey(key int) { t.answerKey = key }

// MarkOver makes the Running turn t Missed, on evidence other than a read. It reports whether t was Running.
func (t *Turn) MarkOver(now ticket.Moment) bool {
	if t.phase != Running {
		return false
	}
	t.endedAt, t.endedByRead = now, true
	return t.phase.applyTrigger(reportedOver)
}
