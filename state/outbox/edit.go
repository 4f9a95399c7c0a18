package outbox

import "github.com/turnkeep/turnkeep/state/record"

// EditMessage replaces the content of the queued message m.
//
// Another tab can change, send or remove m before it receives the edit. So unless backupID is empty, content is also
// stored as an unsent item with that id, which no other write can conflict with. That backup is hidden while a message
// has its id as BackupID, and is released with that message. It therefore shows only if the edit has been lost.
func (o *Outbox) EditMessage(m *Message, content record.Content, backupID string) {
	o.releaseBackup(m)
	m.record.Content, m.record.BackupID = content, backupID
	o.MarkChanged(m)
	if backupID != "" {
		o.MarkUnsent(o.HoldMessage(backupID, "", content, 0), content.Files)
	}
}

// releaseBackup also deletes a backup that this tab has not received.
func (o *Outbox) releaseBackup(m *Message) {
	if m.record.BackupID != "" {
		o.releaseID(m.record.BackupID)
	}
}
