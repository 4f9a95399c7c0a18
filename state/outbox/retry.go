package outbox

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/backoff"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

const (
	// maxAcceptedSends bounds the accepted keys that are remembered.
	maxAcceptedSends = 32
	// maxKeyRefusals fails a send whose new keys keep being refused.
	maxKeyRefusals = 3
)

// attempts is the state of a message's requests under its current idempotency key.
type attempts struct {
	// keyedAt is when this tab posted the key or received it.
	keyedAt ticket.Moment
	// retryCount is zero while only one request can have had the key.
	retryCount int
	// isOutOfScope means that a read has not covered the key, so its turn may be loaded without being listed.
	isOutOfScope bool
}

// SetKey records the idempotency key that m is posted with, and the host's request. Both are empty if it has none.
func (m *Message) SetKey(key, request string, now ticket.Moment) {
	m.record.Key, m.record.Request, m.attempts = key, request, attempts{keyedAt: now}
}

// IsKeyed reports whether m's request can be repeated under its key.
func (m *Message) IsKeyed() bool { return m.record.Request != "" }

// IsRetried reports whether more than one request can have had m's key.
func (m *Message) IsRetried() bool { return m.retryCount > 0 }

// DropRequest leaves m's outcome to the evidence of text and position. A read that lists its key still accepts it.
func (m *Message) DropRequest() { m.record.Request = "" }

// IsMatchable reports whether a turn may be taken for the message with this id by its text. While reads cover a
// send's key, only that key identifies its turn.
func (o *Outbox) IsMatchable(id string) bool {
	m := o.FindMessage(id)
	return o.IsPosted(id) && (!m.IsKeyed() || m.isOutOfScope)
}

// AwaitsListing reports whether any tab's send can be told from other turns only by a read that covers its key.
func (o *Outbox) AwaitsListing() bool {
	return slices.ContainsFunc(o.ListActive(), func(m *Message) bool { return m.record.Stage == record.Posted && !o.IsMatchable(m.record.ID) })
}

// IsRetrying reports whether this tab is repeating any request.
func (o *Outbox) IsRetrying() bool {
	for _, m := range o.ListActive() {
		if m.state.AwaitsRetry() || m.state == Posted && m.IsRetried() {
			return true
		}
	}
	return false
}

// ScheduleRetry makes m wait for the send timer, and returns that timer's delay. It returns zero, and changes
// nothing, if the user has stopped m.
func (o *Outbox) ScheduleRetry(m *Message) (delayMs int) {
	if m.record.Paused || !m.applyTrigger(retryScheduled) {
		return 0
	}
	m.retryCount++
	o.isBackingOff = true
	return backoff.GetDelayMs(m.retryCount)
}

// BeginRetry returns true if the Retrying message m must be repeated now. With hasStorage it waits for ClaimRetry.
func (o *Outbox) BeginRetry(m *Message, hasStorage bool) bool {
	if o.isBackingOff || !m.applyTrigger(retryBegan) {
		return false
	}
	o.MarkChanged(m)
	return !hasStorage && m.applyTrigger(claimGranted)
}

// RefuseKey makes m Held again, because its only request was not forwarded. It returns false after maxKeyRefusals.
func (o *Outbox) RefuseKey(m *Message) bool {
	m.keyRefusalCount++
	o.MarkChanged(m)
	return m.applyTrigger(keyRefused) && m.keyRefusalCount < maxKeyRefusals
}

// ApplyKeyScope takes the scope, which may be empty, of a read that began at beganAt.
func (o *Outbox) ApplyKeyScope(scope string, beganAt ticket.Moment) {
	for _, m := range o.messages {
		if beganAt >= m.keyedAt && (scope == "" || !strings.HasPrefix(m.record.Key, scope)) {
			m.isOutOfScope = true
		}
	}
}

// RememberAccepted records that each of sends has started a turn.
func (o *Outbox) RememberAccepted(sends ...event.AcceptedSend) {
	for _, send := range sends {
		if _, isKnown := o.FindAccepted(send.Key); !isKnown && send.Key != "" && send.StreamID != "" {
			o.acceptedSends = append(o.acceptedSends[max(len(o.acceptedSends)-maxAcceptedSends+1, 0):], send)
		}
	}
}

// FindAccepted returns the turn that the send with key is known to have started.
func (o *Outbox) FindAccepted(key string) (event.AcceptedSend, bool) {
	if index := slices.IndexFunc(o.acceptedSends, func(send event.AcceptedSend) bool { return send.Key == key }); index >= 0 {
		return o.acceptedSends[index], true
	}
	return event.AcceptedSend{}, false
}

// FindKeyOfStream returns the key of the send that is known to have started stream, or an empty string.
func (o *Outbox) FindKeyOfStream(stream string) string {
	for _, send := range o.acceptedSends {
		if send.StreamID == stream {
			return send.Key
		}
	}
	return ""
}
