package outbox

import (
	"cmp"
	"slices"

	"github.com/turnkeep/turnkeep/state/backoff"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// maxBusyRefusals pauses a message that the server keeps refusing although it reports no running turn.
const maxBusyRefusals = 3

// HoldMessage takes custody of content for tab, under a new id.
func (o *Outbox) HoldMessage(id, tab string, content record.Content, draftVersion int) *Message {
	m := &Message{record: record.Message{Content: content, ID: id, Tab: tab}, draftVersion: draftVersion}
	o.addMessage(m)
	o.markActive(m)
	o.MarkChanged(m)
	return m
}

// SetOptions records the host's options for a message that is submitted.
func (m *Message) SetOptions(options string) { m.record.Options = options }

// SetPromptID records the message id of the prompt, unless id is empty.
func (m *Message) SetPromptID(id string) { m.record.PromptID = cmp.Or(id, m.record.PromptID) }

// SetLastStamp records the latest server timestamp, unless the message may already have been sent.
func (m *Message) SetLastStamp(stamp float64) {
	if m.record.Stage == record.Held {
		m.record.LastStamp = stamp
	}
}

// SetPosition records where the prompt is expected, for a page that takes the send over.
func (m *Message) SetPosition(position record.Position) { m.record.Position = position }

// SetReceipt records a finished upload. It returns false if m has no file with fileID.
func (o *Outbox) SetReceipt(m *Message, fileID, receipt string) bool {
	index := slices.IndexFunc(m.record.Files, func(f record.File) bool { return f.ID == fileID })
	if index < 0 {
		return false
	}
	m.record.Files = slices.Clone(m.record.Files)
	m.record.Files[index].Receipt = receipt
	o.MarkChanged(m)
	return true
}

// PostMessage records that the request may leave with wireText. Without shared storage there is no claim to wait for.
func (o *Outbox) PostMessage(m *Message, wireText string, hasStorage bool) {
	m.record.WireText = wireText
	if m.applyTrigger(posted); !hasStorage {
		m.applyTrigger(claimGranted)
	}
	o.MarkChanged(m)
}

// MarkUnconfirmed records a lost reply. It returns false if the request cannot have left.
func (o *Outbox) MarkUnconfirmed(m *Message, now ticket.Moment) bool {
	return o.awaitRead(m, replyLost, now)
}

// MarkBusyRefused records a refusal because a turn is running.
func (o *Outbox) MarkBusyRefused(m *Message, now ticket.Moment) { o.awaitRead(m, refusedBusy, now) }

func (o *Outbox) awaitRead(m *Message, input trigger, now ticket.Moment) bool {
	if !m.applyTrigger(input) {
		return false
	}
	m.failedAt = now
	o.MarkChanged(m)
	return true
}

// MarkUnsent keeps m, with these files, for the user to restore or discard.
func (o *Outbox) MarkUnsent(m *Message, files []record.File) {
	m.applyTrigger(abandoned)
	m.record.Files = files
	o.MarkChanged(m)
}

// RetryRefused queues first a message that certainly started no turn. If no turn is running, the retry backs off, and after
// maxBusyRefusals the queue is paused. It returns the delay of the send timer, or zero.
func (o *Outbox) RetryRefused(m *Message, hasRunningTurn bool) (delayMs int) {
	o.EnqueueFirst(m)
	m.busyRefusalCount++
	switch {
	case hasRunningTurn:
		return 0
	case m.busyRefusalCount >= maxBusyRefusals:
		o.SetPaused(true)
		return 0
	}
	o.isBackingOff = true
	return backoff.GetDelayMs(m.busyRefusalCount)
}

// RetryConflict is RetryRefused for a message that another client's turn has certainly refused. That turn can be over
// before a read shows it, so no number of such refusals pauses the queue.
func (o *Outbox) RetryConflict(m *Message, hasRunningTurn bool) (delayMs int) {
	if o.EnqueueFirst(m); hasRunningTurn {
		return 0
	}
	m.conflictCount++
	o.isBackingOff = true
	return backoff.GetDelayMs(m.conflictCount)
}

// EndBackoff handles the send timer.
func (o *Outbox) EndBackoff() { o.isBackingOff = false }

// StopSends records a Stop on every message in custody but the one with id exceptID, whose stream is known.
// It ends their retries, and reports whether a read must now decide any of them.
func (o *Outbox) StopSends(exceptID string, now ticket.Moment) (needsRead bool) {
	for _, m := range o.ListActive() {
		if m.state.IsInCustody() && !m.record.Paused && m.record.ID != exceptID {
			m.record.Paused = true
			o.MarkChanged(m)
		}
		needsRead = o.awaitRead(m, retryEnded, now) || needsRead
	}
	return needsRead
}
