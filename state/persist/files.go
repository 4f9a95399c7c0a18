package persist

import (
	"maps"
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
)

// files counts the references of the draft and the outbox to each file, as of the end of the last step.
type files struct {
	references map[string]fileReference
	draftFiles []record.File
}

type fileReference struct {
	file  record.File
	count int
}

// FileIDs returns the ids of the referenced files, sorted.
func (f *files) FileIDs() []string { return slices.Sorted(maps.Keys(f.references)) }

// FindFile returns the referenced file with this id, or nil.
func (f *files) FindFile(id string) *record.File {
	if reference, isFound := f.references[id]; isFound {
		return new(reference.file)
	}
	return nil
}

// UpdateFiles replaces the draft's references by draftFiles, and adds and drops references of the outbox. It returns
// the ids that have lost their last reference, and those that have gained their first.
func (f *files) UpdateFiles(draftFiles, added, dropped []record.File) (removedIDs, addedIDs []string) {
	head, tail := record.CountCommonFiles(f.draftFiles, draftFiles)
	// All references are added first, so that a file which moves is never removed.
	for _, list := range [...][]record.File{draftFiles[head : len(draftFiles)-tail], added} {
		for _, file := range list {
			if file.ID != "" && f.addReferences(file, 1) == 1 {
				addedIDs = append(addedIDs, file.ID)
			}
		}
	}
	for _, list := range [...][]record.File{f.draftFiles[head : len(f.draftFiles)-tail], dropped} {
		for _, file := range list {
			if file.ID != "" && f.addReferences(f.references[file.ID].file, -1) == 0 {
				delete(f.references, file.ID)
				removedIDs = append(removedIDs, file.ID)
			}
		}
	}
	f.draftFiles = draftFiles
	return removedIDs, addedIDs
}

// addReferences returns the file's new number of references.
func (f *files) addReferences(file record.File, count int) int {
	if f.references == nil {
		f.references = map[string]fileReference{}
	}
	count += f.references[file.ID].count
	f.references[file.ID] = fileReference{file, count}
	return count
}

func (f *files) mergeFiles(source *files) {
	for _, reference := range source.references {
		f.addReferences(reference.file, reference.count)
	}
	f.draftFiles = slices.Concat(source.draftFiles, f.draftFiles)
}
