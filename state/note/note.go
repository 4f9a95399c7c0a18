// Package note owns a conversation's client-only rows and their positions among the stored rows.
//
// A note is a message of the host's, or a turn's detail: the segments and error that its stored copy lacks.
package note

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// MaxNotes bounds one conversation's notes. Past it, the oldest detail is evicted first.
const MaxNotes = 500

// NoIndex is the Before of a note that was added before any rows had loaded.
const NoIndex = -1

// detailPrefix and a stream id make the id of that turn's detail, which is the same in every tab.
const detailPrefix = "turn-"

// GetDetailID returns the id of the detail of stream's turn.
func GetDetailID(stream string) string { return detailPrefix + stream }

// Note is one client-only row.
type Note struct {
	record  record.Note
	key     int
	addedAt ticket.Moment
	// isFromStorage means that the note is older than every read of this page.
	isFromStorage bool
	// isSearchClipped means that a row which was searched for this steer was clipped.
	isSearchClipped bool
	// afterTurnID, unless zero, is the turn that the note follows until the end of that turn's rows is known.
	afterTurnID int
	isAboveRows bool
}

// Record returns a copy of the note's data.
func (n *Note) Record() record.Note { return n.record }

// ID returns the id, which is the same in every tab.
func (n *Note) ID() string { return n.record.ID }

// Key returns the row key.
func (n *Note) Key() int { return n.key }

// Before returns the index of the stored row that follows the note, or NoIndex.
func (n *Note) Before() int { return n.record.Before }

// AddedAt returns when the note was added in this tab.
func (n *Note) AddedAt() ticket.Moment { return n.addedAt }

// AfterTurnID returns the id of the live turn that the note follows, or zero.
func (n *Note) AfterTurnID() int { return n.afterTurnID }

// IsDetail reports whether the note is a turn's detail.
func (n *Note) IsDetail() bool { return n.record.JSON == "" }

// Kind returns the kind of the note's row.
func (n *Note) Kind() record.RowKind { return n.record.Kind }

// HasRow reports whether the note is shown at all. One that only lists changed files is not.
func (n *Note) HasRow() bool { return n.record.Changes == nil }

// IsAttached reports whether the note leaves with the prompt of its turn.
func (n *Note) IsAttached() bool { return n.IsDetail() || n.record.PromptDigest != "" }

// IsWaitingSteer reports whether the note is a steer, and it is not known yet whether the agent has read it.
func (n *Note) IsWaitingSteer() bool {
	return n.record.Kind == record.Steer && n.record.Outcome == outcome.Accepted
}

// MarkSearchClipped records that a row which was searched for this steer was clipped.
func (n *Note) MarkSearchClipped() { n.isSearchClipped = true }

// IsSearchClipped reports whether MarkSearchClipped has been called.
func (n *Note) IsSearchClipped() bool { return n.isSearchClipped }

// GetStream returns the stream of the turn whose detail this is.
func (n *Note) GetStream() string { return strings.TrimPrefix(n.record.ID, detailPrefix) }

// HasPrompt reports whether rows contains the prompt that a detail belongs to.
func (n *Note) HasPrompt(rows *transcript.Rows) bool {
	index := n.record.PromptIndex
	return index < 0 || index < rows.Total() && rows.GetEntry(index).HasFingerprint(n.record.PromptDigest)
}

// List holds one conversation's notes in the order that they were added. The zero value is empty.
type List struct {
	notes      []*Note
	changedIDs []string
}

// Notes returns all notes. The caller must not modify the slice, or keep it across a change.
func (l *List) Notes() []*Note { return l.notes }

// Len returns the number of notes.
func (l *List) Len() int { return len(l.notes) }

// FindNote returns the note with this id, or nil.
func (l *List) FindNote(id string) *Note {
	for _, n := range l.notes {
		if n.record.ID == id {
			return n
		}
	}
	return nil
}

// TakeChangedIDs returns the notes whose record has changed or must be deleted since the last call.
func (l *List) TakeChangedIDs() []string {
	changed := l.changedIDs
	l.changedIDs = nil
	return changed
}

// FindEvictable returns the note to delete before one is added, or nil if there is room.
func (l *List) FindEvictable() *Note {
	if len(l.notes) < MaxNotes {
		return nil
	}
	return l.notes[max(slices.IndexFunc(l.notes, (*Note).IsDetail), 0)]
}

// AddNote appends a note that was made in this tab. afterTurnID, unless zero, is the live turn that it follows.
func (l *List) AddNote(data record.Note, key, afterTurnID int, now ticket.Moment) *Note {
	if len(l.notes) > 0 {
		data.Order = l.notes[len(l.notes)-1].record.Order + 1
	}
	n := l.RestoreNote(data, key, false, now)
	n.afterTurnID = afterTurnID
	l.changedIDs = append(l.changedIDs, data.ID)
	return n
}

