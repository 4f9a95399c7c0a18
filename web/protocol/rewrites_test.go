package protocol

import (
	"bytes"
	"compress/gzip"
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const (
	truncatePath = "/api/session/truncate"
	truncateBody = `{"session_id":"ann1","keep_count":1}`
)

// prepareUndo stores two rows, and returns the headers for a rewrite of them.
func prepareUndo(ann tab) http.Header {
	ann.sendMessage("ann1", strings.Repeat("long", maxStoredBodyBytes), "")
	ann.sendMessage("ann1", "second", "")
	read := ann.readConversation().header
	return http.Header{expectedRevisionHeader: {read.Get(revisionHeader)}, keyHeader: {read.Get(tokenHeader) + ".k"}}
}

func TestRewriteOfUnchangedTranscriptHappensOnce(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		header := prepareUndo(ann)
		assert.Contains(t, ann.sendRequest(t.Context(), truncatePath, truncateBody, header).body, "longlong")
		ann.sendMessage("ann1", "third", "")
		assert.JSONEq(t, `{"ok":true}`, ann.sendRequest(t.Context(), truncatePath, truncateBody, header).body)
		assert.Equal(t, []string{"third"}, f.server.getRows()[1:])
	})
}

func TestRewriteOfChangedTranscriptRemovesNothing(t *testing.T) {
	for name, keepCount := range map[string]string{"a turn was added": "2", "the last turn was replaced": "1"} {
		t.Run(name, func(t *testing.T) {
			runInBubble(t, func(t *testing.T, f *fixture) {
				ann, stock := f.openTab("ann", "tab1"), f.openTab("ann", "")
				header := prepareUndo(ann)
				stock.sendRequest(t.Context(), truncatePath, `{"session_id":"ann1","keep_count":`+keepCount+`}`, nil)
				stock.sendMessage("ann1", "unseen", "")
				assert.Equal(t, http.StatusPreconditionFailed, ann.sendRequest(t.Context(), truncatePath, truncateBody, header).status)
				assert.Contains(t, f.server.getRows(), "unseen")
			})
		})
	}
}

func TestRevisionSurvivesRestart(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		header := prepareUndo(ann)
		header.Del(keyHeader)
		f.restartHandler()
		assert.Equal(t, http.StatusOK, ann.sendRequest(t.Context(), truncatePath, truncateBody, header).status)
	})
}

func TestRevisionCoversRunningTurnAndWindow(t *testing.T) {
	revisions := map[string]bool{}
	for _, session := range []string{
		`"active_stream_id":null,"_messages_offset":0,"messages":[{"role":"user","content":"a","timestamp":1}]`,
		`"active_stream_id":"s1","_messages_offset":0,"messages":[{"role":"user","content":"a","timestamp":1}]`,
		`"active_stream_id":null,"_messages_offset":2,"messages":[{"role":"user","content":"a","timestamp":1}]`,
		`"active_stream_id":null,"_messages_offset":0,"messages":[{"role":"user","content":"a","timestamp":2}]`,
	} {
		var compressed bytes.Buffer
		writer := gzip.NewWriter(&compressed)
		_, _ = writer.Write([]byte(`{"session":{` + session + `}}`))
		_ = writer.Close()
		read := response{header: http.Header{"Content-Encoding": {"gzip"}}, body: compressed.Bytes()}
		revisions[computeRevision(read.decodeBody(), 30)] = true
	}
	assert.Len(t, revisions, 4)
}

func TestRewriteWaitsForWriteWhoseClientHasLeft(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		header := prepareUndo(ann)
		release := f.server.holdResponses("/api/session/draft")
		ctx, disconnect := context.WithCancel(t.Context())
		f.openTab("ann", "").startRequest(ctx, "/api/session/draft", `{"text":"x","session_id":"ann1"}`, nil)
		disconnect()
		undo := ann.startRequest(t.Context(), truncatePath, truncateBody, header)
		time.Sleep(2 * maxSharedHold)
		assert.Empty(t, f.server.listRequests(truncatePath))
		release()
		assert.Equal(t, http.StatusOK, (<-undo).status)
	})
}

func TestRewriteWaitsForLongRequestOnlyUpToLimit(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		header := prepareUndo(ann)
		defer f.server.holdResponses("/api/git/push")()
		ann.startRequest(t.Context(), "/api/git/push", `{"session_id":"ann1"}`, nil)
		startedAt := time.Now()
		assert.Equal(t, http.StatusOK, ann.sendRequest(t.Context(), truncatePath, truncateBody, header).status)
		assert.Equal(t, maxSharedHold, time.Since(startedAt))
	})
}

func TestRewriteDelaysOnlyItsConversation(t *testing.T) {
	runInBubble(t, func(t *testing.T, f *fixture) {
		ann := f.openTab("ann", "tab1")
		header := prepareUndo(ann)
		release := f.server.holdResponses(truncatePath)
		ann.startRequest(t.Context(), truncatePath, truncateBody, header)
		listing := ann.startRequest(t.Context(), "/api/list?session_id=ann1", "", nil)
		send := ann.startRequest(t.Context(), "/api/chat/start", formatSend("ann1", "third"), nil)
		assert.Equal(t, http.StatusOK, ann.sendMessage("ann2", "elsewhere", "").status)
		assert.Empty(t, f.server.listRequests("/api/list"))
		assert.Len(t, f.server.getRows(), 1)
		release()
		assert.Equal(t, http.StatusOK, (<-listing).status)
		assert.Equal(t, http.StatusOK, (<-send).status)
	})
}
