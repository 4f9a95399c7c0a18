package history_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

type fixture struct {
	history.History
	keys transcript.KeySequence
}

// newPage returns rows [from, to) of total, whose texts begin with prefix.
func newPage(prefix string, from, to, total int) *event.Page {
	page := &event.Page{Offset: from, Count: to - from, Total: total}
	for i := from; i < to; i++ {
		page.Rows = append(page.Rows, transcript.Row{Role: transcript.User, Text: prefix + strconv.Itoa(i)})
	}
	return page
}

func (f *fixture) applyNewest(page *event.Page, beganAt, now ticket.Moment) *history.PageResult {
	t := ticket.Ticket{Kind: ticket.Background, ShareKey: history.NewestKey, BeganAt: beganAt}
	result := f.ApplyPage(&t, page, now, &f.keys, false)
	if result != nil {
		f.CompleteRead(t, page, beganAt)
	}
	return result
}

func (f *fixture) planReads() ([]history.Read, bool) {
	return f.PlanReads(history.Demand{FirstIndex: f.Rows().Total(), IsPending: func(string, ticket.Moment) bool { return false }})
}

func TestOverlappingPageKeepsKeysAndChangesOnlyNewRows(t *testing.T) {
	var f fixture
	f.applyNewest(newPage("", 10, 40, 40), 1, 2)
	result := f.applyNewest(newPage("", 12, 42, 42), 3, 4)
	assert.Equal(t, []history.KeyRange{{Index: 12, Count: 30, Key: 3}}, result.Ranges)
	assert.Equal(t, []int{28, 29}, result.ChangedRows)
	assert.Equal(t, 10, f.WindowStart())
	assert.False(t, result.FoundRewrite)
}

func TestDifferingPageWinsOnlyIfItsReadBeganLater(t *testing.T) {
	var f fixture
	f.applyNewest(newPage("old", 0, 4, 4), 1, 5)
	assert.Nil(t, f.applyNewest(newPage("new", 0, 2, 2), 4, 6))
	result := f.applyNewest(newPage("new", 0, 2, 2), 5, 7)
	assert.True(t, result.FoundRewrite && result.IsTruncated)
	assert.True(t, f.IsStale(ticket.Ticket{BeganAt: 6}, 0))
}

func TestStaleness(t *testing.T) {
	var h history.History
	h.RecordRename(5)
	assert.True(t, h.IsStale(ticket.Ticket{BeganAt: 4}, 0))
	assert.False(t, h.IsStale(ticket.Ticket{BeganAt: 4, Kind: ticket.Final}, 0))
	assert.True(t, h.IsStale(ticket.Ticket{BeganAt: 5}, 1), "a rewrite is open")
	assert.False(t, h.IsStale(ticket.Ticket{BeganAt: 5, Kind: ticket.Rewrite}, 1), "the open rewrite is this ticket")
}

func TestOlderPageOverlapsTheWindowByOneRow(t *testing.T) {
	var f fixture
	f.applyNewest(newPage("", 70, 100, 100), 1, 2)
	f.AddNeed(event.Older, 3)
	reads, _ := f.planReads()
	require.Len(t, reads, 1)
	assert.Equal(t, []int{31, 71}, []int{reads[0].Limit, reads[0].Before})
}

func TestFailingReadsBackOffAndAreAborted(t *testing.T) {
	var f fixture
	f.RequestRefresh(1)
	for _, expectedMs := range []int{250, 500, 1000, 2000, 0} {
		f.EndBackoff()
		reads, _ := f.planReads()
		require.Len(t, reads, 1)
		require.Equal(t, expectedMs, f.FailRead("no route", false))
		if expectedMs > 0 {
			f.RequestRefreshAfterBackoff(2)
		}
		reads, isExhausted := f.planReads()
		assert.Empty(t, reads)
		assert.Equal(t, expectedMs == 0, isExhausted)
	}
	f.AbortReads()
	assert.Equal(t, "no route", f.ShownError())
	f.applyNewest(newPage("", 0, 1, 1), 3, 4)
	assert.Empty(t, f.ShownError())
	assert.True(t, f.IsCurrent())
}
