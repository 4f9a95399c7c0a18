// Package autohost is a host for tests that need a working machine but no schedule: it answers every
// request at once, and keeps nothing but the length of one transcript.
package autohost

import (
	"strconv"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

const pageRowCount = 4

// Host drives one machine.
type Host struct {
	// RowCount is the length of every conversation's transcript.
	RowCount int
	// OnStep, unless nil, receives each event and its effects.
	OnStep  func(event.Event, []effect.Effect)
	t       require.TestingT
	machine *state.Machine
}

// New returns a host with a configured machine.
func New(t require.TestingT) *Host {
	h := &Host{t: t, machine: state.New(), RowCount: 100}
	h.SendEvent(&event.Configure{Tab: "t", Connected: true, SavesDrafts: true, Stores: true})
	return h
}

// SendEvent steps the machine with an event that it must accept, and then with the responses to its requests.
func (h *Host) SendEvent(e event.Event) (answer effect.Answer) {
	effects, err := h.machine.Step(e)
	require.NoError(h.t, err)
	if h.OnStep != nil {
		h.OnStep(e, effects)
	}
	var responses []event.Event
	for _, each := range effects {
		switch each := each.(type) {
		case *effect.Answer:
			answer = *each
		case *effect.Read:
			responses = append(responses, h.BuildNewestPage(each.Ticket))
		case *effect.SaveDraft:
			responses = append(responses, &event.DraftSaved{Address: event.Address{Conversation: each.Conversation}, Saved: true})
		case *effect.SetTimer:
			if each.Timer <= event.DraftTimer {
				responses = append(responses, &event.TimerFired{Address: event.Address{Conversation: each.Conversation}, Timer: each.Timer})
			}
		}
	}
	for _, response := range responses {
		h.SendEvent(response)
	}
	return answer
}

// GetRowText returns the 5 KB text of the row at an index.
func GetRowText(index int) string { return strconv.Itoa(index) + strings.Repeat(" word", 1000) }

// BuildNewestPage returns the result of a read of the newest rows.
func (h *Host) BuildNewestPage(ticket int) *event.Commit {
	page := &event.Page{Offset: h.RowCount - pageRowCount, Count: pageRowCount, Total: h.RowCount}
	for index := page.Offset; index < h.RowCount; index++ {
		page.Rows = append(page.Rows, transcript.Row{Role: transcript.User + transcript.Role(index%2), Text: GetRowText(index)})
	}
	return &event.Commit{Ticket: ticket, Page: page, Running: &event.Running{}, Draft: &record.Content{}}
}
