package protocol

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func formatEnding(name string, turnCount int) string {
	var rows, calls []string
	for index := range turnCount {
		rows = append(rows, fmt.Sprintf(`{"role": "user", "content": "q%d"}, {"role": "assistant", "content": "<a%d> \ud83d"}`, index, index))
		calls = append(calls, fmt.Sprintf(`{"name": "tool%d", "assistant_msg_idx": %d}`, index, 2*index+1))
	}
	return fmt.Sprintf("id: s:9\nevent: %s\ndata: {\"session\": {\"title\": \"T\", \"messages\": [%s], \"tool_calls\": [%s]}, \"usage\": {}}\n\n",
		name, strings.Join(rows, ", "), strings.Join(calls, ", "))
}

func trimStream(stream string, chunkBytes int) string {
	recorder := httptest.NewRecorder()
	recorder.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	trimmer := &endingTrimmer{ResponseWriter: recorder}
	for chunk := range slices.Chunk([]byte(stream), chunkBytes) {
		_, _ = trimmer.Write(chunk)
	}
	return recorder.Body.String()
}

func TestEndingKeepsLastTurnAndRowAboveIt(t *testing.T) {
	const token = "event: token\ndata: {\"text\": \"event: done\"}\n\n"
	const data = `{"session":{"_messages_offset":1997,"_messages_truncated":true,"message_count":2000,"messages":[` +
		`{"role":"assistant","content":"<a998> \ud83d"},{"role":"user","content":"q999"},{"role":"assistant","content":"<a999> \ud83d"}],` +
		`"title":"T","tool_calls":[{"assistant_msg_idx":0,"name":"tool998"},{"assistant_msg_idx":2,"name":"tool999"}]},"usage":{}}`
	for name, chunkBytes := range map[string]int{"done": 1, "cancel": 4096, "apperror": 1 << 20} {
		expected := token + "id: s:9\nevent: " + name + "\ndata: " + data + "\n\n" + token
		assert.Equal(t, expected, trimStream(token+formatEnding(name, 1000)+token, chunkBytes), name)
	}
}

func TestOtherEventsPassUnchanged(t *testing.T) {
	for _, stream := range []string{
		formatEnding("done", 1),
		formatEnding("title", 3),
		strings.Replace(formatEnding("done", 3), `"title"`, `"_messages_offset": 4, "title"`, 1),
		"event: done\ndata: {\"session\": null}\n\n: heartbeat\n\nevent: done\ndata: not JSON\n\n",
		"event: done\ndata: " + strings.Repeat("x", maxLineBytes+1<<20) + "\n\n",
	} {
		assert.True(t, stream == trimStream(stream, 1<<15), "%.80s", stream)
	}
}
