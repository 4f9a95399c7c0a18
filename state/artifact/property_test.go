package artifact_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/turnkeep/turnkeep/state/artifact"
)

var (
	anyID       = rapid.SampledFrom(lines{"", "1", "2"})
	anyPath     = rapid.SampledFrom(lines{"a", "./a", "/w/app/a", "b", "c", "../c", "dist/d"})
	anyOutcome  = rapid.SampledFrom(lines{writeResult, writeResult, errorResult, `{"success": false, "files_modified": ["a -> b"]}`, formatDiff("b")})
	anyPosition = rapid.Custom(func(t *rapid.T) artifact.Position {
		return artifact.Position{Row: rapid.IntRange(0, 24).Draw(t, "row"), Part: rapid.SampledFrom([]int{0, 0, 0, 1, 2}).Draw(t, "part")}
	})
	anyCall = rapid.Custom(func(t *rapid.T) artifact.Call {
		id, path, to := anyID.Draw(t, "id"), anyPath.Draw(t, "path"), anyPath.Draw(t, "to")
		c := rapid.SampledFrom([]artifact.Call{
			newWriteCall(id, path), newPatchCall(id, "*** Move File: "+path+" -> "+to), newPatchCall(id, "*** Delete File: "+path), newShellCall(id),
			newDryRunCall(id, path), newReadCall(id),
		}).Draw(t, "call")
		if rapid.Bool().Draw(t, "done") {
			c.Result = anyOutcome.Draw(t, "outcome")
		}
		return c
	})
	anyRow = rapid.Custom(func(t *rapid.T) artifact.Row {
		return rapid.SampledFrom(rows{
			newCallRow(rapid.SliceOfN(anyCall, 1, 3).Draw(t, "calls")...),
			newResultRow(anyID.Draw(t, "id"), anyOutcome.Draw(t, "outcome")),
			{IsResult: true, Calls: rapid.SliceOfN(anyCall, 2, 2).Draw(t, "results")},
			newTextRow("text"),
			newTextRow(formatDiff(anyPath.Draw(t, "path"))),
		}).Draw(t, "kind")
	})
)

// Whatever was done to an index, it lists what a new one does when given the same rows in order.
// A host that applies only TakeChanges has that list too.
func TestTheListDependsOnlyOnTheRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var x artifact.Index
		var dir string
		current := map[artifact.Position]artifact.Row{}
		host := map[string]artifact.Item{}
		put := func(t *rapid.T) {
			for range rapid.IntRange(1, 4).Draw(t, "count") {
				position, row := anyPosition.Draw(t, "place"), anyRow.Draw(t, "row")
				x.PutRow(position, row)
				current[position] = row
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"put": put, "put again": put,
			"remove": func(t *rapid.T) {
				position := anyPosition.Draw(t, "place")
				x.RemoveRow(position)
				delete(current, position)
			},
			"truncate": func(t *rapid.T) {
				from := 24 - rapid.IntRange(0, 24).Draw(t, "rows")
				x.TruncateRows(from)
				maps.DeleteFunc(current, func(p artifact.Position, _ artifact.Row) bool { return p.Part == 0 && p.Row >= from })
			},
			"workspace": func(t *rapid.T) {
				dir = rapid.SampledFrom(lines{"", "/w/app", "/w"}).Draw(t, "dir")
				x.SetWorkspace(dir)
			},
			"items": func(t *rapid.T) { require.Equal(t, computeItems(dir, current), x.ListItems()) },
			"changes": func(t *rapid.T) {
				items, removed := x.TakeChanges()
				for _, item := range items {
					require.NotEqual(t, host[item.Path], item)
					item.Rows = slices.Clone(item.Rows)
					host[item.Path] = item
				}
				for _, path := range removed {
					require.Contains(t, host, path)
					delete(host, path)
				}
				require.ElementsMatch(t, computeItems(dir, current), slices.Collect(maps.Values(host)))
			},
		})
	})
}

func computeItems(dir string, current map[artifact.Position]artifact.Row) []artifact.Item {
	var x artifact.Index
	x.SetWorkspace(dir)
	for _, position := range slices.SortedFunc(maps.Keys(current), func(a, b artifact.Position) int {
		return slices.Compare([]int{a.Row, a.Part}, []int{b.Row, b.Part})
	}) {
		x.PutRow(position, current[position])
	}
	return x.ListItems()
}

func TestALongHistoryInAnyOrder(t *testing.T) {
	all := generateHistory(600, 40, pathFirst, jsonOutput)
	expected := newIndex(all...).ListItems()
	require.Len(t, expected, 40)
	rapid.Check(t, func(t *rapid.T) {
		x := newIndex()
		order := make([]int, len(all))
		for i := range order {
			order[i] = i
		}
		for page := range slices.Chunk(rapid.Permutation(order).Draw(t, "order"), rapid.IntRange(1, 100).Draw(t, "page")) {
			for _, i := range page {
				x.PutRow(newPosition(i), all[i])
			}
			x.TakeChanges()
		}
		require.Equal(t, expected, x.ListItems())
	})
}
