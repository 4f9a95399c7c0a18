package inflight

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
)

func listSegments(t *Turn) []record.Segment { return t.GetSegments(0, t.SegmentCount()) }

func pushToken(t *Turn, text string) {
	t.answer.cursor++
	t.ApplyEvent(&event.Stream{Kind: event.Token, Text: text})
}

func requireChunk(t *testing.T, turn *Turn) *record.Chunk {
	chunk, _ := turn.TakeChunk()
	require.NotNil(t, chunk)
	return chunk
}

func TestTokensThatSplitACharacter(t *testing.T) {
	const high, low = "\xed\xa0\xbd", "\xed\xb9\x82"
	for _, test := range [][3]string{
		{high, low, "🙂"},
		{"ok " + high, low + "!", "ok 🙂!"},
		{low, high, low + high},
		{high, "abc", high + "abc"},
		{"한", "한", "한한"},
	} {
		var live, restored Turn
		for _, token := range test[:2] {
			pushToken(&live, token)
			require.True(t, restored.RestoreChunk(requireChunk(t, &live)))
		}
		assert.Equal(t, []record.Segment{{Text: test[2]}}, listSegments(&live))
		assert.Equal(t, listSegments(&live), listSegments(&restored))
	}
}

func TestAResultFindsItsCall(t *testing.T) {
	for name, test := range map[string]struct {
		calls    []record.Segment
		expected []int
	}{
		"by id":              {[]record.Segment{{ID: "a"}, {ID: "b"}, {ID: "b", Done: true}, {ID: "a", Done: true}}, []int{0, 1, 1, 0}},
		"by name, in order":  {[]record.Segment{{Name: "x"}, {Name: "x"}, {Name: "x", Done: true}, {Name: "x", Done: true}}, []int{0, 1, 0, 1}},
		"id on one side":     {[]record.Segment{{Name: "x"}, {ID: "a", Name: "y"}, {Name: "y", Done: true}, {ID: "b", Name: "x", Done: true}}, []int{0, 1, 1, 0}},
		"an id that returns": {[]record.Segment{{ID: "a", Done: true}, {ID: "a"}}, []int{0, 1}},
	} {
		var turn Turn
		for i, call := range test.calls {
			assert.Equal(t, test.expected[i], turn.answer.putCall(call), name)
		}
	}
}

func TestAResultKeepsWhatItDoesNotRepeat(t *testing.T) {
	began := record.Segment{Kind: record.Tool, ID: "a", Name: "x", Args: `{"path":"p"}`, Text: "preview"}
	for _, args := range []string{"", "{}"} {
		var turn Turn
		turn.answer.putCall(began)
		turn.answer.putCall(record.Segment{ID: "a", Args: args, Done: true})
		ended := began
		ended.Done = true
		assert.Equal(t, ended, turn.GetSegment(0))
	}
}

func TestSealingDoesNotFinishACall(t *testing.T) {
	var turn Turn
	turn.answer.putCall(record.Segment{ID: "a"})
	turn.answer.sealSegment()
	assert.False(t, turn.GetSegment(0).Done)
}

func TestOverlappingChunksOfTwoTabs(t *testing.T) {
	var first, second, restored Turn
	var chunks []*record.Chunk
	for i, token := range []string{"a", "b", "c", "d"} {
		pushToken(&first, token)
		pushToken(&second, token)
		chunks = append(chunks, requireChunk(t, []*Turn{&first, &second}[i%2]))
	}
	for _, next := range chunks {
		require.True(t, restored.RestoreChunk(next))
	}
	assert.Equal(t, []record.Segment{{Text: "abcd"}}, listSegments(&restored))
	assert.Equal(t, 4, restored.answer.cursor)
	unchanged, _ := restored.TakeChunk()
	assert.Nil(t, unchanged)

	pushToken(&restored, "e")
	assert.Equal(t, &record.Chunk{From: 4, To: 5, Count: 1, Parts: []record.Part{{Segment: record.Segment{Text: "e"}, Offset: 4}}}, requireChunk(t, &restored))
}

func TestAChunkThatDoesNotFitChangesNothing(t *testing.T) {
	for name, bad := range map[string]record.Chunk{
		"after a hole":    {From: 2, To: 3, Count: 1},
		"behind":          {Count: 1},
		"missing segment": {To: 2, Count: 1, Parts: []record.Part{{Index: 2}}},
		"negative index":  {To: 2, Count: 1, Parts: []record.Part{{Index: -1}}},
		"repeated index":  {To: 2, Count: 1, Parts: []record.Part{{}, {}}},
		"missing text":    {To: 2, Count: 1, Parts: []record.Part{{Offset: 3}}},
		"new with offset": {To: 2, Count: 2, Parts: []record.Part{{Index: 1, Offset: 1}}},
		"negative offset": {To: 2, Count: 1, Parts: []record.Part{{Offset: -1}}},
		"no segments":     {To: 2},
		"too many":        {To: 2, Count: 2},
	} {
		var turn Turn
		pushToken(&turn, "ab")
		assert.False(t, turn.RestoreChunk(&bad), name)
		assert.Equal(t, []record.Segment{{Text: "ab"}}, listSegments(&turn), name)
		assert.Equal(t, 1, turn.answer.cursor, name)
	}
}
