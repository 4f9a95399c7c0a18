package lineage

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// ids numbers the ids of one test case, as the bridge does.
type ids []string

func (known *ids) getNumber(id string) int {
	if !slices.Contains(*known, id) {
		*known = append(*known, id)
	}
	return slices.Index(*known, id)
}

// parseRows reads rows such as "a; b parent=a child".
func parseRows(text string) (rows []Row, traits []Traits, known ids) {
	known = ids{""}
	for line := range strings.SplitSeq(text, ";") {
		r, t := Row{Traits: len(traits)}, Traits{}
		links := map[string]*int{
			"parent": &r.ParentID, "root": &r.RootID, "tip": &r.TipID, "parentRoot": &r.ParentRootID,
			"parentTip": &r.ParentTipID, "id": &r.ID,
		}
		texts := map[string]*string{"source": &t.SessionSource, "raw": &t.RawSource}
		numbers := map[string]*float64{"count": &r.SegmentCount, "at": &r.ActiveAt}
		flags := map[string]*bool{
			"child": &t.Child, "cross": &t.CrossSource, "snapshot": &t.Snapshot,
			"cli": &t.CLI, "pinned": &t.Pinned, "archived": &t.Archived,
		}
		words := strings.Fields(line)
		r.ID = known.getNumber(words[0])
		for _, word := range words[1:] {
			switch name, value, _ := strings.Cut(word, "="); {
			case links[name] != nil:
				*links[name] = known.getNumber(value)
			case texts[name] != nil:
				*texts[name] = value
			case numbers[name] != nil:
				*numbers[name], _ = strconv.ParseFloat(value, 64)
			default:
				*flags[name] = true
			}
		}
		rows, traits = append(rows, r), append(traits, t)
	}
	return rows, traits, known
}

