package inflight

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Origin is the result of GetOrCreateTurn.
type Origin uint8

// The origins.
const (
	// Existing means that the stream already had a turn.
	Existing Origin = iota
	// FromSend means that a posted send was identified with the stream.
	FromSend
	// Created means that a turn was added.
	Created
)

// GetOrCreateTurn returns the turn of a stream that a read or a stored record describes as known.
func (l *List) GetOrCreateTurn(known record.Turn, ctx Context) (*Turn, Origin) {
	known.StartedAt = transcript.ConvertToSeconds(known.StartedAt)
	if known.Continues {
		known.Prompt, known.Attachments = "", nil
	}
	t, origin := l.FindByStream(known.Stream), Existing
	if t == nil {
		if t, origin = l.findSendOfStream(&known, ctx), FromSend; t != nil {
			t.phase.applyTrigger(streamIdentified)
			t.record.Stream, t.record.StartedAt, t.beganAt = known.Stream, known.StartedAt, ctx.Now
		} else {
			t, origin = l.insertTurn(known, known.Prompt != "" || len(known.Attachments) > 0, ctx), Created
		}
		l.markChanged(t)
	}
	if t.record.StartedAt == 0 {
		t.record.StartedAt = known.StartedAt
	}
	if t.MergeRecord(known); t.promptKey == 0 && known.Prompt != "" && !t.record.Continues {
		t.record.Prompt, t.record.Attachments, t.promptKey = known.Prompt, known.Attachments, ctx.Keys.AllocateKey()
		t.record.ByAgent = known.ByAgent
	}
	l.SortTurns()
	return t, origin
}

// MarkRestored dates a turn that came from a record. isFromStorage means that the record predates this page,
// so the turn's terminal event may be older than any read.
func (t *Turn) MarkRestored(isFromStorage bool, now ticket.Moment) {
	if t.endedAt = now; isFromStorage {
		t.beganAt, t.earliestAt = beforeLoad, beforeLoad
	}
}

// ConfirmRunning records that a read which began at beganAt reports t as running with this prompt.
// page is that read's page, or nil.
func (l *List) ConfirmRunning(t *Turn, prompt string, page *event.Page, beganAt ticket.Moment, ctx Context) {
	if beganAt >= t.endedAt && t.phase.applyTrigger(reportedRunning) {
		t.endedByRead = false
	}
	t.reportedPrompt, t.reportedAt, t.reportedTotal = prompt, ctx.Now, ctx.Rows.Total()
	if t.earliestAt = min(t.earliestAt, beganAt); page == nil {
		return
	}
	if page.Total >= 0 {
		t.reportedTotal = page.Total
	}
	if end := page.Offset + page.Count; end >= page.Total && !t.record.IsExact && !t.IsMatched() {
		if t.promptKey == 0 && match.IsAnswerStoredBefore(ctx.Rows, t.record.StartedAt, end) {
			t.record.Position = record.Position{MinIndex: end, IsExact: true}
		} else {
			t.record.Position = match.FindRunningPosition(ctx.Rows, t.record.StartedAt, end)
		}
		l.markChanged(t)
	}
}

// EndInterruptions ends the Interrupted phase of every turn but that of runningStream, on the evidence of a
// read that began at beganAt. It reports whether any turn now needs the newest rows.
func (l *List) EndInterruptions(runningStream string, beganAt ticket.Moment) (hasEnded bool) {
	for _, t := range l.turns {
		if t.phase == Interrupted && t.record.Stream != runningStream && beganAt >= t.endedAt {
			hasEnded, t.endedAt = t.phase.applyTrigger(reportedOver), beganAt
		}
	}
	return hasEnded
}

// EndOtherTurns makes Missed every Running turn, but that of runningStream, that started before a read which
// began at beganAt. It returns their number.
func (l *List) EndOtherTurns(runningStream string, beganAt ticket.Moment) (missedCount int) {
	for _, t := range l.turns {
		if t.phase == Running && t.record.Stream != runningStream && t.beganAt <= beganAt {
			t.phase.applyTrigger(reportedOver)
			t.endedAt, t.endedByRead = beganAt, true
			missedCount++
		}
	}
	return missedCount
}

// EndSupersededTurns makes Missed every Running turn that started before another. It returns their number.
func (l *List) EndSupersededTurns(now ticket.Moment) (missedCount int) {
	latestStamp := 0.0
	for _, t := range l.turns {
		if t.record.Stream != "" {
			latestStamp = max(latestStamp, t.record.StartedAt)
		}
	}
	for _, t := range l.turns {
		if t.record.StartedAt != 0 && t.record.StartedAt < latestStamp && t.MarkOver(now) {
			missedCount++
		}
	}
	return missedCount
}

// StartTurn records that the server has started t. It runs one turn at a time, so all Running turns
// but the latest become Missed. It returns their number.
func (l *List) StartTurn(t *Turn, now ticket.Moment) (missedCount int) {
	l.SortTurns()
	l.markChanged(t)
	if latest := l.FindInPhase(Running); latest != nil {
		return l.EndOtherTurns(latest.record.Stream, now)
	}
	return 0
}
