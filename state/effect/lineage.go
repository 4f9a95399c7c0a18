package effect

import "github.com/turnkeep/turnkeep/state/lineage"

// Classified answers a Classify event.
type Classified struct {
	marker
	lineage.ClassifyResult
}

// Stitched answers a Stitch event.
type Stitched struct {
	marker
	lineage.StitchResult
}

// SidebarBuilt answers a Sidebar event.
type SidebarBuilt struct {
	marker
	lineage.SidebarResult
}

// MarkersAggregated answers an AggregateMarkers event.
type MarkersAggregated struct {
	marker
	lineage.MarkersResult
}

// Resolved answers a Resolve event.
type Resolved struct {
	marker
	lineage.ResolveResult
}
