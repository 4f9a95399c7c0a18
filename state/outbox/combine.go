package outbox

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
)

// CombineMessages gives content to the first of selected, as EditMessage does, and releases the others.
func (o *Outbox) CombineMessages(selected []*Message, content record.Content, backupID string) {
	combined := &selected[0].record
	combined.CombinedIDs = slices.Clone(combined.CombinedIDs)
	o.EditMessage(selected[0], content, backupID)
	for _, m := range selected[1:] {
		combined.CombinedIDs = append(append(combined.CombinedIDs, m.record.ID), m.record.CombinedIDs...)
		o.ReleaseMessage(m)
	}
}

// separateCombined handles a message m from another tab, if both tabs have combined one message into different ones.
// One of the two that is still queued becomes an unsent item, and every tab chooses the same.
func (o *Outbox) separateCombined(m *Message) {
	if len(m.record.CombinedIDs) == 0 {
		return
	}
	isCombined := map[string]bool{}
	for _, id := range m.record.CombinedIDs {
		isCombined[id] = true
	}
	for _, other := range o.messages {
		if other == m || other.state == Unsent || m.state == Unsent || isCombined[other.record.ID] || slices.Contains(other.record.CombinedIDs, m.record.ID) ||
			!slices.ContainsFunc(other.record.CombinedIDs, func(id string) bool { return isCombined[id] }) {
			continue
		}
		if m.state == Queued && (other.state != Queued || m.record.ID > other.record.ID) {
			o.MarkUnsent(m, m.record.Files)
		} else if other.state == Queued {
			o.MarkUnsent(other, other.record.Files)
		}
	}
}
