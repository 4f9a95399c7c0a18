package history

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// KeyRange is Count consecutive rows from Index, whose keys count up from Key.
type KeyRange struct{ Index, Count, Key int }

// PageResult is what ApplyPage changed. It is valid during one step.
type PageResult struct {
	// FoundRewrite means that the page differs from rows that were verified before its read began.
	FoundRewrite bool
	// IsTruncated means that the total has decreased.
	IsTruncated bool
	// Ranges lists the rows that the host must take from the page.
	Ranges []KeyRange
	// ChangedRows lists the indexes into the slice's Rows whose content is new.
	ChangedRows []int
	page        transcript.Page
}

// ApplyPage applies one slice of t's result, and updates t for the next slice. It returns nil, and takes
// no row, if the slice differs from the loaded rows or is disjoint from them, and neither is known to be newer.
func (h *History) ApplyPage(t *ticket.Ticket, e *event.Page, now ticket.Moment, keys *transcript.KeySequence, hasTurns bool) *PageResult {
	result := &PageResult{page: transcript.NewPage(e.Offset+e.From, e.Rows)}
	isFirst := t.FirstSliceAt == 0
	conflictAt := h.rows.FindConflict(result.page, t.BeganAt)
	// With no row in common, nothing shows that a transcript of another length is the loaded one.
	isResized := isFirst && e.Total >= 0 && e.Total != h.rows.Total() && h.rows.GetEndIndex() > 0
	isDisjoint := isResized && (IsCoreRead(*t) || t.Kind == ticket.Final) && !h.rows.HasVerifiedRow(e.Offset, e.Offset+e.Count)
	isAdjacent := (IsCoreRead(*t) || t.Kind == ticket.Final) && isFirst && e.Count > 0 && h.rows.IsAdjacent(e.Offset)
	// A later slice must not reset a total that another read has confirmed since the first, or has raised.
	isOvertaken := !isFirst && conflictAt != 0 && (h.rows.CountedAt() > t.FirstSliceAt || e.Total >= 0 && e.Total < h.rows.Total())
	// Nor does anything show that the page's last row precedes the loaded row after it.
	end := e.Offset + e.Count
	isAdjacentAbove := isResized && e.Count > 0 && h.rows.HasVerifiedRow(end, end+1) && !h.rows.HasVerifiedRow(end-1, end)
	isUnordered := conflictAt > t.BeganAt || isOvertaken ||
		h.rows.CountedAt() > t.BeganAt && (isDisjoint || isAdjacent || isAdjacentAbove && IsCoreRead(*t) || isResized && conflictAt != 0)
	if isUnordered && t.Kind != ticket.Rewrite {
		// Its earlier slices have been joined to rows of another transcript.
		if !isFirst {
			h.RecordRewrite(now)
		}
		return nil
	}
	// An older page or a first slice of another transcript leaves rows of this one on screen, and a turn could show in both.
	isPartOfOther := t.ShareKey == olderKey && end < e.Total || isFirst && e.From > 0 && (IsCoreRead(*t) || t.Kind == ticket.Final)
	if conflictAt != 0 && isPartOfOther {
		h.RecordRewrite(now)
		return nil
	}
	if isAdjacent {
		h.rows.InvalidateRows(now)
	}
	if isFirst {
		t.FirstSliceAt, t.ReadBeganAt = now, t.BeganAt
	}
	countedAt := h.rows.CountedAt()
	isShorter := isFirst && e.Total >= 0 && e.Total < h.rows.Total() && countedAt != 0 && t.BeganAt >= countedAt
	if conflictAt != 0 || isShorter || isFirst && t.Kind == ticket.Rewrite {
		h.rows.InvalidateRows(t.FirstSliceAt)
		h.rewrittenAt, t.BeganAt, countedAt = now, now, 0
		result.FoundRewrite = true
	}
	// An unverified total gives way to that of any read which is not stale.
	total := max(e.Total, e.Offset+e.Count)
	if countedAt != 0 || e.Total < 0 {
		total = max(total, h.rows.Total())
	}
	if isFirst || countedAt == 0 {
		result.IsTruncated = total < h.rows.Total()
		h.updateTotal(t, e, total, now)
	}
	// The rows of later slices are shown at once, unless they may be the copy of a turn that is shown too.
	// Only the first slice reaches the page's end.
	if !hasTurns && e.From+len(e.Rows) == e.Count {
		h.reserveRows(result, e, keys)
	}
	h.putRows(result, e, now, keys)
	if isFirst {
		h.updateWindow(t, e, now, result.IsTruncated)
	}
	return result
}

