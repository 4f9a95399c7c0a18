package outcome

// Node is a row of a tree-shaped transcript. A root has no ParentID.
type Node struct {
	ID       string
	ParentID string
}

// Window is the newest rows of the branch on screen, oldest first.
type Window struct {
	Rows []Node
	// Switched says that the user moved to another branch. It matters only when the window
	// shares no row with any earlier one, which otherwise counts as a long slide.
	Switched bool
}

// ReportWindow decides which commands are on the branch on screen.
// Report a window before the records in it.
func (t *Tracker) ReportWindow(w Window) {
	if len(w.Rows) == 0 {
		return
	}
	rows := w.Rows[max(0, len(w.Rows)-MaxRemembered):]
	isPositionKnown := w.Switched || w.Rows[0].ParentID == "" || t.parents.hasKey(rows[0].ParentID)
	for _, row := range rows {
		isPositionKnown = isPositionKnown || t.parents.hasKey(row.ID)
		t.parents.setValue(row.ID, row.ParentID)
	}
	t.leaf = rows[len(rows)-1].ID
	if len(t.commands) == 0 {
		return
	}

	path := t.listAncestors(t.leaf)
	for _, row := range w.Rows {
		path[row.ID] = true
	}
	for i := range t.commands {
		if c := &t.commands[i]; t.isInSession(c) {
			c.OffBranch = !t.updateBranch(c, path, isPositionKnown)
		}
	}
}

// updateBranch reports whether the path on screen is the command's branch, and moves the command along it.
// isPositionKnown means that the path is connected to the known tree.
func (t *Tracker) updateBranch(c *Command, path map[string]bool, isPositionKnown bool) bool {
	switch {
	case c.Leaf == "" || path[c.Leaf] || path[c.ResultRecord] && !c.HasOffBranchResult:
		// A fork below the result leaves the command on the trunk that both branches share.
		c.Leaf, c.PresumedLeaf = t.leaf, ""
		return true
	case path[c.PresumedLeaf]:
		c.PresumedLeaf = t.leaf
		return true
	case path[c.Anchor]:
		// The same branch only if this is an earlier view of it, not a fork.
		return t.listAncestors(c.Leaf)[t.leaf]
	case isPositionKnown || c.OffBranch:
		return false
	}
	c.PresumedLeaf = t.leaf
	return true
}

// listAncestors returns the row and its remembered ancestors.
func (t *Tracker) listAncestors(id string) map[string]bool {
	ancestors := map[string]bool{}
	for ; id != "" && !ancestors[id]; id = t.parents.values[id] {
		ancestors[id] = true
	}
	return ancestors
}
