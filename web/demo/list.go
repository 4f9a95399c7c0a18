package demo

import (
	"cmp"
	"maps"
	"slices"
)

func (s *Server) handleList(input object) (object, error) {
	newestFirst := slices.SortedFunc(maps.Values(s.conversations), func(a, b *conversation) int {
		return cmp.Or(cmp.Compare(b.getLastMessageTime(), a.getLastMessageTime()), cmp.Compare(a.id, b.id))
	})
	withArchived := getString(input, "include_archived") == "1"
	entries, references := []object{}, []object{}
	seen := map[*conversation]bool{}
	for _, c := range newestFirst {
		unused := len(c.rows) == 0 && c.turn == nil && c.title == defaultTitle
		if unused || c.continuation != nil || c.archived && !withArchived {
			continue
		}
		entries = append(entries, c.buildLineageEntry())
		for p := c.parent; p != nil && !seen[p] && !withArchived; p = p.parent {
			seen[p] = true
			if p.archived && s.conversations[p.id] == p {
				references = append(references, mergeObjects(p.buildLineageEntry(), object{"_sidebar_reference_only": true}))
			}
		}
	}
	return object{
		"sessions":                   entries,
		"sidebar_reference_sessions": references,
		"active_profile":             "default",
		"server_time":                getUnixTime(),
	}, nil
}

func (c *conversation) buildLineageEntry() object {
	o := c.buildListEntry()
	if root, segments := c.findRoot(); root != c {
		o["_lineage_root_id"] = root.id
		o["_lineage_tip_id"] = c.findTip().id
		o["_compression_segment_count"] = segments
	}
	if c.source == sourceSubagent {
		root, _ := c.parent.findRoot()
		o["source_tag"] = sourceSubagent
		o["relationship_type"] = "child_session"
		o["parent_title"] = maskText(c.parent.title)
		o["parent_source"] = "webui"
		o["_cross_surface_child_session"] = true
		o["_parent_lineage_root_id"] = root.id
		o["_parent_lineage_tip_id"] = c.parent.findTip().id
	}
	return o
}

// findRoot returns the first segment of a compressed chain, and the number of segments from there to c.
func (c *conversation) findRoot() (*conversation, int) {
	segments := 1
	for c.parent != nil && c.parent.continuation == c {
		c = c.parent
		segments++
	}
	return c, segments
}

func (c *conversation) findTip() *conversation {
	for c.continuation != nil {
		c = c.continuation
	}
	return c
}
