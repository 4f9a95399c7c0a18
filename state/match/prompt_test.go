package match

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

type (
	row     = transcript.Row
	segment = record.Segment
)

func newPrompt(stamp float64) row { return row{Role: transcript.User, Text: "go", Stamp: stamp} }

func newReply(text string) row { return row{Role: transcript.Assistant, Text: text} }

func newErrorRow(stamp float64) row {
	return row{Role: transcript.Assistant, Failed: true, Stamp: stamp}
}

// newRows returns verified rows from index offset on, after a hole.
func newRows(offset int, rows ...row) *transcript.Rows { return &newTranscript(offset, rows, nil).Rows }

// newTranscript is newRows, with the rows at the indexes in unverified expected unverified.
func newTranscript(offset int, rows []row, unverified []int) *transcript.Transcript {
	all, page, keys := &transcript.Transcript{}, transcript.NewPage(offset, rows), &transcript.KeySequence{}
	all.SetTotal(offset + len(rows))
	for i := range rows {
		if slices.Contains(unverified, offset+i) {
			all.PutRow(page, i, 1, keys)
		} else {
			all.PutRow(page, i, 2, keys)
		}
	}
	all.InvalidateRows(2)
	all.ConfirmTotal(2)
	all.RetainDetails(page, 0)
	return all
}

func TestFindPrompt(t *testing.T) {
	exact := record.Position{IsExact: true}
	newPromptWithID := func(id string) row { return row{Role: transcript.User, Text: "go", Turn: id} }
	cutOffNotice := row{Role: transcript.User, Text: "[System: The previous response was cut off by a network error]"}
	far := append([]row{newPrompt(100)}, make([]row, SearchRows)...)
	for name, test := range map[string]struct {
		known          record.Turn
		rows           *transcript.Rows
		endsTranscript bool
		expected       int
	}{
		"a hole may hide the first prompt":  {record.Turn{Position: exact}, newRows(1, newPrompt(0)), false, NoIndex},
		"rows before the position":          {record.Turn{Position: record.Position{MinIndex: 1, IsExact: true}}, newRows(0, newPrompt(0), newPrompt(0)), false, 1},
		"an earlier row takes no position":  {record.Turn{Position: exact, StartedAt: 100}, newRows(0, newPrompt(99), newPrompt(101)), false, 1},
		"stream id":                         {record.Turn{Stream: "r1"}, newRows(0, newPromptWithID("r0"), newPromptWithID("r1")), false, 1},
		"another turn id":                   {record.Turn{Position: exact, TurnID: "x1"}, newRows(0, newPromptWithID("x0")), false, NoIndex},
		"an id on one side":                 {record.Turn{Position: exact}, newRows(0, newPromptWithID("x0")), false, 0},
		"a stamp that was rounded":          {record.Turn{StartedAt: 100.500001}, newRows(0, newPrompt(100.5)), false, 0},
		"a stamp cut to whole seconds":      {record.Turn{StartedAt: 100.5}, newRows(1, newPrompt(100)), false, 1},
		"whole seconds, above the position": {record.Turn{Position: record.Position{MinIndex: 3, IsExact: true}, StartedAt: 100.5}, newRows(0, newPrompt(90), newPrompt(100), newErrorRow(103)), false, 1},
		"no stamp, then the turn's error":   {record.Turn{StartedAt: 100.5}, newRows(0, newPrompt(0), newErrorRow(90), newPrompt(0), newErrorRow(103)), false, 2},
		"no stamp, then a second copy":      {record.Turn{StartedAt: 100.5}, newRows(0, newPrompt(0), newReply("part"), cutOffNotice, newPrompt(100), newErrorRow(103)), false, 0},
		"a stamp that is only near":         {record.Turn{StartedAt: 100.5}, newRows(1, newPrompt(100.501)), false, NoIndex},
		"the turn's own ending":             {record.Turn{}, newRows(0, newPrompt(0), newPrompt(0), newReply("ok")), true, 1},
		"its own ending, at row zero":       {record.Turn{}, newRows(0, newPrompt(0), newReply("ok")), true, 0},
		"a hole at the turn's own ending":   {record.Turn{}, newRows(1, newReply("ok")), true, NoIndex},
		"ended, and stored since":           {record.Turn{StartedAt: 100, Ending: record.Done}, newRows(0, newPrompt(0), newPrompt(102)), false, 1},
		"the first since its start":         {record.Turn{StartedAt: 100}, newRows(0, newPrompt(99), newPrompt(101), newPrompt(102)), false, 1},
		"a hole may hide the first since":   {record.Turn{StartedAt: 100, Ending: record.Done}, newRows(1, newPrompt(101), newPrompt(102)), false, NoIndex},
		"moved up by a rewrite":             {record.Turn{StartedAt: 100, Position: record.Position{MinIndex: 9, IsExact: true}}, newRows(0, newPrompt(101)), false, 0},
		"ended, with no stamp":              {record.Turn{Ending: record.Done}, newRows(0, newPrompt(101)), false, NoIndex},
		"ended, and the row has no stamp":   {record.Turn{StartedAt: 100, Ending: record.Done}, newRows(0, newPrompt(0)), false, NoIndex},
		"a reused prompt with an old stamp": {record.Turn{StartedAt: 100, Position: exact}, newRows(0, newPrompt(90), row{Role: transcript.Assistant, Stamp: 101}), false, 0},
		"an old prompt with an old answer":  {record.Turn{StartedAt: 100, Position: exact}, newRows(0, newPrompt(90), row{Role: transcript.Assistant, Stamp: 91}), false, NoIndex},
		"at the edge of the search":         {record.Turn{StartedAt: 100}, newRows(0, far[:SearchRows]...), false, 0},
		"beyond it":                         {record.Turn{StartedAt: 100}, newRows(0, far...), false, NoIndex},
		"beyond it, with a position":        {record.Turn{Position: exact}, newRows(0, far...), false, 0},
	} {
		sent := Turn{Turn: test.known, PromptKey: 1}
		sent.Prompt = "go"
		assert.Equal(t, test.expected, FindPrompt(&sent, test.rows, test.endsTranscript), name)
	}
}

