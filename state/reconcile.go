package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/record"
)

// reconcileTurns matches the turns to the stored rows, and retires those whose copy is loaded.
func (c *conversation) reconcileTurns(read match.Read) {
	c.turns.DropStaleMatches(c.history.Rows())
	c.handleMissedEndings(c.turns.EndSupersededTurns(c.tab.now), c.tab.now)
	// A turn that leaves changes the evidence about the others, so they are matched and resolved again.
	for hasTurnLeft := true; hasTurnLeft; {
		c.assignPrompts(read)
		for _, t := range c.turns.Turns() {
			c.detectContinuation(t)
		}
		hasTurnLeft = slices.ContainsFunc(slices.Clone(c.turns.Turns()), func(t *inflight.Turn) bool {
			c.resolveTurn(t, read)
			return !c.turns.HasTurn(t)
		})
	}
	c.turns.SortTurns()
	if !c.needsRowDetails() {
		c.history.DropDetails()
	}
}

// needsRowDetails reports whether a turn may be compared with the text of stored rows. A restored turn may
// be under a former id, and another page's send may yet pass to this one.
func (c *conversation) needsRowDetails() bool {
	return c.turns.Len() > 0 || c.outbox.HasPosted() || c.tab.peers.hasUnloadedTurns()
}

func (c *conversation) assignPrompts(read match.Read) {
	rows, turns := c.history.Rows(), slices.Clone(c.turns.Turns())
	assignments := match.Assign(c.turns.ListEvidence(c.outbox.IsMatchable), rows, read.EndedStream)
	for i, assignment := range assignments {
		if assignment.PromptIndex != turns[i].PromptIndex() {
			c.unmatchPrompt(turns[i])
		}
	}
	for i, assignment := range assignments {
		if t, index := turns[i], assignment.PromptIndex; index != t.PromptIndex() {
			c.setRowKey(index, t.MatchPrompt(index, rows))
			c.history.IncludeInWindow(index)
			c.logDecision("prompt matched")
		}
	}
	for i, assignment := range assignments {
		if assignment.SameTurn != match.NoIndex {
			c.joinTurns(turns[i], turns[assignment.SameTurn])
		}
	}
}

func (c *conversation) resolveTurn(t *inflight.Turn, read match.Read) {
	// An unanswered send is replaced only if both its stream and its stored prompt are known.
	if t.MessageID() != "" && !c.checkFailedSend(t, read.BeganAt) && (t.Stream() == "" || !t.IsMatched()) {
		return
	}
	rows := c.history.Rows()
	// The server has not repaired an interrupted turn yet, unless it has stored a later one.
	if t.Phase() == inflight.Interrupted && (!t.IsMatched() || !match.HasLaterPrompt(rows, t.PromptIndex(), t.StartedAt())) {
		return
	}
	evidence := t.GetEvidence()
	evidence.LacksStatus = !c.history.HasStatus()
	switch action, stored := match.ResolveTurn(&evidence, rows, read, c.history.RewrittenAt()); action {
	case match.Replace:
		c.replaceTurn(t, &evidence, stored)
	case match.Remove:
		c.logDecision("turn removed by a rewrite")
		c.retireTurn(t)
	case match.MarkAbsent:
		if t.MarkAbsent(rows) {
			c.logDecision("turn kept as client-only")
			c.history.IncludeInWindow(t.Position().MinIndex)
			c.anchorNotes(t, t.Position().MinIndex)
		}
	}
}

// replaceTurn retires t for its stored copy. What the copy lacks stays as a detail note.
func (c *conversation) replaceTurn(t *inflight.Turn, evidence *match.Turn, stored match.Copy) {
	rows := c.history.Rows()
	detail := record.Note{
		ID: note.GetDetailID(t.Stream()), Before: stored.From, PromptIndex: stored.From - 1, Error: t.ErrorText(),
		Segments: match.FindUnstoredSegments(evidence, t.GetSegments(0, t.SegmentCount()), rows, stored),
	}
	if stored.EndsInError(rows) {
		detail.Error = ""
		// No terminal event has paused the queue yet. Hermes WebUI stores a stopped turn with an error row too.
		if t.Phase().AcceptsEvents() && !t.IsPreempted() && c.turns.IsLast(t) {
			c.outbox.SetPaused(true)
		}
	}
	// An error follows the rows of its turn, and so does what a continuation has added.
	if len(detail.Segments) == 0 || t.IsContinuation() {
		detail.Before = stored.To
	}
	detailKey := t.AnswerKey()
	if t.FindExtendedRow(rows) != match.NoIndex {
		// The row has given the answer its key.
		detailKey = c.tab.keys.AllocateKey()
	} else if index := stored.FindAnswerRow(rows); index != match.NoIndex && t.SegmentCount() > 0 {
		c.setRowKey(index, t.AnswerKey())
		detailKey = c.tab.keys.AllocateKey()
	}
	for _, id := range c.turns.AdvanceLaterTurns(t, stored.To, rows) {
		if msg := c.outbox.FindMessage(id); msg != nil {
			c.outbox.MarkChanged(msg)
		}
	}
	c.anchorNotes(t, stored.To)
	c.attachSteers(t.Stream(), stored.From-1)
	c.requestListing(t, stored)
	if t.Todos() != "" {
		c.todos.SetStored(t.Todos(), c.tab.now)
	}
	if t.IsMatched() && t.Stream() != "" {
		c.history.MarkClaimed(t.PromptIndex())
	}
	if t.MessageID() != "" {
		c.turns.SplitSend(t, &c.tab.keys)
	}
	c.retireTurn(t)
	if len(detail.Segments) > 0 || detail.Error != "" {
		if stored.From > 0 {
			detail.PromptDigest = rows.GetEntry(detail.PromptIndex).GetFingerprint()
		}
		c.makeRoomForNote(detail.ID)
		c.indexNote(c.notes.AddNote(detail, detailKey, 0, c.tab.now))
	}
	c.logDecision("turn replaced by its stored copy")
}

// unmatchPrompt undoes a tentative match, if t has one.
func (c *conversation) unmatchPrompt(t *inflight.Turn) {
	if t.IsMatched() {
		c.setRowKey(t.PromptIndex(), c.tab.keys.AllocateKey())
		t.UnmatchPrompt()
	}
}

func (c *conversation) setRowKey(index, key int) {
	c.history.SetRowKey(index, key)
	c.tab.emitEffect(&effect.Rekey{Address: c.getAddress(), Index: index, Key: key})
}
