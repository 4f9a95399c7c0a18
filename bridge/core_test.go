package bridge

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/bridge/frame"
	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

func TestReplayDoesWhatTheMachineDoes(t *testing.T) {
	frames := [][]byte{{}}
	for _, e := range event.All {
		frames = append(frames, EncodeEvent(e))
	}
	machine, seen := state.New(), 0
	for actual := range ReplayFrames(slices.Values(frames)) {
		if seen++; seen == 1 {
			require.ErrorIs(t, actual.Err, frame.ErrMalformed)
			continue
		}
		e := event.All[seen-2]
		expected := Replayed{Event: e}
		machine.Trace(func(decision effect.Decision) { expected.Decisions = append(expected.Decisions, decision) })
		expected.Effects, expected.Err = machine.Step(e)
		assert.Equal(t, expected, actual)
	}
	assert.Equal(t, len(frames), seen)
}

func TestAMalformedFrameIsRefused(t *testing.T) {
	var actual, expected frame.Writer
	NewCore().HandleFrame(nil, &actual)
	expected.WriteRefusal("bad-frame", frame.ErrMalformed.Error())
	assert.Equal(t, expected, actual)
}

// Whatever the bytes, neither the codec nor the machine panics, and there is a reply.
func FuzzHandleFrame(f *testing.F) {
	for _, e := range event.All {
		f.Add(EncodeEvent(e))
	}
	f.Fuzz(func(t *testing.T, request []byte) {
		var reply frame.Writer
		NewCore().HandleFrame(request, &reply)
		require.NotEmpty(t, reply.Bytes)
	})
}
