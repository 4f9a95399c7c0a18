package oracle

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/input"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// Send is one message, from the moment that it leaves a composer.
type Send struct {
	MessageID    string
	conversation int
	text         string
	// page made the latest attempt, or submitted the message if there has been none.
	page *Page
	// turn is nil until the server starts one for the message.
	turn *server.Turn
	// baseline is what the page showed when the latest attempt began.
	baseline sendBaseline

	// isRequired marks a repeated prompt that has been neither removed by the user nor started.
	isRequired bool
	// lossExemption, unless nil, covers the loss of the message.
	lossExemption *Exemption
	hasAttempt    bool
	isAccepted    bool
	// hasFailed is set when an attempt fails or its page ends.
	hasFailed bool
	// isUnconfirmed is set when such a failure does not prove that the server started no turn.
	isUnconfirmed bool
	// isLate is set when the server starts the turn after the page stopped waiting for the response.
	isLate bool

	// acceptedPage is the last page that has received the acceptance.
	acceptedPage *Page

	sendKey
	sendIntent
}

func (s *Send) isInFlight() bool { return s.hasAttempt && !s.isAccepted && !s.hasFailed }

// sendBaseline is what a page showed of a conversation.
type sendBaseline struct {
	isLoaded bool
	// lastTurnID is the highest id of a turn on screen, and lastHandle the last stored row.
	lastTurnID, lastHandle int
	// hasUnstoredTurn is set if the server had not stored a turn on screen.
	hasUnstoredTurn bool
}

// sendLedger records the messages, and the turns that the browser has been told of.
type sendLedger struct {
	sends []*Send
	// knownTurns has the turns that the browser started, or that a read reported as running. No other
	// turn can have a local prompt. It is sorted by id.
	knownTurns []*server.Turn
	// hasFailedRead is set for a conversation once a read of it has failed.
	hasFailedRead [server.ConversationCount]bool
}

func (o *Oracle) findSend(messageID string) *Send {
	for _, send := range o.sends {
		if send.MessageID == messageID {
			return send
		}
	}
	return nil
}

func (o *Oracle) getOrCreateSend(page *Page, conversation int, messageID string) *Send {
	send := o.findSend(messageID)
	if send == nil {
		send = &Send{MessageID: messageID, conversation: conversation, page: page}
		o.sends = append(o.sends, send)
	}
	if send.conversation != conversation {
		ReportViolation(Owner, "message %s of conversation %s is used in conversation %s",
			messageID, server.Names[send.conversation], server.Names[conversation])
	}
	return send
}

// RecordSubmit notes that content has become a message.
func (o *Oracle) RecordSubmit(page *Page, conversationID, messageID string, content record.Content) {
	send := o.getOrCreateSend(page, server.GetConversationIndex(conversationID), messageID)
	submitted := input.FindInContent(content)
	send.text, send.isRequired = content.Text, submitted == 0
	send.baseline = o.captureBaseline(page.getView(conversationID))
	o.submitted |= submitted
	if remote := o.remoteDrafts[send.conversation]; remote&^submitted != 0 {
		o.mayBeRepeated[SentTextInConcurrentDraft] |= remote & submitted
	}
}

// RecordAttempt notes that a page begins to upload and post a message.
func (o *Oracle) RecordAttempt(page *Page, conversationID, messageID, text string) *Send {
	send := o.getOrCreateSend(page, server.GetConversationIndex(conversationID), messageID)
	isRewritePrompt := send.text == "" && !send.hasAttempt
	o.checkAttemptIntended(page, send)
	if rewrite := page.rewrites[send.conversation]; isRewritePrompt && rewrite != nil {
		send.isStopped = rewrite.isStopped
	}
	send.page, send.text, send.baseline = page, text, o.captureBaseline(page.getView(conversationID))
	send.hasAttempt, send.hasFailed, send.sendKey = true, false, sendKey{hasValidKey: o.isProxied}
	return send
}

func (o *Oracle) captureBaseline(v *view) sendBaseline {
	baseline := sendBaseline{isLoaded: v.mirror.Loaded, lastHandle: v.mirror.GetHandle(v.mirror.Total - 1)}
	for id, parts := range v.shownParts {
		if parts != 0 {
			baseline.lastTurnID = id
			baseline.hasUnstoredTurn = baseline.hasUnstoredTurn || o.server.Turns[id].StoredParts == 0
		}
	}
	return baseline
}

