package artifact_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/artifact"
)

type testCases map[string]struct {
	rows     rows
	expected lines
}

// runCases puts each case's rows all at once, then one at a time from each end.
func (cases testCases) runCases(t *testing.T) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, c.expected, formatItems(newIndex(c.rows...).ListItems()))
			forwards, backwards := newIndex(), newIndex()
			for i := range c.rows {
				forwards.PutRow(newPosition(i), c.rows[i])
				forwards.TakeChanges()
				backwards.PutRow(newPosition(len(c.rows)-1-i), c.rows[len(c.rows)-1-i])
				backwards.TakeChanges()
			}
			assert.Equal(t, c.expected, formatItems(forwards.ListItems()), "forwards")
			assert.Equal(t, c.expected, formatItems(backwards.ListItems()), "backwards")
		})
	}
}

func TestEvidence(t *testing.T) {
	testCases{
		"prose":                     {rows{newTextRow("I edited package.json\n--- a/x\n+++ b/x")}, nil},
		"another tool's path":       {rows{newCallRow(newShellCall("1")), newResultRow("1", "ok"), newFinishedRow(newShellCall("2"), "ok")}, nil},
		"another tool's file list":  {rows{newCallRow(newShellCall("1"), newShellCall("2")), newResultRow("1", `{"files_modified": ["a"]}`)}, nil},
		"a fence in text":           {rows{newTextRow("See:\n" + formatDiff("a"))}, lines{"a changed [0] open"}},
		"a fence in a result row":   {rows{newResultRow("1", formatDiff("a"))}, lines{"a changed [0] open"}},
		"a fence in a call":         {rows{newFinishedRow(newShellCall("1"), formatDiff("a"))}, lines{"a changed [0] open"}},
		"a fence in a failed row":   {rows{newResultRow("1", "Error:\n"+formatDiff("a"))}, nil},
		"a fence in a failed call":  {rows{newFinishedRow(newShellCall("1"), "Error:\n"+formatDiff("a"))}, nil},
		"a call with no arguments":  {rows{newCallRow(artifact.Call{Name: "patch"}), newResultRow("", `{"files_created": ["/w/app/a"]}`)}, lines{"a changed [0] open"}},
		"a call that names nothing": {rows{newFinishedRow(artifact.Call{Name: "patch", Args: "{"}, writeResult)}, nil},
		"every file of a patch": {
			rows{newCallRow(newPatchCall("1", "*** Add File: c\n+x\n*** Delete File: b\n*** Update File: a\n-x")), newResultRow("1", `{"success": true}`)},
			lines{"c changed [0] open", "b deleted [0]", "a changed [0] open"},
		},
	}.runCases(t)
}

func TestResultsThatChangedNothing(t *testing.T) {
	diff := formatDiff("a")
	editCall := artifact.Call{ID: "2", Name: "refactor"}
	testCases{
		"a dry run":                 {rows{newCallRow(newDryRunCall("1", "a")), newResultRow("1", diff)}, nil},
		"a dry run with its result": {rows{newFinishedRow(newDryRunCall("1", "a"), diff)}, nil},
		"a dry run's file list":     {rows{newCallRow(newDryRunCall("1", "a")), newResultRow("1", `{"files_modified": ["a"]}`)}, nil},
		"a file that shows a diff":  {rows{newCallRow(newReadCall("1")), newTextRow("text"), newResultRow("1", diff)}, nil},
		"a read with its result":    {rows{newFinishedRow(newReadCall("1"), diff)}, nil},
		"by id": {
			rows{newCallRow(newDryRunCall("1", "a"), editCall), newResultRow("2", formatDiff("b")), newResultRow("1", diff)},
			lines{"b changed [1] open"},
		},
		"in order": {
			rows{newCallRow(editCall, newDryRunCall("1", "a")), newResultRow("", formatDiff("b")), newResultRow("", diff)},
			lines{"b changed [1] open"},
		},
		"an id that a later call uses": {
			rows{newCallRow(newReadCall("2")), newResultRow("2", diff), newCallRow(editCall), newResultRow("2", diff)},
			lines{"a changed [3] open"},
		},
	}.runCases(t)
}

func TestSpellings(t *testing.T) {
	testCases{
		"one entry": {
			rows{newWrittenRow("src/a.css"), newWrittenRow("./src/a.css"), newWrittenRow("/w/app/src/a.css"), newWrittenRow(`..\app\src\a.css`), newTextRow(formatDiff("src/a.css"))},
			lines{"src/a.css changed [0 1 2 3 4] open"},
		},
		"any name": {rows{newWrittenRow("Makefile"), newWrittenRow("資料/メモ"), newWrittenRow("a (1)")}, lines{
			"Makefile changed [0] open", "資料/メモ changed [1] open", "a (1) changed [2] open",
		}},
		"not listed": {rows{newWrittenRow("/dev/null"), newWrittenRow("node_modules/a.js"), newWrittenRow("/w/app")}, nil},
		"outside":    {rows{newWrittenRow("/w/app/a.md"), newWrittenRow("/w/shared/b.md")}, lines{"a.md changed [0] open", "/w/shared/b.md changed [1] outside"}},
		"the tool says where": {
			rows{newCallRow(newWriteCall("1", "a")), newResultRow("1", `{"bytes_written": 2, "files_modified": ["/w/app/sub/a"]}`)},
			lines{"sub/a changed [0] open"},
		},
	}.runCases(t)
}

