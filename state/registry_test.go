package state

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/event"
)

func TestAStepVisitsNoConversationThatHasOnlyAStoredDraft(t *testing.T) {
	m := New()
	events := []event.Event{&event.Configure{Tab: "t", Stores: true}}
	for index := range 100 {
		events = append(events, &event.Edit{Address: event.Address{Conversation: strconv.Itoa(index)}, Text: "text"}, &event.Flush{})
	}
	for _, e := range events {
		_, err := m.Step(e)
		require.NoError(t, err)
	}
	r := &m.conversations
	assert.Equal(t, []int{100, 0, 0, 0}, []int{len(r.all), len(r.unflushed), len(r.cached), len(r.sending)})
}
