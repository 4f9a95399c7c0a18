package demo

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
)

func TestInvalidBodiesAreRejected(t *testing.T) {
	c := newTestClient(t, instantAgent)
	post := func(path, body string) int {
		r := httptest.NewRequest(http.MethodPost, "/api/"+path, strings.NewReader(body))
		r.Header.Set("Content-Type", "multipart/form-data; boundary=b")
		return c.sendRequest(r).Code
	}
	for _, body := range []string{"{", "[]", "null", `{"session_id":7}`} {
		assert.Equal(t, http.StatusBadRequest, post("session/draft", body), body)
	}
	huge := "--b\r\nContent-Disposition: form-data; name=file; filename=a\r\n\r\n" + strings.Repeat("x", maxBodyBytes)
	assert.Equal(t, http.StatusRequestEntityTooLarge, post("upload", huge))
	assert.Equal(t, http.StatusRequestEntityTooLarge, post("session/import", huge))
}

func TestFullServerRejectsWritesUntilDelete(t *testing.T) {
	c := newTestClient(t, instantAgent)
	c.server.conversations["long"].rowBytes = maxStoredBytes
	input := object{"session_id": "retry", "message": "hi", "text": "hi", "messages": []any{}}
	for _, path := range []string{"session/new", "session/import", "session/branch", "session/draft", "chat/start"} {
		assert.Equal(t, http.StatusInsufficientStorage, c.getStatus(path, input), path)
	}
	c.callAPI("session/delete", object{"session_id": "long"})
	assert.Equal(t, http.StatusOK, c.getStatus("chat/start", input))
}

func TestRunningTurnsAndJournalsAreBounded(t *testing.T) {
	a, release := newBlockedAgent()
	c := newTestClient(t, a)
	var running []object
	for range maxRunningTurns {
		running = append(running, c.startTurn(c.createSession(""), "error"))
	}
	assert.Equal(t, http.StatusTooManyRequests, c.getStatus("chat/start", object{"session_id": "retry", "message": "hi"}))
	release()
	for _, started := range running {
		c.readFrames(started)
	}
	for range maxJournals {
		c.readFrames(c.startTurn(c.createSession(""), "error"))
	}
	assert.Equal(t, http.StatusNotFound, c.getStatus("chat/stream?stream_id="+getString(running[0], "stream_id"), nil))
	assert.Len(t, c.server.turns, maxJournals)
	assert.Zero(t, c.server.liveBytes)
}

func TestCloseEndsTurnsAndStreams(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // fails if a goroutine is left behind
		a, _ := newBlockedAgent()
		c := newTestClient(t, a)
		started := c.startTurn("retry", "hi")
		go c.readFrames(started)
		go c.getStatus("session/stream?session_id=retry", nil)
		synctest.Wait()
		c.server.Close()
		synctest.Wait()
		assert.Equal(t, http.StatusServiceUnavailable, c.getStatus("chat/start", object{"session_id": "cache", "message": "hi"}))
	})
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		New(Options{}).Close()
	}
}
