package lineage

import (
	"cmp"
	"slices"
	"sort"
)

// Entry is one row of the sidebar.
type Entry struct {
	// Row is the one to show and to open.
	Row int
	// Orphan marks a child that is shown at the top because its parent is not.
	Orphan bool
	// Chain is set when several listed rows are one conversation.
	Chain *Chain
	// Family is set when other rows belong under this one.
	Family *Family
}

// Chain is the listed segments of one conversation, best first, and the id they have in common.
type Chain struct {
	Key      int
	Segments []int
}

// collapseChains makes one entry for each conversation in the first n rows: those with no lineage, then the rest.
func (l *rowList) collapseChains(n int) []Entry {
	entries := make([]Entry, 0, n)
	var keys []int
	byKey := l.newTable()
	roots := l.findSnapshotRoots(n)
	segments := make([]member, 0, n)
	for i := range n {
		key := l.getChainKey(i, n, roots)
		if key == 0 {
			entries = append(entries, Entry{Row: i})
			continue
		}
		chainIndex := byKey.findValue(key)
		if chainIndex == None {
			chainIndex = len(keys)
			byKey.addValue(key, chainIndex)
			keys = append(keys, key)
		}
		segments = append(segments, member{group: chainIndex, value: i})
	}
	chains, tips, order := make([]Chain, len(keys)), l.newTable(), &segmentOrder{rowList: l}
	for i, rows := range groupMembers(segments, len(keys)) {
		chains[i], order.segments = Chain{Key: keys[i], Segments: rows}, rows
		sort.Stable(order)
		entries = append(entries, l.mergeChain(&chains[i], tips))
	}
	return entries
}

// segmentOrder sorts the segments of a chain, best first. Unlike sort.SliceStable, it allocates nothing.
type segmentOrder struct {
	*rowList
	segments []int
}

func (o *segmentOrder) Len() int { return len(o.segments) }

func (o *segmentOrder) Swap(i, j int) {
	o.segments[i], o.segments[j] = o.segments[j], o.segments[i]
}

func (o *segmentOrder) Less(i, j int) bool {
	a, b := o.segments[i], o.segments[j]
	return o.compareRows(a, b, o.rows[a].SegmentCount, o.rows[b].SegmentCount) < 0
}

func (l *rowList) getChainKey(i, n int, roots []int) int {
	row, parent := &l.rows[i], l.parents[i]
	listed := parent != None && parent < n
	switch {
	case row.ID == 0 || l.roles[i].isChild || l.roles[i].isFork:
		return 0
	case row.RootID != 0:
		return row.RootID
	case l.roles[i].isSnapshot || listed && l.roles[parent].isSnapshot:
		return l.rows[roots[i]].ID
	case listed:
		return 0
	}
	return row.ParentID
}

// findSnapshotRoots finds, for each row, the start of the run of compression snapshots that leads to it.
func (l *rowList) findSnapshotRoots(n int) []int {
	roots := newIndexSlice(n)
	for i, parent := range l.parents[:n] {
		if parent == None || parent >= n {
			continue
		}
		if role := &l.roles[parent]; !role.isChild && !role.isFork && (l.roles[i].isSnapshot || role.isSnapshot) {
			roots[i] = parent
		}
	}
	for _, i := range sortTopologically(roots) {
		if roots[i] == None {
			roots[i] = i
		} else {
			roots[i] = roots[roots[i]]
		}
	}
	return roots
}

// mergeChain shows a chain as the tip that the server declared, or else as its first segment.
// tips is scratch space, shared so that a chain costs no more than its length.
func (l *rowList) mergeChain(chain *Chain, tips idTable) Entry {
	segments := chain.Segments
	if len(segments) == 1 {
		return Entry{Row: segments[0]}
	}
	for _, i := range segments {
		if id := cmp.Or(l.rows[i].TipID, l.rows[i].ParentTipID); l.byID.findValue(id) != None {
			tips[id] = segments[0]
		}
	}
	tip := slices.IndexFunc(segments, func(i int) bool { return tips.findValue(l.rows[i].ID) == segments[0] })
	return Entry{Row: segments[max(tip, 0)], Chain: chain}
}
