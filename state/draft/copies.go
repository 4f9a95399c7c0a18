package draft

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
)

// Location is the conversation id and the key of a stored draft record.
type Location struct {
	ConversationID, Key string
}

// Copy is a stored record whose revision this draft includes.
//
// Each tab writes the draft under a key of its own, so no write replaces a revision that its tab has not seen.
// The same transaction deletes the other copies, each on the condition that it still has that Revision.
type Copy struct {
	Location
	Revision string
}

// TrackCopy records that location holds revision, which ApplyRecord has taken or TakeRecord has returned.
func (d *Draft) TrackCopy(location Location, revision string) {
	d.forgetCopy(location)
	d.copies = append(d.copies, Copy{location, revision})
}

// TakeCopies returns and forgets the copies. The caller must delete them, in the transaction that stores the draft.
func (d *Draft) TakeCopies() []Copy {
	copies := d.copies
	d.copies = nil
	return copies
}

// HasCopies reports whether any record of the draft is stored.
func (d *Draft) HasCopies() bool { return len(d.copies) > 0 }

// HandleRecordDeleted follows another tab's deletion of the record at location. Content that has no copy left is stored again.
func (d *Draft) HandleRecordDeleted(location Location, nowMs float64) {
	if !d.forgetCopy(location) || slices.ContainsFunc(d.copies, func(c Copy) bool { return c.Revision == d.revision }) {
		return
	}
	// A write in flight can put earlier text on the server again, which the next page must know as an echo.
	if d.state.isSaving() {
		d.keepUntilMs = nowMs + lateWriteMs
	}
	if d.isRecordDirty = !d.content.IsEmpty() || d.hasUnstoredChange() || d.HasCopies() || d.state.isSaving(); !d.isRecordDirty {
		d.dropRevision()
		d.isUnsyncedElsewhere = false
	}
}

// HandleConversationDeleted follows another tab's deletion of all records. What was typed here since then stays.
func (d *Draft) HandleConversationDeleted() {
	if !d.hasUnstoredChange() {
		d.content, d.isRecordDirty = record.Content{}, false
		d.state.applyTrigger(superseded)
	}
	d.dropRevision()
	d.storedContent, d.sourcedContent, d.sources, d.copies = record.Content{}, record.Content{}, nil, nil
}

// forgetCopy reports whether a copy at location was known.
func (d *Draft) forgetCopy(location Location) bool {
	count := len(d.copies)
	d.copies = slices.DeleteFunc(d.copies, func(c Copy) bool { return c.Location == location })
	return len(d.copies) < count
}
