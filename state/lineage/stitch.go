package lineage

import (
	"cmp"
	"math"
	"sort"
)

// StitchRequest asks for one transcript from the stored messages of a conversation's segments.
type StitchRequest struct {
	// Path is the ids of Conversation.Path.
	Path     []string
	Messages []Message
}

// Message is a stored message. ID is its number in the whole store. It and Timestamp are NaN if missing.
type Message struct {
	SessionID string `wire:"borrowed"`
	ID        float64
	Timestamp float64
	// Inactive marks a message that compaction has replaced.
	Inactive bool
}

// StitchResult lists the messages of the transcript, in order.
type StitchResult struct {
	Rows []int
}

// StitchMessages orders the active messages of the path by id. If any lacks one it orders them by time,
// and failing that by segment. Equal text is never a repeat; only the same id in the same segment is.
func (r *StitchRequest) StitchMessages() StitchResult {
	segments := make(nameIndex, len(r.Path))
	for i, id := range r.Path {
		segments.addRow(id, i)
	}
	type position struct {
		row, segment  int
		id, timestamp float64
	}
	var positions []position
	byID, byTime := true, true
	for i, m := range r.Messages {
		if segment := segments.findRow(m.SessionID); segment != None && !m.Inactive {
			p := position{i, segment, m.ID, m.Timestamp}
			byID, byTime = byID && !math.IsNaN(p.id), byTime && !math.IsNaN(p.timestamp)
			positions = append(positions, p)
		}
	}
	sort.SliceStable(positions, func(i, j int) bool {
		a, b, stored := &positions[i], &positions[j], 0
		if byID {
			stored = cmp.Compare(a.id, b.id)
		} else if byTime {
			stored = cmp.Compare(a.timestamp, b.timestamp)
		}
		return cmp.Or(stored, a.segment-b.segment) < 0
	})
	var rows []int
	for i, p := range positions {
		if i == 0 || p.id != positions[i-1].id || p.segment != positions[i-1].segment {
			rows = append(rows, p.row)
		}
	}
	return StitchResult{Rows: rows}
}
