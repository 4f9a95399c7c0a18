package sim

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

func (t *tab) typeWord(Step) bool {
	word, ok := t.oracle.CreateInput(t.visible)
	if ok {
		t.oracle.RecordDraftEdit(&t.observed)
		t.sendEvent(&event.Edit{Address: createAddress(t.getVisibleID()), Text: t.getVisibleMirror().Draft.Text + word})
	}
	return ok
}

func (t *tab) eraseText(Step) bool {
	text := t.getVisibleMirror().Draft.Text
	if text == "" {
		return false
	}
	t.oracle.RecordRemoval(input.FindInText(text))
	t.oracle.RecordDraftEdit(&t.observed)
	t.sendEvent(&event.Edit{Address: createAddress(t.getVisibleID())})
	return true
}

func (t *tab) attachFile(Step) bool {
	name, ok := t.oracle.CreateInput(t.visible)
	if ok {
		t.oracle.RecordDraftEdit(&t.observed)
		t.files |= input.FindInText(name)
		t.sendEvent(&event.Attach{Address: createAddress(t.getVisibleID()), File: record.File{ID: name, Name: name, Size: 1}})
	}
	return ok
}

func (t *tab) detachFile(Step) bool {
	files := t.getVisibleMirror().Draft.Files
	if len(files) == 0 {
		return false
	}
	t.oracle.RecordFileRemoval(&t.observed, files[0])
	t.oracle.RecordDraftEdit(&t.observed)
	t.sendEvent(&event.Detach{Address: createAddress(t.getVisibleID()), File: files[0].ID})
	return true
}

// holdDraft takes custody of the composer's content. The message id is empty if nothing can be sent.
func (t *tab) holdDraft() (messageID string, content record.Content) {
	content = t.getVisibleMirror().Draft
	content.Files = slices.DeleteFunc(slices.Clone(content.Files), func(file record.File) bool { return file.ID == "" })
	if content.IsEmpty() {
		return "", content
	}
	t.oracle.RecordDraftEdit(&t.observed)
	messageID = t.sendEvent(&event.Hold{Address: createAddress(t.getVisibleID())}).ID
	t.oracle.RecordSubmit(&t.observed, t.getVisibleID(), messageID, content)
	return messageID, content
}

// submitDraft lets the machine decide whether to send or to queue.
func (t *tab) submitDraft(Step) bool {
	messageID, _ := t.holdDraft()
	if messageID != "" {
		t.sendEvent(&event.AdvanceMessage{Address: createAddress(t.getVisibleID()), Message: messageID, Step: event.Submit})
	}
	return messageID != ""
}

// postDraft sends as a host does that makes its own requests.
func (t *tab) postDraft(Step) bool {
	if t.getVisibleMirror().Busy {
		return false
	}
	messageID, content := t.holdDraft()
	if messageID == "" {
		return false
	}
	send := t.oracle.RecordAttempt(&t.observed, t.getVisibleID(), messageID, content.Text)
	t.sendEvent(&event.AdvanceMessage{Address: createAddress(t.getVisibleID()), Message: messageID, Step: event.Prepare})
	t.continueSend(t.getVisibleID(), send, content)
	return true
}

func (t *tab) submitRepeatedPrompt(step Step) bool {
	if step.choice >= len(server.RepeatedPrompts) {
		return false
	}
	t.submitText(t.getVisibleID(), server.RepeatedPrompts[step.choice])
	return true
}

// submitText submits a text without using the composer.
func (t *tab) submitText(conversationID, text string) {
	content := record.Content{Text: text}
	messageID := t.sendEvent(&event.Hold{Address: createAddress(conversationID), Content: &content}).ID
	t.oracle.RecordSubmit(&t.observed, conversationID, messageID, content)
	t.sendEvent(&event.AdvanceMessage{Address: createAddress(conversationID), Message: messageID, Step: event.Submit})
}
