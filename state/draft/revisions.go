package draft

import (
	"cmp"
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// maxAncestors bounds a revision's history. Past it two drafts count as concurrent, and both are kept.
const maxAncestors = 32

// revisions orders the drafts of several tabs, as commits are ordered by their parents. A tab never
// returns to a lower revision, so tabs always converge.
type revisions struct {
	revision  string
	ancestors []string
	// storedContent is the content of revision.
	storedContent record.Content
	// textDigests has the digests of the latest revisions' texts.
	textDigests []textDigest
	// sources lists the revisions whose input is in sourcedContent. A merge has those of its parents, and adds none.
	sources        []string
	sourcedContent record.Content
	// sentDigest is record.Draft.SentDigest, until the content changes again.
	sentDigest string
	lastMerge  *unstoredMerge
	// isReturned means that the content is a message that has come back, and not the user's typing.
	isReturned bool
	// isNewInput makes the next revision a source even if the content equals sourcedContent.
	isNewInput bool
	// unsharedFiles lists the local files that other tabs know only as descriptors.
	unsharedFiles []record.File
	// receivedFiles lists the files of the last revision from an open tab.
	receivedFiles []record.File
	copies        []Copy
	// needsRevision asks for a new revision even if the content equals storedContent.
	needsRevision bool
	isRecordDirty bool
	// hasWrittenRecord is set from a write of this tab's record until this tab deletes it. Another tab's deletion
	// can precede that write.
	hasWrittenRecord bool
}

// unstoredMerge has the content of a merge that no other tab has seen, and this tab's side of it.
type unstoredMerge struct {
	content, ownContent record.Content
	otherRevision       string
	ownSources          []string
	hadNewInput         bool
}

// NeedsStore reports whether the record must be written or deleted. See IsRecordObsolete for the parameters.
func (d *Draft) NeedsStore(isLocalOnly bool, nowMs float64) bool {
	return d.isRecordDirty || d.HasRecord() && d.IsRecordObsolete(isLocalOnly, nowMs)
}

// HasRecord reports whether storage may have a record that this tab must delete once it is obsolete.
func (d *Draft) HasRecord() bool { return d.revision != "" || d.hasWrittenRecord }

// IsRecordObsolete reports whether the stored record is empty and nothing in it is needed any more.
// With isLocalOnly, this tab writes no server draft, so its own clear is complete once it is stored.
func (d *Draft) IsRecordObsolete(isLocalOnly bool, nowMs float64) bool {
	if !d.content.IsEmpty() || d.hasUnstoredChange() || d.state.isSaving() {
		return false
	}
	return d.state == Synced && !d.isUnsyncedElsewhere && nowMs >= d.keepUntilMs ||
		isLocalOnly && d.isClearedHere && d.serverCopy != copyRead
}

// TakeRecord returns the record to store. Changed content gets a new revision, made from uniqueID.
func (d *Draft) TakeRecord(uniqueID string) *record.Draft {
	if d.hasUnstoredChange() || d.revision == "" {
		d.addAncestors(d.revision)
		d.revision, d.storedContent, d.needsRevision = record.CreateRevision(uniqueID, d.ancestors...), d.content, false
		d.rememberText(d.revision, d.content.Text)
		if d.hasNewInput() {
			d.setSources(d.revision)
		}
	}
	d.isRecordDirty, d.hasWrittenRecord, d.lastMerge = false, true, nil
	return &record.Draft{
		Content: d.content, Revision: d.revision, Unsynced: d.state != Synced || d.isUnsyncedElsewhere,
		Ancestors: slices.Clone(d.ancestors), Sources: d.sources, SentDigest: d.sentDigest,
		Echoes: slices.Clone(d.echoes), KeepUntilMs: d.keepUntilMs,
	}
}

// CreateEmptyRecord returns an empty revision, made from uniqueID, that replaces the draft in other tabs but not in this one.
func (d *Draft) CreateEmptyRecord(uniqueID string) *record.Draft {
	ancestors := append(slices.Clone(d.ancestors), d.revision)
	return &record.Draft{Revision: record.CreateRevision(uniqueID, ancestors...), Ancestors: ancestors}
}

// DeleteRecord records that this tab deletes the obsolete record.
func (d *Draft) DeleteRecord() {
	d.dropRevision()
	d.isRecordDirty, d.hasWrittenRecord = false, false
}

// ApplyRecord takes a revision from storage or from another tab. If both sides changed, both are kept.
// An open tab writes its own changes to the server, so only isFromStorage makes this tab write them.
func (d *Draft) ApplyRecord(other *record.Draft, isFromStorage bool, now ticket.Moment, nowMs float64) {
	if isFromStorage && other.Unsynced {
		d.keepUntilMs = nowMs + lateWriteMs
	} else if other.KeepUntilMs > d.keepUntilMs {
		d.keepUntilMs = min(other.KeepUntilMs, nowMs+lateWriteMs)
	}
	wasDirty := d.isRecordDirty
	for _, digest := range other.Echoes {
		d.rememberEcho(digest)
	}
	// What came from the server may have been typed in the other tab.
	d.isRecordDirty, d.isAdopted = wasDirty, d.isAdopted && other.IsEmpty()
	if slices.Contains(d.ancestors, other.Revision) {
		// The next write deletes the older revision, and shows its tab the newer one.
		d.isRecordDirty = true
		d.content.Files = record.ResolveFiles(d.content.Files, other.Files)
		d.needsRevision = d.needsRevision || isHigherRevision(other.Revision, d.revision) && (d.revision != "" || !other.IsEmpty())
		return
	}
	// If the other tab has adopted the deferred draft, it must not return after that tab has sent it.
	if d.dropDeferredIn(other.Text); d.deferred != nil &&
		(other.SentDigest == hashContent(d.deferred.content) || slices.Contains(other.Echoes, computeEcho(d.deferred.content))) {
		d.dropDeferred()
	}
	if other.Revision != d.revision || d.isUnsyncedElsewhere {
		// A read that is under way may be older than the other tab's write.
		d.acknowledgedAt = now
	}
	d.isUnsyncedElsewhere = other.Unsynced && !isFromStorage
	if !isFromStorage {
		// Storing a new descriptor back makes the tab that has the file's bytes share them.
		d.isRecordDirty = d.isRecordDirty || slices.ContainsFunc(other.Files, func(file record.File) bool {
			return file.ID == "" && !slices.Contains(d.receivedFiles, file) && !slices.ContainsFunc(d.content.Files, file.HasSameDescriptor)
		})
		d.receivedFiles = other.Files
	}
	if other.Revision == d.revision {
		d.resolveDescriptors(other.Files)
		return
	}
	// A tab that never had a file's bytes can neither send it nor remove it.
	unshared := slices.DeleteFunc(d.unsharedFiles, func(file record.File) bool { return !slices.Contains(d.content.Files, file) })
	d.mergeRevision(other)
	d.setContent(MergeContent(d.content, record.Content{Files: unshared}))
	if isFromStorage && other.Unsynced {
		d.state.applyTrigger(changed)
	}
}

// resolveDescriptors takes from files those that this tab has had only as descriptors, which an edit drops.
func (d *Draft) resolveDescriptors(files []record.File) {
	d.unsharedFiles = excludeFiles(d.unsharedFiles, files)
	resolved := record.ResolveFiles(d.storedContent.Files, files)
	d.sourcedContent.Files = record.ResolveFiles(d.sourcedContent.Files, files)
	d.content = MergeContent(d.content, record.Content{Files: excludeFiles(resolved, d.storedContent.Files)})
	d.storedContent.Files = resolved
}

// takeMerge shows content, which includes other, and asks for a revision for it.
func (d *Draft) takeMerge(other *record.Draft, content record.Content) {
	d.addAncestors(other.Revision)
	d.setContent(content)
	d.needsRevision, d.isRecordDirty = true, true
}

// fastForward makes other the current revision. content is its content with local files resolved.
func (d *Draft) fastForward(other *record.Draft, content record.Content) {
	if !d.content.Equal(content) {
		d.version++
		// A write in flight has the old content, so another must follow it.
		d.state.setChanged(d.state.isSaving())
		if content.Text == "" {
			d.sentText = cmp.Or(d.content.Text, d.sentText)
		}
	}
	d.addAncestors(d.revision)
	d.revision, d.storedContent, d.needsRevision = other.Revision, content, false
	d.content, d.isAdopted, d.isReturned, d.sentDigest = content, false, false, ""
	d.setSources(getSources(other)...)
	// Files that only this tab has make no new revision, or two tabs could alternate forever.
	d.isRecordDirty = d.isRecordDirty || !slices.Equal(content.Files, other.Files)
}

func (d *Draft) hasUnstoredChange() bool {
	return d.needsRevision || !isSameContent(d.content, d.storedContent)
}

// hasNewInput reports whether the content has changed other than by a merge since its last revision.
func (d *Draft) hasNewInput() bool {
	return d.isNewInput || !isSameContent(d.content, d.sourcedContent)
}

// markNewInput makes the content count as this tab's change, so that a later revision merges with it.
func (d *Draft) markNewInput() {
	d.isNewInput, d.needsRevision, d.isRecordDirty, d.lastMerge = true, true, true, nil
}

// setSources records that the content has only the input of these revisions.
func (d *Draft) setSources(sources ...string) {
	d.sources, d.sourcedContent, d.isNewInput = nil, d.content, false
	for _, source := range sources {
		if !slices.Contains(d.sources, source) {
			d.sources = append(d.sources, source)
		}
	}
}

// getSources returns a copy of the record's sources. A record without any is its own source.
func getSources(stored *record.Draft) []string {
	if len(stored.Sources) == 0 {
		return []string{stored.Revision}
	}
	return slices.Clone(stored.Sources)
}

// includesAll reports whether each of sources is revision or one of its ancestors.
func includesAll(revision string, ancestors, sources []string) bool {
	return !slices.ContainsFunc(sources, func(source string) bool { return source != revision && !slices.Contains(ancestors, source) })
}

func (d *Draft) dropRevision() {
	d.addAncestors(d.revision)
	d.revision, d.sentDigest = "", ""
}

func (d *Draft) addAncestors(revisions ...string) {
	for _, revision := range revisions {
		if revision != "" && !slices.Contains(d.ancestors, revision) {
			d.ancestors = append(d.ancestors, revision)
		}
	}
	d.ancestors = d.ancestors[max(len(d.ancestors)-maxAncestors, 0):]
}

func isHigherRevision(a, b string) bool {
	return cmp.Or(cmp.Compare(record.GetGeneration(a), record.GetGeneration(b)), cmp.Compare(a, b)) > 0
}
