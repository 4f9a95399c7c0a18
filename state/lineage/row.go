package lineage

import (
	"cmp"
	"slices"
	"strings"
)

// Row is a session that a server has already classified, as in Hermes WebUI's session list.
//
// Ids are numbers, which cross the boundary and compare far more cheaply than text. The caller
// counts the distinct ids up from 1, and 0 is no id. It may leave out any row that has no parent
// and no root, is no snapshot, and whose id nothing else names: such a row stands alone.
//
// Every field is a number, so that the bridge can pass all rows as one Float64Array, in this field order.
type Row struct {
	ID       int
	ParentID int
	RootID   int
	// TipID is the row's own declared tip, and ParentTipID that of its parent's chain.
	TipID        int
	ParentRootID int
	ParentTipID  int
	SegmentCount float64
	ActiveAt     float64
	// Traits is an index into the request's Traits.
	Traits int
}

// Traits is the rest of a session's fields. Few combinations occur, so rows share them.
type Traits struct {
	SessionSource string `wire:"borrowed"`
	RawSource     string `wire:"borrowed"`
	// Child means that the server found the row not to continue its parent.
	Child       bool
	CrossSource bool
	// Snapshot means that the row is a conversation as it was before a compression.
	Snapshot bool
	CLI      bool
	Pinned   bool
	Archived bool
}

// isExternal reports whether the conversation is held somewhere other than this page.
func (t *Traits) isExternal() bool {
	own := []string{"", "webui", "subagent", "other", "fork"}
	messaging := []string{"weixin", "telegram", "discord", "slack", "email", "wecom", "wecom_callback", "matrix"}
	return t.CLI || !slices.Contains(own, strings.ToLower(cmp.Or(t.SessionSource, t.RawSource))) ||
		slices.Contains(messaging, strings.ToLower(t.RawSource))
}

// compareRows puts the preferred row of a conversation first: more segments, then not a snapshot, then newer.
func (l *rowList) compareRows(a, b int, aSegments, bSegments float64) int {
	switch {
	case aSegments != bSegments:
		return cmp.Compare(bSegments, aSegments)
	case l.roles[a].isSnapshot == l.roles[b].isSnapshot:
		return cmp.Compare(l.rows[b].ActiveAt, l.rows[a].ActiveAt)
	case l.roles[a].isSnapshot:
		return 1
	}
	return -1
}

// idTable finds a row or an entry by an id's number. Zero, and a number past its end, find nothing.
type idTable []int

func (t idTable) findValue(id int) int {
	if id <= 0 || id >= len(t) {
		return None
	}
	return t[id]
}

// addValue keeps the first value given for an id.
func (t idTable) addValue(id, value int) {
	if id > 0 && id < len(t) && t[id] == None {
		t[id] = value
	}
}

// role is what the rules ask of a row many times.
type role struct {
	isChild, isFork, isSnapshot bool
	// isNested is set for a child, and for a fork of a known parent unless it is pinned.
	isNested bool
}

// rowList is rows with their links looked up. Where an id repeats, it names its first row.
type rowList struct {
	rows    []Row
	traits  []Traits
	roles   []role
	byID    idTable
	parents []int
}

func newList(rows []Row, traits []Traits) *rowList {
	// Counting six ids to a row, and one to resolve, cannot pass this limit.
	limit, last := 6*len(rows)+1, 0
	for i := range rows {
		r := &rows[i]
		last = max(last, r.ID, r.ParentID, r.RootID)
	}
	l := &rowList{rows: rows, traits: traits, roles: make([]role, len(rows)), byID: newIndexSlice(min(last, limit) + 1), parents: make([]int, len(rows))}
	for i := range rows {
		l.byID.addValue(rows[i].ID, i)
	}
	for i := range rows {
		l.parents[i] = l.byID.findValue(rows[i].ParentID)
		l.roles[i] = l.computeRole(i)
	}
	return l
}

func (l *rowList) newTable() idTable { return newIndexSlice(len(l.byID)) }

var zeroTraits Traits

// getTraits returns zero traits for an index that is out of range, since the index comes from the host.
func (l *rowList) getTraits(i int) *Traits {
	if index := l.rows[i].Traits; index >= 0 && index < len(l.traits) {
		return &l.traits[index]
	}
	return &zeroTraits
}

func (l *rowList) computeRole(i int) role {
	traits := l.getTraits(i)
	isChild, isFork := traits.Child && l.rows[i].ParentID != 0, traits.SessionSource == "fork"
	return role{
		isChild: isChild, isFork: isFork, isSnapshot: traits.Snapshot,
		isNested: isChild || isFork && l.parents[i] != None && !traits.Pinned,
	}
}
