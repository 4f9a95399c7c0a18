package state

import (
	"slices"
	"sort"

	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/record"
)

// restoreRecords takes records in key order from storage, or in write order from another tab.
func (m *Machine) restoreRecords(e *event.Restore) {
	m.tab.nowMs = e.NowMs
	disputed := m.restoreRenames(e.Records)
	// A send is accepted before the deletion of its record would take its row off the screen.
	for _, stored := range e.Records {
		if r := stored.Record; r != nil && r.Turn != nil && r.Turn.SendKey != "" {
			m.useConversation(stored.Conversation).acceptKnownSends(event.AcceptedSend{
				Key: r.Turn.SendKey, StreamID: r.Turn.Stream, TurnID: r.Turn.TurnID, StartedAt: r.Turn.StartedAt,
			})
		}
	}
	var notes []event.Stored
	for _, stored := range e.Records {
		if stored.Record == nil && m.conversations.findByID(stored.Conversation) == nil || stored.Key == persist.MovedKey {
			continue
		}
		c := m.useConversation(stored.Conversation)
		if m.isMoveOfRecord(stored, e.Records) || e.Live && c.isNoteBeingDeleted(stored) {
			continue
		}
		if c.restoreRecord(stored, !e.Live) {
			notes = append(notes, stored)
		}
		if c.id != stored.Conversation && !slices.Contains(disputed, c) {
			c.migrateRecord(stored)
		}
	}
	sort.SliceStable(notes, func(i, j int) bool { return notes[i].Record.Note.Order < notes[j].Record.Note.Order })
	for _, stored := range notes {
		m.useConversation(stored.Conversation).restoreNote(persist.SanitizeNote(*stored.Record.Note), !e.Live)
	}
	for _, c := range m.conversations.changed {
		c.finishRestore(!e.Live)
	}
}

// isMoveOfRecord reports whether stored deletes a note, a text box or an interaction that batch writes under another id of its conversation.
func (m *Machine) isMoveOfRecord(stored event.Stored, batch []event.Stored) bool {
	kind, _ := persist.ParseKey(stored.Key)
	return stored.Record == nil && (kind == persist.Note || kind == persist.Input || kind == persist.Interaction) && slices.ContainsFunc(batch, func(other event.Stored) bool {
		return other.Record != nil && other.Key == stored.Key && other.Conversation != stored.Conversation &&
			m.conversations.findByID(other.Conversation) == m.conversations.findByID(stored.Conversation)
	})
}

// restoreRenames applies the renames that another page has seen. It returns the conversations whose current id that
// page takes for a former one. Only the server can resolve that: the tabs would move each other's records forever.
func (m *Machine) restoreRenames(records []event.Stored) (disputed []*conversation) {
	for _, stored := range records {
		id := stored.Conversation
		if stored.Record == nil || stored.Record.MovedTo == "" || id == "" {
			continue
		}
		switch c := m.conversations.findByID(id); {
		case c != nil && c.id != id:
			// The tabs have seen different successors of id. Both name this conversation, and a read corrects the order.
			if nextID := stored.Record.MovedTo; m.conversations.findByID(nextID) != c {
				_ = m.renameConversation(m.useConversation(nextID), nextID, c.id)
				m.tab.flushes.CancelErasure(nextID)
				disputed = append(disputed, c)
			}
		case c != nil && slices.Contains(c.formerIDs, stored.Record.MovedTo):
			disputed = append(disputed, c)
			m.useConversation(id).refreshHistory()
		default:
			// MovedTo is not empty, so the rename cannot fail.
			_ = m.renameConversation(m.useConversation(id), id, stored.Record.MovedTo)
			m.tab.flushes.CancelErasure(id)
		}
	}
	return disputed
}

func (m *Machine) handleTabClosed(closedTab string) {
	for _, c := range m.conversations.all {
		for _, msg := range slices.Clone(c.outbox.ListActive()) {
			if msg.State() == outbox.Remote && msg.Record().Tab == closedTab {
				m.conversations.markChanged(c)
				c.takeOverMessage(msg)
			}
		}
		for _, in := range c.inputs.ListInputs() {
			if in.SubmittedBy == closedTab {
				m.conversations.markChanged(c)
				c.reopenAnswer(in)
			}
		}
	}
}

