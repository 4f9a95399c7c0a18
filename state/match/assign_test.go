package match

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// newTurn returns an accepted turn with the prompt "go", sent when there were after rows.
func newTurn(stream string, startedAt float64, after int) Turn {
	known := record.Turn{Stream: stream, Prompt: "go", StartedAt: startedAt, Position: record.Position{MinIndex: after, IsExact: true}}
	return Turn{Turn: known, PromptKey: 1, PromptIndex: NoIndex}
}

func modifyTurn(t Turn, modify func(*Turn)) Turn {
	modify(&t)
	return t
}

func listPromptIndexes(assignments []Assignment) (indexes []int) {
	for _, assignment := range assignments {
		indexes = append(indexes, assignment.PromptIndex)
	}
	return indexes
}

func TestAssign(t *testing.T) {
	for name, test := range map[string]struct {
		turns    []Turn
		rows     *transcript.Rows
		expected []int
	}{
		"repeated prompts, by stamp": {
			[]Turn{newTurn("r1", 100, 0), newTurn("r2", 200, 0)},
			newRows(0, newPrompt(100), newReply("a"), newPrompt(200)),
			[]int{0, 2},
		},
		"repeated prompts, by order": {
			[]Turn{newTurn("r1", 0, 0), newTurn("r2", 0, 0)},
			newRows(0, newPrompt(0), newReply("a"), newPrompt(0)),
			[]int{0, 2},
		},
		"one row for two turns": {
			[]Turn{newTurn("r1", 0, 0), newTurn("r2", 0, 0)}, newRows(0, newPrompt(0)), []int{0, NoIndex},
		},
		"the earlier turn was never stored": {
			[]Turn{newTurn("r1", 100, 0), newTurn("r2", 200, 0)}, newRows(0, newPrompt(200)), []int{NoIndex, 0},
		},
		"a later stamp overturns a match": {
			[]Turn{modifyTurn(newTurn("r1", 100, 0), func(t *Turn) { t.PromptIndex = 0 }), newTurn("r2", 200, 0)},
			newRows(0, newPrompt(200)),
			[]int{NoIndex, 0},
		},
		"a send that has not left": {
			[]Turn{modifyTurn(newTurn("", 0, 0), func(t *Turn) { t.IsExcluded = true })}, newRows(0, newPrompt(0)), []int{NoIndex},
		},
		"a stopped turn that was absent needs its stamp": {
			[]Turn{modifyTurn(newTurn("r1", 100, 0), func(t *Turn) { t.WasAbsent, t.Ending = true, record.Stopped })},
			newRows(0, newPrompt(150)),
			[]int{NoIndex},
		},
	} {
		assert.Equal(t, test.expected, listPromptIndexes(Assign(test.turns, test.rows, "")), name)
	}
}

func TestAssignIdentifiesASendWithItsStream(t *testing.T) {
	send := modifyTurn(newTurn("", 0, 0), func(t *Turn) { t.IsUnanswered = true })
	streamed := modifyTurn(newTurn("r1", 0, 0), func(t *Turn) { t.Prompt, t.PromptKey = "", 0 })
	assert.Equal(t, []Assignment{{0, 1}, {NoIndex, NoIndex}}, Assign([]Turn{send, streamed}, newRows(0, newPrompt(0)), ""))
}

// drawConversation returns turns with two possible texts, rows that hold some of them, and each turn's true index.
func drawConversation(t *rapid.T, hasStamps bool) (turns []Turn, rows []row, truth []int) {
	for i := range rapid.IntRange(1, 8).Draw(t, "turnCount") {
		turn := newTurn("r"+strconv.Itoa(i), 0, rapid.IntRange(0, len(rows)).Draw(t, "knownRows"))
		if turn.Prompt = rapid.SampledFrom([]string{"go", "stop"}).Draw(t, "text"); hasStamps {
			turn.StartedAt = 100.5 + 10*float64(i)
		}
		index := NoIndex
		if rapid.Bool().Draw(t, "isStored") {
			index = len(rows)
			rows = append(rows, row{Role: transcript.User, Text: turn.Prompt, Stamp: turn.StartedAt}, newReply("ok"))
		}
		turns, truth = append(turns, turn), append(truth, index)
	}
	return turns, rows, truth
}

func TestStampedTurnsGetExactlyTheirOwnRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		turns, rows, truth := drawConversation(t, true)
		require.Equal(t, truth, listPromptIndexes(Assign(turns, newRows(0, rows...), "")))
	})
}

func TestAssignIsPureOrderedAndStable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		turns, stored, _ := drawConversation(t, rapid.Bool().Draw(t, "hasStamps"))
		rows, before := newRows(0, stored...), slices.Clone(turns)
		indexes := listPromptIndexes(Assign(turns, rows, ""))
		require.Equal(t, before, turns, "Assign modified its input")
		previous := NoIndex
		for i, index := range indexes {
			if turns[i].PromptIndex = index; index != NoIndex {
				require.Greater(t, index, previous, "a row has two turns, or turns are out of order")
				require.Equal(t, turns[i].Prompt, stored[index].Text)
				previous = index
			}
		}
		require.Equal(t, indexes, listPromptIndexes(Assign(turns, rows, "")))
	})
}

func TestResolveTurn(t *testing.T) {
	running := modifyTurn(newTurn("r1", 0, 0), func(t *Turn) { t.ReportedAt, t.ReportedTotal, t.BeganAt = 2, 2, 1 })
	ended := modifyTurn(running, func(t *Turn) { t.Ending, t.EndedAt = record.Done, 5 })
	setMatched := func(t *Turn) { t.PromptIndex = 0 }
	answered, empty := newRows(0, newPrompt(0), newReply("ok")), newRows(0)
	for name, test := range map[string]struct {
		turn     Turn
		rows     *transcript.Rows
		read     Read
		expected Action
	}{
		"reported as running":   {modifyTurn(running, setMatched), answered, Read{BeganAt: 9}, Keep},
		"read since its end":    {modifyTurn(ended, setMatched), answered, Read{BeganAt: 5}, Replace},
		"read before its end":   {ended, empty, Read{BeganAt: 4}, Keep},
		"not stored":            {ended, empty, Read{BeganAt: 5}, MarkAbsent},
		"not stored, rewritten": {modifyTurn(ended, func(t *Turn) { t.Rewritten = true }), empty, Read{BeganAt: 5}, Remove},
	} {
		action, _ := ResolveTurn(&test.turn, test.rows, test.read, 0)
		assert.Equal(t, test.expected, action, name)
	}
}

func TestCheckSend(t *testing.T) {
	unmatched := newTurn("", 0, 0)
	matched := modifyTurn(unmatched, func(t *Turn) { t.PromptIndex = 0 })
	rows := newRows(0, newPrompt(0))
	assert.Equal(t, SendFound, CheckSend(&matched, FailedSend{FailedAt: 5}, rows, 0))
	assert.Equal(t, SendUndecided, CheckSend(&matched, FailedSend{FailedAt: 5, IsInherited: true}, rows, 4))
	assert.Equal(t, SendNotFound, CheckSend(&matched, FailedSend{FailedAt: 5, IsBusyRefusal: true, HasRunningTurn: true}, rows, 5))
	assert.Equal(t, SendUndecided, CheckSend(&unmatched, FailedSend{FailedAt: 5}, rows, 4))
	assert.Equal(t, SendNotFound, CheckSend(&unmatched, FailedSend{FailedAt: 5}, rows, 5))
}
