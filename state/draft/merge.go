package draft

import (
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/turnkeep/turnkeep/state/record"
)

// mergeRevision applies a revision that is new to this tab.
func (d *Draft) mergeRevision(other *record.Draft) {
	isUndone := d.undoReplacedMerge(other)
	own, isUnchanged := d.content, !d.hasUnstoredChange()
	theirs := record.Content{Text: other.Text, Files: record.ResolveFiles(other.Files, own.Files)}
	isDescendant := d.revision == "" || slices.Contains(other.Ancestors, d.revision)
	isNewer := isDescendant || isHigherRevision(other.Revision, d.revision)
	hasNewInput := d.hasNewInput()
	isOwnIncluded := !hasNewInput && includesAll(other.Revision, other.Ancestors, d.sources)
	isTheirsIncluded := includesAll(d.revision, d.ancestors, getSources(other))
	// Where storage has failed, content that has been sent can have passed between the tabs through the server alone.
	// And both tabs can return one message to the draft.
	if !isOwnIncluded && !isTheirsIncluded {
		isOwnIncluded = (!hasNewInput && !d.state.hasChange() || d.isReturned) && other.SentDigest != "" && other.SentDigest == hashContent(own)
		isTheirsIncluded = !other.Unsynced && len(other.Ancestors)+len(other.Files) == 0 && other.Text != "" && other.Text == d.sentText
		// The other tab learns only from a new revision that this tab's is replaced.
		isNewer = isNewer && (isDescendant || !isOwnIncluded)
	}
	d.unsharedFiles = excludeFiles(theirs.Files, other.Files)
	base := d.findBase(other)
	d.addAncestors(other.Ancestors...)
	d.rememberText(other.Revision, other.Text)
	// A side that has not changed the common text adds none to a side that has extended it.
	ownChange, theirChange := own, theirs
	if strings.Contains(theirs.Text, own.Text) && d.isBaseText(own.Text, other) {
		ownChange.Text = theirs.Text
	} else if strings.Contains(own.Text, theirs.Text) && d.isBaseText(theirs.Text, other) {
		theirChange.Text = own.Text
	}
	canTakeTheirs, canKeepOwn := isDescendant && isUnchanged || containsContent(theirs, ownChange), containsContent(own, theirChange)
	// Nor does a side add anything if the other has seen all of its input, and may have removed or sent it.
	if isOwnIncluded != isTheirsIncluded {
		canTakeTheirs, canKeepOwn = isOwnIncluded, isTheirsIncluded
	}
	// A side that has merged the common text with more does not bring it back to a side that has sent or erased it.
	if !isOwnIncluded && !isTheirsIncluded && !isUndone && (!isDescendant || !isUnchanged) {
		if rest, isCut := base.cutFrom(own.Text); isCut && theirs.Text == "" {
			ownChange.Text, theirChange.Text, canTakeTheirs, canKeepOwn = rest, "", false, false
		} else if rest, isCut := base.cutFrom(theirs.Text); isCut && own.Text == "" {
			ownChange.Text, theirChange.Text, canTakeTheirs, canKeepOwn = "", rest, false, false
		}
	}
	// The other tab has this text from elsewhere, such as the server, and can drop it without having seen it as input.
	isOwnNeeded := !isOwnIncluded && own.Text != "" && (hasNewInput || !isDescendant)
	switch {
	// A clear that the other tab has not seen needs a revision, which tells that tab of it.
	case canTakeTheirs && isNewer && !isOwnNeeded && (isDescendant || !hasNewInput):
		d.fastForward(other, theirs)
	case canKeepOwn:
		d.addAncestors(other.Revision)
		d.needsRevision, d.isRecordDirty = d.needsRevision || isNewer, true
	case canTakeTheirs && (isOwnIncluded || hasNewInput && !isOwnNeeded):
		isSend := hasNewInput && d.sentDigest != "" && !isOwnIncluded
		d.takeMerge(other, theirs)
		d.setSources(getSources(other)...)
		// The clear stays a source, so that it wins over a merge which still has the sent text.
		d.isNewInput = isSend
	default:
		previous := unstoredMerge{otherRevision: other.Revision, ownContent: own, ownSources: d.sources, hadNewInput: hasNewInput}
		if !canTakeTheirs {
			theirs = MergeContent(ownChange, theirChange)
		}
		d.takeMerge(other, theirs)
		previous.content, d.lastMerge = d.content, &previous
		if hasNewInput {
			d.isNewInput = true
		} else {
			d.setSources(append(getSources(other), d.sources...)...)
		}
	}
	// An edit in the other tab drops a descriptor that came from the server, so the file needs a revision of its own.
	if !isOwnIncluded && len(d.unsharedFiles) > 0 {
		d.markNewInput()
		d.unsharedFiles = nil
	}
}

// undoReplacedMerge takes the last merge back if other changes the revision that it has added. It reports
// whether it did: that revision then stays an ancestor, although the content lacks it.
func (d *Draft) undoReplacedMerge(other *record.Draft) bool {
	merge := d.lastMerge
	if d.lastMerge = nil; merge == nil || !isSameContent(d.content, merge.content) ||
		!slices.Contains(other.Ancestors, merge.otherRevision) || includesAll(d.revision, d.ancestors, getSources(other)) {
		return false
	}
	d.setContent(merge.ownContent)
	d.setSources(merge.ownSources...)
	d.isNewInput = merge.hadNewInput
	return true
}

type textDigest struct {
	revision string
	digest   uint64
	length   int
}

func (d *Draft) rememberText(revision, text string) {
	d.textDigests = append(d.textDigests[max(len(d.textDigests)-maxAncestors+1, 0):], textDigest{revision, xxhash.Sum64String(text), len(text)})
}

// isBaseText reports whether text is that of a revision which this tab has had and other descends from.
func (d *Draft) isBaseText(text string, other *record.Draft) bool {
	digest := xxhash.Sum64String(text)
	for _, known := range d.textDigests {
		if known.digest == digest && slices.Contains(other.Ancestors, known.revision) {
			return true
		}
	}
	return false
}

// findBase returns the text of the latest revision that this tab and other have in common. It is zero if that is not known.
func (d *Draft) findBase(other *record.Draft) textDigest {
	latest := ""
	for _, revision := range other.Ancestors {
		if (revision == d.revision || slices.Contains(d.ancestors, revision)) && isHigherRevision(revision, latest) {
			latest = revision
		}
	}
	for _, known := range d.textDigests {
		if known.revision == latest {
			return known
		}
	}
	return textDigest{}
}

// cutFrom removes the text that t describes from merged, if it is the first or the last paragraphs of a longer text.
func (t textDigest) cutFrom(merged string) (rest string, isCut bool) {
	restLength := len(merged) - t.length
	if t.length == 0 || restLength <= 0 {
		return "", false
	}
	if rest, isCut = strings.CutPrefix(merged[t.length:], "\n\n"); isCut && xxhash.Sum64String(merged[:t.length]) == t.digest {
		return rest, true
	}
	rest, isCut = strings.CutSuffix(merged[:restLength], "\n\n")
	return rest, isCut && xxhash.Sum64String(merged[restLength:]) == t.digest
}
