package transcript

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/ticket"
)

func newCallRow(ids ...string) Row {
	row := Row{Role: Assistant}
	for _, id := range ids {
		row.Calls = append(row.Calls, artifact.Call{ID: id})
	}
	return row
}

func TestPutRowOverExistingRow(t *testing.T) {
	long := strings.Repeat("x", resultDigestBytes)
	for name, test := range map[string]struct {
		current, incoming Row
		change            Change
	}{
		"same":             {Row{Text: "a"}, Row{Text: "a", Stamp: 5}, Refreshed},
		"wrapped":          {Row{Role: User, Text: "a"}, Row{Role: User, Text: "[Workspace: /w] a"}, Refreshed},
		"numbered":         {Row{}, Row{ID: 1}, Refreshed},
		"unnumbered":       {Row{ID: 1}, Row{}, Refreshed},
		"long result":      {Row{Role: Tool, Text: long + "a"}, Row{Role: Tool, Text: long + "b"}, Refreshed},
		"both clipped":     {Row{Text: "a", Clipped: true}, Row{Text: "a", Clipped: true}, Refreshed},
		"other text":       {Row{Text: long + "a"}, Row{Text: long + "b"}, Added},
		"other result":     {Row{Role: Tool, Text: "a"}, Row{Role: Tool, Text: "b"}, Added},
		"other id":         {Row{ID: 1}, Row{ID: 2}, Added},
		"calls swapped":    {newCallRow("a", "b"), newCallRow("b", "a"), Added},
		"other first call": {newCallRow("a", "c"), newCallRow("b", "c"), Added},
		"call found":       {newCallRow(), newCallRow(""), Expanded},
		"fuller":           {Row{Text: "a", Clipped: true}, Row{Text: "ab"}, Expanded},
		"clipped":          {Row{Text: "ab"}, Row{Text: "a", Clipped: true}, Skipped},
	} {
		t.Run(name, func(t *testing.T) {
			var rows Transcript
			var keys KeySequence
			rows.SetTotal(1)
			rows.PutRow(NewPage(0, []Row{test.current}), 0, 1, &keys)
			incoming := NewPage(0, []Row{test.incoming})
			assert.Equal(t, test.change == Added, rows.FindConflict(incoming, 0) == 1)
			_, change := rows.PutRow(incoming, 0, 2, &keys)
			assert.Equal(t, test.change, change)
			assert.Equal(t, test.change == Added, rows.GetEntry(0).Key == 2)
			assert.EqualValues(t, 2, rows.GetEntry(0).VerifiedAt)
		})
	}
}

func TestAPromptWithAnotherStampIsARepeat(t *testing.T) {
	newPrompt := func(stamp float64, active bool) Row { return Row{Role: User, Text: "go", Stamp: stamp, Active: active} }
	for name, test := range map[string]struct {
		current, incoming Row
		change            Change
	}{
		"a second later":         {newPrompt(100, false), newPrompt(101, false), Added},
		"cut to whole seconds":   {newPrompt(100.9, false), newPrompt(100, false), Refreshed},
		"newly stamped":          {newPrompt(0, false), newPrompt(100, false), Refreshed},
		"no longer stamped":      {newPrompt(100, false), newPrompt(0, false), Refreshed},
		"stamped again at rest":  {newPrompt(100, true), newPrompt(105, false), Refreshed},
		"older than the running": {newPrompt(100, true), newPrompt(95, false), Added},
		"another that runs":      {newPrompt(100, true), newPrompt(105, true), Added},
	} {
		_, put := newSingleRow(test.current)
		assert.Equal(t, test.change, put(test.incoming), name)
	}
}

func TestPromptStaysClaimedOnlyWhileItIsTheSameRow(t *testing.T) {
	for name, test := range map[string]struct {
		incoming  Row
		isClaimed bool
	}{
		"read again":    {Row{Role: User, Text: "go"}, true},
		"another text":  {Row{Role: User, Text: "stay"}, false},
		"another stamp": {Row{Role: User, Text: "go", Stamp: 100}, false},
	} {
		current, put := newSingleRow(Row{Role: User, Text: "go"})
		current.IsClaimed = true
		put(test.incoming)
		assert.Equal(t, test.isClaimed, current.IsClaimed, name)
	}
}

