package state

import (
	"slices"
	"strconv"

	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

func (c *conversation) editDraft(e *event.Edit) *Error {
	if err := validateDraftSize(len(e.Text), 0); err != nil {
		return err
	}
	current, edited := c.draft.Content(), record.Content{Text: e.Text, Files: c.draft.GetFilesAfterEdit()}
	switch {
	case e.Late && e.Base == e.Text:
	case e.Late && e.Base != current.Text:
		c.setDraft(draft.MergeContent(current, edited))
	case e.Text != current.Text:
		c.view.MarkTyped()
		c.setDraft(edited)
	}
	return nil
}

func (c *conversation) attachFile(file record.File) *Error {
	if file.ID == "" {
		return newInputError("file " + strconv.Quote(file.Name) + " has no id")
	}
	if err := validateDraftSize(0, len(c.draft.Content().Files)+1); err != nil {
		return err
	}
	c.setDraft(c.draft.GetContentWithFile(file))
	return nil
}

func (c *conversation) detachFile(id string) {
	content := c.draft.Content()
	content.Files = slices.DeleteFunc(slices.Clone(content.Files), func(f record.File) bool { return f.ID == id })
	c.setDraft(content)
}

func (c *conversation) setDraft(content record.Content) {
	if c.draft.EditContent(content, c.tab.host.SavesDrafts); c.tab.host.SavesDrafts {
		c.scheduleTimer(event.DraftTimer, draft.DebounceMs)
	}
}

func (c *conversation) applyServerDraft(remote record.Content, beganAt ticket.Moment) {
	switch disposition, displaced := c.draft.ApplyServerDraft(remote, beganAt, c.outbox.HasCustody(), c.tab.host.Stores); disposition {
	case draft.Deferred:
		c.logDecision("server draft noted")
	case draft.Adopted:
		c.keepDisplacedText(displaced.Text, remote.Text)
		c.logDecision("server draft adopted")
		if displaced.Send != nil {
			c.keepFailedSend(c.outbox.HoldMessage(c.tab.generateID(), c.tab.host.Tab, *displaced.Send, 0))
		}
	}
}

func (c *conversation) adoptDeferredDraft() {
	displacedText := c.draft.AdoptDeferred()
	c.keepDisplacedText(displacedText, c.draft.Content().Text)
}

// keepDisplacedText keeps text as an unsent item, under an id that is the same in every tab. cause tells two
// displacements of one text apart, because a released id cannot be used again.
func (c *conversation) keepDisplacedText(text, cause string) {
	if text == "" {
		return
	}
	if id := "draft-" + draft.HashText(cause+"/"+text); c.outbox.FindMessage(id) == nil {
		c.addUnsent(id, record.Content{Text: text})
		c.logDecision("displaced draft kept as unsent")
	}
}

func (c *conversation) saveDraft() {
	// Custody also ends when another tab takes the message.
	if !c.outbox.HasCustody() {
		c.adoptDeferredDraft()
	}
	if c.tab.host.Stores && c.tab.host.SavesDrafts && c.id != "" {
		c.draft.RequireStored()
	}
	// During a rewrite, a write could make Hermes WebUI save the old rows again.
	if c.tab.host.SavesDrafts && c.id != "" && !c.tab.isOffline && !c.isRewriting() && c.draft.BeginSave() {
		c.tab.emitEffect(&effect.SaveDraft{Address: c.getAddress(), Content: c.draft.Content()})
	}
}
