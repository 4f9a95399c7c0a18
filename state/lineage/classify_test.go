package lineage

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func classifySessions(sessions ...Session) []Conversation {
	return (&ClassifyRequest{Sessions: sessions}).ClassifySessions().Conversations
}

var missing = math.NaN()

func newSegment(id, parentID string, activeAt float64) Session {
	return Session{ID: id, ParentID: parentID, EndReason: "compression", StartedAt: missing, ActiveAt: activeAt}
}

func TestContinuation(t *testing.T) {
	for name, tc := range map[string]struct {
		change    func(parent, child *Session)
		continues bool
	}{
		"compression":            {func(_, _ *Session) {}, true},
		"cli_close":              {func(p, _ *Session) { p.EndReason = "cli_close" }, true},
		"another ending":         {func(p, _ *Session) { p.EndReason = "reset" }, false},
		"equal titles":           {func(p, c *Session) { p.EndReason, p.Title, c.Title = "", "T", "T" }, false},
		"fork":                   {func(_, c *Session) { c.SessionSource = " Fork" }, false},
		"tool":                   {func(p, c *Session) { p.Source, c.Source = "tool", "tool" }, false},
		"another source":         {func(_, c *Session) { c.Source = "telegram" }, false},
		"source spelled apart":   {func(_, c *Session) { c.Source = " CLI " }, true},
		"child's source unknown": {func(_, c *Session) { c.Source = "" }, true},
		"parent's unknown":       {func(p, _ *Session) { p.Source = "" }, true},
		"stale copy of a source": {func(_, c *Session) { c.Source, c.StoreSource = "webui", "cli" }, true},
		"2 s early":              {func(_, c *Session) { c.StartedAt = 98 }, true},
		"over 2 s early":         {func(_, c *Session) { c.StartedAt = 97.999 }, false},
		"no end time":            {func(p, c *Session) { p.HasEnd, p.EndedAt, c.StartedAt = false, missing, 1 }, true},
		"unreadable end time":    {func(p, _ *Session) { p.EndedAt = missing }, false},
		"unreadable start":       {func(_, c *Session) { c.StartedAt = missing }, false},
		"marker":                 {func(_, c *Session) { c.ModelConfig = `{"_reset_from":"p"}` }, false},
	} {
		t.Run(name, func(t *testing.T) {
			parent := Session{ID: "p", Source: "cli", EndReason: "compression", HasEnd: true, EndedAt: 100}
			child := Session{ID: "c", ParentID: "p", Source: "cli", StartedAt: 100}
			tc.change(&parent, &child)
			assert.Equal(t, tc.continues, len(classifySessions(parent, child)) == 1)
		})
	}
}

