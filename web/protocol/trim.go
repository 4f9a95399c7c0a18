package protocol

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buger/jsonparser"
)

// maxLineBytes bounds the line that a stream buffers. A longer one passes unchanged.
const maxLineBytes = 32 << 20

var endingLine = regexp.MustCompile(`^event: ?(done|cancel|apperror)\r?\n`)

// endingTrimmer removes the earlier turns from the transcript in the event that ends a turn.
type endingTrimmer struct {
	http.ResponseWriter
	partialLine []byte
	// isEnding is set if the last complete line named such an event.
	isEnding bool
}

func (t *endingTrimmer) Unwrap() http.ResponseWriter { return t.ResponseWriter }

func (t *endingTrimmer) Write(p []byte) (int, error) {
	if !isEventStream(t.Header()) {
		return t.ResponseWriter.Write(p)
	}
	var output []byte
	for line := range bytes.Lines(p) {
		isComplete := line[len(line)-1] == '\n'
		if t.partialLine != nil || !isComplete {
			t.partialLine = append(t.partialLine, line...)
			if !isComplete && len(t.partialLine) < maxLineBytes {
				break
			}
			line, t.partialLine = t.partialLine, nil
		}
		if data, isData := bytes.CutPrefix(line, []byte("data:")); isData && t.isEnding && isComplete {
			if trimmed := trimEnding(data); trimmed != nil {
				line = append([]byte("data: "), trimmed...)
			}
		}
		t.isEnding = endingLine.Match(line)
		output = append(output, line...)
	}
	_, err := t.ResponseWriter.Write(output)
	return len(p), err
}

func isEventStream(header http.Header) bool {
	return strings.HasPrefix(header.Get("Content-Type"), "text/event-stream")
}

type jsonObject = map[string]json.RawMessage

// trimEnding turns the session in an event's data into the page that a read would give, from the row above the
// last prompt. That row lets a client check that the page follows its history. The result ends in a newline, and
// is nil if there is nothing to remove.
func trimEnding(data []byte) []byte {
	var event, session jsonObject
	var rows []json.RawMessage
	if json.Unmarshal(data, &event) != nil || json.Unmarshal(event["session"], &session) != nil ||
		json.Unmarshal(session["messages"], &rows) != nil || session["_messages_offset"] != nil {
		return nil
	}
	offset := findLastPrompt(rows) - 1
	if offset <= 0 {
		return nil
	}
	session["messages"] = encodeJSON(rows[offset:])
	session["message_count"] = encodeJSON(len(rows))
	session["_messages_offset"] = encodeJSON(offset)
	session["_messages_truncated"] = encodeJSON(true)
	session["tool_calls"] = encodeJSON(rebaseToolCalls(session["tool_calls"], offset))
	event["session"] = encodeJSON(session)
	return encodeJSON(event)
}

func findLastPrompt(rows []json.RawMessage) int {
	for index, row := range slices.Backward(rows) {
		if role, _ := jsonparser.GetString(row, "role"); role == "user" {
			return index
		}
	}
	return -1
}

// rebaseToolCalls keeps the calls of the rows from offset on, and counts their row indexes from there.
func rebaseToolCalls(list json.RawMessage, offset int) []jsonObject {
	var calls []jsonObject
	_ = json.Unmarshal(list, &calls)
	kept := []jsonObject{}
	for _, call := range calls {
		if index, err := strconv.Atoi(string(call["assistant_msg_idx"])); err == nil && index >= offset {
			call["assistant_msg_idx"] = encodeJSON(index - offset)
			kept = append(kept, call)
		}
	}
	return kept
}

// encodeJSON returns one line. It accepts only decoded JSON or literals, which always marshal.
func encodeJSON(value any) []byte {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return line.Bytes()
}
