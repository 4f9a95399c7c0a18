package inflight

import (
	"cmp"
	"slices"

	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// DropHiddenSends removes the Hidden turns. Call it before a new send, from which they could not be distinguished.
func (l *List) DropHiddenSends() {
	l.turns = slices.DeleteFunc(l.turns, func(t *Turn) bool { return t.phase == Hidden })
}

// AddSend adds the turn of msg, whose prompt is expected at position.
func (l *List) AddSend(msg *record.Message, position record.Position, ctx Context) *Turn {
	known := record.Turn{Prompt: msg.Text, WireText: msg.WireText, PromptID: msg.PromptID, Position: position}
	for _, file := range msg.Files {
		known.Attachments = append(known.Attachments, file.Name)
	}
	t := l.insertTurn(known, true, ctx)
	t.messageID, t.lastStamp = msg.ID, msg.LastStamp
	return t
}

// AttachMessage links msg, which another page posted, to a known turn that it may have started.
// It reports whether there is one.
func (l *List) AttachMessage(msg *record.Message) bool {
	for _, t := range l.turns {
		if evidence := t.GetEvidence(); t.messageID == "" && t.record.SendKey == "" && match.IsTurnOfSend(&evidence, msg) {
			t.messageID = msg.ID
			return true
		}
	}
	return false
}

// ReassignStream handles a send that was wrongly identified with t's stream. It detaches the message from t,
// and returns another send with the same text that must be joined with t, or nil.
func (l *List) ReassignStream(t *Turn, ctx Context) *Turn {
	t.messageID = ""
	send := l.findSendOfStream(&record.Turn{Prompt: t.record.WireText, StartedAt: t.record.StartedAt}, ctx)
	if send != nil {
		send.record.StartedAt = t.record.StartedAt
	}
	return send
}

func (l *List) findSendOfStream(known *record.Turn, ctx Context) *Turn {
	if known.Continues {
		return nil
	}
	evidence := l.ListEvidence(ctx.IsMatchable)
	for i := range evidence {
		// Two message ids decide.
		if t := &evidence[i]; t.Stream == "" && t.PromptID != "" && known.PromptID != "" {
			if t.PromptID == known.PromptID {
				return l.turns[i]
			}
			t.IsExcluded = true
		}
	}
	if index := match.FindSendOfStream(evidence, ctx.Rows, known.Prompt, known.StartedAt); index != match.NoIndex {
		return l.turns[index]
	}
	return nil
}

// AcceptSend gives t the ids and the start stamp, unless zero, of the server's reply.
func (t *Turn) AcceptSend(stream, turnID string, startedAt float64, now ticket.Moment) {
	if t.phase.applyTrigger(streamIdentified) {
		t.beganAt = now
	}
	t.record.Stream, t.record.TurnID, t.messageID = stream, turnID, ""
	t.record.StartedAt = cmp.Or(transcript.ConvertToSeconds(startedAt), t.record.StartedAt)
}

// ConfirmSend records that a read has found t's send, whose request failed at failedAt.
func (l *List) ConfirmSend(t *Turn, failedAt ticket.Moment, rows *transcript.Rows) {
	t.messageID = ""
	if t.phase.applyTrigger(sendFoundStored) {
		t.endedAt, t.record.StartedAt = failedAt, rows.GetEntry(t.promptIndex).Stamp
	} else if t.record.Stream != "" {
		l.markChanged(t)
	}
}

// JoinTurns makes one turn of send and of streamed, which was created for its stream before the server's
// reply. It removes streamed. If that is matched, send takes its match, and the caller must update the row keys.
func (l *List) JoinTurns(send, streamed *Turn) {
	if streamed.IsMatched() {
		send.promptIndex = streamed.promptIndex
	}
	send.phase = streamed.phase
	send.phase.applyTrigger(positionLost)
	send.record.Stream, send.record.Ending, send.record.Error = streamed.record.Stream, streamed.record.Ending, streamed.record.Error
	send.MergeRecord(streamed.record)
	send.answer, send.answerKey, send.artifactRow, send.link = streamed.answer, streamed.answerKey, streamed.artifactRow, streamed.link
	own := send.timeline
	send.timeline = streamed.timeline
	send.lastStamp, send.earliestAt, send.wasAbsent = own.lastStamp, own.earliestAt, own.wasAbsent
	// A turn with no prompt is positioned after the loaded rows, which may already contain its prompt.
	if streamed.record.IsExact && (streamed.promptKey != 0 || !send.record.IsExact) {
		send.record.Position = streamed.record.Position
	}
	l.RemoveTurn(streamed)
}

// SplitSend inserts, before t, a Sending turn for t's message. It is for a turn that is replaced by its
// stored copy before the server has answered the send.
func (l *List) SplitSend(t *Turn, keys *transcript.KeySequence) {
	send := &Turn{
		record: record.Turn{
			Prompt: t.record.Prompt, WireText: t.record.WireText, Attachments: t.record.Attachments, Position: t.record.Position, PromptID: t.record.PromptID,
		},
		messageID: t.messageID, promptKey: t.promptKey, answerKey: keys.AllocateKey(), promptIndex: t.promptIndex,
		timeline: timeline{beganAt: t.beganAt},
	}
	send.id = send.answerKey
	l.turns = slices.Insert(l.turns, slices.Index(l.turns, t), send)
}
