package inflight

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

func newContext() Context {
	return Context{Now: 2, Rows: &transcript.Rows{}, Keys: &transcript.KeySequence{}, IsMatchable: func(string) bool { return true }}
}

func newEvent(kind event.StreamKind, seq int) *event.Stream {
	return &event.Stream{Kind: kind, Seq: seq, Text: "x", Detail: &event.StreamDetail{}}
}

func addSend(l *List, ctx Context) *Turn {
	return l.AddSend(&record.Message{ID: "m1", Content: record.Content{Text: "go"}}, record.Position{IsExact: true}, ctx)
}

func TestPhasesOfOneTurn(t *testing.T) {
	l, ctx := &List{}, newContext()
	turn := addSend(l, ctx)
	for _, step := range []struct {
		act      func()
		expected TurnPhase
	}{
		{turn.HideSend, Hidden},
		{func() { l.GetOrCreateTurn(record.Turn{Stream: "r1", Prompt: "go"}, ctx) }, Running},
		{func() { l.EndOtherTurns("", 1) }, Running},
		{func() { l.EndOtherTurns("", 3) }, Missed},
		{func() { turn.MarkAbsent(ctx.Rows) }, MissedAbsent},
		{func() { l.ConfirmRunning(turn, "go", nil, 2, ctx) }, MissedAbsent},
		{func() { l.ConfirmRunning(turn, "go", nil, 3, ctx) }, Running},
		{func() { l.EndTurn(turn, newEvent(event.Interrupted, 0), 5) }, Interrupted},
		{func() { l.EndInterruptions("r1", 6) }, Interrupted},
		{func() { l.EndInterruptions("", 6) }, Ended},
		{func() { turn.MarkAbsent(ctx.Rows) }, EndedAbsent},
		{l.HandleRewrite, Ended},
	} {
		step.act()
		require.Equal(t, step.expected, turn.Phase())
	}
	assert.Equal(t, record.Failed, turn.GetEnding())
	assert.Equal(t, 1, l.Len())
}

func TestNoPhaseLeadsBackFromATerminalEvent(t *testing.T) {
	for _, row := range transitions {
		if row.From >= Interrupted {
			assert.GreaterOrEqual(t, row.To, Ended, "%+v", row)
		}
	}
}

func TestEventsApplyOnceAndInOrder(t *testing.T) {
	turn := (&List{}).AddStream("r1", record.Position{}, newContext())
	for _, step := range []struct {
		kind     event.StreamKind
		seq      int
		expected ticket.Verdict
	}{
		{event.Token, 1, ticket.Applied},
		{event.Token, 1, ticket.Stale},
		{event.Token, 0, ticket.Applied},
		{event.Token, 4, ticket.Gap},
		// The same gap after a resume means that the server has lost the events.
		{event.Token, 4, ticket.Applied},
		{event.Done, 4, ticket.Applied},
	} {
		assert.Equal(t, step.expected, turn.AdmitEvent(newEvent(step.kind, step.seq), true), "%+v", step)
	}
}

func TestOnlyANewEventResetsTheBackoff(t *testing.T) {
	l := &List{}
	turn := l.AddStream("r1", record.Position{}, newContext())
	failAfter := func(e *event.Stream) int {
		l.EndBackoff()
		_, isOpened := turn.OpenLink()
		require.True(t, isOpened)
		turn.AdmitEvent(e, true)
		return turn.HandleDisconnect()
	}
	assert.Equal(t, 250, failAfter(newEvent(event.Token, 1)))
	assert.Equal(t, 500, failAfter(newEvent(event.Other, 0)))
	assert.Equal(t, 1000, failAfter(newEvent(event.Token, 1)))
	assert.Equal(t, 250, failAfter(newEvent(event.Token, 2)))
	_, isOpened := turn.OpenLink()
	assert.False(t, isOpened)
	assert.True(t, turn.IsReconnecting())
}

func TestJoinKeepsThePromptKeyOfTheSendAndTheAnswerOfTheStream(t *testing.T) {
	l, ctx := &List{}, newContext()
	send := addSend(l, ctx)
	streamed := l.AddStream("r1", record.Position{}, ctx)
	pushToken(streamed, "hi")
	promptKey := send.PromptKey()
	l.JoinTurns(send, streamed)
	assert.Equal(t, []*Turn{send}, l.Turns())
	assert.Equal(t, []int{promptKey, streamed.AnswerKey()}, []int{send.PromptKey(), send.AnswerKey()})
	assert.Equal(t, []record.Segment{{Text: "hi"}}, listSegments(send))
	assert.Equal(t, Running, send.Phase())
}

func TestStopRequestWaitsForTheStream(t *testing.T) {
	turn := addSend(&List{}, newContext())
	turn.RequestStop()
	assert.False(t, turn.TakeStopRequest())
	turn.AcceptSend("r1", "", 100, 3)
	assert.Equal(t, []bool{true, false}, []bool{turn.TakeStopRequest(), turn.TakeStopRequest()})
}
