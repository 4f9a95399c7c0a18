package inflight

import "github.com/turnkeep/turnkeep/state/backoff"

// maxStreamErrors bounds the failed connections of a turn that no read can end.
const maxStreamErrors = 5

type linkState uint8

const (
	linkClosed linkState = iota
	linkOpen
	// linkBackingOff is closed until the stream timer fires.
	linkBackingOff
)

// link is the state of the connection to a turn's stream.
type link struct {
	state linkState
	// isReconnecting is set from a disconnect until the next event.
	isReconnecting bool
	// failureCount counts the connections that have ended since the last new event.
	failureCount int
	// errorCount counts those of them that have ended with an error, and errorText is that of the last one.
	errorCount int
	errorText  string
	// gapSeq is the sequence number of the event that last showed a gap.
	gapSeq int
}

// IsLinked reports whether the host has been asked to follow the stream.
func (t *Turn) IsLinked() bool { return t.link.state == linkOpen }

// IsReconnecting reports whether the connection has failed and delivered no event since.
func (t *Turn) IsReconnecting() bool { return t.link.isReconnecting }

// StreamError returns the error with which the last connection has ended, while the turn is reconnecting.
func (t *Turn) StreamError() string {
	if t.link.isReconnecting {
		return t.link.errorText
	}
	return ""
}

// RecordStreamError records how the open connection has ended: errorText is empty unless with an error. It reports
// whether maxStreamErrors connections in a row have failed.
func (t *Turn) RecordStreamError(errorText string) (isExhausted bool) {
	if t.link.errorText = errorText; errorText != "" {
		t.link.errorCount++
	}
	return t.link.errorCount >= maxStreamErrors
}

// OpenLink reports whether the host must follow the stream now, and from which cursor.
func (t *Turn) OpenLink() (cursor int, isOpened bool) {
	if t.link.state != linkClosed {
		return 0, false
	}
	t.link.state = linkOpen
	return t.answer.cursor, true
}

// CloseLink reports whether the host must close a connection.
func (t *Turn) CloseLink() bool {
	wasOpen := t.IsLinked()
	if wasOpen {
		t.link.state = linkClosed
	}
	return wasOpen
}

// HandleDisconnect records that the connection has ended, which does not end the turn. It returns the
// delay of the stream timer, or zero if no reconnection follows.
func (t *Turn) HandleDisconnect() (delayMs int) {
	if !t.CloseLink() || t.phase != Running {
		return 0
	}
	t.link.isReconnecting = true
	return t.StartBackoff()
}

// StartBackoff returns the delay of the stream timer, or zero if that timer is already set.
func (t *Turn) StartBackoff() (delayMs int) {
	if t.link.state == linkBackingOff {
		return 0
	}
	t.link.state = linkBackingOff
	t.link.failureCount++
	return backoff.GetDelayMs(t.link.failureCount)
}

// EndBackoff lets every turn connect again.
func (l *List) EndBackoff() {
	for _, t := range l.turns {
		if t.link.state == linkBackingOff {
			t.link.state = linkClosed
		}
	}
}
