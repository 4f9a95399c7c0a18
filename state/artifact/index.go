package artifact

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/artifact/evidence"
	"github.com/turnkeep/turnkeep/state/artifact/workspace"
)

// Index is the artifact list of one conversation. The zero value is ready to use.
//
// The list depends only on the workspace and the rows that are in the index, not on the order they
// came in. Writes only queue work; TakeChanges and ListItems do it, once for the whole batch.
type Index struct {
	// Tools applies to the rows that are put after it is set.
	Tools ToolSet

	root  workspace.Root
	rows  slotList
	files fileSet
	queue []*record // rows whose touches may be out of date
	batch uint32    // counts the times that the queue was processed

	// hasFencedResults is set by the first result with a diff fence. Until then no row depends on an earlier one.
	hasFencedResults bool

	causes []cause // scratch for retouch
}

// SetWorkspace names the directory that paths are relative to. It may come late, or change.
func (x *Index) SetWorkspace(dir string) {
	root := workspace.New(dir)
	if root == x.root {
		return
	}
	x.root = root
	for _, slots := range x.rows.chunks {
		for _, s := range slots {
			x.enqueueRecord(s.record)
		}
	}
}

// PutRow replaces the row at a position. If it reports true, the row must be put again with the text that was left out.
func (x *Index) PutRow(position Position, row Row) (isIncomplete bool) {
	s := slot{position: position, batch: x.batch}
	if row.IsResult {
		isIncomplete = x.readResults(&s, &row)
	} else {
		isIncomplete = s.readRow(&row, x.Tools)
	}
	x.putSlot(s)
	return isIncomplete
}

func (x *Index) putSlot(s slot) {
	x.enqueueRecord(s.record)
	x.hasFencedResults = x.hasFencedResults || s.record != nil && s.record.isFencedResult
	c := x.rows.findCursor(s.position)
	x.enqueueAffectedRows(c)
	if old := x.rows.getSlot(c); old != nil && old.position == s.position {
		x.clearRecord(old.record)
		*old = s
	} else {
		x.rows.insertSlot(c, s)
	}
}

// RemoveRow removes the row at a position, if there is one.
func (x *Index) RemoveRow(position Position) {
	c := x.rows.findCursor(position)
	if old := x.rows.getSlot(c); old != nil && old.position == position {
		x.enqueueAffectedRows(c)
		x.clearRecord(old.record)
		x.rows.removeSlot(c)
	}
}

// TruncateRows removes every stored row from row on. Live and client-only pieces stay.
func (x *Index) TruncateRows(row int) {
	var stored []Position
	c := x.rows.findCursor(Position{Row: row})
	for s := x.rows.getSlot(c); s != nil; s = x.rows.moveForward(&c) {
		if s.position.Part == 0 {
			stored = append(stored, s.position)
		}
	}
	for _, position := range slices.Backward(stored) {
		x.RemoveRow(position)
	}
}

// TakeChanges returns the items that differ since the last call, and the paths that left the list.
// An item's Rows is borrowed: it is valid until the next TakeChanges or ListItems.
func (x *Index) TakeChanges() (changed []Item, removed []string) {
	x.processQueue()
	return x.files.takeChanges()
}

// ListItems returns the whole list, sorted by Order. It does not affect what TakeChanges returns.
func (x *Index) ListItems() []Item {
	x.processQueue()
	return x.files.listItems()
}

// ResolvePath returns the Path that any spelling of a file has, listed or not, or "" if it names no file.
// The result may share memory with the spelling.
func (x *Index) ResolvePath(rawPath string) string {
	path, _ := x.root.ResolvePath(rawPath)
	return path
}

func (x *Index) enqueueRecord(r *record) {
	if r != nil && !r.isQueued {
		r.isQueued = true
		x.queue = append(x.queue, r)
	}
}

// clearRecord empties a record, which may still be in the queue.
func (x *Index) clearRecord(r *record) {
	if r != nil {
		x.files.dropTouches(r.touches)
		r.calls, r.touches, r.awaitsResult, r.isFencedResult = nil, nil, false, false
	}
}

func (x *Index) processQueue() {
	for _, r := range x.queue {
		r.isQueued = false
		if r.awaitsResult {
			x.pairResults(r)
		}
		if r.isFencedResult {
			for i := range r.calls {
				r.calls[i].isNoOp = x.isResultOfNoOp(r.position, r.calls[i].id)
			}
		}
		x.updateTouches(r)
	}
	x.queue = resetSlice(x.queue)
	x.batch++
	x.files.applyPending()
}

// updateTouches computes a row's touches, and passes them to the file set if they have changed.
func (x *Index) updateTouches(r *record) {
	for i := range r.calls {
		c := &r.calls[i]
		if c.tool == nil || c.isNoOp {
			continue
		}
		if c.status != Changed {
			for _, edit := range c.requested {
				x.addCause(c, edit.From, c.status)
				x.addCause(c, edit.Path, c.status)
			}
		}
		for _, edit := range evidence.SelectAppliedEdits(c.requested, c.reported, c.status != Changed) {
			x.addAppliedEdit(c, edit)
		}
	}
	if !slices.EqualFunc(r.touches, x.causes, func(t touch, c cause) bool { return t.cause == c }) {
		x.files.dropTouches(r.touches)
		r.touches = x.files.addTouches(r.position, x.causes)
	}
	x.causes = resetSlice(x.causes)
}

func (x *Index) addAppliedEdit(c *call, edit evidence.Edit) {
	if edit.Action == evidence.Delete {
		x.addCause(c, edit.Path, Deleted)
		return
	}
	start := len(x.causes)
	x.addCause(c, edit.From, movedAway)
	x.addCause(c, edit.Path, Changed)
	if ends := x.causes[start:]; len(ends) == 2 {
		ends[0].isMove, ends[1].isMove = true, true
	}
}

func (x *Index) addCause(c *call, rawPath string, effect Status) {
	if path, outside := x.root.ResolvePath(rawPath); path != "" && !workspace.IsIgnored(path) {
		x.causes = append(x.causes, cause{file: x.files.getOrCreateFile(path, outside), call: c, effect: effect})
	}
}
