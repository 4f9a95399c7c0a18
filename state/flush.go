package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/record"
)

// flushRecords emits every pending write. They are one transaction, so custody never falls between two.
func (m *Machine) flushRecords() {
	for _, write := range m.tab.pendingWrites {
		m.tab.emitEffect(write)
	}
	m.tab.pendingWrites = nil
	for _, id := range m.tab.flushes.BeginFlush() {
		in, c := effect.Address{Conversation: id}, m.conversations.findByID(id)
		if c == nil || !slices.Contains(c.formerIDs, id) {
			m.tab.emitEffect(&effect.Store{Address: in})
			continue
		}
		// A former id keeps its messages, and a pointer to the next id.
		m.tab.emitEffect(&effect.Store{Address: in, Key: persist.MovedKey, Record: &record.Record{MovedTo: c.id}})
		for _, prefix := range persist.ListMovablePrefixes() {
			m.tab.emitEffect(&effect.Store{Address: in, Key: prefix})
		}
		for _, key := range c.listInputKeys() {
			m.tab.emitEffect(&effect.Store{Address: in, Key: key})
			c.storage.MarkDirty(key)
		}
		m.conversations.updateSubsets(c)
	}
	for _, c := range m.conversations.takeUnflushed() {
		c.flushRecords()
		m.conversations.updateSubsets(c)
	}
}

func (c *conversation) flushRecords() {
	keys, hasDirtyAnswers := c.storage.TakeDirty()
	for _, key := range keys {
		if key == c.tab.getDraftKey() {
			c.flushDraft()
			continue
		}
		write := c.buildWrite(key)
		c.tab.emitEffect(write)
		kind, id := persist.ParseKey(key)
		if msg := c.outbox.FindMessage(id); kind == persist.Message && msg != nil {
			if check, isNeeded := msg.BeginPauseCheck(); isNeeded {
				c.tab.emitEffect(newPauseWrite(id, check, true))
			}
		} else if kind.StaysUnderFormerID() && write.Record == nil && write.Expect == "" {
			for _, formerID := range c.formerIDs {
				c.tab.emitEffect(&effect.Store{Address: effect.Address{Conversation: formerID}, Key: key})
			}
		}
	}
	// Other tabs learn from an empty revision that the draft was cleared. The next flush deletes it.
	c.trackDraft()
	if !hasDirtyAnswers {
		return
	}
	for _, t := range c.turns.Turns() {
		if chunk, ordinal := t.TakeChunk(); chunk != nil {
			c.tab.emitEffect(&effect.Store{Address: c.getAddress(), Key: persist.FormatChunkKey(chunk, ordinal), Record: &record.Record{Chunk: chunk}})
		}
	}
}

// listInputKeys returns the keys of the files, notes, commands, text boxes and stored interactions.
func (c *conversation) listInputKeys() (keys []string) {
	for _, id := range c.storage.FileIDs() {
		keys = append(keys, persist.FormatKey(persist.File, id))
	}
	for _, n := range c.notes.Notes() {
		keys = append(keys, persist.FormatKey(persist.Note, n.ID()))
	}
	for _, command := range c.commands.ListCommands() {
		keys = append(keys, persist.FormatKey(persist.Command, command.ID))
	}
	for _, in := range c.inputs.Versions() {
		keys = append(keys, persist.FormatKey(persist.Input, in.Version))
	}
	for _, id := range c.interactions.ListStoredIDs() {
		keys = append(keys, persist.FormatKey(persist.Interaction, id))
	}
	return keys
}

// flushDraft writes or deletes this tab's draft record, and deletes the other copies that it includes.
func (c *conversation) flushDraft() {
	own, copies := draft.Location{ConversationID: c.id, Key: c.tab.getDraftKey()}, c.draft.TakeCopies()
	write := &effect.Store{Address: c.getAddress(), Key: own.Key, Claim: c.draft.AwaitsStorage()}
	if c.draft.IsRecordObsolete(c.isDraftLocalOnly(), c.tab.nowMs) {
		c.draft.DeleteRecord()
	} else {
		write.Record = &record.Record{Draft: c.draft.TakeRecord(c.tab.generateID())}
		c.draft.TrackCopy(own, write.Record.Draft.Revision)
	}
	c.tab.emitEffect(write)
	for _, each := range copies {
		if each.Location != own {
			c.tab.emitEffect(&effect.Store{Address: effect.Address{Conversation: each.ConversationID}, Key: each.Key, Expect: each.Revision})
		}
	}
}

