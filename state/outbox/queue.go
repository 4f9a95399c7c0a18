package outbox

import (
	"cmp"
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
)

// MaxQueued bounds one conversation's queue.
const MaxQueued = 1000

func compareOrder(a, b *Message) int {
	return cmp.Or(a.record.Order-b.record.Order, cmp.Compare(a.record.ID, b.record.ID))
}

// FindNextQueued returns the first message of the queue that is not paused, or nil.
func (o *Outbox) FindNextQueued() *Message {
	for _, m := range o.listQueue() {
		if (m.state == Queued || m.state == Claiming) && !m.record.Paused {
			return m
		}
	}
	return nil
}

// IsBackingOff reports whether the queue waits for the send timer.
func (o *Outbox) IsBackingOff() bool { return o.isBackingOff }

// EnqueueLast appends m to the queue. It returns false, and changes nothing, if MaxQueued messages are queued.
func (o *Outbox) EnqueueLast(m *Message) bool {
	queue := o.listQueue()
	if len(queue) >= MaxQueued {
		return false
	}
	if len(queue) > 0 {
		m.record.Order = queue[len(queue)-1].record.Order + 1
	}
	o.enqueueMessage(m)
	return true
}

// EnqueueFirst puts m at the head of the queue. If Stop was pressed during its send, it is paused.
func (o *Outbox) EnqueueFirst(m *Message) {
	if queue := o.listQueue(); len(queue) > 0 {
		m.record.Order = queue[0].record.Order - 1
	}
	o.enqueueMessage(m)
}

func (o *Outbox) enqueueMessage(m *Message) {
	m.applyTrigger(enqueued)
	m.SetKey("", "", 0)
	m.record.FromQueue = true
	o.MarkChanged(m)
}

// EnqueueUrgent puts m at the head of the queue, where no pause holds it back.
func (o *Outbox) EnqueueUrgent(m *Message) {
	o.EnqueueFirst(m)
	m.isUrgent, m.record.Paused = true, false
	o.clearPause(m)
}

// DequeueMessage takes the queued message m for tab. It returns true if m is Held, and false if it is
// Claiming because tabs share the storage.
func (o *Outbox) DequeueMessage(m *Message, tab string, hasStorage bool) bool {
	m.applyTrigger(dequeued)
	m.record.Tab, m.isUrgent = tab, false
	o.markActive(m)
	o.MarkChanged(m)
	return !hasStorage && m.applyTrigger(claimGranted)
}

// ReturnToQueue undoes DequeueMessage for a Held message that cannot be sent now.
func (o *Outbox) ReturnToQueue(m *Message) {
	m.applyTrigger(enqueued)
	o.MarkChanged(m)
}

// SetPaused pauses or resumes every queued message that is not urgent.
func (o *Outbox) SetPaused(isPaused bool) {
	for _, m := range o.listQueue() {
		if !isPaused {
			o.clearPause(m)
		}
		if m.record.Paused != isPaused && !m.isUrgent {
			m.record.Paused, m.hasUnconfirmedPause, m.busyRefusalCount = isPaused, isPaused, 0
			o.MarkChanged(m)
		}
	}
}

// MoveMessage moves the queued message m to index, which is clamped to the queue.
func (o *Outbox) MoveMessage(m *Message, index int) {
	o.MarkChanged(m)
	queue := slices.DeleteFunc(slices.Clone(o.listQueue()), func(other *Message) bool { return other == m })
	for order, queued := range slices.Insert(queue, min(max(index, 0), len(queue)), m) {
		if queued.record.Order != order {
			queued.record.Order = order
			o.MarkChanged(queued)
		}
	}
}

// SelectQueued returns the queued messages that have one of ids, in queue order, and all their files.
func (o *Outbox) SelectQueued(ids []string) (selected []*Message, files []record.File) {
	isSelected := map[string]bool{}
	for _, id := range ids {
		isSelected[id] = true
	}
	for _, m := range o.listQueue() {
		if isSelected[m.record.ID] {
			selected, files = append(selected, m), append(files, m.record.Files...)
		}
	}
	return selected, files
}
