package demo

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestToolCallsAreStoredBetweenTheirTexts(t *testing.T) {
	c := newTestClient(t, instantAgent)
	id := c.createSession("")
	c.readFrames(c.startTurn(id, "Please CHECK."))

	rows := c.readRows(id)
	require.Equal(t, []any{"user", "assistant", "tool", "assistant"}, collectField(rows, "role"))
	assert.Equal(t, []any{1.0, 2.0, 3.0, 4.0}, collectField(rows, "id"))
	assert.Equal(t, "Let me check:", rows[1]["content"])
	call := filterObjects(rows[1]["tool_calls"])[0]
	assert.Equal(t, object{"name": "terminal", "arguments": `{"command":"npm test"}`}, call["function"])
	assert.Equal(t, call["id"], rows[2]["tool_call_id"])
}

func TestFileToolsChangeOnlyTheirWorkspace(t *testing.T) {
	c := newTestClient(t, instantAgent)
	id := c.createSession("/elsewhere")
	file := "file?session_id=" + id + "&path="
	assert.Equal(t, http.StatusNotFound, c.getStatus(file+"src/retry.js", nil))

	c.readFrames(c.startTurn(id, "write something"))
	for _, name := range []string{"src/retry.js", "./docs/../src/retry.js", "/elsewhere/src/retry.js"} {
		assert.Contains(t, c.callAPI(file+name, nil)["content"], "attempts = 5", name)
	}
	for _, name := range []string{"notes/scratch.txt", "/etc/retry.conf", "../workspace/src/retry.js"} {
		assert.Equal(t, http.StatusNotFound, c.getStatus(file+name, nil), name)
	}
	assert.Contains(t, encodeJSON(c.readRows(id)), "Write denied")
}

func TestScriptsAreChosenByWholeWords(t *testing.T) {
	c := newTestClient(t, instantAgent)
	id := c.createSession("")
	assert.Contains(t, c.readFrames(c.startTurn(id, "terror")), "done")
	assert.Contains(t, c.readFrames(c.startTurn(id, "an error")), "apperror")
	assert.Equal(t, []any{nil, nil, nil, true, nil, nil, nil}, collectField(c.readRows(id), "_partial"))
}

func TestSlowAnswerLastsThirtySeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the clock here is simulated
		c := newTestClient(t, scriptedAgent{sleep: sleepContext})
		startedAt := time.Now()
		c.readFrames(c.startTurn(c.createSession(""), "slow"))
		assert.InDelta(t, 30, time.Since(startedAt).Seconds(), 5)
	})
}

func TestSteerIsDeliveredOnlyWithToolResult(t *testing.T) {
	for prompt, expectedCount := range map[string]int{"check": 2, "hello": 0} {
		t.Run(prompt, func(t *testing.T) {
			a, release := newBlockedAgent()
			c := newTestClient(t, a)
			id := c.createSession("")
			steer := object{"session_id": id, "text": "use pnpm"}
			started := c.startTurn(id, prompt)
			assert.Equal(t, true, c.callAPI("chat/steer", steer)["accepted"])
			release()
			c.readFrames(started)

			// A delivered steer is in the tool row, and the answer quotes it.
			assert.Equal(t, expectedCount, strings.Count(encodeJSON(c.readRows(id)), "use pnpm"))
			assert.Equal(t, "not_running", c.callAPI("chat/steer", steer)["fallback"])
		})
	}
}

func TestCompressKeywordKeepsTheID(t *testing.T) {
	c := newTestClient(t, instantAgent)
	frames := c.readFrames(c.startTurn("cache", "compress"))
	assert.Subset(t, frames["compressed"], object{"old_session_id": "cache", "new_session_id": "cache"})
	assert.Contains(t, c.listSessions(), "cache")
}

func TestStopStoresThePromptOnce(t *testing.T) {
	a, _ := newBlockedAgent()
	c := newTestClient(t, a)
	id := c.createSession("")
	started := c.startTurn(id, "hello")
	cancel := "chat/cancel?stream_id=" + getString(started, "stream_id")
	assert.Equal(t, true, c.callAPI(cancel, nil)["cancelled"])
	assert.Equal(t, false, c.callAPI(cancel, nil)["cancelled"])
	assert.Equal(t, object{"message": "Cancelled by user"}, c.readFrames(started)["cancel"])
	assert.Equal(t, []any{"hello", "**Task cancelled:** Task cancelled."}, collectField(c.readRows(id), "content"))
}

func TestClearAndDeleteInterruptATurn(t *testing.T) {
	for _, path := range []string{"session/clear", "session/delete"} {
		a, _ := newBlockedAgent()
		c := newTestClient(t, a)
		started := c.startTurn("retry", "hello")
		c.callAPI(path, object{"session_id": "retry"})
		assert.Equal(t, "interrupted", c.readFrames(started)["apperror"]["type"], path)
		assert.NotContains(t, c.listSessions(), "retry", path)
	}
}
