package lineage

import (
	"cmp"
	"slices"
)

// SidebarRequest asks for the rows of a sidebar.
type SidebarRequest struct {
	Rows   []Row
	Traits []Traits
	// Hidden counts the rows at the end of Rows that are there only to link others and contribute their markers.
	Hidden       int
	ShowArchived bool
	// Flat collapses continuations and nests nothing.
	Flat bool
}

// SidebarResult has the rows with no lineage, then the chains, then the orphans. The host sorts them.
type SidebarResult struct {
	Entries []Entry
}

// Family is the forks and subagents under an entry, at any depth, shallowest first.
type Family struct {
	Children []Child
	// Marked lists the rows whose markers are aggregated into the entry: its children, and hidden rows under it.
	Marked []int
}

// Child is a nested row. Via is the segment or nested row that it came from, or None
// if its parent is the entry itself.
type Child struct {
	Row int
	Via int
}

// BuildSidebar collapses continuations, and nests forks and subagents.
func (r *SidebarRequest) BuildSidebar() SidebarResult {
	l := newList(r.Rows, r.Traits)
	listed := len(r.Rows) - min(max(r.Hidden, 0), len(r.Rows))
	entries := l.collapseChains(listed)
	if r.Flat {
		return SidebarResult{Entries: entries}
	}
	n := sidebarBuilder{rowList: l, listedCount: listed, showsArchived: r.ShowArchived}
	n.addTopLevel(entries)
	for _, level := range l.groupByDepth() {
		for _, i := range level {
			n.nestRow(i)
		}
	}
	n.attachFamilies()
	return SidebarResult{Entries: n.entries}
}

// sidebarBuilder is a sidebar being built. Its tables give an index into entries.
type sidebarBuilder struct {
	*rowList
	listedCount   int
	showsArchived bool
	entries       []Entry
	byShownID     idTable // by id: the entry that shows it
	byMemberID    idTable // by id: the entry that holds it as a segment or a child
	byKey         idTable // by the id that the entry's lineage is keyed by
	// nested has each nested row, in its family's group. familyEntries gives each family's entry.
	nested        []member
	familyEntries []int
	familyByEntry []int
	viaByRow      []int
	// underArchived is computed on first use.
	underArchived []bool
}

// addTopLevel adds the entries that are not nested.
func (n *sidebarBuilder) addTopLevel(collapsed []Entry) {
	n.entries, n.byKey = collapsed[:0], n.newTable()
	n.byShownID, n.byMemberID = n.newTable(), n.newTable()
	for _, entry := range collapsed {
		if n.roles[entry.Row].isNested {
			continue
		}
		entryIndex, row := len(n.entries), &n.rows[entry.Row]
		n.entries = append(n.entries, entry)
		n.byShownID.addValue(row.ID, entryIndex)
		switch {
		case entry.Chain != nil:
			n.byKey.addValue(entry.Chain.Key, entryIndex)
			for _, segment := range entry.Chain.Segments {
				n.byMemberID.addValue(n.rows[segment].ID, entryIndex)
			}
		case n.roles[entry.Row].isFork:
			n.byKey.addValue(row.ID, entryIndex)
		default:
			n.byKey.addValue(cmp.Or(row.RootID, row.ParentID, row.ID), entryIndex)
		}
	}
	n.familyByEntry, n.viaByRow = newIndexSlice(len(n.entries)), make([]int, len(n.rows))
	n.nested = make([]member, 0, len(n.rows)-len(n.entries))
}

func (n *sidebarBuilder) nestRow(i int) {
	row, traits, visible := &n.rows[i], n.getTraits(i), i < n.listedCount
	archivedLink := !visible && traits.Archived && !traits.Pinned
	if !n.roles[i].isNested && !archivedLink || n.byID.findValue(row.ID) != i || n.byShownID[row.ID] != None {
		return
	}
	entryIndex, via := n.findParentEntry(i)
	var orphan bool
	switch {
	case entryIndex == None:
		// A child from another source is that source's detail, and goes when its parent does.
		orphan = (!traits.CrossSource || !n.roles[i].isChild) && (n.showsArchived || !n.isUnderArchived(i))
	case traits.CrossSource && n.getTraits(n.entries[entryIndex].Row).isExternal():
		orphan = true
	default:
		n.addChild(entryIndex, i, via)
	}
	if orphan && visible {
		n.entries = append(n.entries, Entry{Row: i, Orphan: true})
	}
}

func (n *sidebarBuilder) addChild(entryIndex, row, via int) {
	if n.familyByEntry[entryIndex] == None {
		n.familyByEntry[entryIndex] = len(n.familyEntries)
		n.familyEntries = append(n.familyEntries, entryIndex)
	}
	n.nested = append(n.nested, member{group: n.familyByEntry[entryIndex], value: row})
	n.viaByRow[row] = via
	n.byMemberID[n.rows[row].ID] = entryIndex
}

// attachFamilies gives each entry the rows that were nested under it.
func (n *sidebarBuilder) attachFamilies() {
	families, children := make([]Family, len(n.familyEntries)), make([]Child, 0, len(n.nested))
	for i, rows := range groupMembers(n.nested, len(families)) {
		start := len(children)
		for _, row := range rows {
			if row < n.listedCount {
				children = append(children, Child{Row: row, Via: n.viaByRow[row]})
			}
		}
		families[i] = Family{Children: slices.Clip(children[start:]), Marked: rows}
		n.entries[n.familyEntries[i]].Family = &families[i]
	}
}

// findParentEntry finds the entry that a row belongs under: by its parent, then by its parent's tip and root.
func (n *sidebarBuilder) findParentEntry(i int) (entryIndex, via int) {
	row := &n.rows[i]
	if entryIndex = n.byShownID.findValue(row.ParentID); entryIndex != None {
		return entryIndex, None
	}
	if entryIndex = n.byMemberID.findValue(row.ParentID); entryIndex != None {
		return entryIndex, n.parents[i]
	}
	if entryIndex = n.byShownID.findValue(row.ParentTipID); entryIndex == None {
		entryIndex = n.byKey.findValue(row.ParentRootID)
	}
	if entryIndex == None {
		entryIndex = n.byKey.findValue(cmp.Or(row.RootID, row.ParentID))
	}
	return entryIndex, None
}

// groupByDepth lists the rows that have a parent id, so that a nested parent is placed before its children.
func (l *rowList) groupByDepth() [][]int {
	parentRows := newIndexSlice(len(l.rows))
	for i, parent := range l.parents {
		if l.roles[i].isNested {
			parentRows[i] = parent
		}
	}
	depths, maxDepth := make([]int, len(l.rows)), 0
	for _, i := range sortTopologically(parentRows) {
		if parentRows[i] != None {
			depths[i] = depths[parentRows[i]] + 1
			maxDepth = max(maxDepth, depths[i])
		}
	}
	members := make([]member, 0, len(l.rows))
	for i, depth := range depths {
		if l.rows[i].ParentID != 0 {
			members = append(members, member{group: depth, value: i})
		}
	}
	return groupMembers(members, maxDepth+1)
}

func (n *sidebarBuilder) isUnderArchived(row int) bool {
	if n.underArchived == nil {
		n.underArchived = make([]bool, len(n.rows))
		for _, i := range sortTopologically(slices.Clone(n.parents)) {
			if parent := n.parents[i]; parent != None {
				n.underArchived[i] = n.underArchived[parent] || n.getTraits(parent).Archived
			}
		}
	}
	return n.underArchived[row]
}
