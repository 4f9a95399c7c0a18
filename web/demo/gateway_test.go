package demo

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// newGatewayClient connects to a gateway that plays the same steps for every run, and refuses to stop one.
// With no steps, a run never ends.
func newGatewayClient(t *testing.T, steps ...step) client {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/runs", newConstantHandler(object{"run_id": "r"}))
	mux.HandleFunc("GET /v1/runs/r/events", func(w http.ResponseWriter, r *http.Request) {
		for _, st := range steps {
			_, _ = fmt.Fprintf(w, "data: %s\n\n", encodeJSON(st))
		}
		if steps == nil {
			<-r.Context().Done()
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return newTestClient(t, gateway{url: server.URL})
}

func TestGatewayCanCompress(t *testing.T) {
	c := newGatewayClient(t, newTextStep("before "), step{Event: stepCompress}, newTextStep("after"))
	frames := c.readFrames(c.startTurn(c.createSession(""), "hi"))
	assert.Equal(t, []any{"hi", "before after"}, collectField(c.readRows(getString(frames["compressed"], "new_session_id")), "content"))
}

func TestRejectedStopKeepsTurnRunning(t *testing.T) {
	c := newGatewayClient(t)
	streamID := getString(c.startTurn("retry", "hi"), "stream_id")
	assert.Equal(t, http.StatusBadGateway, c.getStatus("chat/cancel?stream_id="+streamID, nil))
	assert.Equal(t, streamID, c.readSession("retry")["active_stream_id"])
}

func TestGatewayErrorKeepsPrompt(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	c := newTestClient(t, gateway{url: server.URL})
	id := c.createSession("")
	c.readFrames(c.startTurn(id, "hi"))
	assert.Equal(t, []any{"hi", "**Error:** the gateway answered 404 Not Found"}, collectField(c.readRows(id), "content"))
}

func TestBackgroundTaskDoesNotChangeParent(t *testing.T) {
	c := newGatewayClient(t, newTextStep("an answer"), step{Event: stepCompress})
	rows, listed := c.readRows("retry"), c.listSessions()

	task := c.callAPI("background", object{"session_id": "retry", "prompt": "count"})
	c.readFrames(task)
	results := filterObjects(c.callAPI("background/status?session_id=retry", nil)["results"])
	require.Len(t, results, 1)
	assert.Subset(t, results[0], object{"task_id": task["task_id"], "prompt": "count", "answer": "an answer"})
	assert.Equal(t, []any{}, c.callAPI("background/status?session_id=retry", nil)["results"])

	assert.Equal(t, rows, c.readRows("retry"))
	assert.Equal(t, listed, c.listSessions())
}

func TestFailedBackgroundTaskStillReports(t *testing.T) {
	c := newGatewayClient(t, step{Event: stepFailed, Error: "boom"})
	c.readFrames(c.callAPI("background", object{"session_id": "retry", "prompt": "count"}))
	results := filterObjects(c.callAPI("background/status?session_id=retry", nil)["results"])
	assert.Equal(t, []any{"(no answer produced)"}, collectField(results, "answer"))
}