func TestTheResultDecides(t *testing.T) {
	flagged := newWriteCall("1", "a")
	flagged.Failed = true
	withResult := newWriteCall("1", "a")
	withResult.Result = errorResult
	remove := newPatchCall("", "*** Delete File: a")
	testCases{
		"waiting": {rows{newCallRow(newWriteCall("1", "a"))}, lines{"a pending [0]"}},
		"refusal": {
			rows{newCallRow(newWriteCall("1", "n.txt")), newResultRow("1", errorResult), newCallRow(newWriteCall("2", "m.txt")), newResultRow("2", writeResult)},
			lines{"n.txt failed [0]", "m.txt changed [2] open"},
		},
		"flagged row":             {rows{newCallRow(newWriteCall("1", "a")), {IsResult: true, ResultOf: "1", Failed: true}}, lines{"a failed [0]"}},
		"flagged call":            {rows{newCallRow(flagged)}, lines{"a failed [0]"}},
		"call with a result":      {rows{newCallRow(withResult)}, lines{"a failed [0]"}},
		"failure after a change":  {rows{newWrittenRow("a"), newFinishedRow(newWriteCall("", "a"), errorResult)}, lines{"a changed [0 1] open"}},
		"change after a failure":  {rows{newFinishedRow(newWriteCall("", "a"), errorResult), newWrittenRow("a")}, lines{"a changed [0 1] open"}},
		"waiting after a change":  {rows{newWrittenRow("a"), newCallRow(newWriteCall("1", "a"))}, lines{"a pending [0 1] open"}},
		"deleted":                 {rows{newWrittenRow("a"), newFinishedRow(remove, "")}, lines{"a deleted [0 1]"}},
		"failed deletion":         {rows{newWrittenRow("a"), newFinishedRow(remove, errorResult)}, lines{"a changed [0 1] open"}},
		"failure after deletion":  {rows{newFinishedRow(remove, ""), newFinishedRow(newWriteCall("", "a"), errorResult)}, lines{"a deleted [0 1]"}},
		"written after deletion":  {rows{newFinishedRow(remove, ""), newWrittenRow("a")}, lines{"a changed [0 1] open"}},
		"twice in one row":        {rows{newCallRow(newWriteCall("1", "a"), newWriteCall("2", "a")), newResultRow("1", writeResult)}, lines{"a pending [0] open"}},
		"no result was stored":    {rows{newCallRow(newWriteCall("1", "a")), newTextRow("Done.")}, lines{"a changed [0] open"}},
		"others' results so far":  {rows{newCallRow(newWriteCall("1", "a"), newShellCall("2")), newResultRow("2", errorResult)}, lines{"a pending [0]"}},
		"open beside a done call": {rows{newCallRow(newWriteCall("2", "b"), withResult), newResultRow("2", writeResult)}, lines{"b changed [0] open", "a failed [0]"}},
		"a patch applied in part": {
			rows{newCallRow(newPatchCall("1", "*** Add File: a\n*** Add File: b")), newResultRow("1", `{"success": false, "files_created": ["/w/app/b"], "error": "x"}`)},
			lines{"a failed [0]", "b changed [0] open"},
		},
	}.runCases(t)
}

func TestMoves(t *testing.T) {
	move := newPatchCall("1", "*** Move File: a -> b")
	testCases{
		"takes the entry along": {rows{newWrittenRow("a"), newWrittenRow("c"), newMovedRow("a", "b")}, lines{"b changed [0 2] open", "c changed [1] open"}},
		"from an unlisted file": {rows{newMovedRow("a", "b")}, lines{"b changed [0] open"}},
		"there and back":        {rows{newWrittenRow("a"), newMovedRow("a", "b"), newMovedRow("b", "c"), newMovedRow("c", "a")}, lines{"a changed [0 1 2 3] open"}},
		"onto itself":           {rows{newWrittenRow("a"), newMovedRow("a", "./a")}, lines{"a changed [0 1] open"}},
		"onto a listed file":    {rows{newWrittenRow("b"), newWrittenRow("a"), newMovedRow("a", "b")}, lines{"b changed [1 2] open"}},
		"shown twice":           {rows{newWrittenRow("a"), newMovedRow("a", "b"), newMovedRow("a", "b")}, lines{"b changed [0 1 2] open"}},
		"frees the old name":    {rows{newWrittenRow("a"), newMovedRow("a", "b"), newWrittenRow("a")}, lines{"b changed [0 1] open", "a changed [2] open"}},
		"to an ignored folder":  {rows{newWrittenRow("a"), newMovedRow("a", "dist/a")}, nil},
		"waiting":               {rows{newWrittenRow("a"), newCallRow(move)}, lines{"a pending [0 1] open", "b pending [1]"}},
		"failed":                {rows{newWrittenRow("a"), newFinishedRow(move, errorResult)}, lines{"a changed [0 1] open", "b failed [1]"}},
	}.runCases(t)
}

