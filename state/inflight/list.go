package inflight

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// maxRetired bounds the retired streams that are remembered.
const maxRetired = 64

// List holds one conversation's turns in start order, with unanswered sends last. The zero value is empty.
type List struct {
	turns []*Turn
	// retiredStreams lists the latest streams whose replays must change nothing.
	retiredStreams []string
	changedStreams []string
}

// Context is what creating a turn needs from outside the package. It is not retained.
type Context struct {
	Now  ticket.Moment
	Rows *transcript.Rows
	Keys *transcript.KeySequence
	// IsMatchable reports whether a turn may be taken for the message with this id by its text.
	IsMatchable func(messageID string) bool
}

// Turns returns the turns in order. The caller must not modify the slice, or keep it across a change.
func (l *List) Turns() []*Turn { return l.turns }

// Len returns the number of turns.
func (l *List) Len() int { return len(l.turns) }

// HasTurn reports whether t is still in the list.
func (l *List) HasTurn(t *Turn) bool { return slices.Contains(l.turns, t) }

// IsLast reports whether t is the last turn.
func (l *List) IsLast(t *Turn) bool { return t == l.turns[len(l.turns)-1] }

// IsRetired reports whether the turn of stream has been retired in this tab.
func (l *List) IsRetired(stream string) bool { return slices.Contains(l.retiredStreams, stream) }

// IsBusy reports whether a turn is starting or running.
func (l *List) IsBusy() bool { return l.FindInPhase(Sending) != nil || l.FindInPhase(Running) != nil }

// PreemptTurns records that Send now stops the turns that are starting or running.
func (l *List) PreemptTurns() {
	for _, t := range l.turns {
		if t.phase == Sending || t.phase == Running {
			if t.record.Preempted = true; t.record.Stream != "" {
				l.markChanged(t)
			}
		}
	}
}

// AwaitsCopy reports whether any turn waits for a read of its stored copy.
func (l *List) AwaitsCopy() bool { return slices.ContainsFunc(l.turns, (*Turn).AwaitsCopy) }

// FindByStream returns the turn of stream, or nil.
func (l *List) FindByStream(stream string) *Turn {
	for _, t := range l.turns {
		if t.record.Stream == stream && stream != "" {
			return t
		}
	}
	return nil
}

// FindByMessage returns the turn of the send with this id, or nil.
func (l *List) FindByMessage(messageID string) *Turn {
	for _, t := range l.turns {
		if t.messageID == messageID {
			return t
		}
	}
	return nil
}

// FindInPhase returns the last turn in phase, or nil.
func (l *List) FindInPhase(phase TurnPhase) *Turn {
	for i := len(l.turns) - 1; i >= 0; i-- {
		if l.turns[i].phase == phase {
			return l.turns[i]
		}
	}
	return nil
}

// ListEvidence returns the input of match.Assign, in the order of Turns.
func (l *List) ListEvidence(isMatchable func(messageID string) bool) []match.Turn {
	evidence := make([]match.Turn, len(l.turns))
	for i, t := range l.turns {
		evidence[i] = t.GetEvidence()
		evidence[i].IsExcluded = t.messageID != "" && !isMatchable(t.messageID)
	}
	return evidence
}

// TakeChangedStreams returns the streams whose record has changed or must be deleted since the last call.
func (l *List) TakeChangedStreams() []string {
	changed := l.changedStreams
	l.changedStreams = nil
	return changed
}

func (l *List) markChanged(t *Turn) { l.changedStreams = append(l.changedStreams, t.record.Stream) }

// insertTurn adds a turn. One that the server is running goes before the sends that it has not answered.
func (l *List) insertTurn(known record.Turn, hasPrompt bool, ctx Context) *Turn {
	t := &Turn{record: known, promptIndex: match.NoIndex, artifactRow: max(ctx.Rows.Total(), known.MinIndex)}
	t.beganAt, t.earliestAt = ctx.Now, ctx.Now
	switch {
	case known.Stream == "":
		t.phase = Sending
	case known.Ending == record.NotEnded:
		t.phase = Running
	case known.Ending == record.Missed:
		t.phase, t.record.Ending = Missed, record.NotEnded
	default:
		t.phase = Ended
	}
	index := len(l.turns)
	if hasPrompt {
		t.promptKey = ctx.Keys.AllocateKey()
		for known.Stream != "" && index > 0 && l.turns[index-1].record.Stream == "" {
			index--
		}
	}
	t.answerKey = ctx.Keys.AllocateKey()
	t.id = t.answerKey
	l.turns = slices.Insert(l.turns, index, t)
	return t
}

// AddStream adds a turn that is known only from an event of its stream.
func (l *List) AddStream(stream string, position record.Position, ctx Context) *Turn {
	t := l.insertTurn(record.Turn{Stream: stream, Position: position}, false, ctx)
	l.markChanged(t)
	return t
}

// RemoveTurn drops t from this tab. Its record stays, and its stream can bring it back.
func (l *List) RemoveTurn(t *Turn) {
	l.turns = slices.DeleteFunc(l.turns, func(other *Turn) bool { return other == t })
}

// RetireStream records that the removed turn t is gone for good, so that its record is deleted.
func (l *List) RetireStream(t *Turn) {
	if t.record.Stream != "" {
		l.retiredStreams = append(l.retiredStreams[max(len(l.retiredStreams)-maxRetired+1, 0):], t.record.Stream)
		l.markChanged(t)
	}
}

// SortTurns orders the turns by start stamp, with unanswered sends last. One with no stamp stays after its predecessor.
func (l *List) SortTurns() {
	if len(l.turns) < 2 {
		return
	}
	ranks, rank := map[*Turn]float64{}, 0.0
	for _, t := range l.turns {
		if rank = cmp.Or(t.record.StartedAt, rank); t.record.Stream == "" && t.messageID != "" {
			rank = math.Inf(1)
		}
		ranks[t] = rank
	}
	sort.SliceStable(l.turns, func(i, j int) bool { return ranks[l.turns[i]] < ranks[l.turns[j]] })
}

// SetTodos records the task list that t has reported.
func (l *List) SetTodos(t *Turn, json string) {
	t.record.Todos = json
	l.markChanged(t)
}

// SetSendKey records the idempotency key, unless it is empty, of the send that started t. A page that takes that
// send over then knows its turn without a read.
func (l *List) SetSendKey(t *Turn, key string) {
	if key != "" && t.record.SendKey == "" {
		t.record.SendKey = key
		l.markChanged(t)
	}
}

// GetTodos returns the last task list that any turn has reported, or an empty string.
func (l *List) GetTodos() (json string) {
	for _, t := range l.turns {
		json = cmp.Or(t.record.Todos, json)
	}
	return json
}
