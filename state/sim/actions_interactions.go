package sim

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/screen"
)

// raiseInteraction is the agent asking for an approval, or with a choice of 1, asking a question.
func (t *tab) raiseInteraction(step Step) bool {
	return t.server.RaiseInteraction(&t.server.Conversations[step.conversation], step.choice == 1)
}

// answerInteraction answers the first one on screen, with the text of its box. A second click must be refused.
func (t *tab) answerInteraction(Step) bool {
	mirror := t.getVisibleMirror()
	if len(mirror.Interactions) == 0 {
		return false
	}
	item := mirror.Interactions[0]
	e := &event.Respond{Address: createAddress(mirror.ID), ID: item.ID}
	if item.State == effect.InteractionSubmitting {
		if _, err := t.stepMachine(e, screen.Input{}); err == nil {
			oracle.ReportViolation(oracle.Intended, "tab %d answers interaction %s twice", t.index+1, item.ID)
		}
		return true
	}
	content := record.Content{Text: t.getInputText(event.InputTarget{ID: item.ID})}
	t.sendEvent(e)
	t.sendRequest(&request{kind: answerRequest, conversationID: mirror.ID, interactionID: item.ID, content: content})
	return true
}

// endAnswer reports the outcome of an answer's request. cause is nil for success.
func (t *tab) endAnswer(r *request, cause *event.Failure) {
	t.sendEvent(&event.ResponseSent{Address: createAddress(r.ownerID), ID: r.interactionID, Failure: cause, Text: r.content.Text})
	if cause == nil {
		t.oracle.RecordAnswerReply(&t.observed, r.interactionID)
	}
}

// steerTurn sends a word to the running turn. The page adds its row once the server has accepted it.
func (t *tab) steerTurn(Step) bool {
	mirror := t.getVisibleMirror()
	if mirror.Stream == "" || t.isOffline || !t.server.GetTurnByStreamID(mirror.Stream).CanSteer() {
		return false
	}
	word, ok := t.oracle.CreateInput(t.visible)
	if ok {
		t.server.GetTurnByStreamID(mirror.Stream).AddSteer(word)
		t.sendEvent(&event.Note{Address: createAddress(mirror.ID), Kind: record.Steer, Text: word, JSON: oracle.FormatSteer(t.visible, word)})
	}
	return ok
}

// getInputText returns the text of a box in the visible conversation, or "" if it is not open.
func (t *tab) getInputText(target event.InputTarget) string {
	inputs := t.getVisibleMirror().Inputs
	if index := slices.IndexFunc(inputs, func(open effect.Input) bool { return open.InputTarget == target }); index >= 0 {
		return inputs[index].Text
	}
	return ""
}

// typeInBox adds a word to the text box of the last prompt, the first queued message or the first question, by the step's choice.
// A new box of a queued message replaces its text.
func (t *tab) typeInBox(step Step) bool {
	mirror := t.getVisibleMirror()
	var target event.InputTarget
	var replaced input.Set
	switch {
	case step.choice == 0:
		if prompt, isFound := t.findPrompt(0); isFound && prompt.Stored != nil && !t.hasUnindexedRows() {
			target.Key = prompt.Key
		}
	case step.choice == 1 && len(mirror.Queue) > 0:
		target.ID, replaced = mirror.Queue[0].ID, input.FindInText(mirror.Queue[0].Text)
	case step.choice == 2 && len(mirror.Interactions) > 0:
		if item := mirror.Interactions[0]; item.Kind == effect.Question && item.State == effect.InteractionPending {
			target.ID = item.ID
		}
	}
	if target == (event.InputTarget{}) {
		return false
	}
	word, ok := t.oracle.CreateInput(t.visible)
	if ok {
		t.oracle.RecordRemoval(replaced &^ input.FindInText(t.getInputText(target)))
		t.oracle.RecordBoxEdit(&t.observed, input.FindInText(word))
		t.sendEvent(&event.EditInput{Address: createAddress(mirror.ID), InputTarget: target, Text: t.getInputText(target) + word})
	}
	return ok
}

func (t *tab) closeBox(Step) bool {
	mirror := t.getVisibleMirror()
	if len(mirror.Inputs) == 0 {
		return false
	}
	t.oracle.RecordRemoval(input.FindInText(mirror.Inputs[0].Text))
	t.sendEvent(&event.CloseInput{Address: createAddress(mirror.ID), InputTarget: mirror.Inputs[0].InputTarget})
	return true
}
