package draft

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/backoff"
	"github.com/turnkeep/turnkeep/state/record"
)

func newLoadedDraft() *Draft {
	d := &Draft{}
	d.ApplyServerDraft(newContent(""), 1, false, false)
	return d
}

func TestNothingIsWrittenBeforeTheServerDraftIsRead(t *testing.T) {
	var d Draft
	d.EditContent(newContent("a"), false)
	assert.False(t, d.BeginSave())
	d.ApplyServerDraft(newContent(""), 1, false, false)
	assert.True(t, d.BeginSave())
}

func TestWritesAreDebouncedAndSerial(t *testing.T) {
	d := newLoadedDraft()
	for _, step := range []struct {
		act      func()
		expected DraftSyncState
	}{
		{func() { d.EditContent(newContent("a"), true) }, Delayed},
		{func() { assert.False(t, d.BeginSave()) }, Delayed},
		{d.EndDelay, Dirty},
		{func() { assert.True(t, d.BeginSave()) }, Saving},
		{func() { d.EditContent(newContent("ab"), true) }, SavingDelayed},
		{d.EndDelay, SavingDirty},
		{func() { assert.False(t, d.BeginSave()) }, SavingDirty},
		{func() { d.EndSave(true, 2, 0) }, Dirty},
		{func() { assert.True(t, d.BeginSave()) }, Saving},
		{func() { d.EndSave(true, 3, 0) }, Synced},
	} {
		step.act()
		require.Equal(t, step.expected, d.state)
	}
}

func TestFailedWritesBackOffAcrossOnline(t *testing.T) {
	d := newLoadedDraft()
	d.EditContent(newContent("a"), false)
	for _, expectedMs := range []int{250, 500, 1000, 2000, 0} {
		assert.Zero(t, d.HandleOnline())
		d.EndDelay()
		require.True(t, d.BeginSave())
		assert.Equal(t, expectedMs, d.EndSave(false, 2, 0))
		d.HandleOnline()
		assert.False(t, d.BeginSave())
	}
	assert.Equal(t, backoff.MaxDelayMs, d.HandleOnline())
}

func TestForeignDraftIsDeferredDuringCustody(t *testing.T) {
	d := newLoadedDraft()
	disposition, _ := d.ApplyServerDraft(newContent("theirs"), 2, true, false)
	assert.Equal(t, Deferred, disposition)
	assert.True(t, d.CanReturnSend(0))
	d.AdoptDeferred()
	assert.Equal(t, "theirs", d.Content().Text)
	assert.False(t, d.CanReturnSend(0))
}

func TestReturnedSendIsDisplacedByANewerServerDraft(t *testing.T) {
	d := newLoadedDraft()
	d.ReturnSend(newContent("mine"), true, 2)
	assert.False(t, d.BeginSave())
	_, displaced := d.ApplyServerDraft(newContent("theirs"), 2, false, false)
	assert.Equal(t, "mine", displaced.Send.Text)
	assert.Equal(t, "theirs", d.Content().Text)
}

func TestEveryStateHasOneTransitionPerTrigger(t *testing.T) {
	seen := map[[2]uint8]bool{}
	for _, row := range transitions {
		key := [2]uint8{uint8(row.From), uint8(row.Trigger)}
		assert.False(t, seen[key], "duplicate row %v", row)
		seen[key] = true
	}
}

func TestEditKeepsADescriptorOnlyIfAnOpenTabSentIt(t *testing.T) {
	for _, isFromStorage := range []bool{false, true} {
		var d Draft
		d.ApplyRecord(&record.Draft{Content: newContent("", descriptor), Revision: "1:a"}, isFromStorage, 1, 0)
		assert.Equal(t, isFromStorage, len(d.GetFilesAfterEdit()) == 0)
	}
}

func TestTypedTextIsDisplacedAfterAMergeWithItsAdoptedCopy(t *testing.T) {
	source, target := newLoadedDraft(), newLoadedDraft()
	source.EditContent(newContent("mine"), false)
	target.ApplyServerDraft(newContent("mine"), 2, false, false)
	target.MergeFrom(source)
	_, displaced := target.ApplyServerDraft(newContent("theirs"), 3, false, false)
	assert.Equal(t, "mine", displaced.Text)
}

func TestDeferredDraftDoesNotReturnAfterItIsSent(t *testing.T) {
	d := newLoadedDraft()
	d.ApplyServerDraft(newContent("theirs"), 2, true, false)
	d.ApplyRecord(&record.Draft{Content: newContent("theirs"), Revision: "1:a"}, false, 3, 0)
	d.ClearForSend(false)
	d.AdoptDeferred()
	assert.True(t, d.Content().IsEmpty())
}

func TestNewDescriptorFromAnOpenTabIsStoredBackOnce(t *testing.T) {
	var d Draft
	received := &record.Draft{Content: newContent("", descriptor), Revision: "1:a"}
	for _, expected := range []bool{true, false} {
		d.ApplyRecord(received, false, 1, 0)
		assert.Equal(t, expected, d.NeedsStore(false, 0))
		d.TakeRecord("b")
	}
}
