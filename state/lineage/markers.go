package lineage

// MarkersRequest asks what each entry shows of the rows under it. It is separate from SidebarRequest
// so that the host computes markers only for the rows in Family.Marked.
type MarkersRequest struct {
	Families [][]Markers
}

// Markers is the state of one nested row.
type Markers struct {
	Streaming bool
	Unread    bool
	ActiveAt  float64
	// AttentionKind is what the row is waiting for, and AttentionCount how many times.
	AttentionKind  string `wire:"borrowed"`
	AttentionCount float64
}

// MarkersResult has one item for each family.
type MarkersResult struct {
	Families []MarkerSummary
}

// MarkerSummary summarizes a family. Attention is the position of its most urgent member, or None.
type MarkerSummary struct {
	Streaming bool
	Unread    bool
	LatestAt  float64
	Attention int
}

// SummarizeFamilies summarizes each family.
func (r *MarkersRequest) SummarizeFamilies() MarkersResult {
	families := make([]MarkerSummary, len(r.Families))
	for f, members := range r.Families {
		sum := MarkerSummary{Attention: None}
		for i := range members {
			m := &members[i]
			sum.Streaming, sum.Unread = sum.Streaming || m.Streaming, sum.Unread || m.Unread
			if m.ActiveAt > sum.LatestAt {
				sum.LatestAt = m.ActiveAt
			}
			if m.AttentionKind != "" && m.AttentionCount > 0 && (sum.Attention == None || m.isMoreUrgent(&members[sum.Attention])) {
				sum.Attention = i
			}
		}
		families[f] = sum
	}
	return MarkersResult{Families: families}
}

func (m *Markers) isMoreUrgent(other *Markers) bool {
	if m.getUrgency() != other.getUrgency() {
		return m.getUrgency() > other.getUrgency()
	}
	return m.AttentionCount > other.AttentionCount
}

func (m *Markers) getUrgency() int {
	switch m.AttentionKind {
	case "approval":
		return 2
	case "clarify":
		return 1
	}
	return 0
}