func TestAPromptStoredBeforeTheSendIsNotItsOwn(t *testing.T) {
	// The send has no stamp yet, so the last one that the page knew stands in.
	sent := Turn{Turn: record.Turn{Prompt: "go", Position: record.Position{IsExact: true}}, PromptKey: 1, LastStamp: 100}
	assert.Equal(t, 1, FindPrompt(&sent, newRows(0, newPrompt(99), newPrompt(101)), false))
}

func TestARetiredTurnsPromptGoesOnlyToItsStamp(t *testing.T) {
	rows := newTranscript(0, []row{newPrompt(200)}, nil)
	rows.MarkClaimed(0)
	for startedAt, expected := range map[float64]int{100: NoIndex, 200: 0} {
		sent := Turn{Turn: record.Turn{Prompt: "go", StartedAt: startedAt}, PromptKey: 1, PromptIndex: NoIndex}
		assert.Equal(t, expected, FindPrompt(&sent, &rows.Rows, false), "started at %v", startedAt)
	}
}

func TestASendWithoutAStampNeedsItsFilesToMatch(t *testing.T) {
	const wire = "go\n\n[Attached files: a.txt]"
	sent := Turn{Turn: record.Turn{WireText: wire}}
	assert.False(t, sent.hasOtherFiles(wire))
	assert.True(t, sent.hasOtherFiles("go"))
	sent.StartedAt = 100
	assert.False(t, sent.hasOtherFiles("go"), "the stamp tells it from other prompts")
}

