package note_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// newRows returns one prompt that was verified at moment 5.
func newRows(text string) *transcript.Rows {
	var rows transcript.Transcript
	rows.SetTotal(1)
	rows.PutRow(transcript.NewPage(0, []transcript.Row{{Role: transcript.User, Text: text}}), 0, 5, &transcript.KeySequence{})
	return &rows.Rows
}

func TestNoteFollowsItsTurnUntilAnchored(t *testing.T) {
	var l note.List
	n := l.AddNote(record.Note{ID: "n", JSON: "{}", Before: 9}, 1, 7, 1)
	l.ReassignNotes(7, 8)
	l.FitToRows(newRows("go"), note.Read{BeganAt: 2, To: 1}, false)
	l.AnchorNotes(7, 3)
	assert.Equal(t, []int{8, 9}, []int{n.AfterTurnID(), n.Before()})
	l.AnchorNotes(8, 3)
	assert.Equal(t, []int{0, 3}, []int{n.AfterTurnID(), n.Before()})
	l.FitToRows(newRows("go"), note.Read{BeganAt: 2, To: 1}, false)
	assert.Equal(t, 1, n.Before(), "a note past the end moves to the end")
}

func TestDetailIsOrphanedByALaterReadWithoutItsPrompt(t *testing.T) {
	var l note.List
	rows := newRows("go")
	n := l.AddNote(record.Note{ID: note.GetDetailID("r1"), PromptDigest: rows.GetEntry(0).GetFingerprint()}, 1, 0, 3)
	assert.Empty(t, l.FitToRows(rows, note.Read{BeganAt: 4, To: 1}, false))
	assert.Empty(t, l.FitToRows(newRows("other"), note.Read{BeganAt: 2, To: 1}, false), "the read began before the detail was added")
	assert.Empty(t, l.FitToRows(newRows("other"), note.Read{BeganAt: 4, From: 1, To: 2}, false), "the page does not have that row")
	assert.Equal(t, []*note.Note{n}, l.FitToRows(newRows("other"), note.Read{BeganAt: 4, To: 1}, false))
}

func TestDetailIsEvictedFirst(t *testing.T) {
	var l note.List
	for i := range note.MaxNotes - 1 {
		l.RestoreNote(record.Note{ID: strconv.Itoa(i), JSON: "{}"}, i+1, false, 1)
	}
	assert.Nil(t, l.FindEvictable())
	detail := l.RestoreNote(record.Note{ID: note.GetDetailID("r1")}, note.MaxNotes, false, 1)
	assert.Same(t, detail, l.FindEvictable())
	assert.Empty(t, l.TakeChangedIDs(), "restored notes are already stored")
}
