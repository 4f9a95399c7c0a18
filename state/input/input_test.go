package input_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/input"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// loadPrompt returns a transcript of two rows, of which only the one at index is loaded.
func loadPrompt(text string, index int, keys *transcript.KeySequence) *transcript.Rows {
	var stored transcript.Transcript
	stored.SetTotal(2)
	stored.ConfirmTotal(1)
	stored.PutRow(transcript.NewPage(index, []transcript.Row{{Role: transcript.User, Text: text}}), 0, 1, keys)
	return &stored.Rows
}

func TestAPromptIsFoundAgainUnderAnotherKey(t *testing.T) {
	var keys transcript.KeySequence
	in := input.NewPromptInput(loadPrompt("q", 1, &keys), 1)
	findKey := func(rows *transcript.Rows) []any {
		key, isGone := input.FindPromptKey(in, rows)
		return []any{key, isGone}
	}
	assert.Equal(t, []any{2, false}, findKey(loadPrompt("q", 1, &keys)))
	assert.Equal(t, []any{0, true}, findKey(loadPrompt("other", 1, &keys)))
	assert.Equal(t, []any{0, false}, findKey(loadPrompt("q", 0, &keys)), "its row is not loaded")
	assert.Equal(t, []any{0, false}, findKey(&transcript.Rows{}), "nothing is loaded")
}

func TestOnlyThisTabsChangesAreStored(t *testing.T) {
	var list input.List
	list.RestoreVersion(record.Input{Version: "2.1", Kind: record.QueuedInput, ID: "theirs", Text: "x"})
	list.RestoreVersion(record.Input{Version: "2.2", Kind: record.PromptInput, ID: "unloaded", Index: 5})
	list.PutInput(record.Input{Kind: record.AnswerInput, ID: "ours"}, "1.1")
	list.DeleteInput("ours")
	list.DeleteInput("absent")
	assert.Equal(t, []string{"1.1", "1.1"}, list.TakeChangedVersions())
	items, isChanged := list.TakeChanges(&transcript.Rows{})
	assert.True(t, isChanged)
	assert.Equal(t, []effect.Input{{InputTarget: event.InputTarget{ID: "theirs"}, Text: "x"}}, items)
	list.RemoveVersion("2.1")
	assert.Empty(t, list.TakeChangedVersions())
}

func TestConcurrentVersionsShowAsOneTextUntilTheNextChange(t *testing.T) {
	var list input.List
	list.PutInput(record.Input{ID: "box", Text: "ours"}, "2.1")
	list.RestoreVersion(record.Input{Version: "1.1", ID: "box", Text: "theirs", IsEdited: true})
	assert.Equal(t, []record.Input{{Version: "1.1", ID: "box", Text: "theirs\n\nours", IsEdited: true}}, list.ListInputs())
	list.TakeChangedVersions()
	list.PutInput(record.Input{ID: "box", Text: "next"}, "2.2")
	assert.Equal(t, []string{"1.1", "2.1", "2.2"}, list.TakeChangedVersions())
	assert.Nil(t, list.FindVersion("1.1"))
	assert.Equal(t, "next", list.FindInput("box").Text)
}
