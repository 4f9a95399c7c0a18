package state_test

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/screen"
	"github.com/turnkeep/turnkeep/state/sim/storage"
)

// testHost is a browser with its tabs and storage, and a server. Nothing in it moves without a command.
type testHost struct {
	t            *testing.T
	out          strings.Builder
	silenceDepth int

	*tab
	capabilities event.Configure
	tabs         map[string]*tab
	loads        int
	storage      map[storageKey]*record.Record
	server       map[string]*session
	streams      map[string]*stream
	// messages finds a message by its text. The empty text is the latest one.
	messages map[string]qualifiedID
	notes    map[string]qualifiedID
	nowMs    float64
	// keyScope, unless empty, begins the key of each send.
	keyScope string
	keyCount int
	// promptCount, unless negative, numbers the message id of each send.
	promptCount int
	// omitsStatus leaves the running turn out of every read.
	omitsStatus bool
	// cursorRows, unless zero, is the size of the server's pages, which then have cursors.
	cursorRows int
}

type (
	storageKey  struct{ conversation, key string }
	qualifiedID struct{ conversation, id string }
	timer       struct {
		conversation string
		kind         event.Timer
	}
)

type tab struct {
	id      string
	machine *state.Machine
	// shadowMachine never hears a refused event, so it shows whether one has changed any state.
	shadowMachine *state.Machine
	screen        screen.Screen
	current       string
	operations    []*pendingOperation
	saves         []*effect.SaveDraft
	timers        map[timer]int
	inbox         [][]event.Stored
	watched       []string
	marked        map[int]bool
}

func newTestHost(t *testing.T) *testHost {
	h := &testHost{t: t}
	h.resetHost(event.Configure{})
	return h
}

func (h *testHost) resetHost(capabilities event.Configure) {
	h.capabilities, h.loads, h.nowMs = capabilities, 0, 0
	h.keyScope, h.keyCount, h.promptCount, h.omitsStatus, h.cursorRows = "", 0, -1, false, 0
	h.tabs, h.storage = map[string]*tab{}, map[storageKey]*record.Record{}
	h.server, h.streams = map[string]*session{}, map[string]*stream{}
	h.messages, h.notes = map[string]qualifiedID{}, map[string]qualifiedID{}
	h.loadTab("1")
}

func (h *testHost) loadTab(name string) {
	h.loads++
	h.tab = &tab{id: "t" + strconv.Itoa(h.loads), machine: state.New(), shadowMachine: state.New(), timers: map[timer]int{}}
	h.tabs[name] = h.tab
	configure := h.capabilities
	configure.Tab = h.id
	h.sendEvent(&configure)
}

func (h *testHost) restoreRecords() {
	restore := &event.Restore{NowMs: h.nowMs}
	for _, at := range h.listStorageKeys() {
		restore.Records = append(restore.Records, event.Stored{Conversation: at.conversation, Key: at.key, Record: h.storage[at]})
	}
	h.sendEvent(restore)
}

func (h *testHost) closeTab() (name string) {
	closed := h.tab
	for _, other := range slices.Sorted(maps.Keys(h.tabs)) {
		if h.tabs[other] == closed {
			name = other
		}
	}
	delete(h.tabs, name)
	h.forEachTab(func() {
		if slices.Contains(h.watched, closed.id) {
			h.sendEvent(&event.TabClosed{Tab: closed.id})
		}
	})
	return name
}

func (h *testHost) forEachTab(act func()) {
	before := h.tab
	for _, name := range slices.Sorted(maps.Keys(h.tabs)) {
		h.tab = h.tabs[name]
		act()
	}
	h.tab = before
}

func (h *testHost) listStorageKeys() []storageKey {
	return slices.SortedFunc(maps.Keys(h.storage), func(a, b storageKey) int {
		return cmp.Or(cmp.Compare(a.conversation, b.conversation), cmp.Compare(a.key, b.key))
	})
}

// sendEvent gives the machine an event, and performs its effects. It returns nil if there is no answer.
func (h *testHost) sendEvent(e event.Event) *effect.Answer {
	return h.sendEventWithInput(e, screen.GetInput(e))
}

func (h *testHost) sendEventWithInput(e event.Event, in screen.Input) (answer *effect.Answer) {
	var borrowed borrowedStrings
	effects, err := h.machine.Step(borrowed.borrowEvent(e))
	if err != nil {
		var refusal *state.Error
		require.ErrorAs(h.t, err, &refusal)
		require.Empty(h.t, effects)
		h.out.WriteString(refusal.Code + ": " + err.Error() + "\n")
		return nil
	}
	borrowed.invalidateAll()
	same, err := h.shadowMachine.Step(e)
	require.NoError(h.t, err)
	require.True(h.t, len(same) == len(effects), "the shadow machine returned other effects")
	for i := range same {
		require.Equal(h.t, same[i], effects[i])
	}
	h.screen.ApplyEffects(in, effects)
	var writes []*effect.Store
	var next []event.Event
	for _, e := range effects {
		switch e := e.(type) {
		case *effect.Answer:
			answer = e
		case *effect.Store:
			writes = append(writes, e)
		default:
			next = append(next, h.performEffect(e)...)
		}
	}
	h.checkKeys()
	for _, e := range append(next, h.commitWrites(writes)...) {
		h.sendEvent(e)
	}
	return answer
}