// buildWrite returns the write of the record that key now has, or its deletion if there is none.
func (c *conversation) buildWrite(key string) *effect.Store {
	write := &effect.Store{Address: c.getAddress(), Key: key}
	switch kind, id := persist.ParseKey(key); kind {
	case persist.Message:
		if msg := c.outbox.FindMessage(id); msg != nil {
			// The position of a failed send may be another page's, which already allows for earlier turns.
			if t := c.turns.FindByMessage(id); t != nil && (!msg.State().AwaitsRead() || !t.Position().IsExact) {
				msg.SetPosition(c.turns.GetStandalonePosition(t, c.history.Rows()))
			}
			w := msg.BeginWrite(c.id, c.tab.generateID())
			write.Conversation, write.Expect, write.Claim, write.Exclusive = w.ConversationID, w.ExpectedRevision, w.IsClaim, w.IsExclusive
			write.Record = &record.Record{Message: w.Record}
		}
	case persist.Pause:
		if msg := c.outbox.FindMessage(id); msg != nil {
			return newPauseWrite(id, msg.BeginPauseWrite(c.id, c.tab.generateID()), false)
		}
	case persist.Turn:
		if t := c.turns.FindByStream(id); t != nil {
			write.Record = &record.Record{Turn: t.ToRecord()}
		}
	case persist.Note:
		if n := c.notes.FindNote(id); n != nil {
			data := n.Record()
			write.Record = &record.Record{Note: &data}
		}
	case persist.Command:
		for _, command := range c.commands.ListCommands() {
			if command.ID == id {
				write.Record = &record.Record{Command: &command}
			}
		}
	case persist.Input:
		if in := c.inputs.FindVersion(id); in != nil {
			write.Record = &record.Record{Input: in}
		}
	case persist.Interaction:
		if stored := c.interactions.FindRecord(id); stored != nil {
			write.Record = &record.Record{Interaction: stored}
		}
	case persist.File:
		if file := c.storage.FindFile(id); file != nil {
			write.Record = &record.Record{File: file}
		}
	}
	return write
}

func newPauseWrite(messageID string, w outbox.PauseWrite, isClaim bool) *effect.Store {
	write := &effect.Store{
		Address: effect.Address{Conversation: w.ConversationID}, Key: persist.FormatKey(persist.Pause, messageID), Expect: w.ExpectedRevision, Claim: isClaim,
	}
	if w.Record != nil {
		write.Record = &record.Record{Pause: w.Record}
	}
	return write
}

// trackChanges marks dirty every record that this step has changed, and releases the files that nothing refers to.
func (c *conversation) trackChanges() {
	c.collectChangedRecords()
	c.trackDraft()
	changedCommands, commandIDs := c.commands.TakeChanges()
	for _, command := range changedCommands {
		commandIDs = append(commandIDs, command.ID)
	}
	referenced, dropped := c.outbox.TakeFileChanges()
	removedFiles, addedFiles := c.storage.UpdateFiles(c.draft.Content().Files, referenced, dropped)
	for _, id := range removedFiles {
		if !c.tab.peers.isFileMoved(id, c) {
			c.tab.emitEffect(&effect.FileReleased{Address: c.getAddress(), File: id})
		}
	}
	// Commands and files that came from storage are already there.
	if !c.storage.EndRestore() {
		c.markRecordsDirty(persist.Command, commandIDs...)
		c.markRecordsDirty(persist.File, append(removedFiles, addedFiles...)...)
	}
}

func (c *conversation) collectChangedRecords() {
	c.markRecordsDirty(persist.Message, c.outbox.TakeChangedIDs()...)
	c.markRecordsDirty(persist.Pause, c.outbox.TakeChangedPauseIDs()...)
	c.markRecordsDirty(persist.Interaction, c.interactions.TakeChangedIDs()...)
	c.markRecordsDirty(persist.Turn, c.turns.TakeChangedStreams()...)
	for _, id := range c.notes.TakeChangedIDs() {
		// The write can follow another tab's deletion of both records, and a row must not return without its outcome.
		if c.markRecordsDirty(persist.Note, id); c.commands.HasCommand(id) {
			c.markRecordsDirty(persist.Command, id)
		}
	}
	for _, version := range c.inputs.TakeChangedVersions() {
		c.markDirty(persist.FormatKey(persist.Input, version), persist.NextTask)
	}
}

func (c *conversation) trackDraft() {
	if c.draft.NeedsStore(c.isDraftLocalOnly(), c.tab.nowMs) {
		c.markDirty(c.tab.getDraftKey(), persist.NextTask)
	}
}

func (c *conversation) isDraftLocalOnly() bool { return !c.tab.host.SavesDrafts || c.id == "" }

//go:noinline
func (c *conversation) markRecordsDirty(kind persist.Kind, ids ...string) {
	for _, id := range ids {
		c.markDirty(persist.FormatKey(kind, id), persist.Immediate)
	}
}

//go:noinline
func (c *conversation) markDirty(key string, deadline persist.Deadline) {
	if c.tab.host.Stores {
		c.storage.MarkDirty(key)
		c.tab.flushes.RequireFlush(deadline)
	}
}

// markClean cancels the write of key, including one that a part has asked for in this step.
func (c *conversation) markClean(key string) {
	c.collectChangedRecords()
	c.storage.MarkClean(key)
}

func (c *conversation) markAnswersDirty() {
	if c.tab.host.Stores {
		c.storage.MarkAnswersDirty()
		c.tab.flushes.RequireFlush(persist.Batched)
	}
}

// hasFile reports whether the draft or the outbox has the file with this id now.
func (c *conversation) hasFile(id string) bool {
	hasID := func(file record.File) bool { return file.ID == id }
	return slices.ContainsFunc(c.draft.Content().Files, hasID) ||
		slices.ContainsFunc(c.outbox.Messages(), func(msg *outbox.Message) bool { return slices.ContainsFunc(msg.Content().Files, hasID) })
}

// needsFlush reports whether a flush may write a record. That of an empty draft becomes obsolete with time alone.
func (c *conversation) needsFlush() bool {
	return c.storage.HasDirtyKeys() || c.storage.HasDirtyAnswers() || c.draft.Content().IsEmpty() && c.draft.HasRecord()
}
