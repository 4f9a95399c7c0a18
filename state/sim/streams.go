package sim

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// connection is an open event stream.
type connection struct {
	conversationID string
	turn           *server.Turn
	// cursor is the journal index of the next event.
	cursor int
}

func (t *tab) closeConnection(turn *server.Turn) {
	t.connections = slices.DeleteFunc(t.connections, func(open *connection) bool { return open.turn == turn })
}

func (t *tab) findConnection(conversation int) *connection {
	for _, open := range t.connections {
		if open.turn.Conversation == conversation {
			return open
		}
	}
	return nil
}

func (t *tab) deliverNextEvent(step Step) bool {
	open := t.findConnection(step.conversation)
	if open == nil || t.isOffline {
		return t.disconnectStream(step)
	}
	turn := open.turn
	switch {
	case open.cursor < len(turn.Journal):
		open.cursor++
		t.deliverJournalEntry(open, open.cursor-1)
		if !turn.HasEnded || turn.IsOrphaned || open.cursor < len(turn.Journal) {
			return true
		}
	case turn.IsOrphaned:
		// The replay ends with an apperror that has recovery_control and no sequence number.
		t.sendEvent(&event.Stream{Conversation: open.conversationID, Stream: turn.StreamID, Kind: event.Interrupted, Text: "Interrupted"})
	default:
		return false
	}
	if slices.Contains(t.connections, open) {
		t.endConnection(open)
	}
	return true
}

func (t *tab) deliverJournalEntry(open *connection, index int) {
	entry := open.turn.Journal[index]
	if t.sendEvent(open.turn.BuildEvent(open.conversationID, index)).Verdict != ticket.Applied {
		return
	}
	if entry.NewConversationID != "" {
		t.sendEvent(&event.Rename{Address: createAddress(open.conversationID), To: entry.NewConversationID})
	}
	if entry.Final != nil {
		taken := t.sendEvent(&event.TakeTicket{Address: createAddress(open.conversationID), Kind: ticket.Final, Stream: open.turn.StreamID})
		page := entry.Final.GetFullPage()
		if t.isProxied() {
			page = t.server.GetLastTurnPage(*entry.Final)
		}
		t.commitPage(event.Commit{Ticket: taken.Ticket}, page)
	}
}

func (t *tab) deliverAllEvents(step Step) bool {
	hasDelivered := t.deliverNextEvent(step)
	for hasMore := hasDelivered; hasMore && !t.isOffline; {
		hasMore = t.deliverNextEvent(step)
	}
	return hasDelivered
}

// skipEvent loses one event of a turn, but never its last.
func (t *tab) skipEvent(step Step) bool {
	open := t.findConnection(step.conversation)
	if open == nil || open.cursor+1 >= len(open.turn.Journal) || slices.Contains(t.turnsWithLostEvent, open.turn) {
		return false
	}
	open.cursor++
	t.turnsWithLostEvent = append(t.turnsWithLostEvent, open.turn)
	return true
}

// replayEvents is a server that ignores the cursor and starts from the first event.
func (t *tab) replayEvents(step Step) bool {
	open := t.findConnection(step.conversation)
	if open == nil || open.cursor == 0 {
		return false
	}
	open.cursor = 0
	return true
}

func (t *tab) disconnectStream(step Step) bool {
	open := t.findConnection(step.conversation)
	if open != nil {
		t.endConnection(open)
	}
	return open != nil
}

func (t *tab) endConnection(open *connection) {
	t.closeConnection(open.turn)
	t.sendEvent(&event.StreamClosed{Address: createAddress(open.conversationID), Stream: open.turn.StreamID})
}
