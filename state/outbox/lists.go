package outbox

import (
	"slices"
	"sort"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/record"
)

// lists holds the queue and the unsent items in order. A change marks its message as outdated, and the next use
// positions only those messages again, so that no step takes time in proportion to a list.
type lists struct {
	queue, unsent list
	outdated      []*Message
	// backupCounts has the number of messages that hide each backup.
	backupCounts map[string]int
	// addedFiles and droppedFiles are the file references that have changed since TakeFileChanges.
	addedFiles, droppedFiles []record.File
	hasBeenTaken             bool
}

// listing is what lists holds of one message.
type listing struct {
	// sequence orders the messages by the time that they were added.
	sequence              int
	isOutdated, isRemoved bool
	isListed              bool
	listedBackupID        string
	listedFiles           []record.File
}

type list struct {
	messages []*Message
	// kept is what the host still has of messages, if isChanged.
	kept      effect.Splice
	isChanged bool
}

// replaceRange replaces the messages in [from, to).
func (l *list) replaceRange(from, to int, messages ...*Message) {
	if !l.isChanged {
		l.kept, l.isChanged = effect.Splice{Head: from, Tail: len(l.messages) - to}, true
	}
	l.kept = effect.Splice{Head: min(l.kept.Head, from), Tail: min(l.kept.Tail, len(l.messages)-to)}
	l.messages = slices.Replace(l.messages, from, to, messages...)
}

func (l *list) insertMessage(m *Message, isBefore func(a, b *Message) bool) {
	index := sort.Search(len(l.messages), func(i int) bool { return isBefore(m, l.messages[i]) })
	l.replaceRange(index, index, m)
	m.isListed = true
}

// dropOutdated removes the outdated messages.
func (l *list) dropOutdated() {
	if from := slices.IndexFunc(l.messages, func(m *Message) bool { return m.isOutdated }); from >= 0 {
		to := len(l.messages)
		for !l.messages[to-1].isOutdated {
			to--
		}
		l.replaceRange(from, to, slices.DeleteFunc(slices.Clone(l.messages[from:to]), func(m *Message) bool { return m.isOutdated })...)
	}
}

func (l *list) takeChanges() (changed []record.Message, kept effect.Splice) {
	if !l.isChanged {
		return nil, effect.Splice{Head: len(l.messages)}
	}
	for _, m := range l.messages[l.kept.Head : len(l.messages)-l.kept.Tail] {
		changed = append(changed, m.record)
	}
	l.isChanged = false
	return changed, l.kept
}

func (o *Outbox) markOutdated(m *Message) {
	if m != nil && !m.isOutdated {
		m.isOutdated, o.outdated = true, append(o.outdated, m)
	}
}

// updateLists positions the outdated messages.
func (o *Outbox) updateLists() {
	isAnyListed := false
	// A change of a backup's count adds that backup to o.outdated.
	for i := 0; i < len(o.outdated); i++ {
		o.updateReferences(o.outdated[i])
		isAnyListed = isAnyListed || o.outdated[i].isListed
	}
	if isAnyListed {
		o.queue.dropOutdated()
		o.unsent.dropOutdated()
	}
	for _, m := range o.outdated {
		switch m.isListed, m.isOutdated = false, false; {
		case m.isRemoved:
		case m.state == Queued || m.state == Claiming:
			o.queue.insertMessage(m, func(a, b *Message) bool { return compareOrder(a, b) < 0 })
		case m.state == Unsent && o.backupCounts[m.record.ID] == 0:
			o.unsent.insertMessage(m, func(a, b *Message) bool { return a.sequence < b.sequence })
		}
	}
	clear(o.outdated)
	o.outdated = o.outdated[:0]
}

// updateReferences counts the files and the backup that m refers to now.
func (o *Outbox) updateReferences(m *Message) {
	files, backupID := m.record.Files, m.record.BackupID
	if m.isRemoved {
		files, backupID = nil, ""
	}
	if !record.AreSameFiles(files, m.listedFiles) {
		head, tail := record.CountCommonFiles(files, m.listedFiles)
		o.addedFiles = append(o.addedFiles, files[head:len(files)-tail]...)
		o.droppedFiles = append(o.droppedFiles, m.listedFiles[head:len(m.listedFiles)-tail]...)
	}
	if backupID != m.listedBackupID {
		o.countBackup(m.listedBackupID, -1)
		o.countBackup(backupID, 1)
	}
	m.listedFiles, m.listedBackupID = files, backupID
}

func (o *Outbox) countBackup(id string, count int) {
	if id == "" {
		return
	}
	if o.backupCounts == nil {
		o.backupCounts = map[string]int{}
	}
	if o.backupCounts[id] += count; o.backupCounts[id] == 0 {
		delete(o.backupCounts, id)
	}
	o.markOutdated(o.FindMessage(id))
}

// listQueue returns the queue. The caller must not modify the slice, or keep it across another call.
func (o *Outbox) listQueue() []*Message {
	o.updateLists()
	return o.queue.messages
}

// TakeChanges returns how the queue and the unsent items have changed since the last call, without an address, or nil.
func (o *Outbox) TakeChanges() *effect.Outbox {
	// The host may show the lists of a machine that this one has replaced.
	isFirst := !o.hasBeenTaken && len(o.messages) > 0
	if o.updateLists(); !o.queue.isChanged && !o.unsent.isChanged && !isFirst {
		return nil
	}
	changes := &effect.Outbox{}
	changes.Queue, changes.KeptQueue = o.queue.takeChanges()
	changes.Unsent, changes.KeptUnsent = o.unsent.takeChanges()
	o.hasBeenTaken = true
	return changes
}

// TakeFileChanges returns the references to files that have been added and dropped since the last call.
func (o *Outbox) TakeFileChanges() (added, dropped []record.File) {
	o.updateLists()
	added, dropped, o.addedFiles, o.droppedFiles = o.addedFiles, o.droppedFiles, nil, nil
	return added, dropped
}
