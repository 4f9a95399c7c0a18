// Package history owns one conversation's stored rows, the window of them that is shown, and the
// scheduling and retry of the reads that load them.
package history

import (
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// PageRows is the number of visible rows in a page.
const PageRows = 30

// History is the stored side of one conversation. The zero value has loaded nothing.
type History struct {
	cache
	reads
}

// cache is the state that eviction drops.
type cache struct {
	rows        transcript.Transcript
	isLoaded    bool
	windowStart int
	// isWindowShort means that the window was set by a page with too few rows, and waits for the newest ones.
	isWindowShort bool
	workspace     string
	revision      string
	// statusBeganAt is when the latest read began that reported which turn is running.
	statusBeganAt ticket.Moment
	// wholeBeganAt is when the latest read without a limit began.
	wholeBeganAt ticket.Moment
	// countBeganAt is when the read began that last raised the total.
	countBeganAt                       ticket.Moment
	appendedAt, rewrittenAt, renamedAt ticket.Moment
}

// Rows returns the stored rows.
func (h *History) Rows() *transcript.Rows { return &h.rows.Rows }

// IsLoaded reports whether any page has been applied.
func (h *History) IsLoaded() bool { return h.isLoaded }

// WindowStart returns the index of the first row that is shown.
func (h *History) WindowStart() int { return h.windowStart }

// Workspace returns the conversation's workspace directory.
func (h *History) Workspace() string { return h.workspace }

// Revision returns the server's revision of the newest rows, as last read, or an empty string.
func (h *History) Revision() string { return h.revision }

// SetRevision records the revision of a read that has returned the newest rows.
func (h *History) SetRevision(revision string) { h.revision = revision }

// RewrittenAt returns when a rewrite was last recorded.
func (h *History) RewrittenAt() ticket.Moment { return h.rewrittenAt }

// AppendedAt returns when a row, stored or local, was last appended.
func (h *History) AppendedAt() ticket.Moment { return h.appendedAt }

// HasStatus reports whether any read has said which turn is running, if any.
func (h *History) HasStatus() bool { return h.statusBeganAt != 0 }

// MarkEmpty loads the history of a conversation that does not exist on the server yet.
func (h *History) MarkEmpty(now ticket.Moment) {
	h.isLoaded = true
	h.rows.ConfirmTotal(now)
}

// RecordAppend makes the results of reads that began earlier count as rebased.
func (h *History) RecordAppend(now ticket.Moment) { h.appendedAt = now }

// RecordRewrite makes earlier reads stale. The rows stay on screen, unverified, until a read replaces them.
func (h *History) RecordRewrite(now ticket.Moment) {
	h.rows.InvalidateRows(now)
	h.rewrittenAt = now
}

// RecordRename is RecordRewrite for a new conversation id. A Final ticket stays valid across it.
func (h *History) RecordRename(now ticket.Moment) {
	h.rows.InvalidateRows(now)
	h.renamedAt = now
}

// EvictRows drops the cached rows, and makes earlier reads stale.
func (h *History) EvictRows(now ticket.Moment) { h.cache = cache{renamedAt: now} }

// IsStale reports whether t's work overlapped a rewrite or a rename. openRewrites includes t itself.
func (h *History) IsStale(t ticket.Ticket, openRewrites int) bool {
	if t.Kind == ticket.Rewrite {
		openRewrites--
	}
	// The rows of a Final ticket are those of the id that its first slice was applied under.
	isRenamed := t.Kind != ticket.Final && t.BeganAt < h.renamedAt || t.FirstSliceAt != 0 && t.FirstSliceAt < h.renamedAt
	return openRewrites > 0 || t.BeganAt == 0 || t.BeganAt < h.rewrittenAt || isRenamed
}

// GetInvalidatedAt returns the moment before which a read must not have begun if it is to be shared.
func (h *History) GetInvalidatedAt() ticket.Moment { return max(h.rewrittenAt, h.renamedAt) }

// ApplyMetadata takes the workspace, unless empty, from a read that began at beganAt. hasStatus means that the
// read also reports the running turn. It returns false, and changes nothing, if a later read has done that.
func (h *History) ApplyMetadata(beganAt ticket.Moment, workspace string, hasStatus bool) bool {
	if beganAt < h.statusBeganAt {
		return false
	}
	if workspace != "" {
		h.workspace = workspace
	}
	if hasStatus {
		h.statusBeganAt = beganAt
	}
	return true
}

// SetRowKey replaces the key of the stored row at index.
func (h *History) SetRowKey(index, key int) { h.rows.SetKey(index, key) }

// MarkClaimed records that the prompt at index belongs to a retired turn.
func (h *History) MarkClaimed(index int) { h.rows.MarkClaimed(index) }

// RetainDetails keeps the text of an applied page's rows from index from on, until DropDetails.
func (h *History) RetainDetails(result *PageResult, from int) {
	h.rows.RetainDetails(result.page, from)
}

// DropDetails frees all retained text.
func (h *History) DropDetails() { h.rows.DropDetails() }

// ShowsRowAbove reports whether the window has a stored row above index.
func (h *History) ShowsRowAbove(index int) bool {
	for i := h.windowStart; i < min(index, h.rows.Total()); i++ {
		if h.rows.GetEntry(i).Key != 0 {
			return true
		}
	}
	return false
}

// IncludeInWindow extends the window to the row at index.
func (h *History) IncludeInWindow(index int) { h.windowStart = min(h.windowStart, index) }

// NarrowWindow limits the window to the newest rowCount visible rows.
func (h *History) NarrowWindow(rowCount int) {
	h.windowStart, h.isWindowShort = max(h.windowStart, h.findPageStart(h.rows.GetEndIndex(), rowCount)), false
}

// findPageStart returns the first index of the loaded rowCount rows before end. Tool results are not counted.
func (h *History) findPageStart(end, rowCount int) int {
	for end > 0 && rowCount > 0 {
		row := h.rows.GetEntry(end - 1)
		if row.Key == 0 {
			break
		}
		if end--; row.Role != transcript.Tool {
			rowCount--
		}
	}
	return end
}
