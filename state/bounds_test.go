package state_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/draft"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outbox"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// newScriptedHost starts a host with a script, for tests that need a loop or a very long value.
func newScriptedHost(t *testing.T, script string) *testHost {
	h := newTestHost(t)
	h.runScript(script)
	return h
}

func (h *testHost) expectOutput(script, output string) {
	h.t.Helper()
	assert.Equal(h.t, output, strings.TrimSpace(h.runScript(script)))
}

// getRefusal is what a refused event prints, or nothing.
func (h *testHost) getRefusal(e event.Event) string {
	h.out.Reset()
	h.sendEvent(e)
	return strings.TrimSpace(h.out.String())
}

func TestTextPastTheLimitIsRefused(t *testing.T) {
	h := newScriptedHost(t, "load a\nqueue short")
	long := strings.Repeat("x", draft.MaxBytes+1)
	for _, e := range []event.Event{
		&event.Edit{Address: newAddress("a"), Text: long},
		&event.Hold{Address: newAddress("a"), Content: &record.Content{Text: long}},
		&event.EditQueued{Address: newAddress("a"), Message: h.messages["short"].id, Text: long},
	} {
		assert.Equal(t, "limit: the limit is 33554432 bytes in a draft", h.getRefusal(e))
	}
	h.expectOutput("show", `a: none; queued "short"`)
	assert.Empty(t, h.getRefusal(&event.Edit{Address: newAddress("a"), Text: long[1:]}))
}

func TestFilesPastTheLimitAreRefused(t *testing.T) {
	h := newScriptedHost(t, "open a")
	stored := &record.Draft{Revision: "r"}
	for i := range draft.MaxFiles - 1 {
		stored.Files = append(stored.Files, record.File{ID: fmt.Sprint(i), Name: fmt.Sprint(i)})
	}
	h.sendEvent(&event.Restore{Records: []event.Stored{{Conversation: "a", Record: &record.Record{Draft: stored}}}})
	h.expectOutput("attach last", "")
	h.expectOutput("attach extra", "limit: the limit is 1000 files in a draft")
	assert.Len(t, h.screen.Conversation("a").Draft.Files, draft.MaxFiles)
}

func TestAMessagePastAFullQueueStaysInTheComposer(t *testing.T) {
	h := newScriptedHost(t, "load a")
	restore := &event.Restore{}
	for i := range outbox.MaxQueued - 1 {
		msg := &record.Message{Content: record.Content{Text: "x"}, ID: fmt.Sprint(i), Stage: record.Queued, Order: i}
		restore.Records = append(restore.Records, event.Stored{Conversation: "a", Record: &record.Record{Message: msg}})
	}
	h.sendEvent(restore)
	h.runScript("queue last\nqueue extra")
	c := h.screen.Conversation("a")
	require.Len(t, c.Queue, outbox.MaxQueued)
	assert.Equal(t, "last", c.Queue[outbox.MaxQueued-1].Text)
	assert.Equal(t, "extra", c.Draft.Text)
}

func TestDetailGoesBeforeNotesAtTheLimit(t *testing.T) {
	h := newScriptedHost(t, "load a\nnote oldest\nstart r1 go\ntoolDone r1 id=t1\nfinish r1 gone")
	for range note.MaxNotes - 2 {
		h.runScript("note filler")
	}
	top := func() string { return formatRowList(h.screen.Conversation("a").Rows()[:3]) }
	assert.Equal(t, "s:oldest[local] u:go a:<t1>[local]", top())
	h.runScript("note filler")
	assert.Equal(t, "s:oldest[local] u:go a:gone", top())
	h.runScript("note filler")
	assert.Equal(t, "u:go a:gone s:filler[local]", top())
	assert.Equal(t, note.MaxNotes, h.getStatus().Notes)
}

func TestTheOldestTicketExpires(t *testing.T) {
	h := newScriptedHost(t, "load a 0..1\nticket abandoned kind=rewrite\nticket second")
	for range ticket.MaxOpen - 1 {
		h.sendEvent(&event.TakeTicket{Address: newAddress("a")})
	}
	assert.Equal(t, ticket.MaxOpen, h.getStatus().Tickets)
	// The abandoned rewrite may have happened, but it no longer holds up later reads.
	h.expectOutput("commit abandoned\ncommit second\nticket fresh\ncommit fresh",
		"stale off screen: rows 0..1\nstale: rows 0..1\napplied: rows 0..1")
}

