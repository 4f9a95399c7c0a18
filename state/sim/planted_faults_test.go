package sim

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

var plantedFaults = []plantedFault{
	{"a draft is saved to another conversation", oracle.Owner, alterEffects(func(e *effect.SaveDraft) { e.Conversation = "b" })},
	{"a read fetches another conversation", oracle.Owner, alterEffects(func(e *effect.Read) {
		e.Conversation = strings.Replace(e.Conversation, "b", "a", 1)
	})},
	{"a note is added to another conversation", oracle.Owner, alterEvents(func(e *event.Note) { e.Conversation = "a" })},
	{"the workspace is shared by all conversations", oracle.Owner, alterEvents(func(e *event.Commit) { e.Workspace = "/w/a" })},

	{"a refused send is discarded", oracle.Kept, alterEvents(func(e *event.AdvanceMessage) {
		if e.Failure != nil && *e.Failure == serverError.Failure {
			e.Failure, e.Step = nil, event.Discard
		}
	})},
	{"a queued message is not stored", oracle.Kept, dropEffects(func(e *effect.Store) bool {
		return e.Record != nil && e.Record.Message != nil && e.Record.Message.Stage == record.Queued
	})},
	{"a file's bytes are not stored", oracle.Kept, dropEffects(func(e *effect.Store) bool { return e.Record != nil && e.Record.File != nil })},
	{"an edit of a queued message is ignored", oracle.Kept, ignoreEvents(matchAll[*event.EditQueued])},
	{"unsent items are not shown", oracle.Kept, alterEffects(func(e *effect.Outbox) { e.Unsent = nil })},
	{"eviction drops the draft", oracle.Kept, alterEffects(func(e *effect.Evicted) { e.Forgotten = true })},
	{"a message is sent without its files", oracle.Kept, alterEffects(func(e *effect.Dispatch) { e.Message.Files = nil })},

	{"a 524 counts as a refusal", oracle.Once, alterEvents(func(e *event.AdvanceMessage) {
		if e.Failure != nil && *e.Failure == gatewayTimeout.Failure {
			e.Failure = &serverError.Failure
		}
	})},
	{"a send that timed out is retried", oracle.Once, alterEvents(func(e *event.AdvanceMessage) {
		if e.Failure != nil && *e.Failure == timeoutError.Failure {
			e.Failure = &upstreamDown.Failure
		}
	})},
	{"a queued message is claimed without a revision check", oracle.Once, alterEffects(func(e *effect.Store) { e.Expect = "" })},
	{"a replayed event is applied again", oracle.Once, alterEvents(func(e *event.Stream) { e.Seq = 0 })},
	{"sending does not clear the composer", oracle.Once, filterEffects[*event.Hold](func(*effect.Draft) bool { return false })},
	{"a turn is not matched with its stored copy", oracle.Once, alterEvents(func(e *event.Accept) { e.StartedAt += 1000 })},

	{"a read hides the local rows", oracle.Steady, filterEffects[*event.Commit](func(e *effect.Layout) bool { e.Rows = nil; return true })},
	{"a visit removes the notes", oracle.Steady, appendEvent(func(e *event.Open) event.Event { return &event.RemoveNote{Address: e.Address} })},
	{"a visit narrows the window", oracle.Steady, alterEvents(func(e *event.Open) { e.Rows = 2 })},
	{"a new segment erases the text before it", oracle.Steady, alterEffects(func(e *effect.Segments) {
		if e.From > 0 && len(e.Segments) > 0 && e.Segments[0].Kind == record.Tool {
			e.Count, e.From, e.Segments = 0, 0, nil
		}
	})},

	{"an answer is shown above its prompt", oracle.Ordered, alterEffects(func(e *effect.Layout) {
		e.Rows = slices.Clone(e.Rows)
		slices.Reverse(e.Rows)
	})},
	{"a running turn is shown above earlier turns", oracle.Ordered, alterEffects(func(e *effect.Layout) {
		e.Rows = slices.Clone(e.Rows)
		for index := range e.Rows {
			e.Rows[index].Before = e.Start
		}
	})},
	{"a token is dropped", oracle.Ordered, alterEvents(func(e *event.Stream) {
		if e.Kind == event.Token && e.Seq == 1 {
			e.Kind = event.Other
		}
	})},

	{"one page counts as the whole history", oracle.Honest, alterEffects(func(e *effect.Layout) { e.Complete = e.Loaded })},
	{"a failed export counts as complete", oracle.Honest, alterEffects(func(e *effect.Exported) { e.Error = "" })},
	{"a command's question counts as its result", oracle.Honest, alterEvents(func(e *event.CommandAnswered) { e.State = outcome.ResultObserved })},

	{"the loading indicator stays on", oracle.Converges, alterEffects(func(e *effect.Layout) { e.Loading = true })},
	{"a transcript never shrinks", oracle.Converges, alterEvents(func(e *event.Commit) {
		if e.Page != nil {
			e.Page = copyValue(e.Page)
			e.Page.Total = -1
		}
	})},
	{"the other tab's writes are ignored", oracle.Converges, ignoreEvents(func(e *event.Restore) bool { return e.Live })},
	{"the queue waits for a claim for ever", oracle.Converges, ignoreEvents(matchAll[*event.ClaimResolved])},
	{"the artifact list keeps removed files", oracle.Converges, alterEffects(func(e *effect.Artifacts) { e.Removed = nil })},
	{"later slices of a page are ignored", oracle.Converges, ignoreEvents(func(e *event.Commit) bool {
		return e.Page != nil && e.Page.From+len(e.Page.Rows) < e.Page.Count
	})},

	{"Stop before the response is lost", oracle.Intended, filterEffects[*event.Accept](func(*effect.Cancel) bool { return false })},
	{"Stop does not pause the queue", oracle.Intended, appendEvent(func(e *event.Stop) event.Event { return &event.Resume{Address: e.Address} })},
	{"Combine resumes a paused queue", oracle.Intended, appendEvent(func(e *event.Combine) event.Event { return &event.Resume{Address: e.Address} })},
	{"a dropped connection stops the turn", oracle.Intended, appendEvent(func(e *event.StreamClosed) event.Event { return &event.Stop{Address: e.Address} })},
	{"a removed message is sent", oracle.Intended, ignoreEvents(func(e *event.AdvanceMessage) bool { return e.Step == event.Discard })},
	{"Reorder moves to the wrong index", oracle.Intended, alterEvents(func(e *event.MoveQueued) { e.Index++ })},
	{"a text box stays on screen after its message is sent", oracle.Intended, filterEffects[event.Event](func(e *effect.Inputs) bool { return len(e.Items) > 0 })},
	{"a rewrite of another kind is requested", oracle.Intended, alterEffects(func(e *effect.RequestRewrite) { e.Kind = event.Clear })},
	{"a lost reply to a rewrite is reported as a failure", oracle.Honest, alterEvents(func(e *event.RewriteReplied) {
		if e.Failure != nil {
			e.Failure = &serverError.Failure
		}
	})},
	{"a text box is not stored", oracle.Kept, dropEffects(func(e *effect.Store) bool { return e.Record != nil && e.Record.Input != nil })},
	{"a steer has other text than was sent", oracle.Once, alterEvents(func(e *event.Note) { e.Text += " and more" })},
	{"an answered interaction stays", oracle.Once, alterEvents(func(e *event.ResponseSent) { e.Failure = &serverError.Failure })},

	{"the wait reason is not shown", oracle.Visible, alterEffects(func(e *effect.Layout) { e.WaitReason = effect.NoWait })},
	{"a failed read is not shown", oracle.Visible, alterEffects(func(e *effect.Layout) { e.Error = "" })},
	{"a command never times out", oracle.Visible, dropEffects(func(e *effect.SetTimer) bool { return e.Timer == event.CommandTimer })},
}

