// Package input owns the text of a conversation's open text boxes other than the composer: the edit of a prompt,
// the edit of a queued message, and the answer to a question.
package input

import (
	"slices"
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// List holds one conversation's inputs. The zero value is empty.
//
// Each change makes a version with a record of its own, and deletes the versions that it has seen. So no write replaces
// text from another tab, and a box that two tabs change at once has two versions, which show as one text.
type List struct {
	versions        []record.Input
	shown           []effect.Input
	changedVersions []string
}

// anchorPrefix and the digest of a prompt's id name its input under cursor paging, where indexes change.
const anchorPrefix = "id-"

// NewPromptInput returns the input of the prompt at index. A row's key is valid in one tab only, so the
// prompt is named by its index and its fingerprint.
func NewPromptInput(rows *transcript.Rows, index int) record.Input {
	id := strconv.Itoa(index) + "-" + rows.GetEntry(index).GetFingerprint()
	if rows.IsCursorPaged() {
		id = anchorPrefix + rows.GetEntry(index).GetIDDigest()
	}
	return record.Input{Kind: record.PromptInput, ID: id, Index: index}
}

// FindPromptKey returns the key of the prompt that in edits, or zero. isGone means that a read has shown another
// row, or none, at its index.
func FindPromptKey(in record.Input, rows *transcript.Rows) (key int, isGone bool) {
	if digest, isAnchored := strings.CutPrefix(in.ID, anchorPrefix); isAnchored {
		if index := rows.FindIDDigest(digest, in.Index); index >= 0 {
			return rows.GetEntry(index).Key, false
		}
		return 0, rows.IsComplete()
	}
	if in.Index < 0 || in.Index >= rows.Total() {
		return 0, rows.CountedAt() != 0
	}
	entry := rows.GetEntry(in.Index)
	if entry.Key != 0 && NewPromptInput(rows, in.Index).ID == in.ID {
		return entry.Key, false
	}
	return 0, entry.IsVerified()
}

// Versions returns all versions. The caller must not modify the slice, or keep it across a change.
func (l *List) Versions() []record.Input { return l.versions }

// Len returns the number of versions.
func (l *List) Len() int { return len(l.versions) }

// ListInputs returns each input once, as FindInput does.
func (l *List) ListInputs() (inputs []record.Input) {
	for _, version := range l.versions {
		if !slices.ContainsFunc(inputs, func(in record.Input) bool { return in.ID == version.ID }) {
			inputs = append(inputs, *l.FindInput(version.ID))
		}
	}
	return inputs
}

// FindInput returns the input with this id, with the text of all its versions, or nil.
func (l *List) FindInput(id string) (in *record.Input) {
	for _, version := range l.versions {
		switch {
		case version.ID != id:
		case in == nil:
			in = new(version)
		default:
			in.Text = draft.MergeContent(record.Content{Text: in.Text}, record.Content{Text: version.Text}).Text
			if version.BaseDigest != in.BaseDigest {
				in.BaseDigest = ""
			}
			if version.SubmittedBy == "" {
				in.SubmittedBy = ""
			}
			in.IsEdited = in.IsEdited || version.IsEdited
		}
	}
	return in
}

// FindVersion returns a copy of the version with this name, or nil.
func (l *List) FindVersion(version string) *record.Input {
	for _, in := range l.versions {
		if in.Version == version {
			return new(in)
		}
	}
	return nil
}

// PutInput adds or replaces an input, and has it stored as version, which must be unique among all tabs.
func (l *List) PutInput(in record.Input, version string) {
	l.DeleteInput(in.ID)
	in.Version = version
	l.RestoreVersion(in)
	l.changedVersions = append(l.changedVersions, version)
}

// RestoreVersion adds a version that is already stored. Every tab keeps versions in the same order.
func (l *List) RestoreVersion(in record.Input) {
	l.RemoveVersion(in.Version)
	index := 0
	for index < len(l.versions) && (l.versions[index].ID < in.ID || l.versions[index].ID == in.ID && l.versions[index].Version < in.Version) {
		index++
	}
	l.versions = slices.Insert(l.versions, index, in)
}

// RemoveVersion drops a version from this tab, and leaves its record.
func (l *List) RemoveVersion(version string) {
	l.versions = slices.DeleteFunc(slices.Clone(l.versions), func(in record.Input) bool { return in.Version == version })
}

// DeleteInput drops the input with this id and its records, if there is one.
func (l *List) DeleteInput(id string) {
	for _, in := range l.versions {
		if in.ID == id {
			l.RemoveVersion(in.Version)
			l.changedVersions = append(l.changedVersions, in.Version)
		}
	}
}

// TakeChangedVersions returns the versions whose record must be written or deleted since the last call.
func (l *List) TakeChangedVersions() []string {
	changed := l.changedVersions
	l.changedVersions = nil
	return changed
}

// TakeChanges returns the inputs to show, if they differ from the last call's. That of a prompt which is not
// among rows is left out.
func (l *List) TakeChanges(rows *transcript.Rows) (items []effect.Input, isChanged bool) {
	for _, in := range l.ListInputs() {
		target := event.InputTarget{ID: in.ID}
		if in.Kind == record.PromptInput {
			key, _ := FindPromptKey(in, rows)
			if target = (event.InputTarget{Key: key}); key == 0 {
				continue
			}
		}
		items = append(items, effect.Input{InputTarget: target, Text: in.Text})
	}
	isChanged, l.shown = !slices.Equal(items, l.shown), items
	return items, isChanged
}
