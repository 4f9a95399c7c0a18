package state

import (
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

// answerLineageQuery returns the answer to a query about a list of sessions, or nil if e is no such query.
func answerLineageQuery(e event.Event) effect.Effect {
	switch e := e.(type) {
	case *event.Classify:
		return &effect.Classified{ClassifyResult: e.ClassifySessions()}
	case *event.Stitch:
		return &effect.Stitched{StitchResult: e.StitchMessages()}
	case *event.Sidebar:
		return &effect.SidebarBuilt{SidebarResult: e.BuildSidebar()}
	case *event.AggregateMarkers:
		return &effect.MarkersAggregated{MarkersResult: e.SummarizeFamilies()}
	case *event.Resolve:
		return &effect.Resolved{ResolveResult: e.ResolveID()}
	}
	return nil
}