// plantedProxyFaults are searched for behind the proxy.
var plantedProxyFaults = []plantedFault{
	{"a send is retried under a new key", oracle.Once, alterEffects(func(e *effect.Resend) { e.NeedsKey = true })},
	{"an expired retry counts as a first attempt", oracle.Once, alterEvents(func(e *event.AdvanceMessage) {
		if e.Failure != nil && e.Failure.KeyStatus == event.KeyExpired {
			e.Failure = &event.Failure{Status: e.Failure.Status, Unsent: true, KeyStatus: event.KeyHonoured}
		}
	})},
	{"a refusal of a retry counts for the first attempt too", oracle.Once, alterEvents(func(e *event.AdvanceMessage) {
		if e.Failure != nil && *e.Failure == serverError.Failure {
			e.Failure = &event.Failure{Status: e.Failure.Status, KeyStatus: event.KeyHonoured}
		}
	})},
	{"the accepted sends are ignored", oracle.Once, alterEvents(func(e *event.Commit) { e.AcceptedSends = nil })},
	{"a keyed send is matched by its text", oracle.Steady, alterEvents(func(e *event.Commit) { e.KeyScope = "" })},
	{"a key is not stored", oracle.Kept, alterEffects(func(e *effect.Store) {
		if e.Record != nil && e.Record.Message != nil {
			message := *e.Record.Message
			message.Request = ""
			e.Record = &record.Record{Message: &message}
		}
	})},
	{"a lost send is left to the user", oracle.Converges, alterEvents(func(e *event.AdvanceMessage) { e.Key, e.Request = "", "" })},
	{"a retry is not shown", oracle.Visible, alterEffects(func(e *effect.Layout) {
		if e.WaitReason == effect.WaitRetrying {
			e.WaitReason = effect.NoWait
		}
	})},
	{"a rewrite has no revision", oracle.Intended, alterEffects(func(e *effect.RequestRewrite) { e.Revision = "" })},
	{"a rewrite is retried under a new key", oracle.Intended, alterEvents(func(e *event.RewriteReplied) {
		if e.Failure != nil && *e.Failure == networkError.Failure {
			e.Failure = &event.Failure{KeyStatus: event.KeyExpired}
		}
	})},
}
