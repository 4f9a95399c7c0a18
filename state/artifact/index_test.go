package artifact_test

import (
	"fmt"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/artifact"
)

func TestChangesHoldsOnlyWhatDiffers(t *testing.T) {
	x := newIndex(newWrittenRow("a"), newCallRow(newWriteCall("1", "b")))
	require.Len(t, x.ListItems(), 2)
	assert.Equal(t, lines{"a changed [0] open", "b pending [1]"}, formatChanges(x))
	assert.Empty(t, formatChanges(x))
	assert.Zero(t, testing.AllocsPerRun(10, func() { x.TakeChanges() }))

	x.PutRow(newPosition(2), newResultRow("1", writeResult))
	assert.Equal(t, lines{"b changed [1] open"}, formatChanges(x))

	x.PutRow(newPosition(0), newWrittenRow("a"))
	x.PutRow(newPosition(3), newWrittenRow("c"))
	x.ListItems()
	x.RemoveRow(newPosition(3))
	x.RemoveRow(newPosition(-1))
	x.RemoveRow(newPosition(9))
	assert.Empty(t, formatChanges(x))

	x.PutRow(newPosition(3), newMovedRow("a", "c"))
	assert.Equal(t, lines{"c changed [0 3] open", "a gone"}, formatChanges(x))
	x.PutRow(newPosition(3), newTextRow("never mind"))
	assert.ElementsMatch(t, lines{"a changed [0] open", "c gone"}, formatChanges(x))
	x.RemoveRow(newPosition(2))
	x.RemoveRow(newPosition(3))
	assert.Equal(t, lines{"b pending [1]"}, formatChanges(x))
}

func TestAMiddleRowThatMovesIsAChange(t *testing.T) {
	x := newIndex(newWrittenRow("a"), newWrittenRow("a"), newTextRow(""), newWrittenRow("a"))
	x.TakeChanges()
	x.PutRow(newPosition(1), newTextRow(""))
	x.PutRow(newPosition(2), newWrittenRow("a"))
	assert.Equal(t, lines{"a changed [0 2 3] open"}, formatChanges(x))
}

func TestTruncateTakesStoredRowsOnly(t *testing.T) {
	x := newIndex(newWrittenRow("a"), newWrittenRow("b"), newWrittenRow("a"), newWrittenRow("c"))
	x.PutRow(artifact.Position{Row: 2, Part: 1}, newWrittenRow("live"))
	x.TakeChanges()
	x.TruncateRows(4)
	assert.Empty(t, formatChanges(x))
	x.TruncateRows(2)
	assert.ElementsMatch(t, lines{"a changed [0] open", "c gone"}, formatChanges(x))
	assert.Equal(t, lines{"a changed [0] open", "b changed [1] open", "live changed [2] open"}, formatItems(x.ListItems()))
}

func TestLivePiecesDoNotEndTheWait(t *testing.T) {
	var x artifact.Index
	x.PutRow(artifact.Position{Row: -1, Part: 1}, newCallRow(newWriteCall("1", "a")))
	x.PutRow(artifact.Position{Row: -1, Part: 2}, newTextRow("Working"))
	assert.Equal(t, lines{"a pending [0]"}, formatChanges(&x))
}

func TestAnOlderPageKeepsNewerEntries(t *testing.T) {
	x := newIndex()
	x.PutRow(newPosition(95), newWrittenRow("new.txt"))
	x.PutRow(newPosition(70), newResultRow("1", errorResult))
	assert.Equal(t, lines{"new.txt changed [95] open"}, formatChanges(x))
	x.PutRow(newPosition(5), newWrittenRow("old.txt"))
	x.PutRow(newPosition(69), newCallRow(newWriteCall("1", "edge.txt")))
	assert.Equal(t, lines{"old.txt changed [5] open", "edge.txt failed [69]"}, formatChanges(x))
}

func TestWorkspaceComesLateAndChanges(t *testing.T) {
	var x artifact.Index
	x.PutRow(newPosition(0), newWrittenRow("/w/app/a"))
	x.PutRow(newPosition(1), newWrittenRow("a"))
	assert.Equal(t, lines{"/w/app/a changed [0] outside", "a changed [1] open"}, formatChanges(&x))
	x.SetWorkspace("/w/app")
	assert.Equal(t, lines{"a changed [0 1] open", "/w/app/a gone"}, formatChanges(&x))
	x.SetWorkspace("/w")
	assert.ElementsMatch(t, lines{"app/a changed [0] open", "a changed [1] open"}, formatChanges(&x))
}