func (h *History) updateTotal(t *ticket.Ticket, e *event.Page, total int, now ticket.Moment) {
	if total > h.rows.Total() {
		h.countBeganAt = t.BeganAt
	} else if e.Total >= 0 && e.Total < total && t.BeganAt >= h.countBeganAt {
		// This read began after the one that counted more rows, so a rewrite may lie between them.
		h.RequireNewest(now)
	}
	if total > h.rows.Total() && h.isLoaded {
		h.appendedAt = now
		if e.Offset+e.Count < total && t.ShareKey != NewestKey {
			h.RequireNewest(now)
		}
	}
	if total != h.rows.Total() || e.Total == total || h.rows.CountedAt() == 0 {
		h.rows.ConfirmTotal(now)
	}
	h.rows.SetTotal(total)
}

// updateWindow keeps a page of rows in the window after the first read, and after a rewrite.
func (h *History) updateWindow(t *ticket.Ticket, e *event.Page, now ticket.Moment, isTruncated bool) {
	if t.Kind == ticket.Page {
		h.IncludeInWindow(e.Offset)
	}
	end := h.rows.GetEndIndex()
	newestStart := h.findPageStart(end, PageRows)
	if (t.ShareKey == NewestKey || e.From > 0) && e.Offset+e.Count == end {
		// The page's later slices are not loaded yet.
		newestStart = min(newestStart, e.Offset+max(e.Count-PageRows, 0))
	}
	wasLoaded, previousStart := h.isLoaded, h.windowStart
	switch {
	case !h.isLoaded && (t.Kind == ticket.Page || t.ShareKey == NewestKey):
		h.windowStart = e.Offset
	case !h.isLoaded:
		h.windowStart = max(e.Offset, newestStart)
	case h.windowStart > newestStart && (h.windowStart >= end || isTruncated || h.GetInvalidatedAt() >= t.BeganAt):
		h.windowStart = newestStart
	}
	switch isMoved := !wasLoaded || isTruncated || h.windowStart != previousStart; {
	case h.isWindowShort && t.ShareKey == NewestKey:
		h.windowStart, h.isWindowShort = min(h.windowStart, newestStart), false
	case isMoved && t.Kind == ticket.Final && h.windowStart > 0 && end-h.windowStart < PageRows:
		// A stream's ending may have only the last turn.
		h.isWindowShort = true
		if !h.NeedsNewest() {
			h.RequireNewest(now)
		}
	}
	h.isLoaded = true
	if t.ShareKey == olderKey {
		h.needs &^= needOlder
	}
}

func (h *History) reserveRows(result *PageResult, e *event.Page, keys *transcript.KeySequence) {
	for index := e.Offset; index < e.Offset+e.From; index++ {
		if key := h.rows.ReserveRow(index, keys); key != 0 {
			result.addRow(index, key)
		}
	}
}

func (h *History) putRows(result *PageResult, e *event.Page, now ticket.Moment, keys *transcript.KeySequence) {
	sliceStart := e.Offset + e.From
	for i := range e.Rows {
		key, change := h.rows.PutRow(result.page, i, now, keys)
		if change == transcript.Skipped {
			continue
		}
		result.addRow(sliceStart+i, key)
		if change != transcript.Refreshed {
			if result.ChangedRows == nil {
				result.ChangedRows = make([]int, 0, len(e.Rows)-i)
			}
			result.ChangedRows = append(result.ChangedRows, i)
		}
	}
}

func (r *PageResult) addRow(index, key int) {
	if count := len(r.Ranges); count > 0 {
		if last := &r.Ranges[count-1]; index == last.Index+last.Count && key == last.Key+last.Count {
			last.Count++
			return
		}
	}
	r.Ranges = append(r.Ranges, KeyRange{Index: index, Count: 1, Key: key})
}
