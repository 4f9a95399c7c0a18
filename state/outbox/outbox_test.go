package outbox_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/screen"
)

func holdText(o *outbox.Outbox, text string) *outbox.Message {
	return o.HoldMessage(text, "t1", record.Content{Text: text}, 0)
}

func newQueue(texts ...string) *outbox.Outbox {
	o := &outbox.Outbox{}
	for _, text := range texts {
		o.EnqueueLast(holdText(o, text))
	}
	return o
}

// shownLists has what each outbox's changes have put on screen.
var shownLists = map[*outbox.Outbox]*screen.Screen{}

func applyChanges(o *outbox.Outbox) *screen.Conversation {
	shownLists[o] = cmp.Or(shownLists[o], &screen.Screen{})
	if changes := o.TakeChanges(); changes != nil {
		shownLists[o].ApplyEffects(screen.Input{}, []effect.Effect{changes})
	}
	return shownLists[o].Conversation("")
}

func listQueuedTexts(o *outbox.Outbox) (texts []string) {
	for _, msg := range applyChanges(o).Queue {
		texts = append(texts, msg.Text)
	}
	return texts
}

func TestOnlyAClaimOnAQueuedMessageIsExclusive(t *testing.T) {
	o := newQueue("a")
	m := o.FindNextQueued()
	assert.False(t, m.BeginWrite("c", "queued").IsExclusive)
	o.DequeueMessage(m, "t1", true)
	assert.True(t, m.BeginWrite("c", "held").IsExclusive)
	m.HandleClaim(true, false)
	o.PostMessage(m, "a", true)
	posted := m.BeginWrite("c", "posted")
	assert.True(t, posted.IsClaim)
	assert.False(t, posted.IsExclusive)
}

func TestStatesOfOneMessage(t *testing.T) {
	o := newQueue("a")
	m := o.FindNextQueued()
	confirmWrite := func() {
		require.True(t, m.BeginWrite("c", "id").IsClaim)
		m.HandleClaim(true, false)
	}
	for _, step := range []struct {
		act   func()
		state outbox.SendState
		stage record.Stage
	}{
		{func() { o.DequeueMessage(m, "t1", true) }, outbox.Claiming, record.Held},
		{confirmWrite, outbox.Held, record.Held},
		{func() { assert.False(t, o.MarkUnconfirmed(m, 1), "a held message cannot have arrived") }, outbox.Held, record.Held},
		{func() { o.PostMessage(m, "a", true) }, outbox.Posting, record.Posted},
		{confirmWrite, outbox.Posted, record.Posted},
		{func() { o.MarkBusyRefused(m, 2) }, outbox.BusyRefused, record.Posted},
		{func() { o.RetryRefused(m, true) }, outbox.Queued, record.Queued},
		{func() { o.DequeueMessage(m, "t1", false) }, outbox.Held, record.Held},
		{func() { o.PostMessage(m, "a", false) }, outbox.Posted, record.Posted},
		{func() { o.MarkUnconfirmed(m, 3) }, outbox.Unconfirmed, record.Posted},
		{func() { o.EnqueueFirst(m) }, outbox.Unconfirmed, record.Posted},
		{func() { o.MarkUnsent(m, nil) }, outbox.Unsent, record.Unsent},
	} {
		step.act()
		require.Equal(t, step.state, m.State())
		require.Equal(t, step.stage, m.Record().Stage)
	}
}

func TestQueueOrder(t *testing.T) {
	o := newQueue("a", "b", "c")
	o.MoveMessage(o.FindMessage("a"), 99)
	assert.Equal(t, []string{"b", "c", "a"}, listQueuedTexts(o))
	o.EnqueueUrgent(o.FindMessage("c"))
	o.SetPaused(true)
	assert.Equal(t, []string{"c", "b", "a"}, listQueuedTexts(o))
	assert.Equal(t, "c", o.FindNextQueued().ID(), "an urgent message is not paused")
	selected, _ := o.SelectQueued([]string{"a", "b"})
	o.CombineMessages(selected, record.Content{Text: "b and a"}, "")
	assert.Equal(t, []string{"c", "b and a"}, listQueuedTexts(o))
	assert.True(t, o.FindMessage("b").IsPaused())
}

func TestRefusalsOfAnIdleServerBackOffAndThenPause(t *testing.T) {
	o := &outbox.Outbox{}
	m := holdText(o, "a")
	for _, expectedMs := range []int{250, 500, 0} {
		o.DequeueMessage(m, "t1", false)
		o.MarkBusyRefused(m, 1)
		assert.Equal(t, expectedMs, o.RetryRefused(m, false))
	}
	assert.Nil(t, o.FindNextQueued())
}

func TestOnlyTheLatestWriteDecidesAClaim(t *testing.T) {
	o := newQueue("a")
	m := o.FindNextQueued()
	o.DequeueMessage(m, "t1", true)
	first, second := m.BeginWrite("c", "1"), m.BeginWrite("c", "2")
	assert.Equal(t, first.Record.Revision, second.ExpectedRevision)
	assert.Equal(t, outbox.ClaimIgnored, m.HandleClaim(true, false))
	assert.Equal(t, outbox.ClaimLost, m.HandleClaim(false, false))
	assert.Equal(t, outbox.Claiming, m.State())
}