func (h *testHost) visitOthers(count int) {
	for range count {
		h.runScript(fmt.Sprintf("load other%d 0..1", len(h.server)))
	}
}

func TestTheTranscriptUsedLongestAgoIsEvicted(t *testing.T) {
	h := newScriptedHost(t, "load a 0..1\nload b 0..1\nload a")
	h.visitOthers(state.MaxCachedConversations - 1)
	h.expectOutput("show in=b", "b: 0..1")
	h.visitOthers(1)
	h.expectOutput("show in=b\nshow in=a\nstatus",
		"b: none\na: 0..1\nconversations 17, rows 34, tickets 0, turns 0, messages 0, notes 0")
}

func TestEvictionSparesAllButStoredRows(t *testing.T) {
	for name, test := range map[string]struct{ script, evicted, back string }{
		"draft":   {"type idea", `a: none; draft "idea"`, `a: 0..1; draft "idea"`},
		"custody": {"send go", "a: u:go[sending]; busy", "a: 0..1 u:go[sending]; busy"},
		"note":    {"note aside", "a: s:aside[local]", "a: 0..1 s:aside[local]"},
		"turn": {
			"start r1 go\ntoken r1 gone\nappend u:go\nload a",
			"a: u:go[pending] a:gone[live]; busy r1", "a: 0..1 u:go a:gone[live]; busy r1",
		},
		"stream": {
			"running r1 \"\"\ntoken r1 gone\nappend u:go\nload a",
			"a: a:gone[live]; busy r1", "a: 0..1 u:go a:gone[live]; busy r1",
		},
		"turn and note": {
			"running r1 go\nload a\nnote aside",
			"a: u:go[pending] s:aside[local]; busy r1", "a: 0..1 u:go[pending] s:aside[local]; busy r1",
		},
		"given text": {"hold go\nprepare", "a: u:go[sending]; busy", "a: 0..1 u:go[sending]; busy"},
		"queue":      {"queue next", `a: 0..1; queued "next"`, `a: 0..1; queued "next"`},
	} {
		t.Run(name, func(t *testing.T) {
			h := newScriptedHost(t, "load a 0..1\n"+test.script)
			h.visitOthers(state.MaxCachedConversations + 1)
			h.expectOutput("show in=a", test.evicted)
			h.expectOutput("load a\nshow", test.back)
		})
	}
}

func TestEvictionKeepsFilesThatOnlyTheStreamShowed(t *testing.T) {
	h := newScriptedHost(t, `load a a:|call=t0|write=stored.md t:ok|of=t0
		start r1 go
		toolDone r1 ok id=t1 write=detail.md
		finish r1 gone
		start r2 more
		toolDone r2 ok id=t2 write=live.md
		ticket slow`)
	h.visitOthers(state.MaxCachedConversations + 1)
	h.expectOutput("files in=a\ncommit slow",
		"files (partial): detail.md changed [2] (opens), live.md changed [4] (opens)\nstale off screen: no rows")
}

func TestCachedRowsAreBounded(t *testing.T) {
	h := newTestHost(t)
	visit := func(id string, total int) {
		h.runScript(fmt.Sprintf("open %s\nserver u:last\nticket %[1]s\ncommit %[1]s offset=%d total=%d", id, total-1, total))
	}
	visit("a", state.MaxCachedRows-1)
	visit("b", 1)
	visit("c", state.MaxCachedRows+1)
	h.expectOutput("show in=a", "a: u:last")
	// One conversation stays whatever its size, so that going back is instant.
	visit("d", 1)
	h.expectOutput("show in=a\nshow in=b\nshow in=c", "a: none\nb: none\nc: u:last")
	visit("e", transcript.MaxRows)
	h.expectOutput("show", "e: u:last")
}

func TestAPageMayEndAtTheLimitOnRows(t *testing.T) {
	h := newScriptedHost(t, "open a\nticket read")
	assert.Empty(t, h.getRefusal(&event.Commit{Ticket: 1, Page: &event.Page{Offset: transcript.MaxRows, Total: transcript.MaxRows}}))
}

