// Package draft owns a conversation's composer content, and what is known of its copies on the server
// (DraftSyncState) and in other tabs (revisions).
package draft

import (
	"cmp"
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// Limits on one draft.
const (
	MaxBytes = 32 << 20
	MaxFiles = 1000
)

// Draft is the composer's content for one conversation. The zero value is empty.
type Draft struct {
	content record.Content
	version int
	state   DraftSyncState
	// fileBuffer begins with the files of the last GetContentWithFile, and has room for more.
	fileBuffer []record.File
	server
	revisions
}

// Content returns the text and files, including files that are only descriptors.
func (d *Draft) Content() record.Content { return d.content }

// Version counts every change but a send's own clear and return. A higher version proves a newer draft.
func (d *Draft) Version() int { return d.version }

// GetSendable returns the content without the files whose bytes are on another device.
func (d *Draft) GetSendable() record.Content {
	return record.Content{Text: d.content.Text, Files: filterLocalFiles(d.content.Files)}
}

// GetFilesAfterEdit returns the files that stay when the text is edited: all but the descriptors of another
// device's files. A descriptor from another tab stays, because that tab would follow its removal.
func (d *Draft) GetFilesAfterEdit() []record.File {
	if !slices.ContainsFunc(d.content.Files, isDescriptor) {
		return slices.Clip(d.content.Files)
	}
	return slices.DeleteFunc(slices.Clone(d.content.Files), func(f record.File) bool {
		return f.ID == "" && !slices.Contains(d.receivedFiles, f)
	})
}

// GetContentWithFile returns the content with file, as MergeContent does. A run of calls copies no file twice, if
// each result is passed to EditContent.
func (d *Draft) GetContentWithFile(file record.File) record.Content {
	files := d.content.Files
	for i := range files {
		if files[i].ID == "" || files[i].ID == file.ID {
			return MergeContent(d.content, record.Content{Files: []record.File{file}})
		}
	}
	if len(files) == 0 || len(files) != len(d.fileBuffer) || &files[0] != &d.fileBuffer[0] {
		d.fileBuffer = slices.Clone(files)
	}
	d.fileBuffer = append(d.fileBuffer, file)
	return record.Content{Text: d.content.Text, Files: slices.Clip(d.fileBuffer)}
}

// IsIdle reports whether forgetting the draft would lose nothing.
func (d *Draft) IsIdle() bool {
	return d.content.IsEmpty() && len(d.echoes) == 0 && !d.state.isSaving()
}

// EditContent applies a change by the user. With isDebounced, the server write waits for the draft timer.
func (d *Draft) EditContent(content record.Content, isDebounced bool) {
	d.setContent(content)
	// A message that returns to the draft can leave the content as it was.
	d.markNewInput()
	d.returned, d.failureCount, d.hasUnconfirmedEdit = nil, 0, content.Text != ""
	if isDebounced {
		d.state.applyTrigger(timerSet)
	}
}

// ClearForSend removes the sendable content. The clear is written to the server without waiting for the draft timer,
// but with hasStorage only after ConfirmStored.
func (d *Draft) ClearForSend(hasStorage bool) {
	d.rememberContent(d.content)
	// The deferred draft may have arrived through another tab too, and must not return after it is sent.
	d.dropDeferredIn(d.content.Text)
	d.sentText, d.returned, d.awaitsStorage, d.hasUnconfirmedEdit = cmp.Or(d.content.Text, d.sentText), nil, hasStorage, false
	sent := d.GetSendable()
	d.replaceContent(record.Content{Files: excludeLocalFiles(d.GetFilesAfterEdit())})
	// The clear needs a revision even if the sent content never had one.
	d.markNewInput()
	d.sentDigest = hashContent(sent)
	d.EndDelay()
}

// CanReturnSend reports whether no newer draft has followed a send that was taken at version.
func (d *Draft) CanReturnSend(version int) bool { return version == d.version && d.content.IsEmpty() }

// ReturnSend puts back the content of a failed send. With needsRead, it is not written to the server until
// a read that begins at or after now has shown that no newer draft is there.
func (d *Draft) ReturnSend(content record.Content, needsRead bool, now ticket.Moment) {
	d.replaceContent(content)
	d.markNewInput()
	if d.isReturned = true; needsRead {
		d.returned = &returnedSend{content: content, version: d.version, returnedAt: now}
	}
}

// AwaitsRead reports whether a returned send waits for a read of the server's draft.
func (d *Draft) AwaitsRead() bool { return d.returned != nil }

// AbsorbSend takes from a failed send the files that the draft only describes. It returns the other files,
// and whether the draft now has all of the send.
func (d *Draft) AbsorbSend(sent record.Content) (otherFiles []record.File, isAbsorbed bool) {
	content := record.Content{Text: d.content.Text, Files: slices.Clone(d.content.Files)}
	for _, file := range sent.Files {
		if index := slices.IndexFunc(content.Files, file.HasSameDescriptor); index < 0 {
			otherFiles = append(otherFiles, file)
		} else if content.Files[index].ID == "" {
			content.Files[index] = file
			d.content, d.isRecordDirty = content, true
		}
	}
	if isAbsorbed = len(otherFiles) == 0 && (sent.Text == content.Text || sent.Text == ""); isAbsorbed {
		d.markNewInput()
	}
	return otherFiles, isAbsorbed
}

// MergeFrom puts the draft of a conversation that is merged into this one before this draft.
func (d *Draft) MergeFrom(source *Draft) {
	// Both ids can have had revisions of one draft, from a tab that used the other id.
	isOwnIncluded := !d.hasNewInput() && includesAll(source.revision, source.ancestors, d.sources)
	isSourceIncluded := !source.hasNewInput() && includesAll(d.revision, d.ancestors, source.sources)
	hasNewInput := d.hasNewInput() || source.hasNewInput()
	switch {
	case isOwnIncluded == isSourceIncluded:
		d.setContent(MergeContent(source.content, d.content))
	case isOwnIncluded:
		d.setContent(source.content)
	}
	if source.HasCopies() {
		// The merge is no input, so a tab that has sent the source's content still replaces it.
		if !hasNewInput {
			d.setSources(slices.Concat(source.sources, d.sources)...)
		}
		d.addAncestors(source.ancestors...)
		d.addAncestors(source.revision)
		d.needsRevision = true
	}
	for _, each := range source.copies {
		d.TrackCopy(each.Location, each.Revision)
	}
	d.isAdopted = d.isAdopted && (source.isAdopted || source.content.IsEmpty())
	for _, digest := range source.echoes {
		d.rememberEcho(digest)
	}
	d.sentText = source.sentText
}

func (d *Draft) setContent(content record.Content) {
	if !isSameContent(content, d.content) {
		d.version++
		d.replaceContent(content)
	}
}

func (d *Draft) replaceContent(content record.Content) {
	d.content, d.isReturned, d.sentDigest = content, false, ""
	d.state.applyTrigger(changed)
	d.isAdopted, d.isRecordDirty, d.isClearedHere = false, true, content.IsEmpty()
	d.serverCopy = min(d.serverCopy, copyRead)
}