func TestFindStartIndex(t *testing.T) {
	newAnswer := func(stamp float64) row { return row{Role: transcript.Assistant, Stamp: stamp} }
	far := append([]row{newPrompt(99), newPrompt(101)}, make([]row, SearchRows-1)...)
	for name, test := range map[string]struct {
		rows  *transcript.Rows
		index int
		known bool
	}{
		"nothing since":                {newRows(0, newPrompt(99), newAnswer(99)), 2, true},
		"a prompt":                     {newRows(0, newPrompt(99), newPrompt(101), newPrompt(102)), 1, true},
		"an answer with no prompt":     {newRows(0, newPrompt(99), newAnswer(100)), 1, true},
		"a result is not an answer":    {newRows(0, newPrompt(99), row{Role: transcript.Tool, Stamp: 101}), 2, true},
		"a prompt with no stamp":       {newRows(0, newPrompt(0), newPrompt(101)), 1, false},
		"rows just below a hole":       {newRows(1, newReply("a"), newPrompt(101)), 1, false},
		"rows below an unverified one": {&newTranscript(0, []row{newPrompt(99), newReply("a"), newPrompt(101)}, []int{0}).Rows, 1, false},
		"several unverified rows":      {&newTranscript(0, []row{newPrompt(99), newReply("a"), newReply("b"), newPrompt(101)}, []int{1, 2}).Rows, 3, true},
		"at the edge of the search":    {newRows(0, far[:SearchRows]...), 1, true},
		"beyond the edge of a search":  {newRows(0, far...), 1, false},
	} {
		index, known := FindStartIndex(test.rows, 100)
		assert.Equal(t, test.index, index, name)
		assert.Equal(t, test.known, known, name)
	}
}

func TestACopyBeforeAHoleIsWholeOnlyWithItsReply(t *testing.T) {
	for last, expected := range map[transcript.Role]bool{transcript.Assistant: true, transcript.Tool: false} {
		rows := &newTranscript(0, []row{newPrompt(0), {Role: last}, newPrompt(0), newPrompt(0)}, []int{2}).Rows
		found, isWhole := findCopy(rows, 1)
		assert.Equal(t, Copy{From: 1, To: 2}, found)
		assert.Equal(t, expected, isWhole)
	}
}

func TestFindCopy(t *testing.T) {
	rows := newRows(1, newReply("a"), newPrompt(0), newReply("b"))
	for from, expected := range []Copy{{}, {From: 1, To: 2, HasNextTurn: true}, {From: 2, To: 2, HasNextTurn: true}, {From: 3, To: 4}, {From: 4, To: 4}} {
		found, isWhole := findCopy(rows, from)
		assert.Equal(t, expected, found)
		assert.Equal(t, from > 0, isWhole)
	}
}

func TestFindUnstoredSegments(t *testing.T) {
	const start, end = "The first twenty-four bytes are these, ", " and the last twenty-four bytes are those."
	call := segment{Kind: record.Tool, ID: "t1"}
	for name, test := range map[string]struct {
		ending   record.Ending
		streamed []segment
		rows     []row
		expected []segment
	}{
		"an edited reply":    {record.Done, []segment{{Text: "draft"}}, []row{newReply("final")}, nil},
		"other spacing":      {record.Stopped, []segment{{Text: "a b"}, {Text: "c"}}, []row{newReply("a\nb\n\nc")}, nil},
		"masked at its end":  {record.Stopped, []segment{{Text: start + "secret"}}, []row{newReply(start + "***")}, nil},
		"masked at its head": {record.Stopped, []segment{{Text: "secret" + end}}, []row{newReply("***" + end)}, nil},
		"reasoning":          {record.Stopped, []segment{{Kind: record.Reasoning, Text: "hm"}}, nil, nil},
		"stopped":            {record.Stopped, []segment{{Text: "part"}}, []row{newReply("Cancelled")}, []segment{{Text: "part"}}},
		"failed":             {record.Failed, []segment{{Text: "part"}}, []row{newReply("Error")}, []segment{{Text: "part"}}},
		"calls not stored":   {record.Done, []segment{{Text: "first"}, call, {Text: "last"}}, []row{newReply("last")}, []segment{{Text: "first"}, call}},
		"calls stored":       {record.Done, []segment{{Text: "first"}, call}, []row{{Role: transcript.Tool}, newReply("last")}, nil},
		"no reply stored":    {record.Missed, []segment{call, {Text: "part"}}, []row{{Role: transcript.Tool}}, []segment{{Text: "part"}}},
	} {
		ended := Turn{Turn: record.Turn{Ending: test.ending}}
		assert.Equal(t, test.expected, FindUnstoredSegments(&ended, test.streamed, newRows(0, test.rows...), Copy{To: len(test.rows)}), name)
	}
}