func newNestedJSON(depth int) string {
	return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

var (
	openConfigs = []string{
		"", " \n", "{}", ` { "a" : [ 1 , -0.5e+3, 0, 1E2, true, false, null, {}, [] ] , "b":"\u00e9\n\"\\ /" } `,
		`{"_branched_from":null}`, `{"_branched_from":"other","_reset_from":"P"}`,
		`{"inner":{"_branched_from":"p"}}`, `{"_reset_from":"p","_reset_from":null}`, newNestedJSON(maxDepth),
	}
	boundaryConfigs = []string{
		`{"_branched_from":"p"}`, `{"_delegate_from":" p\n"}`, `{"_reset_from":"\u0070"}`, `{"\u005freset_from":"p"}`,
		`{"_branched_from":"p","_reset_from":"other"}`, `{"_branched_from":"other","_reset_from":"p"}`,
		`{"_reset_from":""}`, `{"_reset_from":" "}`, `{"_reset_from":7}`, `{"_reset_from":false}`, `{"_reset_from":["x"]}`,
		"null", "[]", `"x"`, "7", "{", "{}}", "{} x", `{"a"}`, `{"a":}`, `{a:1}`, `{"a":1,}`, `{"a":[1,]}`, `{"a":[1}}`,
		`{"a":[1 2]}`, `{"a":{1}}`, `{"a":{"b" 1}}`, `{"a":01}`, `{"a":-}`, `{"a":1.}`, `{"a":1e}`, `{"a":tru}`, `{"a":NaN}`,
		`{"a":"\x"}`, `{"a":"\u12"}`, `{"a":"\u123g"}`, `{"a":"\uz123"}`, "{\"a\":\"\x1f\"}", `{"a":"open`,
		newNestedJSON(maxDepth + 1), newNestedJSON(12_000),
	}
)

func TestModelConfig(t *testing.T) {
	for _, config := range openConfigs {
		assert.False(t, isBoundary(config, "p"), "%.60s", config)
	}
	for _, config := range boundaryConfigs {
		assert.True(t, isBoundary(config, "p"), "%.60s", config)
	}
}

func FuzzModelConfig(f *testing.F) {
	for _, config := range slices.Concat(openConfigs, boundaryConfigs) {
		f.Add(config[:min(len(config), 200)])
	}
	f.Fuzz(func(t *testing.T, config string) {
		require.Equal(t, json.Valid([]byte(config)), isValidJSON(config))
		actual := isBoundary(config, "p")
		config = strings.TrimSpace(config)
		// The two parsers treat broken text in a string differently.
		if config == "" || !utf8.ValidString(config) || strings.Contains(strings.ToLower(config), `\ud`) {
			return
		}
		var fields map[string]json.RawMessage
		expected := json.Unmarshal([]byte(config), &fields) != nil || fields == nil
		for _, marker := range []string{"_branched_from", "_delegate_from", "_reset_from"} {
			if raw, ok := fields[marker]; ok && string(raw) != "null" {
				var name string
				expected = json.Unmarshal(raw, &name) != nil || slices.Contains([]string{"", "p"}, strings.TrimSpace(name)) || expected
			}
		}
		require.Equal(t, expected, actual)
	})
}

func TestChainsAndChildren(t *testing.T) {
	actual := classifySessions(
		newSegment("tip", "middle", 9),
		Session{ID: "root", Title: "Plan", Source: "CLI", EndReason: "compression"},
		Session{ID: "middle", ParentID: "root", Title: "Plan 2", Source: "cli", EndReason: "compression", Empty: true},
		newSegment("resumed", "root", 5),
		Session{ID: "agent", ParentID: "middle", Source: "subagent"},
		Session{ID: "fork", ParentID: "root", SessionSource: "fork", Source: "cli"},
		newSegment("lost", "missing", missing),
	)
	assert.Empty(t, cmp.Diff([]Conversation{
		{Root: 1, Tip: 0, Segments: []int{1, 2, 0, 3}, Path: []int{1, 2, 0}, Title: "Plan", Source: "cli"},
		{
			Root: 4, Tip: 4, Segments: []int{4}, Path: []int{4}, Source: "subagent",
			Parent: &Parent{Row: 2, Root: 1, Tip: 0, Title: "Plan 2", Source: "cli", CrossSource: true},
		},
		{
			Root: 5, Tip: 5, Segments: []int{5}, Path: []int{5}, Source: "cli",
			Parent: &Parent{Row: 1, Root: 1, Tip: 0, Title: "Plan", Source: "cli"},
		},
		{Root: 6, Tip: 6, Segments: []int{6}, Path: []int{6}},
	}, actual))
}

func TestTip(t *testing.T) {
	empty := func(s Session) Session { s.Empty = true; return s }
	for name, tc := range map[string]struct {
		sessions []Session
		tip      int
	}{
		"most recent":          {[]Session{newSegment("a", "", 9), newSegment("b", "a", 5)}, 0},
		"deeper on a tie":      {[]Session{newSegment("a", "", 5), newSegment("b", "a", 5)}, 1},
		"first on a full tie":  {[]Session{newSegment("a", "", missing), newSegment("b", "a", missing), newSegment("c", "a", missing)}, 1},
		"start time stands in": {[]Session{newSegment("a", "", 5), {ID: "b", ParentID: "a", StartedAt: 6, ActiveAt: missing}}, 1},
		"never an empty one":   {[]Session{newSegment("a", "", 1), empty(newSegment("b", "a", 5))}, 0},
		"nor an empty root":    {[]Session{empty(newSegment("a", "", 9)), newSegment("b", "a", 5)}, 1},
	} {
		assert.Equal(t, tc.tip, classifySessions(tc.sessions...)[0].Tip, name)
	}
}

func TestCycleOpensAtItsFirstRow(t *testing.T) {
	assert.Equal(t, []Conversation{
		{Root: 1, Tip: 0, Segments: []int{1, 2, 0}, Path: []int{1, 2, 0}},
		{Root: 3, Tip: 3, Segments: []int{3}, Path: []int{3}},
	}, classifySessions(newSegment("tail", "b", missing), newSegment("a", "b", missing), newSegment("b", "a", missing), newSegment("self", "self", missing)))
}

func TestChainOfTenThousand(t *testing.T) {
	const n = 10_000
	sessions := make([]Session, n)
	for i := range sessions {
		sessions[i] = newSegment(strconv.Itoa(i), strconv.Itoa(i+1), missing)
	}
	actual := classifySessions(sessions...)
	require.Len(t, actual, 1)
	assert.Equal(t, []int{n - 1, 0, n, n}, []int{actual[0].Root, actual[0].Tip, len(actual[0].Segments), len(actual[0].Path)})
}

func TestEverySessionIsInOneConversation(t *testing.T) {
	id := rapid.SampledFrom([]string{"", "a", "b", "c", "d", "e"})
	session := rapid.Custom(func(t *rapid.T) Session {
		s := newSegment(id.Draw(t, "id"), id.Draw(t, "parent"), rapid.SampledFrom([]float64{missing, 1, 2}).Draw(t, "at"))
		s.SessionSource = rapid.SampledFrom([]string{"", "", "fork"}).Draw(t, "source")
		return s
	})
	rapid.Check(t, func(t *rapid.T) {
		sessions := rapid.SliceOfN(session, 1, 10).Draw(t, "sessions")
		seen := make([]int, len(sessions))
		for _, c := range classifySessions(sessions...) {
			for _, row := range c.Segments {
				seen[row]++
			}
			require.Equal(t, []int{c.Root, c.Tip}, []int{c.Path[0], c.Path[len(c.Path)-1]})
			for i, row := range c.Path[1:] {
				require.Equal(t, sessions[c.Path[i]].ID, sessions[row].ParentID)
				require.NotEqual(t, "fork", sessions[row].SessionSource)
			}
		}
		require.Equal(t, slices.Repeat([]int{1}, len(sessions)), seen)
	})
}

func TestTitle(t *testing.T) {
	texts := []string{"", " \n", "Find\nthe bug\n\n[Attached files: a.txt]", "later"}
	for _, tc := range []struct {
		session  Session
		expected string
	}{
		{Session{Title: "Mine", StoreTitle: "Newer", UserTexts: texts}, "Mine"},
		{Session{Title: "Hermes WebUI #8", StoreTitle: " Newer "}, "Newer"},
		{Session{Title: " Hermes  WebUI", StoreTitle: "Newer"}, "Newer"},
		{Session{StoreTitle: "Newer"}, "Newer"},
		{Session{Title: "Hermes WebUI #8", StoreTitle: " ", UserTexts: texts}, "Hermes WebUI #8"},
		{Session{Title: "Hermes WebUI #8 notes", StoreTitle: "Newer"}, "Hermes WebUI #8 notes"},
		{Session{Title: "Hermes WebUI #", StoreTitle: "Newer"}, "Hermes WebUI #"},
		{Session{Title: "Subagent Session", UserTexts: texts}, "Find the bug"},
		{Session{Title: "Subagent Session", StoreTitle: "Named", UserTexts: texts}, "Named"},
		{Session{Title: "Subagent Session", UserTexts: texts[:2]}, "Subagent Session"},
		{Session{Title: "Subagent Session", UserTexts: []string{strings.Repeat("界", 65)}}, strings.Repeat("界", 64)},
	} {
		assert.Equal(t, tc.expected, classifySessions(tc.session)[0].Title)
	}
}

func TestTitleAndSourceOfAChain(t *testing.T) {
	for _, tc := range []struct{ root, tip, source, expected string }{
		{"First", "Last", "cli", "First"},
		{"Hermes WebUI #1", "Last", "cli", "Last"},
		{"Hermes WebUI #1", "Hermes WebUI #2", "cli", "Hermes WebUI #1"},
		{"", "Hermes WebUI #2", "cli", "Hermes WebUI #2"},
		{"First", "Last", "tui", "Last"},
		{"First", "", "tui", "First"},
	} {
		root, tip := newSegment("a", "", missing), newSegment("b", "a", missing)
		root.Title, tip.Title, tip.Source, tip.StoreSource = tc.root, tc.tip, "stale", tc.source
		actual := classifySessions(root, tip)[0]
		assert.Equal(t, []string{tc.expected, tc.source}, []string{actual.Title, actual.Source})
	}
}

func TestStitch(t *testing.T) {
	m := func(session string, id, at float64) Message {
		return Message{SessionID: session, ID: id, Timestamp: at}
	}
	for name, tc := range map[string]struct {
		messages []Message
		expected []int
	}{
		"by id, across segments": {[]Message{m("a", 10, 1), m("b", 9, 2), m("a", 2, 3)}, []int{2, 1, 0}},
		"by time without ids":    {[]Message{m("a", 1, 9), m("b", missing, 2), m("a", missing, 2)}, []int{2, 1, 0}},
		"by segment without any": {[]Message{m("b", missing, 1), m("a", missing, 9), m("a", missing, missing)}, []int{1, 2, 0}},
		"a child's rows stay out": {
			[]Message{m("child", missing, missing), m("a", 2, missing), m("b", 1, missing), m("", 3, missing)}, []int{2, 1},
		},
		"compacted rows stay out":    {[]Message{{SessionID: "a", Inactive: true}, m("b", missing, missing)}, []int{1}},
		"a repeated page shows once": {[]Message{m("a", 1, missing), m("b", 1, missing), m("a", 1, missing)}, []int{0, 1}},
	} {
		assert.Equal(t, tc.expected, (&StitchRequest{Path: []string{"a", "b"}, Messages: tc.messages}).StitchMessages().Rows, name)
	}
}
