package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/record"
)

// renameConversation gives c, which the host called fromID, the id toID. If another conversation has that
// id, c is merged into it.
func (m *Machine) renameConversation(c *conversation, fromID, toID string) *Error {
	if toID == "" {
		return newInputError("rename: the target cannot be the empty id")
	}
	registry := &m.conversations
	target := registry.findByID(toID)
	if target == c {
		// A replayed rename may name two ids that have both been replaced since.
		if toID == c.id || fromID != c.id {
			return nil
		}
		// A late rename led to an id that was already former, and the server has now corrected that.
		delete(registry.nextIDs, toID)
		c.formerIDs = slices.DeleteFunc(c.formerIDs, func(id string) bool { return id == toID })
		m.tab.flushes.CancelErasure(toID)
		c.markDirty(persist.MovedKey, persist.Immediate)
		target = nil
	}
	if target != nil {
		toID = target.id
	}
	c.publishView()
	m.tab.emitEffect(&effect.Renamed{Address: c.getAddress(), To: toID, Merged: target != nil})
	if c.id == "" {
		c.eraseUnnamedRecords()
	} else {
		m.tab.eraseRecords(c.id)
		registry.nextIDs[c.id], c.formerIDs = toID, append(c.formerIDs, c.id)
		c.history.RecordRename(m.tab.now)
		c.turns.ClearPositions()
	}
	if target == nil {
		delete(registry.byID, c.id)
		c.id, registry.byID[toID], target = toID, c, c
	} else {
		if registry.markChanged(target); c.isVisible {
			registry.setVisible(target)
		}
		registry.removeConversation(c)
		target.mergeFrom(c)
	}
	target.handleRename()
	return nil
}

// eraseUnnamedRecords deletes the records that c has under the empty id, which it is about to leave. Every tab
// writes under that id, so records that this tab has not received stay.
func (c *conversation) eraseUnnamedRecords() {
	if !c.tab.host.Stores {
		return
	}
	addWrite := func(key string, value *record.Record, expectedRevision string) {
		c.tab.pendingWrites = append(c.tab.pendingWrites, &effect.Store{Key: key, Record: value, Expect: expectedRevision})
	}
	draftKey := c.tab.getDraftKey()
	// Other tabs learn from an empty revision that the draft has left.
	addWrite(draftKey, &record.Record{Draft: c.draft.CreateEmptyRecord(c.tab.generateID())}, "")
	addWrite(draftKey, nil, "")
	for _, each := range c.draft.TakeCopies() {
		addWrite(each.Key, nil, each.Revision)
	}
	for _, msg := range c.outbox.Messages() {
		c.markRecordsDirty(persist.Message, msg.ID())
	}
	c.markMovableRecordsDirty()
	for _, key := range c.storage.DirtyKeys() {
		addWrite(key, nil, "")
	}
	c.tab.flushes.RequireFlush(persist.Immediate)
}

// mergeFrom moves all but the stored rows of source into c, which continues it.
func (c *conversation) mergeFrom(source *conversation) {
	source.collectChangedRecords()
	c.tab.tickets.TransferTickets(source.number, c.number, source.id != "")
	for _, t := range c.turns.YieldDuplicates(&source.turns) {
		c.removeTurn(t)
	}
	for _, t := range slices.Clone(source.turns.Turns()) {
		if t.MessageID() != "" || !c.turns.IsRetired(t.Stream()) {
			c.indexAnswer(t)
			continue
		}
		source.closeLink(t)
		source.anchorNotes(t, c.history.Rows().Total())
		source.turns.RemoveTurn(t)
	}
	c.turns.MergeFrom(&source.turns, source.id == "")
	for _, n := range c.notes.MergeFrom(&source.notes) {
		c.indexNote(n)
	}
	c.commands.RestoreCommands(source.commands.ListCommands())
	c.draft.MergeFrom(&source.draft)
	c.outbox.MergeFrom(&source.outbox, source.draft.Version(), c.draft.Version())
	c.interactions.MergeFrom(&source.interactions)
	for _, in := range source.inputs.Versions() {
		c.inputs.RestoreVersion(in)
	}
	c.inheritRewrite(source)
	c.storage.MergeFrom(&source.storage)
	c.history.InheritNeeds(&source.history)
	c.formerIDs = append(c.formerIDs, source.formerIDs...)
	c.acceptKnownSends()
	c.reconcileTurns(match.Read{})
}

// handleRename restarts the timers and writes that were for the old id, and stores everything under the new one.
func (c *conversation) handleRename() {
	c.turns.EndBackoff()
	c.outbox.HandleRename()
	c.repeatRewrite()
	if c.draft.HandleRename(); !c.draft.IsIdle() || c.draft.HasCopies() {
		c.markDirty(c.tab.getDraftKey(), persist.Immediate)
	}
	c.markMovableRecordsDirty()
	c.expireCommands(c.tab.nowMs)
	c.refreshHistory()
	c.logDecision("id rotated")
}

// markMovableRecordsDirty marks dirty every turn, note, command, text box, stored interaction and file.
func (c *conversation) markMovableRecordsDirty() {
	if c.turns.MarkAllUnsaved() {
		c.markAnswersDirty()
	}
	c.collectChangedRecords()
	for _, n := range c.notes.Notes() {
		c.markRecordsDirty(persist.Note, n.ID())
	}
	for _, command := range c.commands.ListCommands() {
		c.markRecordsDirty(persist.Command, command.ID)
	}
	for _, in := range c.inputs.Versions() {
		c.markRecordsDirty(persist.Input, in.Version)
	}
	c.markRecordsDirty(persist.Interaction, c.interactions.ListStoredIDs()...)
	c.markRecordsDirty(persist.File, c.storage.FileIDs()...)
}
