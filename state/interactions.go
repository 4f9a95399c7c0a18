package state

import (
	"strconv"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/persist"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

func (c *conversation) applyInteractions(e *event.Commit, beganAt ticket.Moment) {
	if e.Approvals != nil {
		c.interactions.ApplyList(effect.Approval, e.Approvals.Items, beganAt)
	}
	if e.Questions != nil {
		c.interactions.ApplyList(effect.Question, e.Questions.Items, beganAt)
	}
}

func (c *conversation) beginResponse(id string) *Error {
	switch item := c.interactions.FindInteraction(id); {
	case item == nil && c.interactions.IsResolved(id, 0) || item != nil && item.State != effect.InteractionPending:
		return newSpentError("respond: interaction " + strconv.Quote(id) + " has been answered")
	case item == nil:
		return newInputError("respond: no interaction with id " + strconv.Quote(id) + " is waiting")
	}
	c.interactions.SetSubmitting(id, true)
	// The question can go before this tab has its reply, and no tab may then return the text.
	if in := c.inputs.FindInput(id); in != nil {
		in.SubmittedBy = c.tab.host.Tab
		c.inputs.PutInput(*in, c.tab.generateID())
	}
	return nil
}

func (c *conversation) endResponse(e *event.ResponseSent) {
	if e.Failure != nil {
		c.interactions.SetSubmitting(e.ID, false)
		if in := c.inputs.FindInput(e.ID); in != nil {
			c.reopenAnswer(*in)
		} else if e.Text != "" {
			c.reopenAnswer(record.Input{Kind: record.AnswerInput, ID: e.ID, Text: e.Text, IsEdited: true})
		}
		// The server may have taken the answer, or have stopped waiting for one.
		c.refreshHistory()
		c.logDecision("answer failed")
		return
	}
	if e.Answer != "" && e.Stream == "" {
		c.interactions.HoldAnswer(e.ID, e.Answer, c.tab.now)
	} else {
		c.interactions.MarkResolved(e.ID, c.tab.now)
	}
	if e.Stream != "" {
		c.startContinuation(e.Stream, e.StartedAt)
	} else if !c.hasRunningTurn() {
		// The answer may have continued the turn, which the queue must wait for.
		c.refreshHistory()
	}
	// Text that another tab has added since the answer left is returned instead.
	if in := c.inputs.FindInput(e.ID); in != nil && in.SubmittedBy == c.tab.host.Tab {
		c.inputs.DeleteInput(e.ID)
	}
	c.markRecordsDirty(persist.Interaction, e.ID)
	c.logDecision("interaction resolved")
}

// reopenAnswer makes in an ordinary text box again, after its request has failed or its page has closed.
func (c *conversation) reopenAnswer(in record.Input) {
	in.SubmittedBy = ""
	c.inputs.PutInput(in, c.tab.generateID())
}
