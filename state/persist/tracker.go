package persist

import "slices"

// maxScannedKeys is the number of dirty keys that are searched without a set.
const maxScannedKeys = 16

// Tracker holds one conversation's dirty keys and file references. The zero value is clean.
type Tracker struct {
	dirtyKeys []string
	// dirtyKeySet has the same keys, once there are more than maxScannedKeys.
	dirtyKeySet map[string]bool
	files
	hasDirtyAnswers bool
	isRestoring     bool
}

// MarkDirty adds key to the next flush.
func (t *Tracker) MarkDirty(key string) {
	if t.IsDirty(key) {
		return
	}
	if t.dirtyKeys = append(t.dirtyKeys, key); t.dirtyKeySet != nil {
		t.dirtyKeySet[key] = true
	} else if len(t.dirtyKeys) > maxScannedKeys {
		t.dirtyKeySet = map[string]bool{}
		for _, dirtyKey := range t.dirtyKeys {
			t.dirtyKeySet[dirtyKey] = true
		}
	}
}

// MarkClean removes key from the next flush.
func (t *Tracker) MarkClean(key string) {
	if t.IsDirty(key) {
		t.dirtyKeys = slices.DeleteFunc(t.dirtyKeys, func(other string) bool { return other == key })
		delete(t.dirtyKeySet, key)
	}
}

// IsDirty reports whether key is in the next flush.
func (t *Tracker) IsDirty(key string) bool {
	return t.dirtyKeySet[key] || t.dirtyKeySet == nil && slices.Contains(t.dirtyKeys, key)
}

// DirtyKeys returns the keys in the next flush. The caller must not modify the slice.
func (t *Tracker) DirtyKeys() []string { return t.dirtyKeys }

// HasDirtyKeys reports whether any key is in the next flush.
func (t *Tracker) HasDirtyKeys() bool { return len(t.dirtyKeys) > 0 }

// MarkAnswersDirty adds the new chunks of all answers to the next flush.
func (t *Tracker) MarkAnswersDirty() { t.hasDirtyAnswers = true }

// HasDirtyAnswers reports whether chunks are in the next flush.
func (t *Tracker) HasDirtyAnswers() bool { return t.hasDirtyAnswers }

// TakeDirty returns what to flush, with keys in the order that they became dirty, and makes the tracker clean.
func (t *Tracker) TakeDirty() (keys []string, hasDirtyAnswers bool) {
	keys, hasDirtyAnswers = t.dirtyKeys, t.hasDirtyAnswers
	t.dirtyKeys, t.dirtyKeySet, t.hasDirtyAnswers = nil, nil, false
	return keys, hasDirtyAnswers
}

// BeginRestore records that this step's changes come from storage.
func (t *Tracker) BeginRestore() { t.isRestoring = true }

// EndRestore reports whether BeginRestore was called in this step.
func (t *Tracker) EndRestore() bool {
	wasRestoring := t.isRestoring
	t.isRestoring = false
	return wasRestoring
}

// MergeFrom adds the file references and the dirty keys of a conversation that is merged into this one.
func (t *Tracker) MergeFrom(source *Tracker) {
	t.mergeFiles(&source.files)
	for _, key := range source.dirtyKeys {
		t.MarkDirty(key)
	}
}
