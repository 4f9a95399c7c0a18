package view_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
	"github.com/turnkeep/turnkeep/state/view"
)

func newSource() *view.Source {
	return &view.Source{History: &history.History{}, Turns: &inflight.List{}, Notes: &note.List{}, Commands: &outcome.Tracker{}}
}

func TestContentPrecedesTheLayoutAndIsSentOnce(t *testing.T) {
	var v view.View
	source, keys := newSource(), &transcript.KeySequence{}
	assert.Empty(t, v.AppendChanges(nil, source))
	ctx := inflight.Context{Rows: source.History.Rows(), Keys: keys}
	turn := source.Turns.AddSend(&record.Message{ID: "m", Content: record.Content{Text: "go"}}, record.Position{}, ctx)
	assert.Equal(t, []effect.Effect{
		&effect.Content{Key: turn.PromptKey(), Prompt: true, Text: "go"},
		&effect.Layout{Rows: []effect.Row{{Key: turn.PromptKey(), Status: effect.Sending, ID: "m"}}},
	}, v.AppendChanges(nil, source))
	assert.Empty(t, v.AppendChanges(nil, source))

	turn.AcceptSend("r1", "", 0, 1)
	assert.Equal(t, []effect.Effect{&effect.Layout{
		Frame: effect.Frame{Live: turn.AnswerKey(), Stream: "r1"},
		Rows:  []effect.Row{{Key: turn.PromptKey(), Status: effect.Pending}},
	}}, v.AppendChanges(nil, source))
}

func TestNotesKeepTheirOrderAroundATurn(t *testing.T) {
	source, keys := newSource(), &transcript.KeySequence{}
	source.Notes.AddNote(record.Note{ID: "before", JSON: "{}"}, keys.AllocateKey(), 0, 1)
	turn := source.Turns.AddSend(&record.Message{ID: "send"}, record.Position{}, inflight.Context{Rows: source.History.Rows(), Keys: keys})
	source.Notes.AddNote(record.Note{ID: "after", JSON: "{}"}, keys.AllocateKey(), turn.ID(), 2)
	effects := (&view.View{}).AppendChanges(nil, source)
	require.Len(t, effects, 4)
	var ids []string
	for _, row := range effects[3].(*effect.Layout).Rows {
		ids = append(ids, row.ID)
	}
	assert.Equal(t, []string{"before", "send", "after"}, ids)
}

func TestTypedTextIsNotSentBack(t *testing.T) {
	var v view.View
	source := newSource()
	source.Draft.Text = "typed"
	v.MarkTyped()
	assert.Equal(t, []effect.Effect{&effect.Draft{Typed: true}}, v.AppendChanges(nil, source))
	source.Draft.Text = "restored"
	assert.Equal(t, []effect.Effect{&effect.Draft{Content: source.Draft}}, v.AppendChanges(nil, source))
}
