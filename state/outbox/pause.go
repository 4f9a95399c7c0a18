package outbox

import (
	"cmp"

	"github.com/turnkeep/turnkeep/state/record"
)

// noRevision is expected of a pause record that must not exist. No record has generation zero.
const noRevision = "0:"

// pauseRecord is what is known of a message's record.Pause. A write of the message itself can lose to another
// tab's, so a Stop also writes that record, unconditionally, and each claim checks that it does not exist.
type pauseRecord struct {
	// revision is that of the latest known record, or empty. isCleared means that this tab has resumed since.
	revision                 string
	isCleared, needsRevision bool
}

// getClearedRevision returns the only revision that this tab may delete.
func (p pauseRecord) getClearedRevision() string {
	if p.isCleared {
		return cmp.Or(p.revision, noRevision)
	}
	return noRevision
}

// PauseWrite is a write of a pause record. A nil Record is a deletion.
type PauseWrite struct {
	ConversationID   string
	Record           *record.Pause
	ExpectedRevision string
}

// PauseForStop is SetPaused for a Stop, which no other tab's write may undo.
func (o *Outbox) PauseForStop() {
	o.SetPaused(true)
	for _, m := range o.listQueue() {
		if !m.isUrgent {
			m.pause.needsRevision, m.pause.isCleared = true, false
			// If m was paused already, this Stop can still cross another tab's Resume.
			m.hasUnconfirmedPause = true
			o.MarkChanged(m)
			o.changedPauseIDs = append(o.changedPauseIDs, m.record.ID)
		}
	}
}

// clearPause asks for the deletion of m's pause record, if it has one.
func (o *Outbox) clearPause(m *Message) {
	if m.pause != (pauseRecord{}) && !m.pause.isCleared {
		m.pause.needsRevision, m.pause.isCleared = false, true
		o.changedPauseIDs = append(o.changedPauseIDs, m.record.ID)
	}
}

// TakeChangedPauseIDs returns the messages whose pause record must be written or deleted since the last call.
func (o *Outbox) TakeChangedPauseIDs() []string {
	changed := o.changedPauseIDs
	o.changedPauseIDs = nil
	return changed
}

// BeginPauseWrite returns the write that TakeChangedPauseIDs has asked for. A deletion spares a later Stop's record.
func (m *Message) BeginPauseWrite(conversationID, uniqueID string) PauseWrite {
	write := PauseWrite{ConversationID: cmp.Or(m.storageConversationID, conversationID)}
	if m.pause.needsRevision {
		write.Record = &record.Pause{Revision: record.CreateRevision(uniqueID)}
		m.pause = pauseRecord{revision: write.Record.Revision}
	} else {
		write.ExpectedRevision = m.pause.getClearedRevision()
	}
	return write
}

// BeginPauseCheck returns, for a Claiming message, a deletion that is rejected if a Stop is in effect. It must
// follow BeginWrite in its transaction, and its result goes to HandlePauseCheck.
func (m *Message) BeginPauseCheck() (check PauseWrite, isNeeded bool) {
	if m.state != Claiming {
		return check, false
	}
	m.pendingClaimCount++
	return PauseWrite{ConversationID: m.storageConversationID, ExpectedRevision: m.pause.getClearedRevision()}, true
}

// HandlePauseCheck is HandleClaim for the result of BeginPauseCheck. The two results can come in either order.
func (m *Message) HandlePauseCheck(isGranted, hasPendingWrite bool) ClaimResult {
	m.pendingClaimCount = max(m.pendingClaimCount-1, 0)
	if m.state != Claiming {
		return ClaimIgnored
	}
	m.record.Paused = m.record.Paused || !isGranted
	return m.resolveClaim(hasPendingWrite)
}

// RestorePause applies the pause record of the message with this id. If that message is gone, the record is deleted.
func (o *Outbox) RestorePause(id string, stored record.Pause) {
	m := o.FindMessage(id)
	if m == nil {
		o.changedPauseIDs = append(o.changedPauseIDs, id)
		return
	}
	if stored.Revision == m.pause.revision {
		return
	}
	if m.pause.revision, m.pause.isCleared = stored.Revision, false; !m.record.Paused && (m.state == Queued || m.state == Claiming) {
		m.record.Paused, m.hasUnconfirmedPause = true, true
		o.MarkChanged(m)
	}
}
