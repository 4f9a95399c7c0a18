package state_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
)

func TestATabWithOlderRowsReadsBeforeItReturnsAnotherTabsTextBox(t *testing.T) {
	h := newTestHost(t)
	h.runScript("host connected stores\nload a u:q1 a:a1")
	box := &record.Input{Version: "t2.1", Kind: record.PromptInput, ID: "2-x", Index: 2, Text: "edited", IsEdited: true}
	h.sendEvent(&event.Restore{Live: true, Records: []event.Stored{{Conversation: "a", Key: "input/t2.1/", Record: &record.Record{Input: box}}}})
	assert.Empty(t, h.screen.Conversation("a").Draft.Text)
	h.runScript("settle")
	assert.Equal(t, "edited", h.screen.Conversation("a").Draft.Text, "the read has shown that the prompt is gone")
}