func TestPairing(t *testing.T) {
	a, b := newWriteCall("1", "a"), newWriteCall("2", "b")
	aFailed := lines{"a failed [0]", "b changed [0] open"}
	aChanged := lines{"a changed [0] open"}
	after := func(filler artifact.Row, count int) rows {
		return slices.Concat(rows{newCallRow(a)}, slices.Repeat(rows{filler}, count), rows{newResultRow("1", errorResult)})
	}
	testCases{
		"by id":                 {rows{newCallRow(a, b), newResultRow("2", writeResult), newResultRow("1", errorResult)}, aFailed},
		"results without ids":   {rows{newCallRow(a, b), newResultRow("", errorResult), newResultRow("", writeResult)}, aFailed},
		"calls without ids":     {rows{newCallRow(newWriteCall("", "a"), newWriteCall("", "b")), newResultRow("8", errorResult), newResultRow("9", writeResult)}, aFailed},
		"id before position":    {rows{newCallRow(newWriteCall("", "a"), b), newResultRow("2", writeResult), newResultRow("", errorResult)}, aFailed},
		"one id twice in a row": {rows{newCallRow(a, newWriteCall("1", "b")), newResultRow("1", errorResult), newResultRow("1", writeResult)}, aFailed},
		"other tools in order":  {rows{newCallRow(newShellCall(""), newWriteCall("", "a")), newResultRow("", errorResult), newResultRow("", writeResult)}, aChanged},
		"a second result":       {rows{newCallRow(a), newResultRow("1", writeResult), newResultRow("1", errorResult)}, aChanged},
		"past later calls":      {rows{newCallRow(a), newCallRow(newShellCall("2")), newCallRow(newShellCall("3"), newShellCall("4")), newResultRow("1", errorResult)}, lines{"a failed [0]"}},
		"past a done call":      {rows{newCallRow(a), newFinishedRow(newShellCall("1"), ""), newResultRow("", errorResult)}, lines{"a failed [0]"}},
		"id taken by a call":    {rows{newCallRow(a), newCallRow(newShellCall("1")), newResultRow("1", errorResult)}, aChanged},
		"id taken among calls":  {rows{newCallRow(a), newCallRow(newShellCall("2"), newShellCall("1")), newResultRow("1", errorResult)}, aChanged},
		"overtaken by a call":   {rows{newCallRow(a), newCallRow(newShellCall("2")), newResultRow("", errorResult)}, aChanged},
		"overtaken by calls":    {rows{newCallRow(a), newCallRow(newShellCall("2"), newShellCall("3")), newResultRow("", errorResult)}, aChanged},
		"id reused each turn":   {rows{newCallRow(a), newResultRow("1", errorResult), newCallRow(newWriteCall("1", "b")), newResultRow("1", writeResult)}, lines{"a failed [0]", "b changed [2] open"}},
		"after 7 other rows":    {after(newTextRow("hm"), 7), lines{"a failed [0]"}},
		"after 8 other rows":    {after(newTextRow("hm"), 8), aChanged},
		"after 255 results":     {after(newResultRow("2", ""), 255), lines{"a failed [0]"}},
		"after 256 results":     {after(newResultRow("2", ""), 256), lines{"a pending [0]"}},
	}.runCases(t)
}

func TestNoCapOnTheCount(t *testing.T) {
	var all rows
	var expected lines
	for i := range 1000 {
		all = append(all, newWrittenRow(fmt.Sprint("f", i)))
		expected = append(expected, fmt.Sprintf("f%d changed [%d] open", i, i))
	}
	testCases{"1000 files": {all, expected}}.runCases(t)
}

func TestSourceIsTheFirstTouch(t *testing.T) {
	prefixed := newWriteCall("", "b")
	prefixed.Name = "functions.edit_file"
	items := newIndex(newTextRow(formatDiff("a")), newWrittenRow("a"), newCallRow(prefixed), newMovedRow("b", "c")).ListItems()
	require.Len(t, items, 2)
	assert.Equal(t, lines{"diff", "edit_file"}, lines{items[0].Source, items[1].Source})
}
