package sim

import (
	"cmp"
	"strings"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
)

func (t *tab) stopTurn(Step) bool {
	if !t.getVisibleMirror().Busy {
		return false
	}
	t.oracle.RecordStop(&t.observed)
	t.sendEvent(&event.Stop{Address: createAddress(t.getVisibleID())})
	return true
}

func (t *tab) resumeQueue(Step) bool {
	if len(t.getVisibleMirror().Queue) == 0 {
		return false
	}
	t.oracle.RecordResume(&t.observed)
	t.sendEvent(&event.Resume{Address: createAddress(t.getVisibleID())})
	return true
}

// actOnMessage returns an action that applies a function to the step's choice among the queued
// messages, or with isUnsent among the unsent items. One that a tab is claiming cannot be chosen.
func actOnMessage(isUnsent bool, apply func(*tab, record.Message)) func(*tab, Step) bool {
	return func(t *tab, step Step) bool {
		messages := t.getVisibleMirror().Queue
		if isUnsent {
			messages = t.getVisibleMirror().Unsent
		}
		if step.choice >= len(messages) || messages[step.choice].Stage < record.Queued {
			return false
		}
		apply(t, messages[step.choice])
		return true
	}
}

func (t *tab) discardMessage(message record.Message) {
	t.oracle.RecordWithdrawal(&t.observed, message)
	t.oracle.RecordRemoval(input.FindInContent(message.Content) | input.FindInText(t.getInputText(event.InputTarget{ID: message.ID})))
	// The item also names the files whose bytes only the other tab has.
	for _, file := range message.Files {
		t.oracle.RecordRemoval(input.FindInText(file.Name))
	}
	t.sendEvent(&event.AdvanceMessage{Address: createAddress(t.getVisibleID()), Message: message.ID, Step: event.Discard})
}

func (t *tab) recallMessage(message record.Message) {
	t.oracle.RecordWithdrawal(&t.observed, message)
	t.oracle.RecordRestore(message.Content)
	t.oracle.RecordDraftEdit(&t.observed)
	t.sendEvent(&event.AdvanceMessage{Address: createAddress(t.getVisibleID()), Message: message.ID, Step: event.Recall})
}

func (t *tab) sendMessageNow(message record.Message) {
	t.oracle.RecordSendNow(&t.observed, message.ID)
	t.sendEvent(&event.AdvanceMessage{Address: createAddress(t.getVisibleID()), Message: message.ID, Step: event.SendNow})
}

func (t *tab) reviseMessage(message record.Message) {
	if word, ok := t.oracle.CreateInput(t.visible); ok {
		t.oracle.RecordQueueEdit(input.FindInText(word))
		text := cmp.Or(t.getInputText(event.InputTarget{ID: message.ID}), message.Text) + word
		t.sendEvent(&event.EditQueued{Address: createAddress(t.getVisibleID()), Message: message.ID, Text: text})
	}
}

// listQueuedIDs returns the ids in the visible queue, or nil unless the first two can be changed.
func (t *tab) listQueuedIDs() (ids []string) {
	queue := t.getVisibleMirror().Queue
	if len(queue) < 2 || queue[0].Stage != record.Queued || queue[1].Stage != record.Queued {
		return nil
	}
	for _, message := range queue {
		ids = append(ids, message.ID)
	}
	return ids
}

// reorderQueue moves the second queued message to the front.
func (t *tab) reorderQueue(Step) bool {
	ids := t.listQueuedIDs()
	if ids == nil {
		return false
	}
	ids[0], ids[1] = ids[1], ids[0]
	t.sendEvent(&event.MoveQueued{Address: createAddress(t.getVisibleID()), Message: ids[0]})
	t.oracle.CheckQueueOrder(&t.observed, ids)
	return true
}

// combineMessages joins the first two queued messages.
func (t *tab) combineMessages(Step) bool {
	ids := t.listQueuedIDs()
	if ids == nil {
		return false
	}
	first, second := t.getVisibleMirror().Queue[0], t.getVisibleMirror().Queue[1]
	t.oracle.RecordCombine(&t.observed, second)
	t.sendEvent(&event.Combine{Address: createAddress(t.getVisibleID()), Messages: ids[:2], Text: strings.TrimSpace(first.Text + "\n\n" + second.Text)})
	t.oracle.CheckQueueOrder(&t.observed, append(ids[:1:1], ids[2:]...))
	return true
}
