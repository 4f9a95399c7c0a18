package oracle

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/sim/storage"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// FormatSteer returns the JSON of a steer's note, which names its conversation and has its text.
func FormatSteer(conversation int, text string) string {
	return strings.TrimSuffix(FormatNote(conversation), `"`) + " " + text + `"`
}

// RecordBoxEdit notes that the user types a word into a text box of the visible conversation. Its text can return to the draft.
func (o *Oracle) RecordBoxEdit(page *Page, word input.Set) {
	page.unwrittenBoxInput |= word
	o.returnable |= word
	o.RecordDraftUpdate(page, page.Visible().ID)
}

// recordConcurrentReturns notes that a page which has not received the other tab's writes can return the text of a box
// or a steer to the draft, although that tab has returned and sent it.
func (o *Oracle) recordConcurrentReturns(page *Page) {
	if o.returnable&^o.mayBeRepeated[SentTextInConcurrentDraft] == 0 || !o.hasUnreceivedWrites(page) {
		return
	}
	held := storage.FindInput(o.database.Records) | storage.FindInput(page.Storage.ListInboxRecords()) | page.findShownInput() | o.returnable&^o.sent
	o.mayBeRepeated[SentTextInConcurrentDraft] |= held & o.returnable
}

// findHiddenBoxInput returns the text of the stored boxes whose prompt no page has loaded under their id.
func (o *Oracle) findHiddenBoxInput() (found input.Set) {
	for _, stored := range o.database.Records {
		if box := stored.Record.Input; box != nil && box.Kind == record.PromptInput && !o.hasView(func(v *view) bool {
			return v.mirror.ID == stored.Conversation && v.mirror.Loaded &&
				(v.mirror.GetHandle(box.Index) != 0 || box.Index >= v.mirror.Total)
		}) {
			found |= input.FindInText(box.Text)
		}
	}
	return found
}

// RecordAnswer notes that the agent has received the answer to a question.
func (o *Oracle) RecordAnswer(text string) { o.RecordRemoval(input.FindInText(text)) }

// RecordAnswerReply notes that a page has been told that the server took an answer.
func (o *Oracle) RecordAnswerReply(page *Page, interactionID string) {
	page.answeredIDs = append(page.answeredIDs, interactionID)
}

func (o *Oracle) checkInteractions(v *view) {
	for _, item := range v.mirror.Interactions {
		if o.server.GetTurnByStreamID(item.ID).Conversation != v.conversation {
			ReportViolation(Owner, "%v: interaction %s belongs to another conversation", v, item.ID)
		}
		if slices.Contains(v.page.answeredIDs, item.ID) {
			ReportViolation(Once, "%v: interaction %s is shown after it was answered", v, item.ID)
		}
	}
}

// checkSteer checks that a steer's row says whether the agent has read it, and records a row that holds its text.
func (c *viewCheck) checkSteer(row *screen.Row) {
	text := input.FindInText(row.Text)
	c.checkInputOwner(c.view.conversation, text, "a steer")
	isRead := slices.ContainsFunc(c.server.Turns[1:], func(turn *server.Turn) bool { return input.FindInText(turn.ReadSteers)&text != 0 })
	switch row.Local.Outcome {
	case outcome.Accepted:
		c.view.steerInput |= text
		c.returnable |= text
	case outcome.ResultObserved:
		if c.RecordRemoval(text); !isRead {
			ReportViolation(Honest, "%v: steer %v is shown as read, and the agent has not read it", c.view, text)
		}
	default:
		rows := c.server.Conversations[c.view.conversation].Transcript.Rows
		if isRead && slices.ContainsFunc(rows, func(stored transcript.Row) bool {
			return stored.Role == transcript.Tool && input.FindInText(stored.Text)&text != 0
		}) {
			ReportViolation(Once, "%v: steer %v is returned, and the transcript has it", c.view, text)
		}
	}
}
