package sim

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/storage"
)

// runStorageWork runs one piece of storage work, and reports whether there was any.
func (t *tab) runStorageWork() bool {
	return t.receiveBroadcast(Step{}) || t.commitTransaction(Step{}) || t.fireFlushTimer(Step{})
}

func (t *tab) fireFlushTimer(Step) bool {
	if !t.observed.Storage.IsFlushDue {
		return false
	}
	t.observed.Storage.IsFlushDue = false
	t.sendEvent(&event.TimerFired{Timer: event.FlushTimer})
	return true
}

// runAfterFlush runs a function once all of the machine's pending writes are stored.
func (t *tab) runAfterFlush(run func()) {
	t.sendEvent(&event.Flush{})
	client := &t.observed.Storage
	client.Transactions = append(client.Transactions, storage.Transaction{OnCommit: run})
}

func (t *tab) commitTransaction(Step) bool {
	client := &t.observed.Storage
	if len(client.Transactions) == 0 {
		return false
	}
	next := client.Transactions[0]
	client.Transactions = client.Transactions[1:]
	for _, reply := range t.commitWrites(next.Writes) {
		t.receiveStorageEvent(reply)
	}
	if next.OnCommit != nil {
		next.OnCommit()
	}
	return true
}

// commitWrites runs a transaction, broadcasts it, and returns the events for this page.
func (t *tab) commitWrites(writes []storage.Write) []event.Event {
	result := t.observed.Storage.CommitWrites(&t.database, writes)
	if other := t.getOtherTab(); len(result.Written) > 0 && other.page != nil {
		other.enqueueEvent(&event.Restore{Records: result.Written, Live: true})
	}
	for _, write := range writes {
		if write.Record != nil && write.Record.Message != nil {
			t.isWriteRejected[write.Record.Message.ID] = slices.Contains(result.Rejected, write)
		}
	}
	t.oracle.RecordTransaction(&t.observed, result)
	return result.Replies
}

func (t *tab) enqueueEvent(e event.Event) {
	t.observed.Storage.Inbox = append(t.observed.Storage.Inbox, e)
}

func (t *tab) receiveBroadcast(Step) bool {
	client := &t.observed.Storage
	if len(client.Inbox) == 0 {
		return false
	}
	next := client.Inbox[0]
	client.Inbox = client.Inbox[1:]
	t.receiveStorageEvent(next)
	return true
}

func (t *tab) receiveStorageEvent(e event.Event) {
	switch e := e.(type) {
	case *event.Restore:
		t.restoreRecords(e)
	case *event.TabClosed:
		// A send of the closed page can return to its draft.
		for _, stored := range t.database.Records {
			if message := stored.Record.Message; message != nil && message.Tab == e.Tab {
				t.oracle.RecordDraftUpdate(&t.observed, t.resolveID(stored.Conversation))
			}
		}
		t.sendEvent(e)
	default:
		t.sendEvent(e)
	}
}

// restoreRecords takes the bytes that come with records, and clears the ID of each file without bytes.
func (t *tab) restoreRecords(e *event.Restore) {
	for _, stored := range e.Records {
		if stored.Record != nil && stored.Record.File != nil {
			t.files |= input.FindInText(stored.Record.File.ID)
		}
	}
	records := slices.Clone(e.Records)
	for index, stored := range records {
		switch value := stored.Record; {
		case value == nil:
		case value.Draft != nil && len(value.Draft.Files) > 0:
			draft := *value.Draft
			draft.Files = t.clearMissingFileIDs(draft.Files)
			records[index].Record = &record.Record{Draft: &draft}
		case value.Message != nil && len(value.Message.Files) > 0:
			message := *value.Message
			message.Files = t.clearMissingFileIDs(message.Files)
			records[index].Record = &record.Record{Message: &message}
		}
	}
	t.sendEvent(&event.Restore{Records: records, Live: e.Live, NowMs: t.oracle.NowMs})
}

func (t *tab) clearMissingFileIDs(files []record.File) []record.File {
	files = slices.Clone(files)
	for index, file := range files {
		if !t.hasFileBytes(file) {
			files[index].ID = ""
		}
	}
	return files
}

func (t *tab) hasFileBytes(file record.File) bool { return input.FindInText(file.ID)&t.files != 0 }

// watchPage waits for the Web Lock of another page, which is free if that page has closed.
func (t *tab) watchPage(name string) {
	if other := t.getOtherTab(); other.page == nil || name != other.name {
		t.enqueueEvent(&event.TabClosed{Tab: name})
	} else if !slices.Contains(t.watchedPages, name) {
		t.watchedPages = append(t.watchedPages, name)
	}
}

func (t *tab) failStorage(Step) bool {
	if t.observed.Storage.HasFailed {
		return false
	}
	t.observed.Storage.HasFailed = true
	t.oracle.RecordStorageFailure(&t.observed)
	return true
}