func TestAnotherTabRevokesCustodyOnlyBeforeThePostIsConfirmed(t *testing.T) {
	stored := &record.Message{ID: "a", Stage: record.Unsent, Tab: "t2", Revision: "2:t2"}
	for name, test := range map[string]struct {
		prepare   func(*outbox.Outbox, *outbox.Message)
		isRevoked bool
	}{
		"held":    {func(*outbox.Outbox, *outbox.Message) {}, true},
		"posting": {func(o *outbox.Outbox, m *outbox.Message) { o.PostMessage(m, "a", true) }, true},
		"posted":  {func(o *outbox.Outbox, m *outbox.Message) { o.PostMessage(m, "a", false) }, false},
	} {
		o := &outbox.Outbox{}
		test.prepare(o, holdText(o, "a"))
		assert.Equal(t, test.isRevoked, o.AdmitRecord(stored, "c", "t1"), name)
	}
}

func TestReleasedMessageIsDeletedAgainInsteadOfRestored(t *testing.T) {
	o := newQueue("a")
	stored := o.FindNextQueued().Record()
	o.ReleaseMessage(o.FindNextQueued())
	o.TakeChangedIDs()
	assert.False(t, o.AdmitRecord(&stored, "c", "t1"))
	assert.Equal(t, []string{"a"}, o.TakeChangedIDs())
}

func TestTakeOverNeverQueuesAPostedMessage(t *testing.T) {
	for expected, stored := range map[outbox.SendState]record.Message{
		outbox.Unconfirmed: {Stage: record.Posted, FromQueue: true},
		outbox.Queued:      {Stage: record.Held, FromQueue: true},
		outbox.Held:        {Stage: record.Held},
	} {
		o := &outbox.Outbox{}
		m := o.RestoreMessage(stored, "c", 0)
		require.True(t, o.IsBusy())
		o.TakeOver(m, "t1", 0, 1)
		assert.Equal(t, expected, m.State())
	}
}

func TestPostIsConfirmedAlthoughAnotherWriteIsPending(t *testing.T) {
	o := &outbox.Outbox{}
	m := holdText(o, "a")
	o.PostMessage(m, "a", true)
	m.BeginWrite("c", "1")
	m.HandleClaim(true, true)
	assert.Equal(t, outbox.Posted, m.State())
}

func TestUrgencyEndsWithAnotherTabsAttempt(t *testing.T) {
	o := newQueue("a")
	o.EnqueueUrgent(o.FindNextQueued())
	o.RestoreMessage(record.Message{ID: "a", Stage: record.Posted}, "c", 0)
	o.RestoreMessage(record.Message{ID: "a", Stage: record.Queued}, "c", 0)
	o.SetPaused(true)
	assert.Nil(t, o.FindNextQueued())
}

func listUnsentTexts(o *outbox.Outbox) (texts []string) {
	for _, msg := range applyChanges(o).Unsent {
		texts = append(texts, msg.Text)
	}
	return texts
}

func TestBackupOfAnEditShowsOnlyIfTheEditIsLost(t *testing.T) {
	for name, test := range map[string]struct {
		act      func(*outbox.Outbox, *outbox.Message)
		expected []string
	}{
		"kept":                   {func(*outbox.Outbox, *outbox.Message) {}, nil},
		"released":               {(*outbox.Outbox).ReleaseMessage, nil},
		"edited again":           {func(o *outbox.Outbox, m *outbox.Message) { o.EditMessage(m, record.Content{Text: "c"}, "second") }, nil},
		"deleted by another tab": {func(o *outbox.Outbox, m *outbox.Message) { o.HandleRecordDeleted(m, "c", false) }, []string{"b"}},
		"replaced by another tab": {func(o *outbox.Outbox, _ *outbox.Message) {
			o.RestoreMessage(record.Message{ID: "a", Stage: record.Queued}, "c", 0)
		}, []string{"b"}},
	} {
		o := newQueue("a")
		m := o.FindNextQueued()
		o.EditMessage(m, record.Content{Text: "b"}, "first")
		test.act(o, m)
		assert.Equal(t, test.expected, listUnsentTexts(o), name)
	}
}

func TestClaimWaitsForThePauseCheckInEitherOrder(t *testing.T) {
	for _, isCheckFirst := range []bool{false, true} {
		o := newQueue("a")
		m := o.FindNextQueued()
		o.DequeueMessage(m, "t1", true)
		m.BeginWrite("c", "1")
		_, isNeeded := m.BeginPauseCheck()
		require.True(t, isNeeded)
		if isCheckFirst {
			assert.Equal(t, outbox.ClaimIgnored, m.HandlePauseCheck(false, false))
			assert.Equal(t, outbox.ClaimWon, m.HandleClaim(true, false))
		} else {
			assert.Equal(t, outbox.ClaimIgnored, m.HandleClaim(true, false))
			assert.Equal(t, outbox.ClaimWon, m.HandlePauseCheck(false, false))
		}
		assert.True(t, m.IsPaused())
	}
}

func TestResumeDeletesOnlyThePauseRecordThatItKnows(t *testing.T) {
	o := newQueue("a")
	m := o.FindNextQueued()
	o.RestorePause("a", record.Pause{Revision: "1:t2.1"})
	require.True(t, m.IsPaused())
	o.SetPaused(false)
	assert.Equal(t, []string{"a"}, o.TakeChangedPauseIDs())
	assert.Equal(t, outbox.PauseWrite{ConversationID: "c", ExpectedRevision: "1:t2.1"}, m.BeginPauseWrite("c", "t1.1"))
	o.RestorePause("a", record.Pause{Revision: "1:t2.1"})
	assert.False(t, m.IsPaused())
	o.RestorePause("a", record.Pause{Revision: "1:t2.2"})
	assert.True(t, m.IsPaused())
}
