package sim

import (
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/sim/storage"
)

// performEffects performs the effects of one step, and returns its answer.
func (t *tab) performEffects(effects []effect.Effect, hostInput screen.Input) (answer effect.Answer) {
	var writes []storage.Write
	for index, each := range effects {
		t.observed.Screen.ApplyEffects(hostInput, effects[index:index+1])
		switch e := each.(type) {
		case *effect.Answer:
			answer = *e
		case *effect.Store:
			stored := event.Stored{Conversation: e.Conversation, Key: e.Key, Record: e.Record}
			writes = append(writes, storage.Write{Stored: stored, ExpectedRevision: e.Expect, IsClaim: e.Claim})
		default:
			t.performEffect(e)
		}
	}
	if client := &t.observed.Storage; len(writes) > 0 {
		client.Transactions = append(client.Transactions, storage.Transaction{Writes: writes})
	}
	return answer
}

func (t *tab) performEffect(e effect.Effect) {
	switch e := e.(type) {
	case *effect.Read:
		t.requestRead(e)
	case *effect.SaveDraft:
		t.sendRequest(&request{kind: saveRequest, conversationID: e.Conversation, content: e.Content})
	case *effect.Cancel:
		turn := t.oracle.CheckStreamOwner(e.Conversation, e.Stream)
		t.oracle.RecordCancelRequest(&t.observed, turn)
		t.sendRequest(&request{kind: cancelRequest, conversationID: e.Conversation, turn: turn})
	case *effect.Dispatch:
		send := t.oracle.RecordAttempt(&t.observed, e.Conversation, e.Message.ID, e.Message.Text)
		t.deferred = append(t.deferred, func() {
			t.oracle.CheckNotBeingEdited(&t.observed, t.resolveID(e.Conversation), send)
			t.continueSend(t.resolveID(e.Conversation), send, e.Message.Content)
		})
	case *effect.Resend:
		t.resendMessage(e)
	case *effect.RequestRewrite:
		t.requestRewrite(e)
	case *effect.RewriteEnded:
		t.endRewrite(e)
	case *effect.Follow:
		turn := t.oracle.CheckStreamOwner(e.Conversation, e.Stream)
		t.closeConnection(turn)
		t.connections = append(t.connections, &connection{conversationID: e.Conversation, turn: turn, cursor: e.After})
	case *effect.Unfollow:
		t.closeConnection(t.oracle.CheckStreamOwner(e.Conversation, e.Stream))
	case *effect.SetTimer:
		t.setTimer(e)
	case *effect.FileReleased:
		t.files &^= input.FindInText(e.File)
	case *effect.WatchTab:
		t.watchPage(e.Tab)
	case *effect.Renamed:
		t.applyRename(e)
	case *effect.Exported:
		if e.Error == "" {
			t.oracle.CheckExport(&t.observed, e.Conversation)
		}
	}
}

// applyRename moves the host's pending work to a conversation's new id.
func (t *tab) applyRename(e *effect.Renamed) {
	t.renames = append(t.renames, e)
	if id := &t.ids[server.GetConversationIndex(e.To)]; *id == e.Conversation {
		*id = e.To
	}
	for _, r := range t.requests {
		if r.tab == t && r.ownerID == e.Conversation {
			r.ownerID = e.To
		}
	}
	for _, open := range t.connections {
		if open.conversationID == e.Conversation {
			open.conversationID = e.To
		}
	}
}