// restoreRecord applies one record. A note is left to the caller, which sorts them first: then isNote is set.
func (c *conversation) restoreRecord(stored event.Stored, isFromStorage bool) (isNote bool) {
	c.storage.BeginRestore()
	switch r := stored.Record; {
	case r == nil:
		c.handleRecordsDeleted(stored.Conversation, stored.Key)
	case r.Draft != nil:
		c.draft.ApplyRecord(r.Draft, isFromStorage, c.tab.now, c.tab.nowMs)
		c.draft.TrackCopy(draft.Location{ConversationID: stored.Conversation, Key: stored.Key}, r.Draft.Revision)
		if c.shareFiles(r.Draft.Files, c.draft.Content().Files) {
			c.markDirty(c.tab.getDraftKey(), persist.Immediate)
		}
	case r.Message != nil && r.Message.ID != "":
		c.restoreMessage(persist.SanitizeMessage(*r.Message), stored.Conversation)
	case r.Pause != nil:
		_, messageID := persist.ParseKey(stored.Key)
		c.outbox.RestorePause(messageID, *r.Pause)
	case r.Turn != nil && r.Turn.Stream != "":
		c.restoreTurn(persist.SanitizeTurn(*r.Turn), isFromStorage)
	case r.Chunk != nil && isFromStorage:
		if t := c.turns.FindByStream(r.Chunk.Stream); t != nil {
			t.RestoreChunk(r.Chunk)
		} else {
			c.markDirty(persist.FormatKey(persist.Turn, r.Chunk.Stream), persist.Batched)
		}
	case r.Chunk != nil:
		// The stream may be one that only its first tab can read.
		if t := c.turns.FindByStream(r.Chunk.Stream); t != nil && t.IsIdentified() {
			c.replaceAnswer(t, func() { t.ReceiveChunk(r.Chunk) })
		}
	case r.Interaction != nil && r.Interaction.ID != "":
		c.interactions.RestoreRecord(*r.Interaction, c.tab.now)
	case r.Note != nil:
		isNote = true
	case r.Input != nil && r.Input.ID != "" && r.Input.Version != "":
		c.restoreInput(*r.Input)
	case r.Command != nil:
		if !c.commands.ReplaceCommand(*r.Command) {
			c.markRecordsDirty(persist.Command, r.Command.ID)
		}
		c.expireCommands(c.tab.nowMs)
	}
	return isNote
}

// migrateRecord moves a record that another tab wrote under a former id. Messages and their pause records stay under their first id.
func (c *conversation) migrateRecord(stored event.Stored) {
	if kind, id := persist.ParseKey(stored.Key); stored.Record != nil && kind != persist.Message && kind != persist.Pause {
		// Writing the key of a turn that this tab lacks would delete it in the other tab.
		isUnknownTurn := kind == persist.Turn && c.turns.FindByStream(id) == nil
		c.tab.eraseRecords(stored.Conversation)
		if stored.Record.Draft != nil {
			c.markDirty(c.tab.getDraftKey(), persist.Immediate)
		} else if !isUnknownTurn {
			c.markDirty(stored.Key, persist.Immediate)
		}
	}
}

func (c *conversation) finishRestore(isFromStorage bool) {
	if isFromStorage {
		c.turns.SortTurns()
		for _, t := range c.turns.Turns() {
			// Chunks may have extended an answer that its stream had already put on screen.
			c.showSegments(t)
			c.indexAnswer(t)
		}
	}
	for _, t := range c.turns.Turns() {
		c.inheritAnswerKey(t)
	}
	c.followAnchors()
	if c.outbox.FindNextQueued() != nil && !c.history.IsLoaded() {
		c.refreshHistory()
	}
}

// isNoteBeingDeleted reports whether stored is a host's note whose deletion is in this tab's next flush.
func (c *conversation) isNoteBeingDeleted(stored event.Stored) bool {
	r := stored.Record
	return r != nil && r.Note != nil && r.Note.JSON != "" && c.notes.FindNote(r.Note.ID) == nil && c.storage.IsDirty(stored.Key)
}

func (c *conversation) restoreNote(stored record.Note, isFromStorage bool) {
	// This tab's rows may be older than the steered turn's.
	if !isFromStorage && stored.Kind == record.Steer && stored.Outcome == outcome.Accepted && c.turns.FindByStream(stored.Stream) == nil {
		c.refreshHistory()
	}
	if n := c.notes.FindNote(stored.ID); n != nil {
		if n.HasRow() {
			n.UpdatePosition(stored, c.history.WindowStart())
		}
		return
	}
	c.makeRoomForNote(stored.ID)
	c.indexNote(c.notes.RestoreNote(stored, c.tab.keys.AllocateKey(), isFromStorage, c.tab.now))
}

func (c *conversation) restoreTurn(stored record.Turn, isFromStorage bool) {
	existing := c.turns.FindByStream(stored.Stream)
	switch {
	case c.isStreamRetired(stored.Stream):
	case existing != nil:
		existing.MergeRecord(stored)
		if stored.Ending != record.NotEnded && (c.endSharedTurn(existing) || !existing.IsLinked()) {
			c.refreshHistory()
		}
	case !isFromStorage && c.tab.host.Connected && (!stored.IsIdentified() || c.history.HasStatus()):
		// Another tab's record cannot be ordered against the loaded rows, but a read can.
		c.refreshHistory()
	default:
		if c.history.Rows().IsCursorPaged() {
			stored.Position = record.Position{}
		}
		t := c.getOrCreateTurn(stored)
		t.MarkRestored(isFromStorage, c.tab.now)
		c.markClean(persist.FormatKey(persist.Turn, stored.Stream))
		if !c.history.IsCurrent() || t.GetEnding() != record.NotEnded {
			c.refreshHistory()
		}
		c.reconcileTurns(match.Read{})
	}
}

