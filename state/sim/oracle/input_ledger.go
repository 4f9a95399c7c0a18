package oracle

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/sim/storage"
)

// inputLedger records what became of each word and file.
type inputLedger struct {
	inputCount int
	// inputOf has each conversation's input.
	inputOf [server.ConversationCount]input.Set
	// remoteDrafts has all that another device has had in each conversation's draft.
	remoteDrafts [server.ConversationCount]input.Set
	// required has been entered in this browser, and neither removed by the user nor sent to the agent.
	required input.Set
	// submitted has left a composer, and sent has reached the agent.
	submitted, sent input.Set
	// sentBy has what each tab has sent to the agent.
	sentBy [2]input.Set
	// restored is what the user has moved from the queue or the unsent items back into a draft.
	restored   input.Set
	everStored input.Set
	// returnable was entered in a text box or as a steer, from where a page can move it into the draft.
	returnable input.Set
	// mayBeLost and mayBeRepeated have the input that each exemption covers.
	mayBeLost, mayBeRepeated [ExemptionCount]input.Set
}

// CreateInput returns the name of a new word or file. It reports false once all names are used.
func (o *Oracle) CreateInput(conversation int) (name string, ok bool) {
	if o.inputCount == input.MaxCount {
		return "", false
	}
	o.inputCount++
	created := input.Set(1) << o.inputCount
	o.inputOf[conversation] |= created
	o.required |= created
	return created.String(), true
}

// RecordRemoval notes that the user has deleted input.
func (o *Oracle) RecordRemoval(removed input.Set) { o.required &^= removed }

// RecordFileRemoval notes that the user has detached a file from the visible draft.
func (o *Oracle) RecordFileRemoval(page *Page, file record.File) {
	o.RecordRemoval(input.FindInText(file.ID))
	// A descriptor without an ID stands for the file whose bytes the other tab has.
	if other := o.getOtherPage(page); other != nil {
		for _, v := range other.views {
			o.RecordRemoval(input.FindInText(file.Name) & input.FindInFiles(v.mirror.Draft.Files))
		}
	}
}

// RecordDraftEdit notes that the user is about to change or send the visible draft.
func (o *Oracle) RecordDraftEdit(page *Page) {
	mirror := page.Visible()
	o.mayBeRepeated[SentTextInConcurrentDraft] |= input.FindInContent(mirror.Draft) & o.submitted
	o.RecordDraftUpdate(page, mirror.ID)
}

// RecordDraftUpdate notes that a page receives content for a draft: from the user, the server or a
// closed page. If it has not received the other tab's writes, both versions will be kept.
func (o *Oracle) RecordDraftUpdate(page *Page, conversationID string) {
	conversation, other := server.GetConversationIndex(conversationID), o.getOtherPage(page)
	if other != nil && (o.hasUnreceivedWrites(page) || other.hasOtherID(conversationID)) {
		o.mayBeRepeated[SentTextInConcurrentDraft] |= o.inputOf[conversation]
	}
}

// RecordRemoteDraft notes that another device has written the server's draft, with a new word in it.
// That word is in the other device's custody, not this browser's.
func (o *Oracle) RecordRemoteDraft(conversation int, word string, replaced record.Content) {
	draft := o.server.Conversations[conversation].Draft
	written := input.FindInText(draft.Text)
	for _, file := range draft.Files {
		written |= input.FindInText(file.Name)
	}
	o.RecordRemoval(input.FindInText(word))
	o.recordServerDraft(replaced)
	o.mayBeRepeated[SentTextInConcurrentDraft] |= written & o.submitted
	o.remoteDrafts[conversation] |= written
}

// RecordDraftSave checks a draft that a page has written to the server.
func (o *Oracle) RecordDraftSave(conversation int, content record.Content) {
	o.checkInputOwner(conversation, input.FindInContent(content), "the server's draft")
	o.recordServerDraft(content)
}

// recordServerDraft notes that without storage, two tabs are two devices, and the last write to the
// server replaces the other's draft.
func (o *Oracle) recordServerDraft(content record.Content) {
	if o.hasStorageFailed && o.pages[1] != nil {
		o.mayBeLost[InputLostWithoutStorage] |= input.FindInText(content.Text)
	}
}

// RecordStorageFailure notes that a page's writes fail from now on.
func (o *Oracle) RecordStorageFailure(page *Page) {
	o.hasStorageFailed = true
	for _, v := range page.views {
		for _, message := range v.mirror.Queue {
			o.mayBeLost[InputLostWithoutStorage] |= input.FindInText(message.Text) &^ o.findStoredInput()
		}
	}
}

// RecordTransaction notes the outcome of a page's transaction.
func (o *Oracle) RecordTransaction(page *Page, result storage.Result) {
	if o.required&^o.everStored != 0 {
		o.everStored |= o.findStoredInput()
	}
	for _, stored := range result.Written {
		o.recordIntentWrite(page, stored)
		o.recordClaimWrite(page, stored)
		// The next page loads the record that a failed write has left in place.
		if stale := o.database.GetRecord(stored.Conversation, stored.Key); page.Storage.HasFailed && stale != nil && stale.Message == nil {
			o.mayBeRepeated[UnwrittenChangeReverted] |= storage.FindInput([]event.Stored{{Record: stale}})
			if stale.Draft != nil {
				o.mayBeRepeated[UnwrittenChangeReverted] |= input.FindInFiles(stale.Draft.Files)
			}
		}
	}
}

func (o *Oracle) findStoredInput() input.Set { return storage.FindInput(o.database.Records) }

// RecordPageEnd notes that a page has closed. hasLostWrites means that some of its changes never
// reached the database.
func (o *Oracle) RecordPageEnd(page *Page, hasLostWrites bool) {
	shown, stored := page.findShownInput()|page.unwrittenBoxInput, o.findStoredInput()
	if o.hasStorageFailed {
		// The other tab's failed write is only in its broadcast.
		inInbox := storage.FindInput(page.Storage.ListInboxRecords()) & o.mayBeRepeated[SentTextInConcurrentDraft] &^ stored
		o.mayBeLost[InputLostWithoutStorage] |= shown | inInbox
	} else if hasLostWrites {
		o.mayBeLost[UnwrittenInputLost] |= shown &^ o.everStored
	}
	if hasLostWrites {
		// The stored draft can predate a send or a deletion.
		o.mayBeRepeated[UnwrittenChangeReverted] |= shown | stored&^o.required | o.submitted
	}
	o.recordOrphanedSends(page, hasLostWrites)
}