func TestRevisionFollowsTheFile(t *testing.T) {
	x := newIndex()
	revisionAfter := func(row int, r artifact.Row) int {
		x.PutRow(newPosition(row), r)
		items := x.ListItems()
		require.Len(t, items, 1)
		require.Equal(t, x.ResolvePath("./Makefile"), items[0].Path)
		return items[0].Revision
	}
	assert.Zero(t, revisionAfter(5, newCallRow(newWriteCall("1", "Makefile"))))
	first := revisionAfter(6, newResultRow("1", writeResult))
	assert.Positive(t, first)
	assert.Equal(t, first, revisionAfter(0, newWrittenRow("Makefile")), "an older page")
	assert.Equal(t, first, revisionAfter(7, newFinishedRow(newWriteCall("2", "Makefile"), errorResult)), "a failure")
	second := revisionAfter(8, newFinishedRow(newWriteCall("1", "/w/app/Makefile"), writeResult))
	assert.NotEqual(t, first, second, "the same id in a later row")
	assert.NotEqual(t, second, revisionAfter(8, newFinishedRow(newWriteCall("3", "Makefile"), writeResult)), "a retry in the same row")
}

func TestOrderIsExactInJavaScriptAndFollowsPositions(t *testing.T) {
	var x artifact.Index
	x.PutRow(artifact.Position{Row: -1, Part: 1}, newCallRow(newWriteCall("", "z"), newWriteCall("", "y")))
	x.PutRow(artifact.Position{Row: -1, Part: 9000}, newWrittenRow("x"))
	x.PutRow(artifact.Position{Row: -1, Part: 5000}, newWrittenRow("w"))
	x.PutRow(newPosition(100_000_000), newWrittenRow("v"))
	var orders lines
	for _, item := range x.ListItems() {
		orders = append(orders, fmt.Sprintf("%s %x", item.Path, item.Order))
	}
	assert.Equal(t, lines{"z 1000", "y 1001", "w fff000", "x fff000", "v 5f5e101000000"}, orders)

	many := newIndex(newCallRow(append(slices.Repeat([]artifact.Call{newWriteCall("", "a")}, 5000), newWriteCall("", "b"))...))
	assert.Equal(t, 0x1000fff, many.ListItems()[1].Order)
}

func TestNothingBorrowedIsKept(t *testing.T) {
	var buffers [][]byte
	lend := func(text string) string {
		buffer := []byte(text)
		buffers = append(buffers, buffer)
		return unsafe.String(unsafe.SliceData(buffer), len(buffer))
	}
	call := func(name, args, text string) artifact.Row {
		return newCallRow(artifact.Call{ID: lend("1"), Name: lend(name), Args: lend(args), Result: lend(text)})
	}
	var x artifact.Index
	x.SetWorkspace(lend("/w/"))
	for i, row := range (rows{
		call("write_file", "{\"path\": \"/w/a\xed\xa0\x80\"}", writeResult),
		newTextRow(lend(formatDiff("b"))),
		call("move_file", `{"source": "b", "destination": "c"}`, "ok"),
		call("patch", "", `{"resolved_path": "d"}`),
		call("patch", "", ""),
		newResultRow(lend("1"), lend(`{"resolved_path": "e"}`)),
	}) {
		x.PutRow(newPosition(i), row)
	}
	for _, buffer := range buffers {
		clear(buffer)
	}
	items := x.ListItems()
	assert.Equal(t, lines{"a\xed\xa0\x80 changed [0] open", "c changed [1 2] open", "d changed [3] open", "e changed [4] open"}, formatItems(items))
	assert.Equal(t, "write_file", items[0].Source)
}

func TestItemsOwnTheirRows(t *testing.T) {
	x := newIndex(newWrittenRow("a"), newWrittenRow("a"))
	kept := x.ListItems()
	x.PutRow(newPosition(1), newTextRow(""))
	x.PutRow(newPosition(2), newWrittenRow("a"))
	assert.Equal(t, lines{"a changed [0 2] open"}, formatChanges(x))
	assert.Equal(t, lines{"a changed [0 1] open"}, formatItems(kept))
}
