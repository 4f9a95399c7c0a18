package history

import (
	"cmp"

	"github.com/turnkeep/turnkeep/state/backoff"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// The share keys of the core's own reads. A host's share keys never begin with a NUL.
const (
	NewestKey = "\x00newest"
	olderKey  = "\x00older"
	wholeKey  = "\x00whole"
)

const (
	// MaxAttempts bounds the reads that one need can cause.
	MaxAttempts = 5
	// maxPageRows is the longest page that Hermes WebUI serves.
	maxPageRows = 500
	// widenFactor makes a read of all rows follow at most three that were too short.
	widenFactor = 4
)

// needSet is a set of the user's requests for rows.
type needSet uint8

const (
	needOlder needSet = 1 << iota
	needStart
	needExport
	needArtifacts
	// needUnclipped is set from an export's start until a read without a limit has returned.
	needUnclipped
)

// reads is the state of read scheduling, which outlives eviction.
type reads struct {
	// newestNeededAt, unless zero, requires a read of the newest rows that begins at or after it.
	newestNeededAt ticket.Moment
	needs          needSet
	// attemptCount counts the reads for the current needs, and failureCount the consecutive failed reads.
	attemptCount, failureCount int
	// minLimit is the least limit of the next read of the newest rows.
	minLimit     int
	isBackingOff bool
	lastError    string
	// shownError is set once the attempts are exhausted.
	shownError string
}

// IsCoreRead reports whether t was issued for a Read from PlanReads.
func IsCoreRead(t ticket.Ticket) bool { return t.ShareKey != "" && t.ShareKey[0] == 0 }

// NeedsNewest reports whether a read of the newest rows is outstanding.
func (h *History) NeedsNewest() bool { return h.newestNeededAt != 0 }

// IsCurrent reports whether the history is loaded and needs no read of the newest rows.
func (h *History) IsCurrent() bool { return h.isLoaded && !h.NeedsNewest() }

// IsLoading reports whether the user is waiting for older rows or an export.
func (h *History) IsLoading() bool { return h.needs&(needOlder|needStart|needExport) != 0 }

// IsExporting reports whether an export is waiting for the whole transcript.
func (h *History) IsExporting() bool { return h.needs&needExport != 0 }

// IsBackingOff reports whether reads wait for the retry timer.
func (h *History) IsBackingOff() bool { return h.isBackingOff }

// ShownError returns why reading was aborted, until a read succeeds.
func (h *History) ShownError() string { return h.shownError }

// RequireNewest requires a read of the newest rows that begins at or after since.
func (h *History) RequireNewest(since ticket.Moment) { h.newestNeededAt = max(h.newestNeededAt, since) }

// CanWidenRead reports whether a longer read of the newest rows is left to try.
func (h *History) CanWidenRead() bool {
	return h.minLimit <= maxPageRows && h.attemptCount < MaxAttempts
}

// WidenRead makes the next read of the newest rows longer than one that has returned rowCount rows.
func (h *History) WidenRead(rowCount int) { h.minLimit = max(h.minLimit, rowCount) * widenFactor }

// WidenReadToWindow makes the next read of the newest rows, which end at index end, cover the window.
func (h *History) WidenReadToWindow(end int) {
	h.minLimit = max(h.minLimit*2, end-h.windowStart+PageRows)
}

// CancelNewest drops the need for the newest rows, for a conversation that does not exist on the server.
func (h *History) CancelNewest() { h.newestNeededAt = 0 }

// RequestRefresh is RequireNewest with a new set of attempts and no back-off.
func (h *History) RequestRefresh(now ticket.Moment) {
	h.newestNeededAt, h.attemptCount, h.isBackingOff = now, 0, false
}

// RequestRefreshAfterBackoff is RequestRefresh, but keeps the back-off and attempt count of failing reads.
func (h *History) RequestRefreshAfterBackoff(now ticket.Moment) {
	if h.isBackingOff && h.failureCount > 0 {
		h.RequireNewest(now)
	} else {
		h.RequestRefresh(now)
	}
}

// SchedulePoll requires the newest rows after the retry timer, and returns the timer's delay.
func (h *History) SchedulePoll(now ticket.Moment) (delayMs int) {
	h.RequestRefresh(now)
	h.isBackingOff = true
	return backoff.MaxDelayMs
}

// EndBackoff handles the retry timer.
func (h *History) EndBackoff() { h.isBackingOff = false }

// AddNeed records a request of the user's, with a new set of attempts.
func (h *History) AddNeed(need event.Need, now ticket.Moment) {
	h.attemptCount = 0
	switch need {
	case event.Newest:
		h.RequestRefresh(now)
	case event.Older:
		h.needs |= needOlder
	case event.Start:
		h.needs |= needStart
	case event.Export:
		h.needs |= needExport | needUnclipped
	case event.ShowArtifacts:
		h.needs |= needArtifacts
	case event.HideArtifacts:
		h.needs &^= needArtifacts
	}
}

// CancelPaging drops the requests for older rows.
func (h *History) CancelPaging() { h.needs &^= needOlder | needStart }

// EndExport drops the export request, and reports whether there was one.
func (h *History) EndExport() bool {
	wasExporting := h.IsExporting()
	h.needs &^= needExport | needUnclipped
	return wasExporting
}

// NeedsUnclippedRows reports whether an export waits for rows that a read with a limit has shortened.
func (h *History) NeedsUnclippedRows() bool {
	return h.needs&needUnclipped != 0 && h.rows.HasClippedRow()
}

// HasWholeReadSince reports whether a read without a limit has returned that began after since, and after the rows last changed.
func (h *History) HasWholeReadSince(since ticket.Moment) bool {
	return h.wholeBeganAt >= max(since, h.appendedAt, h.GetInvalidatedAt())
}

// InheritNeeds takes over the export and artifact requests of a conversation that is merged into this one.
func (h *History) InheritNeeds(source *History) {
	h.needs |= source.needs & (needExport | needUnclipped | needArtifacts)
}

// ServeFromCache extends the window for the paging requests that the loaded rows satisfy.
func (h *History) ServeFromCache() {
	if h.needs&needOlder != 0 && h.isLoaded {
		from := h.findPageStart(min(h.windowStart, h.rows.GetEndIndex()), PageRows)
		if h.windowStart == 0 && h.rows.OlderCursor() == "" || from < h.windowStart && h.rows.FindUnverified(from, h.windowStart) == h.windowStart {
			h.windowStart = from
			h.needs &^= needOlder
		}
	}
	if h.needs&needStart != 0 && h.rows.IsComplete() {
		h.windowStart = 0
		h.needs &^= needStart
	}
}

// Demand is what PlanReads must know of the rest of the conversation.
type Demand struct {
	// FirstIndex is the lowest index that a turn needs for matching.
	FirstIndex int
	IsVisible  bool
	// HasPartialResult means that a large result is still arriving in slices.
	HasPartialResult bool
	// NeedsWhole asks for a read without a limit, which shortens no row.
	NeedsWhole bool
	// IsPending reports whether a read with shareKey that began at or after since is open.
	IsPending func(shareKey string, since ticket.Moment) bool
}

// Read is a request for the last Limit rows before index Before. Zero stands for all rows, and for the end.
type Read struct {
	Kind          ticket.Kind
	ShareKey      string
	Limit, Before int
	// Cursor, unless empty, replaces Before.
	Cursor string
}

// PlanReads returns the reads to start now. If isExhausted, one more was needed and the caller must call AbortReads.
func (h *History) PlanReads(demand Demand) (planned []Read, isExhausted bool) {
	if h.isBackingOff {
		return nil, false
	}
	needsWhole := !h.rows.IsComplete() && (h.needs&(needExport|needStart) != 0 || h.needs&needArtifacts != 0 && demand.IsVisible) ||
		h.NeedsUnclippedRows() || demand.NeedsWhole
	end := h.rows.GetEndIndex()
	firstUnverified := h.rows.FindUnverified(min(h.windowStart, demand.FirstIndex, end), end)
	if h.rows.IsCursorPaged() {
		firstUnverified = h.rows.FindUnverified(0, end)
	}
	needsNewest, needsOlder := h.NeedsNewest() || firstUnverified < end, h.needs&needOlder != 0
	if !needsWhole && !needsNewest && !needsOlder {
		h.attemptCount = 0
		return nil, false
	}
	since, cursor := h.GetInvalidatedAt(), h.rows.OlderCursor()
	if needsNewest && !demand.HasPartialResult && !demand.IsPending(NewestKey, max(since, h.newestNeededAt)) {
		limit := PageRows
		if firstUnverified < end {
			limit += h.rows.Total() - firstUnverified
		}
		if limit = max(limit, h.minLimit); limit > maxPageRows {
			limit = 0
		}
		planned = append(planned, Read{Kind: ticket.Background, ShareKey: NewestKey, Limit: limit})
	}
	// A cursor is valid for one page, and only once the newest rows are verified.
	if h.rows.IsCursorPaged() {
		canPage := h.rows.CountedAt() != 0 && !demand.IsPending(olderKey, since) && !demand.IsPending(wholeKey, since)
		if needsOlder && !needsWhole && canPage && cursor != "" && h.windowStart == 0 {
			planned = append(planned, Read{Kind: ticket.Page, ShareKey: olderKey, Limit: PageRows, Cursor: cursor})
		}
		needsWhole, needsOlder = needsWhole && canPage, false
	}
	if needsWhole && h.isLoaded && !demand.HasPartialResult && !demand.IsPending(wholeKey, since) {
		planned = append(planned, Read{Kind: ticket.Background, ShareKey: wholeKey, Cursor: cursor})
	}
	// One row of overlap shows whether the pages belong to the same transcript.
	if needsOlder && h.rows.CountedAt() != 0 && !demand.IsPending(olderKey, since) {
		planned = append(planned, Read{Kind: ticket.Page, ShareKey: olderKey, Limit: PageRows + 1, Before: h.windowStart + 1})
	}
	allowedCount := min(len(planned), MaxAttempts-h.attemptCount)
	h.attemptCount += allowedCount
	return planned[:allowedCount], allowedCount < len(planned)
}

// CompleteRead records that t's result was applied. page is nil for a result with no rows, and beganAt is t's
// BeganAt before ApplyPage. It reports whether the page has the newest rows.
func (h *History) CompleteRead(t ticket.Ticket, page *event.Page, beganAt ticket.Moment) (hasNewest bool) {
	if IsCoreRead(t) {
		h.shownError, h.failureCount = "", 0
	}
	if t.ShareKey == wholeKey && h.rows.OlderCursor() == "" {
		h.needs &^= needUnclipped
		h.wholeBeganAt = beganAt
	}
	hasNewest = HasNewestRows(t, page)
	if hasNewest && t.Kind != ticket.Final && beganAt >= h.newestNeededAt {
		h.newestNeededAt, h.shownError, h.minLimit = 0, "", 0
	}
	return hasNewest
}

// HasNewestRows reports whether page, the result of t, reaches the end of the transcript.
func HasNewestRows(t ticket.Ticket, page *event.Page) bool {
	return page != nil && (page.Offset+page.Count >= page.Total || t.ShareKey == NewestKey)
}

// FailRead records a failed read. It returns the delay of the retry timer, or zero if no retry follows.
func (h *History) FailRead(message string, isPermanent bool) (delayMs int) {
	h.lastError = message
	h.failureCount++
	if isPermanent {
		h.attemptCount = MaxAttempts
	}
	if h.attemptCount >= MaxAttempts {
		return 0
	}
	h.isBackingOff = true
	return backoff.GetDelayMs(h.failureCount)
}

// AbortReads sets ShownError and drops the paging requests.
func (h *History) AbortReads() {
	h.shownError = cmp.Or(h.lastError, "the conversation kept changing while it was read")
	h.CancelPaging()
}
