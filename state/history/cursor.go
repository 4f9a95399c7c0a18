package history

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// PositionPage returns e, the result of t, with the offset and the total that its cursor and its rows' ids imply, or nil
// if it cannot be joined to the loaded rows. It adds shift to the index of every loaded row, so the caller must do the
// same with its own indexes, and then call ApplyPage.
func (h *History) PositionPage(t ticket.Ticket, e *event.Page) (positioned *event.Page, shift int) {
	page, olderCursor := *e, e.Cursor.Older
	if e.Cursor.Before != "" {
		if e.Cursor.Before != h.rows.OlderCursor() || h.rows.CountedAt() == 0 {
			return nil, 0
		}
		if shift = h.rows.CountRowsAbove(e.Rows); shift > 0 {
			h.attemptCount = 0
		}
		page.Offset, page.Rows, page.Count, page.Total = 0, e.Rows[:shift], shift, h.rows.Total()+shift
	} else {
		offset, isFound := h.rows.FindOffset(e.Rows)
		switch {
		// The page replaces rows that nothing joins to it. No cursor could read them again.
		case !isFound:
			shift, offset = -h.rows.Total(), 0
		case offset <= 0 || olderCursor == "" || h.rows.FindUnverified(0, offset) < offset:
			shift, offset = -offset, 0
		default:
			olderCursor = h.rows.OlderCursor()
		}
		if shift != 0 && h.rows.CountedAt() > t.BeganAt {
			return nil, 0
		}
		page.Offset, page.Total = offset, offset+e.Count
	}
	h.rows.ShiftRows(shift, olderCursor)
	h.windowStart = max(h.windowStart+shift, 0)
	return &page, shift
}
