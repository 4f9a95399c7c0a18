package lineage

import (
	"cmp"
	"slices"
)

// ResolveRequest asks which row shows the conversation that an id belongs to.
type ResolveRequest struct {
	Rows   []Row
	Traits []Traits
	// ID is numbered along with the ids in Rows.
	ID int
}

// ResolveResult names that row, or None if no conversation at the top of the list has the id.
type ResolveResult struct {
	Row int
}

// ResolveID maps any segment of a conversation, listed or not, to its visible row.
func (r *ResolveRequest) ResolveID() ResolveResult {
	id := r.ID
	if id == 0 {
		return ResolveResult{Row: None}
	}
	l := newList(r.Rows, r.Traits)
	best, bestSegments := None, 0.0
	for _, entry := range l.collapseChains(len(r.Rows)) {
		row := &l.rows[entry.Row]
		if row.ID == id && !l.roles[entry.Row].isChild {
			return ResolveResult{Row: entry.Row}
		}
		if row.ID == 0 || l.getTraits(entry.Row).Child || !l.hasSegment(entry, id) {
			continue
		}
		segments := row.SegmentCount
		if entry.Chain != nil {
			segments = cmp.Or(segments, float64(len(entry.Chain.Segments)))
		}
		if best == None || l.compareRows(entry.Row, best, segments, bestSegments) < 0 {
			best, bestSegments = entry.Row, segments
		}
	}
	return ResolveResult{Row: best}
}

// hasSegment reports whether the id is an earlier segment of the entry. Being its parent is not enough,
// since a fork has one too: the row must also have a root other than itself.
func (l *rowList) hasSegment(entry Entry, id int) bool {
	row := &l.rows[entry.Row]
	if row.RootID == id || row.ParentID == id && row.RootID != 0 && row.RootID != row.ID {
		return true
	}
	return entry.Chain != nil && (entry.Chain.Key == id ||
		slices.ContainsFunc(entry.Chain.Segments, func(i int) bool { return l.rows[i].ID == id }))
}
