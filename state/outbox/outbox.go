// Package outbox owns a conversation's messages between the composer and the transcript: those in custody,
// the queue and the unsent items. Each has a SendState.
package outbox

import (
	"slices"
	"sort"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// maxReleasedIDs bounds the released messages that are remembered.
const maxReleasedIDs = 64

// Message is one message of an Outbox.
type Message struct {
	state  SendState
	record record.Message
	// draftVersion is the draft's version when custody began.
	draftVersion int
	// failedAt is when the request failed, in the states that await a read.
	failedAt                                         ticket.Moment
	busyRefusalCount, conflictCount, keyRefusalCount int
	// isUrgent exempts a message from the pause that its own Send now causes.
	isUrgent bool
	attempts
	replication
	listing
}

// ID returns the id, which is the same in every tab.
func (m *Message) ID() string { return m.record.ID }

// State returns the lifecycle state.
func (m *Message) State() SendState { return m.state }

// Record returns a copy of the message's data.
func (m *Message) Record() record.Message { return m.record }

// Content returns the text and files.
func (m *Message) Content() record.Content { return m.record.Content }

// DraftVersion returns the draft's version when custody began.
func (m *Message) DraftVersion() int { return m.draftVersion }

// IsPaused reports whether a queued message is held back, or whether Stop was pressed during its send.
func (m *Message) IsPaused() bool { return m.record.Paused }

// IsFromQueue reports whether a failed send returns to the queue instead of the draft.
func (m *Message) IsFromQueue() bool { return m.record.FromQueue }

// FailedAt returns when the request failed, or zero unless the state awaits a read.
func (m *Message) FailedAt() ticket.Moment {
	if m.state.AwaitsRead() {
		return m.failedAt
	}
	return 0
}

// Outbox holds one conversation's messages. The zero value is empty.
type Outbox struct {
	// messages is in order of sequence. active has all of ListActive, and may have others.
	messages, active []*Message
	byID             map[string]*Message
	addedCount       int
	// releasedIDs lists the latest messages that were removed in this tab. No other tab may restore them.
	releasedIDs []string
	// acceptedSends lists the latest keyed sends that are known to have started a turn, whichever tab made them.
	acceptedSends []event.AcceptedSend
	// isBackingOff holds the queue and all retries back until the send timer fires.
	isBackingOff                bool
	changedIDs, changedPauseIDs []string
	lists
}

// Messages returns all messages. The caller must not modify the slice, or keep it across a change.
func (o *Outbox) Messages() []*Message { return o.messages }

// Len returns the number of messages in any state.
func (o *Outbox) Len() int { return len(o.messages) }

// FindMessage returns the message with this id, or nil.
func (o *Outbox) FindMessage(id string) *Message { return o.byID[id] }

// ListActive returns the messages that are neither Queued nor Unsent. The caller must not modify the slice, or keep it
// across a change.
func (o *Outbox) ListActive() []*Message {
	o.active = slices.DeleteFunc(o.active, func(m *Message) bool { return m.isRemoved || m.state == Queued || m.state == Unsent })
	return o.active
}

// markActive must follow each change that can take m out of the states Queued and Unsent.
func (o *Outbox) markActive(m *Message) {
	if m.state != Queued && m.state != Unsent && !slices.Contains(o.ListActive(), m) {
		o.active = append(o.active, m)
	}
}

// FindByState returns the first of ListActive whose state satisfies matches, or nil.
func (o *Outbox) FindByState(matches func(SendState) bool) *Message {
	for _, m := range o.ListActive() {
		if matches(m.state) {
			return m
		}
	}
	return nil
}

// HasCustody reports whether this tab is sending any message.
func (o *Outbox) HasCustody() bool { return o.FindByState(SendState.IsInCustody) != nil }

// IsBusy reports whether a message is being claimed here, or sent by another tab.
func (o *Outbox) IsBusy() bool {
	return o.FindByState(func(s SendState) bool { return s == Claiming || s == Remote }) != nil
}

// IsPosted reports whether the message with this id may have reached the server.
func (o *Outbox) IsPosted(id string) bool {
	m := o.FindMessage(id)
	return m != nil && m.record.Stage != record.Held
}

// HasPosted reports whether any tab is waiting for the outcome of a request.
func (o *Outbox) HasPosted() bool {
	return slices.ContainsFunc(o.ListActive(), func(m *Message) bool { return m.record.Stage == record.Posted })
}

// TakeChangedIDs returns the messages whose record has changed or must be deleted since the last call.
func (o *Outbox) TakeChangedIDs() []string {
	changed := o.changedIDs
	o.changedIDs = nil
	return changed
}

// MarkChanged makes m's record be stored again.
func (o *Outbox) MarkChanged(m *Message) {
	o.markOutdated(m)
	o.changedIDs = append(o.changedIDs, m.record.ID)
}

// ReleaseMessage removes m for good, in every tab.
func (o *Outbox) ReleaseMessage(m *Message) {
	o.releaseID(m.record.ID)
	o.releaseBackup(m)
	o.clearPause(m)
}

func (o *Outbox) releaseID(id string) {
	o.removeMessage(o.FindMessage(id))
	o.releasedIDs = append(o.releasedIDs[max(len(o.releasedIDs)-maxReleasedIDs+1, 0):], id)
	o.changedIDs = append(o.changedIDs, id)
}

func (o *Outbox) addMessage(m *Message) {
	if o.byID == nil {
		o.byID = map[string]*Message{}
	}
	o.addedCount++
	o.messages, o.byID[m.record.ID], m.sequence = append(o.messages, m), m, o.addedCount
	o.markOutdated(m)
}

// removeMessage does nothing if m is nil.
func (o *Outbox) removeMessage(m *Message) {
	if m == nil || m.isRemoved {
		return
	}
	index := sort.Search(len(o.messages), func(i int) bool { return o.messages[i].sequence >= m.sequence })
	o.messages, m.isRemoved = slices.Delete(o.messages, index, index+1), true
	delete(o.byID, m.record.ID)
	o.markOutdated(m)
}

// MergeFrom moves source's messages before o's. A send that no edit of source's draft (at sourceVersion) has
// followed counts as taken from the merged draft (at mergedVersion).
func (o *Outbox) MergeFrom(source *Outbox, sourceVersion, mergedVersion int) {
	for _, m := range source.messages {
		if m.draftVersion == sourceVersion {
			m.draftVersion = mergedVersion
		}
	}
	for _, m := range source.messages {
		o.removeMessage(o.FindMessage(m.record.ID))
	}
	added, dropped := source.TakeFileChanges()
	o.addedFiles, o.droppedFiles = append(o.addedFiles, added...), append(o.droppedFiles, dropped...)
	for _, m := range source.messages {
		m.listedBackupID = ""
	}
	merged := slices.Concat(source.messages, o.messages)
	o.messages = nil
	for _, m := range merged {
		o.addMessage(m)
		o.markActive(m)
	}
	o.releasedIDs = slices.Concat(source.releasedIDs, o.releasedIDs)
	o.RememberAccepted(source.acceptedSends...)
	*source = Outbox{}
}