// newSingleRow returns a transcript of one row, and a function that puts another row at its index.
func newSingleRow(row Row) (current *Entry, put func(Row) Change) {
	var rows Transcript
	var keys KeySequence
	rows.SetTotal(1)
	put = func(incoming Row) Change {
		_, change := rows.PutRow(NewPage(0, []Row{incoming}), 0, 1, &keys)
		return change
	}
	put(row)
	return &rows.entries[0], put
}

// newVerifiedAt returns one row for each moment. Zero leaves a hole.
func newVerifiedAt(moments ...ticket.Moment) *Transcript {
	rows, keys := &Transcript{}, &KeySequence{}
	rows.ConfirmTotal(1)
	rows.SetTotal(len(moments))
	for i, moment := range moments {
		if moment != 0 {
			rows.PutRow(NewPage(i, []Row{{}}), 0, moment, keys)
		}
	}
	return rows
}

func TestHoles(t *testing.T) {
	rows := newVerifiedAt(1, 0, 1, 0)
	assert.Equal(t, []int{4, 3, 1, 3}, []int{rows.Total(), rows.GetEndIndex(), rows.FindUnverified(0, 3), rows.FindUnverified(2, 3)})
	assert.False(t, rows.IsComplete())
	rows.SetTotal(1)
	assert.True(t, rows.IsComplete())
	rows.SetTotal(3)
	assert.Equal(t, 1, rows.GetEndIndex(), "a truncated row is not restored")
}

func TestInvalidationSparesRowsVerifiedSince(t *testing.T) {
	rows := newVerifiedAt(3, 2)
	rows.InvalidateRows(3)
	assert.Equal(t, []int{1, 2}, []int{rows.FindUnverified(0, 2), rows.GetEndIndex()})
	rows.SetTotal(1)
	assert.False(t, rows.IsComplete(), "the total is unverified")
}

func TestConflictIsTheLatestDifferingRow(t *testing.T) {
	assert.EqualValues(t, 4, newVerifiedAt(9, 2, 4, 3, 7).FindConflict(NewPage(1, []Row{{Text: "a"}, {Text: "b"}, {Text: "c"}, {}, {Text: "d"}}), 0))
}

func TestDetailsAreRetainedFromAnIndex(t *testing.T) {
	rows := newVerifiedAt(1, 1, 1, 1)
	rows.RetainDetails(NewPage(1, []Row{{Text: "early"}, {Text: "late", Turn: "r1"}, {Role: Tool, Text: "result"}}), 2)
	assert.Equal(t, []Detail{{}, {Text: "late", TurnID: "r1", IsRetained: true}, {}}, []Detail{rows.GetDetail(1), rows.GetDetail(2), rows.GetDetail(3)})
	rows.PutRow(NewPage(1, []Row{{}, {Text: "other"}}), 1, 2, &KeySequence{})
	assert.Zero(t, rows.GetDetail(2), "the row was replaced")
	rows.RetainDetails(NewPage(2, []Row{{Text: "other"}}), 0)
	rows.DropDetails()
	assert.Zero(t, rows.GetDetail(2))
}

func TestStampsAreConvertedToSeconds(t *testing.T) {
	for _, stamp := range []float64{1_700_000_000.5, 1_700_000_000_500, 1_700_000_000_500_000, 1_700_000_000_500_000_000} {
		assert.InDelta(t, 1_700_000_000.5, ConvertToSeconds(stamp), 1e-6)
	}
}

func TestFingerprintOfMillisecondStampStillMatches(t *testing.T) {
	entry := (&Row{Role: User, Text: "go", Stamp: 1_700_000_000_123}).buildEntry()
	assert.True(t, entry.HasFingerprint(entry.GetFingerprint()))
	assert.True(t, entry.HasFingerprint(formatFingerprint(entry.TextDigest, 1_700_000_000_123)))
	assert.False(t, entry.HasFingerprint(formatFingerprint(entry.TextDigest, 1_700_000_000_124)))
}

func TestCompareRowStamps(t *testing.T) {
	for loadedStamp, expected := range map[float64]bool{0: true, 5.5: true, 4: false} {
		var rows Transcript
		var keys KeySequence
		rows.SetTotal(1)
		rows.PutRow(NewPage(0, []Row{{Text: "a", Stamp: loadedStamp}}), 0, 1, &keys)
		isSame, hasSameStamp := rows.CompareRow(0, &Row{Text: "a", Stamp: 5})
		assert.True(t, isSame)
		assert.Equal(t, expected, hasSameStamp, loadedStamp)
	}
}
