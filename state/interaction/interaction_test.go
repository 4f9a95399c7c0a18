package interaction_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/interaction"
)

var listWithA = []event.Interaction{{ID: "a"}}

func TestAnOlderListChangesNothing(t *testing.T) {
	var list interaction.List
	list.ApplyList(effect.Approval, listWithA, 5)
	list.ApplyList(effect.Approval, nil, 4)
	list.ApplyList(effect.Question, nil, 6)
	assert.Equal(t, 1, list.Len())
	list.ExpireAll(7)
	list.ApplyList(effect.Approval, listWithA, 6)
	assert.Zero(t, list.Len())
}

func TestOnlyAListRequestedAfterAnAnswerRestoresItsID(t *testing.T) {
	var list interaction.List
	list.ApplyList(effect.Approval, listWithA, 1)
	list.MarkResolved("a", 3)
	list.ApplyList(effect.Approval, []event.Interaction{{ID: "a"}, {ID: "b"}}, 2)
	assert.Nil(t, list.FindInteraction("a"))
	assert.NotNil(t, list.FindInteraction("b"))
	list.ApplyList(effect.Approval, listWithA, 4)
	assert.NotNil(t, list.FindInteraction("a"))
}

func TestAnInteractionStaysWhileItsAnswerIsInFlight(t *testing.T) {
	var list interaction.List
	list.ApplyList(effect.Question, listWithA, 1)
	list.SetSubmitting("a", true)
	list.ExpireAll(2)
	items, isChanged := list.TakeChanges()
	assert.True(t, isChanged)
	assert.Equal(t, []effect.Interaction{{Interaction: listWithA[0], Kind: effect.Question, State: effect.InteractionSubmitting}}, items)
	_, isChanged = list.TakeChanges()
	assert.False(t, isChanged)
}

func TestARequiredListMustBeRequestedLater(t *testing.T) {
	var list interaction.List
	list.RequireQuestions(3)
	list.ApplyList(effect.Question, nil, 2)
	assert.False(t, list.HasListedQuestions())
	list.ApplyList(effect.Question, nil, 4)
	assert.True(t, list.HasListedQuestions())
}