// endSharedTurn ends t, which another tab has seen to end, if no read may report that. It reports whether it did.
func (c *conversation) endSharedTurn(t *inflight.Turn) bool {
	return t.IsIdentified() && t.MarkOver(c.tab.now)
}

func (c *conversation) restoreMessage(stored record.Message, storageConversationID string) {
	if !c.outbox.AdmitRecord(&stored, c.id, c.tab.host.Tab) {
		return
	}
	if previous := c.outbox.FindMessage(stored.ID); previous != nil {
		c.withdrawSend(previous)
	}
	c.markClean(persist.FormatKey(persist.Message, stored.ID))
	switch msg := c.outbox.RestoreMessage(stored, storageConversationID, c.tab.now); {
	case msg.State() != outbox.Remote:
		if c.shareFiles(stored.Files, msg.Content().Files) {
			c.outbox.MarkChanged(msg)
		}
	case stored.Tab == c.tab.host.Tab:
		c.takeOverMessage(msg)
	default:
		c.tab.emitEffect(&effect.WatchTab{Tab: stored.Tab})
	}
}

// shareFiles stores again those of local that another tab has only as descriptors, and reports whether there were any.
func (c *conversation) shareFiles(descriptors, local []record.File) (isShared bool) {
	for i, file := range record.ResolveFiles(descriptors, local) {
		if file.ID != descriptors[i].ID {
			c.markRecordsDirty(persist.File, file.ID)
			isShared = true
		}
	}
	return isShared
}

// takeOverMessage takes custody from a tab that has closed or reloaded.
func (c *conversation) takeOverMessage(msg *outbox.Message) {
	c.outbox.TakeOver(msg, c.tab.host.Tab, c.draft.Version(), c.tab.now)
	c.logDecision("custody taken over")
	switch data := msg.Record(); msg.State() {
	case outbox.Unconfirmed, outbox.Retrying:
		if !c.outbox.IsMatchable(data.ID) || !c.turns.AttachMessage(&data) {
			c.showSend(msg).InheritSend(data.Position)
		}
		if c.acceptKnownSends(); c.outbox.FindMessage(data.ID) != nil {
			c.verifySend(msg)
		}
	case outbox.Queued:
		c.logDecision("message queued first")
		c.refreshIfOutdated()
	default:
		c.returnMessage(msg)
	}
}

// handleRecordsDeleted follows another tab's deletion of the record with this key, or of all records if key is empty.
func (c *conversation) handleRecordsDeleted(conversationID, key string) {
	isBulk := key == ""
	isDeleted := func(kind persist.Kind, id string) bool { return isBulk || key == persist.FormatKey(kind, id) }
	if isBulk {
		c.draft.HandleConversationDeleted()
	} else {
		c.draft.HandleRecordDeleted(draft.Location{ConversationID: conversationID, Key: key}, c.tab.nowMs)
	}
	if kind, id := persist.ParseKey(key); kind == persist.Rewrite {
		c.refreshHistory()
	} else if kind == persist.Interaction {
		c.interactions.MarkResolved(id, c.tab.now)
	} else if isBulk {
		c.interactions.DropStored()
	}
	for _, in := range c.inputs.Versions() {
		if isDeleted(persist.Input, in.Version) {
			c.inputs.RemoveVersion(in.Version)
		}
	}
	var messages []*outbox.Message
	if kind, id := persist.ParseKey(key); isBulk {
		messages = slices.Clone(c.outbox.Messages())
	} else if msg := c.outbox.FindMessage(id); msg != nil && kind == persist.Message {
		messages = append(messages, msg)
	}
	for _, msg := range messages {
		if c.outbox.HandleRecordDeleted(msg, c.id, isBulk) {
			c.withdrawSend(msg)
		}
	}
	for _, n := range slices.Clone(c.notes.Notes()) {
		if isDeleted(persist.Note, n.ID()) {
			c.unindexNote(n)
			c.notes.RemoveNote(n)
			c.commands.RemoveCommand(n.ID())
			// This tab's write of a new position may follow the deletion. Only a detail's id is used again.
			if !isBulk && !n.IsDetail() {
				c.markDirty(key, persist.Batched)
			}
		}
	}
	for _, t := range slices.Clone(c.turns.Turns()) {
		if t.MessageID() != "" || !isDeleted(persist.Turn, t.Stream()) {
			continue
		}
		// The other tab has the stored copy, which this one can read when it needs to. The reply to a send of this tab's
		// may yet arrive, and its turn must then be on screen.
		if !c.isActive() && !t.IsSentHere() {
			c.removeTurn(t)
		}
		if c.endSharedTurn(t) || !t.IsLinked() {
			c.refreshHistory()
		}
	}
}