// borrowedStrings holds the strings that a frame only borrows, and overwrites them when the step is over.
type borrowedStrings [][]byte

func (l *borrowedStrings) borrowText(text string) string {
	bytes := []byte(text)
	*l = append(*l, bytes)
	return unsafe.String(unsafe.SliceData(bytes), len(bytes))
}

func (l *borrowedStrings) borrowRows(rows []row) []row {
	rows = slices.Clone(rows)
	for i := range rows {
		r := &rows[i]
		r.MessageID = l.borrowText(r.MessageID)
		r.Text, r.Turn, r.ResultOf, r.Calls = l.borrowText(r.Text), l.borrowText(r.Turn), l.borrowText(r.ResultOf), slices.Clone(r.Calls)
		for j := range r.Calls {
			call := &r.Calls[j]
			call.ID, call.Name, call.Args = l.borrowText(call.ID), l.borrowText(call.Name), l.borrowText(call.Args)
		}
	}
	return rows
}

func (l *borrowedStrings) borrowEvent(e event.Event) event.Event {
	switch e := e.(type) {
	case *event.Stream:
		borrowed := *e
		borrowed.Conversation, borrowed.Stream, borrowed.Text = l.borrowText(e.Conversation), l.borrowText(e.Stream), l.borrowText(e.Text)
		borrowed.Segment = l.borrowText(e.Segment)
		if e.Detail != nil {
			detail := *e.Detail
			detail.Rows, borrowed.Detail = l.borrowRows(detail.Rows), &detail
		}
		return &borrowed
	case *event.Commit:
		if e.Page != nil {
			borrowed, page := *e, *e.Page
			page.Rows, borrowed.Page = l.borrowRows(page.Rows), &page
			return &borrowed
		}
	}
	return e
}

func (l *borrowedStrings) invalidateAll() {
	for _, bytes := range *l {
		for i := range bytes {
			bytes[i] = '#'
		}
	}
}

func (h *testHost) checkKeys() {
	for _, id := range h.screen.IDs() {
		seen := map[int]bool{}
		for _, row := range h.screen.Conversation(id).Rows() {
			if row.Key != 0 && seen[row.Key] {
				require.Failf(h.t, "a key shows twice", "%s", h.formatRows(id))
			}
			seen[row.Key] = true
		}
	}
}

// performEffect prints the work that an effect asks for, and returns the events that follow at once.
func (h *testHost) performEffect(e effect.Effect) []event.Event {
	switch e := e.(type) {
	case *effect.Read:
		read := &pendingOperation{name: "newest", ticket: e.Ticket, conversation: e.Conversation, limit: e.Limit, before: e.Before, cursor: e.Cursor}
		switch {
		case e.Cursor != "":
			read.name = "older"
			h.printRequest(e.Address, "read before cursor "+e.Cursor)
		case e.Before > 0:
			read.name = "older"
			h.printRequest(e.Address, "read "+strconv.Itoa(e.Limit)+" before "+strconv.Itoa(e.Before))
		case e.Limit == 0:
			read.name = "whole"
			h.printRequest(e.Address, "read whole")
		default:
			h.printRequest(e.Address, "read newest "+strconv.Itoa(e.Limit))
		}
		h.operations = append(h.operations, read)
	case *effect.SaveDraft:
		h.saves = append(h.saves, e)
		h.printRequest(e.Address, "save draft "+formatContent(e.Content))
	case *effect.Dispatch:
		h.rememberMessage(e.Conversation, e.Message.ID, e.Message.Text)
		h.printRequest(e.Address, strings.TrimSpace("dispatch "+formatContent(e.Message.Content)+" "+e.Message.Options))
		if len(e.Message.Files) == 0 {
			return h.postMessage(e.Conversation, e.Message)
		}
	case *effect.Resend:
		if e.NeedsKey {
			return h.postMessage(e.Conversation, e.Message)
		}
		h.printRequest(e.Address, "resend "+e.Message.Key)
	case *effect.Follow:
		h.printRequest(e.Address, "follow "+e.Stream+" after "+strconv.Itoa(e.After))
	case *effect.Unfollow:
		h.printRequest(e.Address, "unfollow "+e.Stream)
	case *effect.Cancel:
		h.printRequest(e.Address, "cancel "+e.Stream)
	case *effect.RequestRewrite:
		h.printRequest(e.Address, e.Kind.Names()[e.Kind]+", keep "+strconv.Itoa(e.KeepCount))
	case *effect.FileReleased:
		h.printRequest(e.Address, "release "+e.File)
	case *effect.Exported:
		h.printRequest(e.Address, "export: "+cmp.Or(e.Error, h.formatLoadedRows(e.Conversation)))
	case *effect.Renamed:
		if h.current == e.Conversation {
			h.current = e.To
		}
		for text, msg := range h.messages {
			if msg.conversation == "" && e.Conversation == "" {
				h.messages[text] = qualifiedID{e.To, msg.id}
			}
		}
	case *effect.Artifacts:
		require.NotZero(h.t, len(e.Changed)+len(e.Removed), "a change that changes nothing")
	case *effect.SetTimer:
		h.timers[timer{e.Conversation, e.Timer}] = e.AfterMs
	case *effect.WatchTab:
		h.watched = append(h.watched, e.Tab)
		if !slices.ContainsFunc(slices.Collect(maps.Values(h.tabs)), func(t *tab) bool { return t.id == e.Tab }) {
			return []event.Event{&event.TabClosed{Tab: e.Tab}}
		}
	}
	return nil
}