// formatSidebar prints an entry as row{key: segments}(children, child<via)[marked], with ? after an orphan.
func formatSidebar(text string, r SidebarRequest) string {
	var known ids
	r.Rows, r.Traits, known = parseRows(text)
	named := func(rows []int) string {
		var names []string
		for _, i := range rows {
			names = append(names, known[r.Rows[i].ID])
		}
		return strings.Join(names, " ")
	}
	var lines []string
	for _, entry := range r.BuildSidebar().Entries {
		line := known[r.Rows[entry.Row].ID]
		if entry.Orphan {
			line += "?"
		}
		if entry.Chain != nil {
			line += fmt.Sprintf("{%s: %s}", known[entry.Chain.Key], named(entry.Chain.Segments))
		}
		if family := entry.Family; family != nil {
			var children []string
			var shown []int
			for _, child := range family.Children {
				name := known[r.Rows[child.Row].ID]
				if child.Via != None {
					name += "<" + known[r.Rows[child.Via].ID]
				}
				children, shown = append(children, name), append(shown, child.Row)
			}
			line += "(" + strings.Join(children, " ") + ")"
			if !slices.Equal(shown, family.Marked) {
				line += "[" + named(family.Marked) + "]"
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, ", ")
}

func TestCollapse(t *testing.T) {
	for name, tc := range map[string][2]string{
		"plain rows come first":       {"b root=a; x; c root=a; y root=z", "x, b{a: b c}, y"},
		"more segments win":           {"b root=a count=2 at=9; c root=a count=3 snapshot", "c{a: c b}"},
		"then a live row":             {"b root=a snapshot at=9; c root=a; d root=a snapshot", "c{a: c b d}"},
		"then the newer":              {"b root=a at=1; c root=a at=2", "c{a: c b}"},
		"the declared tip beats all":  {"b root=a count=3 tip=c parentTip=b; c root=a", "c{a: b c}"},
		"another chain's tip is not":  {"b root=a tip=e; c root=a; d root=z; e root=z", "b{a: b c}, d{z: d e}"},
		"or the parent's tip":         {"b root=a count=3 parentTip=c; c root=a", "c{a: b c}"},
		"snapshots link a chain":      {"c parent=b; b parent=a snapshot; a snapshot", "c{a: c b a}"},
		"a snapshot's live parent":    {"a root=a; b parent=a snapshot", "a{a: a b}"},
		"two live rows end the walk":  {"a root=a; b parent=a root=b; c parent=b snapshot", "a, b{b: b c}"},
		"a fork ends the walk":        {"f source=fork snapshot; b parent=f snapshot; c parent=b", "f, c{b: c b}"},
		"a child ends the walk":       {"k parent=x child snapshot; b parent=k snapshot; c parent=b", "k, c{b: c b}"},
		"an absent parent is shared":  {"b parent=a; c parent=a", "b{a: b c}"},
		"a listed parent is not":      {"a; b parent=a; c parent=a", "a, b, c"},
		"forks and children stay out": {"b root=a; f root=a source=fork; k root=a parent=b child", "f, k, b"},
		"a child needs a parent":      {"b root=a; k root=a child", "b{a: b k}"},
		"a row with no id stays out":  {"b root=a; x id= root=a", ", b"},
		"a cycle is one row":          {"a parent=b snapshot; b parent=a snapshot", "a{a: a b}"},
	} {
		assert.Equal(t, tc[1], formatSidebar(tc[0], SidebarRequest{Flat: true}), name)
	}
}

func TestNesting(t *testing.T) {
	for name, tc := range map[string]struct {
		rows     string
		hidden   int
		expected string
	}{
		"a compressed chat and its fork": {"a snapshot; a2 parent=a; f parent=a2 source=fork", 0, "a2{a: a2 a}(f)"},
		"pinned fork":                    {"a; f parent=a source=fork pinned; k parent=a child pinned", 0, "a(k), f"},
		"fork of an unlisted parent":     {"f parent=x source=fork; k parent=x child", 0, "f, k?"},
		"shallowest first":               {"g parent=k child; k parent=a child; a; j parent=a child", 0, "a(k j g<k)"},
		"by an earlier segment":          {"b root=a; c root=a; k parent=c child", 0, "b{a: b c}(k<c)"},
		"by the parent's tip":            {"r; t; k parent=x parentTip=t parentRoot=r child", 0, "r, t(k)"},
		"by the parent's root":           {"t root=r; u root=x; k parent=x parentRoot=r child", 0, "t(k), u"},
		"by a chain's key":               {"b root=a; c root=a; k parent=a child", 0, "b{a: b c}(k)"},
		"by its own root":                {"t root=r; u root=x; k parent=x root=r child", 0, "t(k), u"},
		"by a shared absent parent":      {"t parent=x; k parent=x child", 0, "t(k)"},
		"a root before its tip":          {"t root=r; r; k parent=x parentRoot=r child", 0, "r(k), t"},
		"a tip before its root":          {"t parent=r; r; k parent=x parentRoot=r child", 0, "t(k), r"},
		"a fork is its own root":         {"f parent=y source=fork; k parent=x parentRoot=f child", 0, "f(k)"},
		"a continuation is no root":      {"t root=r; u parent=y; k parent=x root=u parentRoot=t child", 0, "t, u, k?"},
		"orphans do not nest":            {"k parent=x child; g parent=k child", 0, "k?, g?"},
		"cycle":                          {"a parent=b child; b parent=a child", 0, "a?, b?"},
		"parentless, another source":     {"k parent=x child cross; f parent=p source=fork cross; p", 1, "f?"},
		"under a hidden archived row":    {"g parent=k child; k parent=p child; p archived", 1, ""},
		"under a hidden live row":        {"k parent=p child; p", 1, "k?"},
		"hidden rows lift marks":         {"a; g parent=k child; k parent=a child", 1, "a(g<k)[k g]"},
		"an archived link":               {"a; f parent=b source=fork; b parent=a archived", 1, "a(f<b)[b f]"},
		"what is no link":                {"a; b parent=a archived pinned; c parent=a; k parent=x child", 3, "a"},
		"hidden rows join no chain":      {"b parent=a snapshot; c parent=a; d parent=a; a snapshot", 1, "b, c{a: c d}"},
		"a repeated id nests once":       {"a; k parent=a child; k parent=a child; x id= parent=a child", 0, "a(k)"},
		"more hidden than rows":          {"a", 5, ""},
		"negative hidden":                {"a", -1, "a"},
	} {
		assert.Equal(t, tc.expected, formatSidebar(tc.rows, SidebarRequest{Hidden: tc.hidden}), name)
	}
	assert.Equal(t, "k?", formatSidebar("k parent=p child; p archived", SidebarRequest{Hidden: 1, ShowArchived: true}))
}

func TestChildFromAnotherSourceLeavesAnExternalParent(t *testing.T) {
	check := func(parent, child, expected string) {
		t.Helper()
		assert.Equal(t, expected, formatSidebar("p "+parent+"; k parent=p child "+child, SidebarRequest{}), parent)
	}
	for _, parent := range []string{"cli", "source=messaging", "raw=cron", "source=other raw=Telegram"} {
		check(parent, "cross", "p, k?")
		check(parent, "", "p(k)")
	}
	for _, parent := range []string{"", "source=WebUI raw=cron", "raw=subagent", "source=other", "source=fork"} {
		check(parent, "cross", "p(k)")
	}
}

func TestResolve(t *testing.T) {
	for name, tc := range map[string][3]string{
		"a visible row is itself":     {"t root=a; a root=z", "a", "a"},
		"an unlisted root":            {"x; t root=a", "a", "t"},
		"an unlisted middle segment":  {"t root=a parent=m", "m", "t"},
		"a listed segment":            {"x root=y; z root=y; t root=a; m root=a", "m", "t"},
		"a chain's key":               {"b parent=a; c parent=a", "a", "b"},
		"a bare parent is not enough": {"f parent=a source=fork count=2; s parent=a snapshot; r root=r parent=a", "a", ""},
		"a child is no candidate":     {"k parent=p root=a child", "a", ""},
		"nor visible":                 {"k parent=p child; t root=k", "k", "t"},
		"more segments win":           {"t root=a parent=m count=3; u root=b parent=m at=9; v root=b", "m", "t"},
		"listed segments count too":   {"t root=a parent=m count=1 at=9; u root=b parent=m; v root=b", "m", "u"},
		"the first of equals":         {"t root=a parent=m; u root=b parent=m", "m", "t"},
		"a row needs an id":           {"x id= root=a; t root=a", "a", "t"},
		"no id":                       {"a", "", ""},
	} {
		rows, traits, known := parseRows(tc[0])
		actual := ""
		if row := (&ResolveRequest{Rows: rows, Traits: traits, ID: known.getNumber(tc[1])}).ResolveID().Row; row != None {
			actual = known[rows[row].ID]
		}
		assert.Equal(t, tc[2], actual, name)
	}
}

func TestAnIDTooHighToHaveBeenCountedLinksNothing(t *testing.T) {
	// The numbers come from the host, so none may reach past a table or size one.
	for id := 14; id < 100; id++ {
		rows := []Row{{ID: id}, {ID: 1, ParentID: id}}
		assert.Equal(t, []int{None, None}, newList(rows, nil).parents, id)
	}
}

func TestSummarizeFamilies(t *testing.T) {
	asks := func(kind string, count float64) Markers { return Markers{AttentionKind: kind, AttentionCount: count} }
	assert.Equal(t, []MarkerSummary{
		{Streaming: true, Unread: true, LatestAt: 7, Attention: None},
		{Attention: None},
		{Attention: 2},
		{Attention: 1},
		{Attention: 1},
	}, (&MarkersRequest{Families: [][]Markers{
		{{Streaming: true, ActiveAt: 3}, {Unread: true, ActiveAt: 7}, {ActiveAt: 5}, {ActiveAt: math.NaN()}},
		{asks("", 1), asks("approval", 0), asks("approval", math.NaN())},
		{asks("other", 9), asks("clarify", 5), asks("approval", 1), asks("clarify", 9)},
		{asks("other", 9), asks("clarify", 1)},
		{asks("clarify", 1), asks("clarify", 2), asks("clarify", 2)},
	}}).SummarizeFamilies().Families)
}

func newChain(n int, link Traits) *SidebarRequest {
	rows := make([]Row, n)
	for i := range rows {
		rows[i].ID, rows[i].ParentID = i+1, i+2
	}
	rows[n-1].ParentID = 0
	return &SidebarRequest{Rows: rows, Traits: []Traits{link}}
}

func TestSidebarTenThousandDeep(t *testing.T) {
	const n = 10_000
	chain := newChain(n, Traits{Snapshot: true}).BuildSidebar().Entries
	require.Len(t, chain, 1)
	assert.Len(t, chain[0].Chain.Segments, n)
	family := newChain(n, Traits{Child: true}).BuildSidebar().Entries
	require.Len(t, family, 1)
	assert.Len(t, family[0].Family.Children, n-1)
}

func TestSidebarLosesNoLiveRow(t *testing.T) {
	id := rapid.SampledFrom([]int{0, 1, 2, 3, 4, 5, 9, -1, 1 << 50})
	rapid.Check(t, func(t *rapid.T) {
		rows := make([]Row, rapid.IntRange(1, 8).Draw(t, "n"))
		traits := make([]Traits, len(rows))
		for i := range rows {
			rows[i] = Row{ID: i + 1, ParentID: id.Draw(t, "parent"), RootID: id.Draw(t, "root"), Traits: id.Draw(t, "traits")}
			traits[i] = Traits{
				Child: rapid.Bool().Draw(t, "child"), Snapshot: rapid.Bool().Draw(t, "snapshot"),
				SessionSource: rapid.SampledFrom([]string{"", "fork"}).Draw(t, "source"),
			}
		}
		seen := make([]int, len(rows))
		for _, entry := range (&SidebarRequest{Rows: rows, Traits: traits}).BuildSidebar().Entries {
			held := []int{entry.Row}
			if entry.Chain != nil {
				held = entry.Chain.Segments
			}
			if entry.Family != nil {
				held = slices.Concat(held, entry.Family.Marked)
			}
			for _, row := range held {
				seen[row]++
			}
		}
		require.Equal(t, slices.Repeat([]int{1}, len(rows)), seen)
	})
}

func BenchmarkSidebar(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		for name, link := range map[string]Traits{"chain": {Snapshot: true}, "family": {Child: true}} {
			request := newChain(n, link)
			b.Run(name+"/"+strconv.Itoa(n), func(b *testing.B) {
				for b.Loop() {
					request.BuildSidebar()
				}
			})
		}
	}
}
