package demo

import (
	"maps"
	"net/http"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSeededConversations(t *testing.T) {
	c := newTestClient(t, instantAgent)
	listed := c.listSessions()
	require.Equal(t, []string{"cache", "cache-fork", "cache-subagent", "long", "migration-3", "retry"}, slices.Sorted(maps.Keys(listed)))
	assert.Len(t, c.readRows("long"), 10_000)
	assert.Subset(t, listed["cache-fork"], object{"session_source": "fork", "parent_session_id": "cache"})
	assert.Subset(t, listed["cache-subagent"], object{"relationship_type": "child_session", "_parent_lineage_tip_id": "cache"})
	assert.Subset(t, listed["migration-3"], object{"_lineage_root_id": "migration-1", "_compression_segment_count": 3.0})
	assert.Equal(t, "migration-3", c.readSession("migration-1")["continuation_session_id"])
	assert.Equal(t, http.StatusBadRequest, c.getStatus("chat/start", object{"session_id": "cache-subagent", "message": "hi"}))
}

func TestCompressionInATurnRotatesTheID(t *testing.T) {
	c := newTestClient(t, instantAgent)
	before := c.readRows("cache")
	frames := c.readFrames(c.startTurn("cache", "rotate"))

	next := getString(frames["compressed"], "new_session_id")
	require.NotEqual(t, "cache", next)
	assert.Equal(t, "cache", frames["compressed"]["old_session_id"])
	assert.Equal(t, next, frames["done"]["session"].(object)["session_id"])
	assert.Subset(t, c.readSession("cache"), object{"continuation_session_id": next, "pre_compression_snapshot": true, "active_stream_id": nil})
	assert.Equal(t, before, c.readRows("cache"))
	assert.Len(t, c.readRows(next), len(before)+2)

	listed := c.listSessions()
	assert.NotContains(t, listed, "cache")
	assert.Subset(t, listed[next], object{"_lineage_root_id": "cache", "_lineage_tip_id": next, "parent_session_id": "cache"})
	assert.Equal(t, next, listed["cache-subagent"]["_parent_lineage_tip_id"])
}

func TestDeletingContinuationListsItsSnapshot(t *testing.T) {
	c := newTestClient(t, instantAgent)
	c.callAPI("session/delete", object{"session_id": "migration-3"})
	assert.Equal(t, "migration-2", c.readSession("migration-1")["continuation_session_id"])
	assert.Contains(t, c.listSessions(), "migration-2")
}

func TestManualCompression(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the clock here is simulated
		c := newTestClient(t, instantAgent)
		before, short := c.readRows("retry"), c.createSession("")
		for _, id := range []string{"retry", "cache", short} {
			assert.Equal(t, "running", c.callAPI("session/compress/start", object{"session_id": id})["status"])
		}
		c.callAPI("session/undo", object{"session_id": "cache"})
		time.Sleep(compressionDuration)
		synctest.Wait()

		status := func(id string) object { return c.callAPI("session/compress/status?session_id="+id, nil) }
		require.Equal(t, "done", status("retry")["status"])
		assert.Equal(t, before, filterObjects(status("retry")["session"].(object)["messages"]))
		assert.Subset(t, status("cache"), object{"status": "error", "error_status": 409.0})
		assert.Subset(t, status(short), object{"status": "error", "error_status": 400.0})
	})
}
