package event

import "github.com/turnkeep/turnkeep/state/lineage"

// Classify asks for a Classified effect.
type Classify struct {
	marker
	lineage.ClassifyRequest
}

// Stitch asks for a Stitched effect.
type Stitch struct {
	marker
	lineage.StitchRequest
}

// Sidebar asks for a SidebarBuilt effect.
type Sidebar struct {
	marker
	lineage.SidebarRequest
}

// AggregateMarkers asks for a MarkersAggregated effect.
type AggregateMarkers struct {
	marker
	lineage.MarkersRequest
}

// Resolve asks for a Resolved effect.
type Resolve struct {
	marker
	lineage.ResolveRequest
}
