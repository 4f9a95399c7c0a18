package transition_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/transition"
)

func TestOnlyAListedTriggerChangesTheState(t *testing.T) {
	table := transition.Table[uint8, uint8]{{0, 7, 1}, {1, 8, 2}, {1, 7, 3}}
	var state uint8
	assert.False(t, table.ApplyTrigger(&state, 8))
	assert.Equal(t, uint8(0), state)
	assert.True(t, table.ApplyTrigger(&state, 7))
	assert.Equal(t, uint8(1), state)
	assert.True(t, table.ApplyTrigger(&state, 7))
	assert.Equal(t, uint8(3), state)
}
