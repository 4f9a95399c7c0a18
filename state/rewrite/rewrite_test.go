package rewrite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/rewrite"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// buildTurns returns two turns, whose rows have the keys 1 to 4.
func buildTurns() *transcript.Transcript {
	var stored transcript.Transcript
	var keys transcript.KeySequence
	rows := []transcript.Row{
		{Role: transcript.User, Text: "q1"},
		{Role: transcript.Assistant, Text: "a1"},
		{Role: transcript.User, Text: "q2"},
		{Role: transcript.Assistant, Text: "a2"},
	}
	stored.SetTotal(len(rows))
	for i := range rows {
		stored.PutRow(transcript.NewPage(0, rows), i, 1, &keys)
	}
	return &stored
}

func TestVerifyKeepsAllThatTheUserHasNotSeen(t *testing.T) {
	const refused = -1
	end := rewrite.End{PromptKey: 3, RowKey: 4}
	for name, tc := range map[string]struct {
		kind          event.RewriteKind
		key           int
		seenEnd       rewrite.End
		expectedCount int
	}{
		"undo of the last turn":            {event.Undo, 3, end, 2},
		"undo of an earlier turn":          {event.Undo, 1, end, refused},
		"undo of a turn that is gone":      {event.Undo, 9, end, refused},
		"undo after another prompt":        {event.Undo, 1, rewrite.End{PromptKey: 1, RowKey: 2}, refused},
		"undo after another answer":        {event.Undo, 3, rewrite.End{PromptKey: 3, RowKey: 9}, refused},
		"undo of a turn just stored":       {event.Undo, 3, rewrite.End{PromptKey: 3}, 2},
		"edit of an earlier prompt":        {event.EditPrompt, 1, end, 0},
		"regenerate at the answer":         {event.Regenerate, 4, end, 3},
		"regenerate at the prompt":         {event.Regenerate, 3, end, 3},
		"regenerate of an earlier turn":    {event.Regenerate, 2, end, refused},
		"clear":                            {event.Clear, 3, end, 0},
		"clear before the last turn":       {event.Clear, 2, end, refused},
		"fork, whatever has changed since": {event.Fork, 2, rewrite.End{}, 2},
		"fork at a row that is gone":       {event.Fork, 9, end, refused},
	} {
		operation := rewrite.BeginOperation(tc.kind, tc.key, tc.seenEnd, "")
		keepCount, isUnchanged := operation.VerifyTarget(&buildTurns().Rows, end)
		if !isUnchanged {
			keepCount = refused
		}
		assert.Equal(t, tc.expectedCount, keepCount, name)
	}
}

func TestUndoOfAnUnstoredTurnKeepsEveryStoredRow(t *testing.T) {
	end := rewrite.End{PromptKey: 9, RowKey: 4, PromptKeys: []int{3, 9}}
	operation := rewrite.BeginOperation(event.Undo, 9, end, "")
	keepCount, isUnchanged := operation.VerifyTarget(&buildTurns().Rows, end)
	assert.True(t, isUnchanged)
	assert.Equal(t, 4, keepCount)
}

func TestALostReplyIsDecidedOnlyByAReadOfTheLastRow(t *testing.T) {
	stored := buildTurns()
	operation := rewrite.BeginOperation(event.Undo, 3, rewrite.End{}, "")
	operation.MarkRequested(&stored.Rows, 2, 7, "")
	operation.MarkUnconfirmed("timeout")
	assert.Equal(t, effect.PendingRewrite{State: effect.Unconfirmed, Key: 3}, operation.Pending())
	assert.Equal(t, 2, operation.GetRemovedCount())
	checkApplied := func() [2]bool {
		outcome, isDecided := operation.CheckOutcome(&stored.Rows)
		return [2]bool{outcome == effect.RewriteDone, isDecided}
	}
	assert.Equal(t, [2]bool{false, true}, checkApplied())
	stored.InvalidateRows(2)
	assert.Equal(t, [2]bool{false, false}, checkApplied())
	stored.SetTotal(2)
	assert.Equal(t, [2]bool{true, true}, checkApplied())
}
