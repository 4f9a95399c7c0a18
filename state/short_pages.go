package state

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// isPageTooShort reports whether e, the result of t, could show a turn twice or hide one, and a longer read would not.
// It then makes the next read of the newest rows longer.
func (c *conversation) isPageTooShort(t ticket.Ticket, e *event.Commit) bool {
	page, rows := e.Page, c.history.Rows()
	isOwnRead := t.ShareKey == history.NewestKey && c.history.CanWidenRead() || t.Kind == ticket.Final && c.tab.host.Connected
	if !isOwnRead || page == nil || page.Cursor != nil || page.Offset == 0 || page.From > 0 || len(page.Rows) == 0 || t.FirstSliceAt != 0 {
		return false
	}
	isSame, hasSameStamp := rows.CompareRow(page.Offset, &page.Rows[0])
	runningStream := ""
	if e.Running != nil {
		runningStream = e.Running.Stream
	}
	switch {
	case isSame && !hasSameStamp && t.Kind == ticket.Final:
		// An ending shares only this row with the loaded ones, and another turn can end with the same text.
	case !isSame && page.Offset < rows.Total() && rows.GetEntry(page.Offset).Key != 0 && c.history.ShowsRowAbove(page.Offset):
		// A rewrite may have moved a row that is shown into the page.
		c.history.WidenReadToWindow(page.Offset + page.Count)
	case (!isSame || !rows.HasVerifiedRow(page.Offset, page.Offset+1)) && c.turns.MayBeStoredAbove(page, runningStream, c.outbox.IsMatchable):
		c.history.WidenRead(page.Count)
	default:
		return false
	}
	return true
}