// RecordTurnStart checks that the agent receives a message, and each of its words and files, once.
func (o *Oracle) RecordTurnStart(send *Send, turn *server.Turn, content record.Content) {
	sent := input.FindInContent(content)
	o.checkInputOwner(turn.Conversation, sent, "a prompt")
	if send.turn != nil {
		ReportViolation(Once, "message %s was sent twice", send.MessageID)
	}
	if repeated := o.removeExemptRepeats(sent & o.sent); repeated != 0 {
		ReportViolation(Once, "%v was sent again in message %s", repeated, send.MessageID)
	}
	o.sent |= sent
	o.sentBy[send.page.tabIndex] |= sent
	o.required &^= sent
	send.turn, send.isRequired, send.isLate = turn, false, send.hasFailed
	o.RecordRunningTurn(turn)
}

// RecordRunningTurn notes that the browser may have learnt a turn's prompt.
func (o *Oracle) RecordRunningTurn(turn *server.Turn) {
	index, isFound := slices.BinarySearchFunc(o.knownTurns, turn, func(a, b *server.Turn) int { return a.ID - b.ID })
	if !isFound {
		o.knownTurns = slices.Insert(o.knownTurns, index, turn)
	}
}

// RecordAcceptance notes that a page receives the response that accepts a send. From then on it must
// show that turn, even beside another with the same text.
func (o *Oracle) RecordAcceptance(page *Page, conversationID string, send *Send, turn *server.Turn) {
	if send.acceptedPage == page {
		return
	}
	send.isAccepted, send.acceptedPage, send.awaitsRetry, send.turn = true, page, false, turn
	v := page.getView(conversationID)
	v.checkedChangeCount = -1
	if !slices.Contains(v.sending, send) {
		v.sending = append(v.sending, send)
	}
}

// RecordSendFailure notes that a page is told of a failed attempt: isLost for a lost reply, and isBusy for a running turn.
func (o *Oracle) RecordSendFailure(page *Page, send *Send, isLost, isBusy bool) {
	if send.acceptedPage != page {
		send.hasFailed, send.isUnconfirmed, send.awaitsRetry = true, send.isUnconfirmed || isLost || isBusy, isLost
	}
}

// RecordReadFailure notes that a history read has failed.
func (o *Oracle) RecordReadFailure(conversation int) { o.hasFailedRead[conversation] = true }

// recordOrphanedSends notes that the response to each send of a closed page is lost.
func (o *Oracle) recordOrphanedSends(page *Page, hasLostWrites bool) {
	for _, send := range o.sends {
		stored := o.database.FindMessage(send.MessageID)
		isStored := stored != nil
		if send.page == page && isStored && stored.Stage == record.Posted && stored.Key != send.key {
			// The next page has the key that the proxy has refused.
			o.RecordKey(send, stored.Key, false)
		}
		if send.page == page && !send.isAccepted || (send.page == page || send.acceptedPage == page) && isStored {
			send.isAccepted, send.hasFailed, send.isUnconfirmed = false, true, true
		}
		switch {
		case isStored || !send.isRequired:
		case o.hasStorageFailed:
			send.lossExemption = new(InputLostWithoutStorage)
		case hasLostWrites && send.page == page:
			send.lossExemption = new(UnwrittenInputLost)
		}
		if hasLostWrites && send.intentPage == page {
			send.hasLostIntent = true
		}
	}
}

// hasSameTextTurn reports whether a page can mistake another turn for a send that has no response: one
// with the same text that the page did not show when it sent, or that a rewrite has removed.
func (o *Oracle) hasSameTextTurn(send *Send) bool {
	return !send.isAccepted && !send.hasValidKey && slices.ContainsFunc(o.server.Turns[1:], func(turn *server.Turn) bool {
		return turn != send.turn && turn.Conversation == send.conversation && turn.Text == send.text &&
			(turn.ID > send.baseline.lastTurnID || turn.IsRemoved)
	})
}

// isPositionKnown reports whether a send's turn was stored directly after the rows that its page showed.
func (o *Oracle) isPositionKnown(send *Send) bool {
	if !send.baseline.isLoaded || o.getRewriteCount(send.conversation) > 0 || send.isUnconfirmed && send.baseline.hasUnstoredTurn {
		return false
	}
	index := o.server.FindPromptIndex(send.turn)
	handles := o.server.Conversations[send.conversation].Transcript.Handles
	return index < 0 || o.server.IsSameRow(o.server.Origins[handles[index]].Previous, send.baseline.lastHandle)
}

// isSendAmbiguous reports whether a page lacks the evidence to match a send with its own turn, until
// the response names that turn.
func (o *Oracle) isSendAmbiguous(send *Send) bool {
	hasConcurrentDuplicate := slices.ContainsFunc(o.sends, func(other *Send) bool {
		return other != send && !other.isAccepted && other.conversation == send.conversation && other.text == send.text
	})
	isMasked := send.isUnconfirmed && server.MaskSecrets(send.text) != send.text
	return !send.isAccepted && !send.hasValidKey && (!o.isPositionKnown(send) || hasConcurrentDuplicate || isMasked)
}
