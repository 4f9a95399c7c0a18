package state_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

func TestOnlyTheNextTokenOfARunIsRepeated(t *testing.T) {
	m := state.New()
	push := func(seq int) []effect.Effect {
		effects, err := m.Step(&event.Stream{Conversation: "a", Stream: "r1", Seq: seq, Text: "a"})
		require.NoError(t, err)
		return effects
	}
	assert.False(t, m.RepeatToken("a", 1), "no token yet")
	push(1)
	assert.False(t, m.RepeatToken("a", 2), "the first token made a segment")
	push(2)
	assert.False(t, m.RepeatToken("a", 2), "a replay")
	assert.False(t, m.RepeatToken("a", 4), "a gap")
	assert.True(t, m.RepeatToken("a", 3))
	assert.True(t, m.RepeatToken("a", 0), "no sequence number")
	assert.IsType(t, &effect.TokenAppended{}, push(4)[0], "the cursor has moved")

	_, err := m.Step(&event.Inspect{})
	require.NoError(t, err)
	assert.False(t, m.RepeatToken("a", 5), "another event came between")
}
