package outbox

import (
	"cmp"
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// replication is a message's state in the storage that tabs share.
type replication struct {
	// storageConversationID is the id that the message was first stored under. It stays there after a rename,
	// because only one record can decide which tab may send it.
	storageConversationID string
	// lastSeenGeneration is the highest stored revision applied. Duplicate and out-of-order revisions are ignored.
	lastSeenGeneration int
	// claimGeneration is the revision with which this tab dequeued the message. Only a later one can revoke custody.
	claimGeneration int
	// pendingClaimCount counts the writes whose ClaimResolved event is outstanding.
	pendingClaimCount int
	// hasUnconfirmedPause means that a pause may have crossed another tab's write.
	hasUnconfirmedPause bool
	// isClaimGranted is the result of the latest write with IsClaim.
	isClaimGranted bool
	// isFirstWriter means that this tab has written the message with no expected revision.
	isFirstWriter bool
	pause         pauseRecord
}

// Write is a conditional write of one message.
type Write struct {
	ConversationID string
	Record         *record.Message
	// ExpectedRevision is the revision that the stored record must have, or "".
	ExpectedRevision string
	// IsClaim asks for the result of the write, which goes to HandleClaim.
	IsClaim bool
	// IsExclusive is set for a claim on a message that another tab may claim too. The tab that posts a
	// message already has custody of it.
	IsExclusive bool
}

// BeginWrite gives m a new revision, made from uniqueID, and returns the write that stores it.
func (m *Message) BeginWrite(conversationID, uniqueID string) Write {
	m.storageConversationID = cmp.Or(m.storageConversationID, conversationID)
	m.isFirstWriter = m.isFirstWriter || m.record.Revision == ""
	write := Write{
		ConversationID: m.storageConversationID, ExpectedRevision: m.record.Revision,
		IsClaim: m.state == Claiming || m.state == Posting || m.state == Reclaiming || m.hasUnconfirmedPause,
	}
	if write.IsClaim {
		m.pendingClaimCount++
		write.IsExclusive = m.record.Stage != record.Posted
	}
	m.record.Revision = record.CreateRevision(uniqueID, m.record.Revision)
	stored := m.record
	write.Record = &stored
	return write
}

// ClaimResult is the result of HandleClaim.
type ClaimResult uint8

// The results of a claim.
const (
	// ClaimIgnored needs no action.
	ClaimIgnored ClaimResult = iota
	// ClaimWon means that the message is Held, and the caller must send it or call ReturnToQueue.
	ClaimWon
	// ClaimLost means that another tab wrote first. The message keeps its files until that tab's record arrives.
	ClaimLost
	// CustodyRevoked means that another tab took the message over before it was posted. It is now Remote.
	CustodyRevoked
	// ClaimRetry means that the message is Posted, and the caller must have its request repeated.
	ClaimRetry
)

// HandleClaim applies the result of a write with IsClaim. hasPendingWrite means that m has changed since.
func (m *Message) HandleClaim(isGranted, hasPendingWrite bool) ClaimResult {
	m.pendingClaimCount = max(m.pendingClaimCount-1, 0)
	// A denial can be that of an earlier takeover's write.
	isLatest := m.state != Reclaiming || m.pendingClaimCount == 0 && !hasPendingWrite
	if !isGranted && isLatest && m.applyTrigger(claimDenied) {
		m.record.Tab = ""
		return CustodyRevoked
	}
	// The request leaves on this result, whatever has changed since.
	if isGranted && m.state == Posting {
		m.applyTrigger(claimGranted)
		return ClaimIgnored
	}
	m.isClaimGranted = isGranted
	return m.resolveClaim(hasPendingWrite)
}

// resolveClaim acts on the result of the latest write, once all results have come.
func (m *Message) resolveClaim(hasPendingWrite bool) ClaimResult {
	if m.pendingClaimCount > 0 || hasPendingWrite {
		return ClaimIgnored
	}
	if !m.isClaimGranted {
		if m.state == Claiming {
			return ClaimLost
		}
		return ClaimIgnored
	}
	m.hasUnconfirmedPause = false
	if !m.applyTrigger(claimGranted) {
		return ClaimIgnored
	}
	if m.claimGeneration = record.GetGeneration(m.record.Revision); m.state == Posted {
		return ClaimRetry
	}
	return ClaimWon
}

// isRevocable reports whether no request of m is in flight or awaits a read, so that another tab's write wins over this tab's custody.
// Records of the unnamed conversation are excluded, because any tab that creates a conversation deletes them.
func (m *Message) isRevocable(conversationID string) bool {
	return conversationID != "" && (m.state == Held || m.state == Posting || m.state.AwaitsRetry())
}

// AdmitRecord reports whether stored, from storage or another tab, must replace this tab's copy: then the
// caller must call RestoreMessage. Otherwise it has been handled. tab is this tab's id.
func (o *Outbox) AdmitRecord(stored *record.Message, conversationID, tab string) bool {
	if slices.Contains(o.releasedIDs, stored.ID) {
		o.changedIDs = append(o.changedIDs, stored.ID)
		return false
	}
	m, generation := o.FindMessage(stored.ID), record.GetGeneration(stored.Revision)
	isSending := stored.Stage <= record.Posted
	// Of two tabs that have taken over one send, the one that knows of a Stop keeps it.
	losesStop := m != nil && m.state.AwaitsRead() && m.record.Paused && !stored.Paused
	switch {
	case m == nil:
		return true
	case generation <= m.lastSeenGeneration && generation > 0:
		return false
	case !m.state.IsInCustody(), isSending && m.state.AwaitsRead() && !losesStop:
		return true
	case m.isRevocable(conversationID) && generation > m.claimGeneration && (!isSending || stored.Tab != tab):
		return true
	}
	// This tab keeps custody. If the other tab is sending too, a reply would only provoke another.
	if m.IsKeyed() && stored.Key == m.record.Key && stored.Tab != tab {
		m.retryCount++
		m.record.Paused = m.record.Paused || stored.Paused
	}
	if m.record.Revision, m.lastSeenGeneration = stored.Revision, generation; !isSending || losesStop {
		o.MarkChanged(m)
	}
	return false
}

// RestoreMessage replaces or adds a message with stored, which was read under storageConversationID.
// One that is being sent becomes Remote, even if its Tab is this one: see TakeOver.
func (o *Outbox) RestoreMessage(stored record.Message, storageConversationID string, now ticket.Moment) *Message {
	m := o.FindMessage(stored.ID)
	if m == nil {
		m = &Message{record: record.Message{ID: stored.ID}}
		o.addMessage(m)
	}
	stored.Files = record.ResolveFiles(stored.Files, m.record.Files)
	losesPause := m.hasUnconfirmedPause && m.record.Paused && stored.Stage == record.Queued
	// A Stop holds for every request under its key, whichever tab repeats it.
	if m.record.Paused && stored.Stage == record.Posted && stored.Key != "" && stored.Key == m.record.Key {
		stored.Paused = true
	}
	if stored.Key != m.record.Key {
		m.attempts = attempts{keyedAt: now}
	}
	*m = Message{state: Remote, record: stored, isUrgent: m.isUrgent && stored.Stage == record.Queued, attempts: m.attempts, listing: m.listing, replication: replication{
		storageConversationID: storageConversationID, lastSeenGeneration: record.GetGeneration(stored.Revision),
		pendingClaimCount: m.pendingClaimCount, pause: m.pause, isFirstWriter: m.isFirstWriter,
	}}
	switch stored.Stage {
	case record.Queued:
		m.state = Queued
	case record.Unsent:
		m.state = Unsent
	}
	o.markOutdated(m)
	o.markActive(m)
	// A pause that crossed the other tab's write is applied again, or the queue would send after a Stop.
	if losesPause {
		m.record.Paused, m.hasUnconfirmedPause = true, true
		o.MarkChanged(m)
	}
	o.separateCombined(m)
	return m
}

// HandleRecordDeleted follows another tab's deletion of m's record, and reports whether m was removed.
// isBulk means that all records of the conversation were deleted, which does not revoke custody.
func (o *Outbox) HandleRecordDeleted(m *Message, conversationID string, isBulk bool) bool {
	// Both tabs can create one unsent item, and this tab's unconditional first write may follow the deletion.
	if m.state == Unsent && (m.lastSeenGeneration == 0 || m.isFirstWriter) && !isBulk {
		o.MarkChanged(m)
	}
	m.record.Revision, m.lastSeenGeneration = "", 0
	if m.state.AwaitsHost() && (isBulk || !m.isRevocable(conversationID)) {
		return false
	}
	// The other tab has found the send without knowing of the Stop, which this tab's own read must apply.
	if m.state == Unconfirmed && m.record.Paused && !isBulk {
		return false
	}
	o.removeMessage(m)
	return true
}

// TakeOver takes the Remote message m from a tab that has closed. If it may have been sent, it becomes Retrying or,
// without a key or after a Stop, Unconfirmed. Otherwise it becomes Queued first if it came from the queue, or else Held.
func (o *Outbox) TakeOver(m *Message, tab string, draftVersion int, now ticket.Moment) {
	isPosted := m.record.Stage == record.Posted
	if !isPosted && m.record.FromQueue {
		// It is not this tab's until this tab claims it.
		o.EnqueueFirst(m)
		return
	}
	m.record.Tab, m.draftVersion = tab, draftVersion
	m.retryCount = 1
	switch {
	case isPosted && m.IsKeyed() && !m.record.Paused:
		m.applyTrigger(retryScheduled)
		o.MarkChanged(m)
	case isPosted:
		o.MarkUnconfirmed(m, now)
	default:
		m.applyTrigger(takenOver)
		o.MarkChanged(m)
	}
}

// HandleRename stores anew the messages that have no record under a named conversation, and ends the back-off.
func (o *Outbox) HandleRename() {
	o.isBackingOff = false
	for _, m := range o.messages {
		if m.storageConversationID == "" {
			m.record.Revision, m.lastSeenGeneration, m.pendingClaimCount = "", 0, 0
			o.MarkChanged(m)
		}
	}
}
