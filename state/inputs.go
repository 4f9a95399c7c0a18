package state

import (
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/input"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// resolveInput returns an empty input for target, and the digest of the text that its box begins with.
func (c *conversation) resolveInput(target event.InputTarget) (in record.Input, originalDigest uint64, exists bool) {
	rows := c.history.Rows()
	if index := rows.FindIndex(target.Key); index >= 0 {
		entry := rows.GetEntry(index)
		return input.NewPromptInput(rows, index), entry.TextDigest, entry.IsPrompt
	}
	if msg := c.outbox.FindMessage(target.ID); isInQueue(msg) {
		return record.Input{Kind: record.QueuedInput, ID: target.ID, BaseDigest: draft.HashText(msg.Content().Text)},
			transcript.HashPrompt(msg.Content().Text), true
	}
	item := c.interactions.FindInteraction(target.ID)
	return record.Input{Kind: record.AnswerInput, ID: target.ID}, 0, item != nil && item.Kind == effect.Question
}

func (c *conversation) editInput(e *event.EditInput) *Error {
	if err := validateDraftSize(len(e.Text), 0); err != nil {
		return err
	}
	in, originalDigest, exists := c.resolveInput(e.InputTarget)
	switch {
	case !exists && e.ID == "":
		return newInputError("inputs.edit: no stored prompt has key " + strconv.Itoa(e.Key))
	case !exists:
		return newInputError("inputs.edit: no queued message or question has id " + strconv.Quote(e.ID))
	}
	in.Text, in.IsEdited = e.Text, strings.TrimSpace(e.Text) != "" && transcript.HashPrompt(e.Text) != originalDigest
	c.inputs.PutInput(in, c.tab.generateID())
	return nil
}

func (c *conversation) closeInput(target event.InputTarget) {
	in, _, _ := c.resolveInput(target)
	c.inputs.DeleteInput(in.ID)
}

// returnOrphanedInputs gives back the text of each input whose prompt, message or question is gone.
func (c *conversation) returnOrphanedInputs() {
	for _, in := range c.inputs.ListInputs() {
		if !c.isInputOrphaned(in) {
			continue
		}
		if c.inputs.DeleteInput(in.ID); in.IsEdited {
			c.returnText(in.Text, in.Version)
			c.logDecision("input returned")
		}
	}
}

func (c *conversation) isInputOrphaned(in record.Input) bool {
	switch in.Kind {
	case record.PromptInput:
		_, isGone := input.FindPromptKey(in, c.history.Rows())
		return isGone && c.history.IsCurrent()
	case record.QueuedInput:
		// Saving the box would undo a change that the message has had since, such as a combine.
		msg := c.outbox.FindMessage(in.ID)
		return !isInQueue(msg) || in.BaseDigest != draft.HashText(msg.Content().Text)
	}
	return in.SubmittedBy == "" && c.interactions.FindInteraction(in.ID) == nil && c.interactions.HasListedQuestions()
}

func isInQueue(msg *outbox.Message) bool {
	return msg != nil && (msg.State() == outbox.Queued || msg.State() == outbox.Claiming)
}

// restoreInput takes a stored input. If its question or prompt is not known here, only a later read can show that it is gone.
func (c *conversation) restoreInput(in record.Input) {
	if c.inputs.RestoreVersion(in); in.SubmittedBy != "" && in.SubmittedBy != c.tab.host.Tab {
		c.tab.emitEffect(&effect.WatchTab{Tab: in.SubmittedBy})
	}
	if in.Kind == record.AnswerInput && c.interactions.FindInteraction(in.ID) == nil {
		c.interactions.RequireQuestions(c.tab.now)
	}
	if key, _ := input.FindPromptKey(in, c.history.Rows()); in.Kind == record.PromptInput && key == 0 {
		c.refreshHistory()
	}
}

func (c *conversation) isBeingEdited(msg *outbox.Message) bool {
	return c.inputs.FindInput(msg.ID()) != nil
}

// commitQueuedInput closes the text box of msg, and gives msg its text.
func (c *conversation) commitQueuedInput(msg *outbox.Message) {
	if in := c.inputs.FindInput(msg.ID()); in != nil && in.IsEdited {
		c.outbox.EditMessage(msg, record.Content{Text: in.Text, Files: msg.Content().Files}, c.generateBackupID())
	}
	c.inputs.DeleteInput(msg.ID())
}

// returnText puts text, whose text box or turn is gone, into the draft if that is empty. Otherwise it becomes an
// unsent item. Both give the same result in every tab.
func (c *conversation) returnText(text, sourceID string) {
	if content := c.draft.Content(); content.IsEmpty() {
		c.setDraft(record.Content{Text: text})
	} else if content.Text != text {
		c.keepDisplacedText(text, sourceID)
	}
}
