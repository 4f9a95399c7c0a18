package artifact

import (
	"cmp"
	"slices"
	"sort"
)

// movedAway is the effect of a move on the old name. The other effects are the statuses.
const movedAway = Deleted + 1

// cause is one effect of one call on one file.
type cause struct {
	file   *file
	call   *call
	effect Status
	isMove bool // the effect is one end of a move: the departure, or the arrival right after it
}

// touch is a cause in its file's history.
type touch struct {
	cause
	position      Position
	ordinal       int32 // among the row's touches
	isDropped     bool
	other         *touch // the other end of a move
	next          *touch // the next on its file's stack
	previousEntry entry  // the file's entry without this touch and later ones
}

// entry is the sum of a file's touches. It is empty if the file is not listed.
type entry struct {
	first      *touch
	lastWrite  *touch // the last that changed or deleted the file
	rows       []int
	rowsDigest uint64
}

type file struct {
	path      string
	isOutside bool
	isChanged bool
	entry     entry
	applied   *touch // a stack, with the latest on top
	undone    *touch // a stack, with the earliest on top; empty outside applyPending
	reported  summary
}

// summary is enough of an item to tell whether it changed.
type summary struct {
	source          string
	order, revision int
	rowsDigest      uint64
	status          Status
	openable        bool
}

// fileSet sums touches into entries. Adding or dropping a touch undoes those after it on its file, and on
// files that it moved to, and then applies them again. At the end of a history that is one step.
type fileSet struct {
	byPath  map[string]*file
	pending []*touch // added, dropped, or an undone end of a move
	changed []*file
}

func (fs *fileSet) getOrCreateFile(path string, outside bool) *file {
	f := fs.byPath[path]
	if f == nil {
		if fs.byPath == nil {
			fs.byPath = map[string]*file{}
		}
		f = &file{path: path, isOutside: outside}
		fs.byPath[path] = f
	}
	return f
}

func (fs *fileSet) addTouches(position Position, causes []cause) []touch {
	touches := make([]touch, len(causes))
	for i, c := range causes {
		t := &touches[i]
		t.cause, t.position, t.ordinal = c, position, int32(i)
		if c.isMove && c.effect != movedAway {
			t.other, touches[i-1].other = &touches[i-1], t
		}
		fs.pending = append(fs.pending, t)
	}
	return touches
}

func (fs *fileSet) dropTouches(touches []touch) {
	for i := range touches {
		touches[i].isDropped = true
		fs.pending = append(fs.pending, &touches[i])
	}
}

func (fs *fileSet) applyPending() {
	if len(fs.pending) == 0 {
		return
	}
	for i := 0; i < len(fs.pending); i++ { // undoing adds to the list
		t := fs.pending[i]
		fs.undoFrom(t)
		if t.isMove {
			fs.undoFrom(t.other)
		}
	}
	sort.SliceStable(fs.pending, func(i, j int) bool { return compareTouches(fs.pending[i], fs.pending[j]) < 0 })
	for _, t := range fs.pending {
		if !t.isDropped {
			t.file.redoBefore(t)
			t.file.applyTouch(t)
		}
	}
	for _, t := range fs.pending {
		t.file.redoBefore(nil)
	}
	fs.pending = resetSlice(fs.pending)
}

func (fs *fileSet) undoFrom(from *touch) {
	f := from.file
	if !f.isChanged {
		f.isChanged = true
		fs.changed = append(fs.changed, f)
	}
	for t := f.applied; t != nil && compareTouches(t, from) >= 0; t = f.applied {
		f.entry, f.applied = t.previousEntry, t.next
		if t.isMove {
			fs.pending = append(fs.pending, t) // it must wait for the other file
		} else if !t.isDropped {
			t.next, f.undone = f.undone, t
		}
	}
}

// redoBefore applies the undone touches that precede limit, or all of them if limit is nil.
func (f *file) redoBefore(limit *touch) {
	for t := f.undone; t != nil && (limit == nil || compareTouches(t, limit) < 0); t = f.undone {
		f.undone = t.next
		f.applyTouch(t)
	}
}

func compareTouches(a, b *touch) int {
	if a.position == b.position {
		return int(a.ordinal - b.ordinal)
	}
	if a.position.isBefore(b.position) {
		return -1
	}
	return 1
}

func (f *file) applyTouch(t *touch) {
	e := &f.entry
	t.previousEntry, t.next, f.applied = *e, f.applied, t
	if t.effect == movedAway {
		*e = entry{}
		return
	}
	if t.isMove && t.other.previousEntry.first != nil {
		*e = t.other.previousEntry
	}
	// A live piece of an empty transcript follows row -1.
	if row := max(t.position.Row, 0); e.first == nil || *getLast(e.rows) != row {
		e.rows, e.rowsDigest = append(e.rows, row), mixHash(e.rowsDigest, uint64(row))
	}
	if e.first == nil {
		e.first = t
	}
	if t.effect == Changed || t.effect == Deleted {
		e.lastWrite = t
	}
}

// getSortKey packs the touch's position into a number that JavaScript holds exactly.
func (t *touch) getSortKey() int {
	const span = 1 << 12
	return ((t.position.Row+1)*span+min(t.position.Part, span-1))*span + min(int(t.ordinal), span-1)
}

func mixHash(sum, value uint64) uint64 {
	sum = (sum + value + 1) * 0x9e3779b97f4a7c15
	return sum ^ sum>>32
}

func (f *file) getSummary() summary {
	e := &f.entry
	if e.first == nil {
		return summary{}
	}
	s := summary{source: e.first.call.tool.Name, order: e.first.getSortKey(), rowsDigest: e.rowsDigest, status: f.applied.effect}
	if e.lastWrite != nil {
		// A count of changes would miss a retry, and would grow as older pages load.
		s.revision = int(mixHash(e.lastWrite.call.id, uint64(e.lastWrite.getSortKey()))>>33) | 1
		s.openable = e.lastWrite.effect == Changed && !f.isOutside
		if s.status == Failed {
			s.status = e.lastWrite.effect
		}
	}
	return s
}

func (f *file) buildItem(s summary, rows []int) Item {
	return Item{
		Path: f.path, Source: s.source, Status: s.status, Outside: f.isOutside, Openable: s.openable,
		Rows: rows, Revision: s.revision, Order: s.order,
	}
}

func (fs *fileSet) takeChanges() (changed []Item, removed []string) {
	for i, f := range fs.changed {
		now := f.getSummary()
		switch {
		case now == f.reported:
		case f.entry.first == nil:
			removed = append(removed, f.path)
		default:
			changed = append(slices.Grow(changed, len(fs.changed[i:])), f.buildItem(now, slices.Clip(f.entry.rows)))
		}
		f.reported, f.isChanged = now, false
		if f.applied == nil {
			delete(fs.byPath, f.path)
		}
	}
	fs.changed = resetSlice(fs.changed)
	return changed, removed
}

func (fs *fileSet) listItems() (items []Item) {
	for _, f := range fs.byPath {
		if f.entry.first != nil {
			items = append(items, f.buildItem(f.getSummary(), slices.Clone(f.entry.rows)))
		}
	}
	sort.SliceStable(items, func(i, j int) bool {
		return cmp.Or(cmp.Compare(items[i].Order, items[j].Order), cmp.Compare(items[i].Path, items[j].Path)) < 0
	})
	return items
}

// resetSlice keeps a list's memory but not what it pointed to.
func resetSlice[T any](list []T) []T {
	clear(list)
	return list[:0]
}
