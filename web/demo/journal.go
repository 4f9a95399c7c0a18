package demo

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

// journal is a turn's numbered frames. Frame n is frames[n-1].
type journal struct {
	id, conversationID string
	frames             []string
	liveTerminalFrame  string // if set, streams that were open at the end receive it instead of the last frame
	byteCount          int
	lastEvent          string
	terminalState      string // empty until the turn ends

	readerCount    int
	deliveredCount int           // frames up to the last one that was sent while a stream was open
	changed        chan struct{} // closed and replaced with each frame
}

func formatFrame(event string, data object) string {
	return fmt.Sprintf("event: %s\ndata: %s\n\n", event, encodeJSON(data))
}

func (j *journal) getLastEventID() string { return j.id + ":" + strconv.Itoa(len(j.frames)) }

// appendFrame adds a frame and returns its size.
func (j *journal) appendFrame(event string, data object) int {
	added := fmt.Sprintf("id: %s:%d\n%s", j.id, len(j.frames)+1, formatFrame(event, data))
	j.frames, j.lastEvent = append(j.frames, added), event
	j.byteCount += len(added)
	if j.readerCount > 0 {
		j.deliveredCount = len(j.frames)
	}
	close(j.changed)
	j.changed = make(chan struct{})
	return len(added)
}

// setLiveTerminalFrame sets liveTerminalFrame and returns its size.
func (j *journal) setLiveTerminalFrame(event string, data object) int {
	j.liveTerminalFrame = "id: " + j.getLastEventID() + "\n" + formatFrame(event, data)
	j.byteCount += len(j.liveTerminalFrame)
	return len(j.liveTerminalFrame)
}

func getTerminalState(event string, data object) string {
	switch {
	case event == "stream_end", event == "done":
		return "completed"
	case event == "cancel":
		return "interrupted-by-user"
	case data["type"] == "interrupted":
		return "interrupted-by-crash"
	}
	return "errored"
}

// parseCursor returns the number of frames that a request skips.
func (j *journal) parseCursor(r *http.Request) int {
	query := r.URL.Query()
	eventID, seq := query.Get("after_event_id"), query.Get("after_seq")
	if eventID == "" && seq == "" && query.Get("replay") == "" {
		eventID = r.Header.Get("Last-Event-ID")
		if eventID == "" && j.terminalState == "" {
			return j.deliveredCount
		}
	}
	if id, n, ok := strings.Cut(eventID, ":"); ok {
		if id != j.id {
			return 0
		}
		seq = n
	}
	if n, err := strconv.Atoi(seq); err == nil && n >= 0 && n <= len(j.frames) {
		return n
	}
	return 0
}
