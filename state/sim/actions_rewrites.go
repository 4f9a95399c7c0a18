package sim

import (
	"errors"
	"net/http"
	"slices"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// findPrompt returns the prompt on screen that has laterCount prompts below it.
func (t *tab) findPrompt(laterCount int) (prompt screen.Row, isFound bool) {
	mirror := t.getVisibleMirror()
	for _, row := range slices.Backward(mirror.Rows()) {
		isPrompt := row.Role == transcript.User && row.Status != screen.Gap &&
			(row.Stored == nil || t.server.Origins[mirror.GetHandle(row.Index)].Parts == server.PromptPart)
		if isPrompt {
			if laterCount--; laterCount < 0 {
				return row, true
			}
		}
	}
	return prompt, false
}

// hasUnindexedRows reports whether rows can be on screen whose slice the machine has not taken. It refuses actions on those.
func (t *tab) hasUnindexedRows() bool {
	return len(t.slices) > 0 || t.hasStaleSlice && !t.getVisibleMirror().Complete
}

// beginRewrite returns the action that asks the machine for a rewrite. The step's choice counts prompts from the end.
func beginRewrite(kind event.RewriteKind) func(*tab, Step) bool {
	return func(t *tab, step Step) bool {
		mirror := t.getVisibleMirror()
		prompt, isFound := t.findPrompt(step.choice)
		if !isFound || prompt.Status == screen.Sending || mirror.ID == "" || t.hasUnindexedRows() {
			return false
		}
		e := &event.Rewrite{Address: createAddress(mirror.ID), Kind: kind, Key: prompt.Key}
		// A repeated click must start nothing, and any other must be refused.
		if pending := mirror.Rewrite; pending.State != effect.NoRewrite || mirror.WaitReason == effect.WaitRewrite || mirror.Stream != "" && kind < event.Fork {
			e.Content.Text = server.RepeatedPrompts[0]
			isRepeat := pending.State != effect.NoRewrite && pending.Kind == kind && pending.Key == prompt.Key
			_, err := t.stepMachine(e, screen.Input{})
			if isRepeat && err != nil || !isRepeat && !isBusyError(err) {
				oracle.ReportViolation(oracle.Intended, "tab %d answers a rewrite in a busy conversation with %v", t.index+1, err)
			}
			return true
		}
		if t.hasRequest(t.visible, requestKind.isRewrite) {
			return false
		}
		if e.Content = t.createRewriteContent(kind, prompt.Key); kind == event.EditPrompt && e.Content.IsEmpty() {
			return false
		}
		t.oracle.RecordRewriteClick(&t.observed, kind, input.FindInContent(e.Content))
		// The screen does not show whether a message has been posted, which refuses a rewrite. The page then keeps the text.
		if _, err := t.stepMachine(e, screen.Input{}); isBusyError(err) {
			t.oracle.RecordRemoval(input.FindInContent(e.Content) &^ input.FindInText(t.getInputText(event.InputTarget{Key: prompt.Key})))
		} else if err != nil {
			oracle.ReportViolation(Crash, "tab %d refused a rewrite: %v", t.index+1, err)
		}
		return true
	}
}

func isBusyError(err error) bool {
	var refusal *state.Error
	return errors.As(err, &refusal) && refusal.Code == "busy"
}

// createRewriteContent returns the prompt that a rewrite sends: for an edit, its text box's text and a new word.
func (t *tab) createRewriteContent(kind event.RewriteKind, promptKey int) (content record.Content) {
	switch kind {
	case event.Retry:
		content.Text = server.RepeatedPrompts[0]
	case event.EditPrompt:
		if word, ok := t.oracle.CreateInput(t.visible); ok {
			content.Text = t.getInputText(event.InputTarget{Key: promptKey}) + word
		}
	}
	return content
}

func (t *tab) requestRewrite(e *effect.RequestRewrite) {
	last := &t.lastRewrites[server.GetConversationIndex(e.Conversation)]
	if e.Repeat {
		t.repeatRequest(*last, e.Conversation)
		return
	}
	r := &request{kind: keepRequest, conversationID: e.Conversation, before: e.KeepCount, key: t.createKey(), revision: e.Revision}
	*last = r
	switch e.Kind {
	case event.Fork:
		r.kind = forkRequest
	case event.Regenerate:
		r.kind, r.promptHandle = regenerateRequest, t.observed.Screen.Conversation(e.Conversation).GetHandle(e.KeepCount-1)
	}
	r.rewrite = t.oracle.RecordRewriteRequest(&t.observed, e.Conversation, e.Kind)
	t.sendRequest(r)
}

// replyToRewrite ends a request that the machine has asked for. cause is nil for success.
func (t *tab) replyToRewrite(r *request, cause *event.Failure) {
	if r.kind != forkRequest {
		t.oracle.RecordRewrite(r.getConversationIndex())
	}
	if cause != nil && (cause.Status == http.StatusPreconditionFailed || cause.KeyStatus == event.KeyExpired) {
		r.rewrite.RecordRefusal()
	}
	t.sendEvent(&event.RewriteReplied{Address: createAddress(r.ownerID), Failure: cause, Keyed: r.key != ""})
}

func (t *tab) endRewrite(e *effect.RewriteEnded) {
	t.oracle.CheckRewriteReport(&t.observed, e.Conversation, e.Outcome == effect.RewriteChanged || e.Outcome == effect.RewriteFailed)
	if e.Outcome == effect.RewriteDone && t.oracle.RecordRewriteDone(&t.observed, e.Conversation) == event.Clear {
		// No client could tell the result of a command whose row is gone from that of the next command.
		commands := &t.commands[server.GetConversationIndex(e.Conversation)]
		*commands = slices.DeleteFunc(*commands, func(sent *command) bool { return t.oracle.IsNoteRemoved(sent.NoteID) })
	}
}
