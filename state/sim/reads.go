package sim

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// firstSliceRowCount stands for the bridge's limit of 1,000 rows or 500,000 characters in a slice.
const firstSliceRowCount = 3

// pageSlice is a part of a page that has not been committed yet.
type pageSlice struct {
	commit   event.Commit
	page     server.Page
	from, to int
}

func (t *tab) requestRead(e *effect.Read) {
	if server.GetConversationIndex(e.Conversation) >= server.ConversationCount {
		t.deferred = append(t.deferred, func() { t.sendEvent(&event.Commit{Ticket: e.Ticket, Page: &event.Page{}}) })
		return
	}
	kind := newestRequest
	if e.Before > 0 {
		kind = olderRequest
	} else if e.Limit == 0 {
		kind = fullRequest
	}
	t.sendRequest(&request{
		kind: kind, conversationID: e.Conversation, ticket: e.Ticket, limit: e.Limit, before: e.Before,
		rewrite: t.observed.GetPendingRewrite(server.GetConversationIndex(e.Conversation)),
	})
}

// isReading reports whether a read of a conversation is in flight, partly committed or waiting for a timer.
func (t *tab) isReading(conversation int) bool {
	return t.hasRequest(conversation, requestKind.isRead) || len(t.slices) > 0 || slices.ContainsFunc(t.timers, func(pending timer) bool {
		return pending.kind == event.RetryTimer && server.GetConversationIndex(pending.conversationID) == conversation
	})
}

func (t *tab) commitRead(r *request) {
	response := &r.response
	if response.conversationID != r.conversationID {
		t.sendEvent(&event.Rename{Address: createAddress(r.conversationID), To: response.conversationID})
		t.sendEvent(&event.Fail{Ticket: r.ticket, Error: "the conversation has a new id"})
		return
	}
	if !response.draft.IsEmpty() {
		t.oracle.RecordDraftUpdate(&t.observed, r.ownerID)
	}
	commit := event.Commit{
		Ticket: r.ticket, Running: &event.Running{}, Draft: &response.draft, Workspace: server.Workspaces[r.getConversationIndex()],
	}
	commit.Revision, commit.KeyScope = response.revision, response.keyScope
	for _, accepted := range response.acceptedSends {
		turn := accepted.response.running
		t.oracle.RecordListedSend(&t.observed, r.ownerID, accepted.send)
		commit.AcceptedSends = append(commit.AcceptedSends, event.AcceptedSend{Key: accepted.key, StreamID: turn.StreamID, StartedAt: turn.StartedAt})
	}
	if r.rewrite != nil {
		r.rewrite.RecordRead(response.nextTurnID)
	}
	commit.Approvals, commit.Questions = &event.InteractionList{}, &event.InteractionList{}
	if waiting := response.interaction; waiting != nil && waiting.IsQuestion {
		commit.Questions.Items = []event.Interaction{{ID: waiting.ID}}
	} else if waiting != nil {
		commit.Approvals.Items = []event.Interaction{{ID: waiting.ID}}
	}
	if turn := response.running; turn != nil {
		t.oracle.RecordRunningTurn(turn)
		*commit.Running = event.Running{
			Stream: turn.StreamID, Prompt: server.MaskSecrets(turn.WireText), Attachments: turn.FileNames, StartedAt: turn.StartedAt,
			PromptID: turn.MessageID,
		}
	}
	t.commitPage(commit, response.page)
}

// commitPage commits a page at once or, under Sliced, only its newest rows.
func (t *tab) commitPage(commit event.Commit, page server.Page) {
	from := 0
	if t.executed.Setup&Sliced != 0 {
		isRunning := commit.Running != nil && commit.Running.Stream != ""
		effects, _ := t.step(&event.PlanPage{Ticket: commit.Ticket, Offset: page.Offset, Count: page.Len(), Running: isRunning})
		from = max(page.Len()-max(t.performEffects(effects, screen.Input{}).RequiredRows, firstSliceRowCount), 0)
	}
	t.commitSlice(pageSlice{commit: commit, page: page, from: from, to: page.Len()})
}

// commitSlice schedules the next slice in the bridge's order: the newest rows, then those from row 1, then row 0.
func (t *tab) commitSlice(current pageSlice) {
	page, commit := current.page, current.commit
	commit.Page = &event.Page{
		Offset: page.Offset, Count: page.Len(), Total: page.Total, From: current.from, Rows: page.Rows[current.from:current.to],
	}
	answer := t.sendEventWithInput(&commit, screen.Input{Page: page.Rows, Handles: page.Handles})
	if current.from == 0 || answer.Verdict == ticket.Stale {
		t.lastSpentTicket = commit.Ticket
		t.hasStaleSlice = t.hasStaleSlice || answer.Verdict == ticket.Stale && current.to < page.Len()
		return
	}
	current.from, current.to = min(current.from-1, 1), current.from
	t.slices = append(t.slices, current)
}

func (t *tab) commitNextSlice(Step) bool {
	if len(t.slices) == 0 {
		return false
	}
	next := t.slices[0]
	t.slices = t.slices[1:]
	t.commitSlice(next)
	return true
}