// RestoreNote appends a note that is already stored.
func (l *List) RestoreNote(stored record.Note, key int, isFromStorage bool, now ticket.Moment) *Note {
	n := &Note{record: stored, key: key, isFromStorage: isFromStorage, addedAt: now}
	l.notes = append(l.notes, n)
	return n
}

// SetOutcome records whether the agent has read the steer n.
func (l *List) SetOutcome(n *Note, state outcome.State) {
	n.record.Outcome = state
	l.changedIDs = append(l.changedIDs, n.record.ID)
}

// AttachToPrompt moves n directly below the prompt at index of rows.
func (l *List) AttachToPrompt(n *Note, index int, rows *transcript.Rows, now ticket.Moment) {
	// A rewrite has moved the prompt up, so the rows that were read meanwhile were not searched for the steer.
	if index < n.record.PromptIndex {
		n.addedAt = now
	}
	n.record.Before, n.record.PromptIndex, n.record.PromptDigest = index+1, index, rows.GetEntry(index).GetFingerprint()
	l.changedIDs = append(l.changedIDs, n.record.ID)
}

// UpdatePosition takes the position that another tab has stored, and a steer's outcome. A note in the window from
// windowStart stays in it.
func (n *Note) UpdatePosition(stored record.Note, windowStart int) {
	if n.IsWaitingSteer() {
		n.record.Outcome = stored.Outcome
	}
	if n.record.Kind == record.Steer && stored.PromptDigest != "" {
		n.record.PromptIndex, n.record.PromptDigest = stored.PromptIndex, stored.PromptDigest
	}
	if stored.AnchorID != "" {
		n.record.AnchorID, n.record.AnchorIndex = stored.AnchorID, stored.AnchorIndex
		n.record.Before, n.record.PromptIndex = stored.Before, stored.PromptIndex
		return
	}
	if n.record.PromptIndex != stored.PromptIndex {
		return
	}
	if stored.Before >= 0 && (n.record.Before < 0 || n.record.Before >= windowStart) {
		stored.Before = max(stored.Before, windowStart)
	}
	n.record.Before = stored.Before
}

// RemoveNote drops n from this tab, and leaves its record.
func (l *List) RemoveNote(n *Note) {
	l.notes = slices.DeleteFunc(l.notes, func(other *Note) bool { return other == n })
}

// DeleteNote drops n and its record.
func (l *List) DeleteNote(n *Note) {
	l.RemoveNote(n)
	l.changedIDs = append(l.changedIDs, n.record.ID)
}

// AnchorNotes gives the notes that follow the turn with turnID the fixed position before.
func (l *List) AnchorNotes(turnID, before int) {
	for _, n := range l.notes {
		if n.afterTurnID == turnID {
			n.afterTurnID, n.record.Before = 0, before
			l.changedIDs = append(l.changedIDs, n.record.ID)
		}
	}
}

// ReassignNotes makes the notes that follow turn fromID follow turn toID.
func (l *List) ReassignNotes(fromID, toID int) {
	for _, n := range l.notes {
		if n.afterTurnID == fromID {
			n.afterTurnID = toID
		}
	}
}

// Read describes the read whose page has just been applied.
type Read struct {
	BeganAt ticket.Moment
	// The page has the rows in [From, To).
	From, To int
	// RewrittenAt is when the rows were last invalidated, by this read or before it.
	RewrittenAt ticket.Moment
}

// FitToRows moves notes that lie past the end of rows, which read has just changed.
// It returns the details whose turn that read shows to be gone. The caller must delete them.
func (l *List) FitToRows(rows *transcript.Rows, read Read, hasTurns bool) (orphans []*Note) {
	total := rows.Total()
	for _, n := range l.notes {
		isOlder, prompt, before := n.addedAt <= read.BeganAt, n.record.PromptIndex, n.record.Before
		switch {
		case n.isAboveRows:
		case n.IsAttached():
			// Without a rewrite since the detail was added, rows from an earlier read can predate another tab's turn.
			isReread := read.From <= prompt && prompt < read.To || rows.IsComplete() && (n.isFromStorage || read.RewrittenAt > n.addedAt)
			if isOlder && !n.HasPrompt(rows) && (prompt >= total || isReread) {
				orphans = append(orphans, n)
			}
		case n.afterTurnID == 0 && (before < 0 || before > total && !hasTurns && isOlder):
			n.record.Before = total
			l.changedIDs = append(l.changedIDs, n.record.ID)
		}
	}
	return orphans
}

// MergeFrom appends those of source's notes whose id is new, and returns them.
func (l *List) MergeFrom(source *List) (added []*Note) {
	for _, n := range source.notes {
		if l.FindNote(n.record.ID) == nil {
			l.notes, added = append(l.notes, n), append(added, n)
		}
	}
	*source = List{}
	return added
}