func TestReplaysOfTheLatestStreamsChangeNothing(t *testing.T) {
	h := newScriptedHost(t, "load a")
	for i := range 65 {
		h.runScript(fmt.Sprintf("start r%d go\nfinish r%[1]d gone", i))
	}
	h.expectOutput("token r1 gone seq=1", "token stale")
	h.expectOutput("token r0 gone seq=1", "")
}

func TestTheServersCutOfALongDraftIsAnEcho(t *testing.T) {
	h := newScriptedHost(t, "host connected drafts\nload a")
	long := strings.Repeat("é", 50_001)
	h.runScript(fmt.Sprintf("type %s\nwake draft\nsaved\nremote %s\nload a", long, strings.TrimSuffix(long, "é")))
	assert.Equal(t, long, h.screen.Conversation("a").Draft.Text)
	assert.NotContains(t, h.runScript("log"), "server draft adopted")
}

func TestTheLogKeepsTheLatestDecisions(t *testing.T) {
	h := newTestHost(t)
	var traced []effect.Decision
	h.machine.Trace(func(decision effect.Decision) { traced = append(traced, decision) })
	for i := range 450 {
		h.runScript(fmt.Sprint("open c", i%3))
	}
	require.Len(t, traced, 450)
	assert.Equal(t, effect.Decision{Moment: 3, Conversation: 2, Description: "visit begun"}, traced[1])
	assert.Equal(t, traced[250:], h.getStatus().Decisions)
}

func TestTheStatusHoldsNoUserData(t *testing.T) {
	h := newScriptedHost(t, `host connected drafts stores
		workspace /secret in=secret1
		remote secret in=secret1
		load secret1 u:secret a:secret
		start secret2 secret
		token secret2 secret
		toolDone secret2 secret id=secret write=secret.md
		attach secret.txt
		queue secret
		command /secret
		rename secret3
		failed secret2 secret
		fail newest`)
	status := h.getStatus()
	assert.True(t, slices.ContainsFunc(status.Decisions, func(d effect.Decision) bool { return d.Description == "work failed" }))
	assert.NotRegexp(t, "secret|no route", fmt.Sprintf("%+v", *status))
}

func TestEachLineageQueryGetsItsAnswer(t *testing.T) {
	for question, answer := range map[event.Event]effect.Effect{
		&event.Classify{}: &effect.Classified{}, &event.Stitch{}: &effect.Stitched{}, &event.Sidebar{}: &effect.SidebarBuilt{},
		&event.AggregateMarkers{}: &effect.MarkersAggregated{}, &event.Resolve{}: &effect.Resolved{},
	} {
		effects, err := state.New().Step(question)
		require.NoError(t, err)
		require.Len(t, effects, 1)
		assert.IsType(t, answer, effects[0])
	}
	assert.Equal(t, "bad-input: the event's type is unknown", newTestHost(t).getRefusal(nil))
}

func TestATokenAllocatesNothing(t *testing.T) {
	for _, kind := range []event.StreamKind{event.Token, event.Reasoning} {
		h := newScriptedHost(t, "host stores\nload a\nstart r1 go\n"+kind.Names()[kind]+" r1 first")
		token := &event.Stream{Conversation: "a", Stream: "r1", Seq: 1, Kind: kind, Text: "x"}
		assert.Zero(t, testing.AllocsPerRun(1000, func() {
			token.Seq++
			if effects, err := h.machine.Step(token); err != nil || len(effects) != 1 {
				t.Fatal(effects, err)
			}
		}))
	}
}

func TestAPageIsOnePut(t *testing.T) {
	h := newScriptedHost(t, "open a\nticket read")
	page := &event.Page{Offset: 10, Count: 30, Total: 40, Rows: h.parseRows([]string{"10..39"})}
	effects, err := h.machine.Step(&event.Commit{Ticket: 1, Page: page})
	require.NoError(t, err)
	require.Len(t, effects, 3, "the answer, the rows and the layout")
	assert.Equal(t, &effect.PutRows{Address: effect.Address{Conversation: "a"}, Index: 10, Count: 30, Key: 1}, effects[1])
}

func TestASliceMustLieInsideItsPage(t *testing.T) {
	h := newScriptedHost(t, "open a\nticket read")
	for _, from := range []int{-1, 2} {
		page := &event.Page{Count: 2, Total: 2, From: from, Rows: make([]row, 1)}
		assert.Contains(t, h.getRefusal(&event.Commit{Ticket: 1, Page: page}), "does not fit its page of 2 rows")
	}
}
