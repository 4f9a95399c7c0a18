package sim

import (
	"strconv"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

func (t *tab) openConversation(step Step) bool {
	c := &t.server.Conversations[step.conversation]
	// Only the first tab has the new conversation. The second finds it in the sidebar once it is created.
	if t.ids[c.Index] == "" && t.index == 1 {
		t.ids[c.Index] = c.ID
	}
	if c.IsDeleted || t.ids[c.Index] == "" && t.index == 1 {
		return false
	}
	t.visible = c.Index
	t.sendEvent(&event.Open{Address: createAddress(t.getVisibleID())})
	return true
}

// evictHistories visits more empty conversations than the machine caches, and then opens the step's.
func (t *tab) evictHistories(step Step) bool {
	// Slices are committed within milliseconds, so all of these visits cannot come between two of them.
	if !t.server.Conversations[step.conversation].Exists() || t.ids[step.conversation] == "" || len(t.slices) > 0 {
		return false
	}
	t.observed.Visible = func() *screen.Conversation { return nil }
	for index := range state.MaxCachedConversations + 1 {
		t.sendEvent(&event.Open{Address: createAddress("x" + strconv.Itoa(index))})
		t.runDeferredWork()
	}
	t.observed.Visible = t.getVisibleMirror
	return t.openConversation(step)
}

func (t *tab) deleteConversation(Step) bool {
	c := &t.server.Conversations[t.visible]
	// Conversation a is never deleted, so that there is always one to open.
	if c.Index == 0 || c.ID == "" || c.Running != nil && c.Running.IsOrphaned {
		return false
	}
	t.server.EndTurn(c, event.Failed)
	c.IsDeleted = true
	t.sendEvent(&event.Delete{Address: createAddress(t.getVisibleID())})
	return t.openConversation(Step{})
}

// requestHistory returns the action for a user's need of history.
func requestHistory(need event.Need) func(*tab, Step) bool {
	return func(t *tab, _ Step) bool {
		t.sendEvent(&event.RequestRows{Address: createAddress(t.getVisibleID()), Need: need})
		return true
	}
}

// rewriteUnderTicket returns the action for a rewrite that the page makes under a ticket. It targets the last prompt on screen.
func rewriteUnderTicket(kind requestKind) func(*tab, Step) bool {
	return func(t *tab, _ Step) bool {
		mirror := t.getVisibleMirror()
		if mirror.Busy || mirror.End == 0 || mirror.IsRewritePending() {
			return false
		}
		r := &request{kind: kind, conversationID: mirror.ID, rewrite: t.oracle.CreateUnverifiedRewrite(&t.observed)}
		for r.before = mirror.End - 1; r.before > mirror.Start; r.before-- {
			if row, _ := mirror.GetStoredRow(r.before); row != nil && row.Role == transcript.User {
				break
			}
		}
		r.promptHandle = mirror.GetHandle(r.before)
		t.oracle.RecordRewrite(t.visible)
		r.ticket = t.sendEvent(&event.TakeTicket{Address: createAddress(mirror.ID), Kind: ticket.Rewrite}).Ticket
		t.sendRequest(r)
		return true
	}
}
