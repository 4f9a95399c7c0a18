package artifact

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/artifact/evidence"
	"github.com/turnkeep/turnkeep/state/artifact/workspace"
)

// clockToleranceSeconds allows for a server that stores the time of a stopped turn in whole seconds.
const clockToleranceSeconds = 1

// listingTool is the source of a file that only a listing of the workspace shows as changed.
var listingTool = &evidence.Tool{Name: "workspace"}

// Interval is the time in which a turn ran, in the server's Unix seconds.
type Interval struct{ StartedAt, EndedAt float64 }

// ListedFile is a file of the workspace. ModifiedAt is in the server's Unix seconds.
type ListedFile struct {
	Path       string
	ModifiedAt float64
}

// Neighbour is another conversation. Unless it IsRunning, its last turn ended at ActiveAt.
type Neighbour struct {
	Workspace string
	IsRunning bool
	ActiveAt  float64
}

// Listing is the state of the workspace after a turn.
type Listing struct {
	Files []ListedFile
	// Directories were listed whole, so a file that is directly in one of them and not in Files does not exist.
	Directories []string
	Neighbours  []Neighbour
}

// Changes are the files that a listing shows a turn to have written and deleted.
type Changes struct{ Written, Deleted []string }

// FindChanges returns the files that were modified during turn, and the entries of the index that no longer exist.
// It returns none if another conversation may have worked in the same directory since turn began.
func (x *Index) FindChanges(listing *Listing, turn Interval) (changes Changes) {
	for _, other := range listing.Neighbours {
		if (other.IsRunning || other.ActiveAt+clockToleranceSeconds >= turn.StartedAt) && x.root.OverlapsRoot(workspace.New(other.Workspace)) {
			return Changes{}
		}
	}
	exists := map[string]bool{}
	for _, file := range listing.Files {
		exists[x.ResolvePath(file.Path)] = true
		if file.ModifiedAt >= turn.StartedAt && file.ModifiedAt <= turn.EndedAt+clockToleranceSeconds {
			changes.Written = append(changes.Written, file.Path)
		}
	}
	for _, item := range x.ListItems() {
		directory := item.Path[:max(strings.LastIndexByte(item.Path, '/'), 0)]
		if item.Status == Changed && !item.Outside && !exists[item.Path] && slices.Contains(listing.Directories, directory) {
			changes.Deleted = append(changes.Deleted, item.Path)
		}
	}
	return changes
}

// PutChanges replaces the row at a position by the changes that a listing has shown.
func (x *Index) PutChanges(position Position, changes *Changes) {
	var edits []evidence.Edit
	for _, path := range changes.Written {
		edits = append(edits, evidence.Edit{Path: path})
	}
	for _, path := range changes.Deleted {
		edits = append(edits, evidence.Edit{Action: evidence.Delete, Path: path})
	}
	s := slot{position: position, batch: x.batch}
	s.getOrCreateRecord().calls = []call{{tool: listingTool, requested: edits, isDone: true, status: Changed}}
	x.putSlot(s)
}