func (h *testHost) postMessage(conversation string, message record.Message) []event.Event {
	post := &event.AdvanceMessage{Address: newAddress(conversation), Message: message.ID, Step: event.Post, Text: message.Text}
	if h.promptCount >= 0 {
		h.promptCount++
		post.PromptID = "c" + strconv.Itoa(h.promptCount)
	}
	if h.keyScope != "" {
		h.keyCount++
		post.Key, post.Request = h.keyScope+strconv.Itoa(h.keyCount), "{}"
		h.printLine("> post %s", post.Key)
	}
	return []event.Event{post}
}

func (h *testHost) printRequest(owner effect.Address, what string) {
	if owner.Conversation != h.current {
		what += " in " + owner.Conversation
	}
	h.printLine("> %s", what)
}

func (h *testHost) rememberMessage(conversation, id, text string) {
	h.messages[text] = qualifiedID{conversation, id}
	h.messages[""] = h.messages[text]
}

// commitWrites applies one step's writes, and broadcasts them to the other tabs.
func (h *testHost) commitWrites(writes []*effect.Store) (replies []event.Event) {
	var written []event.Stored
	for _, write := range writes {
		at := storageKey{write.Conversation, write.Key}
		current := h.storage[at]
		granted := write.Expect == "" || storage.IsAccepted(current, write.Record, write.Expect)
		if write.Claim {
			replies = append(replies, &event.ClaimResolved{Address: newAddress(at.conversation), Key: at.key, Granted: granted})
		}
		stored := event.Stored{Conversation: at.conversation, Key: at.key, Record: write.Record}
		switch {
		case !granted && current != nil && current.Draft != nil:
			continue
		case !granted:
			stored.Record = current
			replies = append(replies, &event.Restore{Records: []event.Stored{stored}, Live: true, NowMs: h.nowMs})
			continue
		case write.Record != nil:
			h.storage[at] = write.Record
		default:
			maps.DeleteFunc(h.storage, func(other storageKey, _ *record.Record) bool {
				return other.conversation == at.conversation && strings.HasPrefix(other.key, at.key)
			})
		}
		written = append(written, stored)
	}
	for _, other := range h.tabs {
		if other != h.tab && len(written) > 0 {
			other.inbox = append(other.inbox, written)
		}
	}
	return replies
}

// fireTimer fires a timer, and reports whether it was set.
func (h *testHost) fireTimer(due timer) bool {
	_, set := h.timers[due]
	if set {
		delete(h.timers, due)
		h.sendEvent(&event.TimerFired{Address: newAddress(due.conversation), Timer: due.kind, NowMs: h.nowMs})
	}
	return set
}

func (h *testHost) receiveBroadcasts() bool {
	inbox := h.inbox
	h.inbox = nil
	for _, records := range inbox {
		h.sendEvent(&event.Restore{Records: records, Live: true, NowMs: h.nowMs})
	}
	return len(inbox) > 0
}

// syncTabs lets every tab flush and receive until none writes.
func (h *testHost) syncTabs() {
	for range 10 {
		moved := false
		h.forEachTab(func() {
			hasReceived := h.receiveBroadcasts()
			moved = h.fireTimer(timer{kind: event.FlushTimer}) || hasReceived || moved
		})
		if !moved {
			return
		}
	}
	require.Fail(h.t, "the tabs never stop writing")
}

func newAddress(conversation string) event.Address { return event.Address{Conversation: conversation} }
