package persist_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/record"
)

func TestKeysHaveTheStoredFormat(t *testing.T) {
	assert.Equal(t, "message/t1.2/", persist.FormatKey(persist.Message, "t1.2"))
	assert.Equal(t, "turn/r1/0000000012-0000000003-9/", persist.FormatChunkKey(&record.Chunk{Stream: "r1", From: 9, To: 12}, 3))
	kind, id := persist.ParseKey(persist.FormatKey(persist.Note, "a/b"))
	assert.Equal(t, []string{"note", "a/b"}, []string{string(kind), id})
}

func TestTimerMovesOnlyForward(t *testing.T) {
	var s persist.Scheduler
	var delays []int
	for _, deadline := range []persist.Deadline{persist.Batched, persist.Batched, persist.Immediate, persist.NextTask} {
		s.RequireFlush(deadline)
		if delayMs, isDue := s.TakeTimer(); isDue {
			delays = append(delays, delayMs)
		}
	}
	assert.Equal(t, []int{1000, 0}, delays)
}

func TestErasuresAreFlushedOnce(t *testing.T) {
	var s persist.Scheduler
	for _, id := range []string{"a", "b", "a"} {
		s.EraseConversation(id)
	}
	s.CancelErasure("b")
	assert.Equal(t, []string{"a"}, s.BeginFlush())
	assert.Empty(t, s.BeginFlush())
}

func TestDirtyKeysKeepTheirFirstOrder(t *testing.T) {
	var tracker persist.Tracker
	for _, key := range []string{"b", "a", "c", "b"} {
		tracker.MarkDirty(key)
	}
	tracker.MarkClean("c")
	keys, _ := tracker.TakeDirty()
	assert.Equal(t, []string{"b", "a"}, keys)
	assert.False(t, tracker.HasDirtyKeys())
}

func TestUpdateFilesReturnsTheDifference(t *testing.T) {
	var tracker persist.Tracker
	tracker.UpdateFiles([]record.File{{ID: "a"}, {ID: "b"}, {ID: "moved"}}, nil, nil)
	removed, added := tracker.UpdateFiles([]record.File{{ID: "b"}, {ID: "c"}}, []record.File{{ID: "moved"}}, nil)
	assert.Equal(t, [][]string{{"a"}, {"c"}}, [][]string{removed, added})
	removed, _ = tracker.UpdateFiles([]record.File{{ID: "b"}, {ID: "c"}}, nil, []record.File{{ID: "moved"}})
	assert.Equal(t, []string{"moved"}, removed)
}
