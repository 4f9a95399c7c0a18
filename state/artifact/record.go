package artifact

import (
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/turnkeep/turnkeep/state/artifact/evidence"
)

// slot is what is kept of every row.
type slot struct {
	position   Position
	id         uint64  // of the call that a result answers, or of a lone call
	record     *record // nil for most rows
	batch      uint32  // the value of Index.batch when the row was put
	isResult   bool
	isFailed   bool
	isLoneCall bool // the row's one call is open and changes no files, which needs no record
	isNoOp     bool // that call is a no-op
}

// record is what is kept of a row that calls tools or names files.
type record struct {
	position       Position
	calls          []call
	results        []result // nil if the row is one result that reports no edits, which its slot describes
	touches        []touch  // what the row has given to the files
	awaitsResult   bool     // a file tool's result is in another row, if anywhere
	isQueued       bool
	isFencedResult bool // the row is a result whose fences count unless its call is a no-op
}

// result is the outcome of a call that is in an earlier row.
type result struct {
	id       uint64
	reported []evidence.Edit // the edits that the tool says it made
	isFailed bool
}

// call is a tool call, or a set of fenced diffs, which acts as a call that is done.
type call struct {
	id        uint64
	tool      *evidence.Tool // nil for one that changes no files
	requested []evidence.Edit
	reported  []evidence.Edit
	status    Status // Pending, Changed or Failed
	isDone    bool   // the call came with its outcome
	isNoOp    bool   // a dry run or a display tool, so nothing in its result is evidence
}

func (s *slot) countResults() int {
	if s.record != nil && s.record.results != nil {
		return len(s.record.results)
	}
	return 1
}

func (s *slot) getResult(index int) result {
	if s.record != nil && s.record.results != nil {
		return s.record.results[index]
	}
	return result{id: s.id, isFailed: s.isFailed}
}

// hasOpenCall reports whether the row has a call whose result is in another row, if anywhere.
func (s *slot) hasOpenCall() bool {
	return s.isLoneCall || s.record != nil && len(s.record.calls) > 0 && !getLast(s.record.calls).isDone
}

var diffFence = &evidence.Tool{Name: "diff"}

func getResultStatus(failed bool) Status {
	if failed {
		return Failed
	}
	return Changed
}

func (c *Call) hasOutcome() bool { return c.Done || c.Failed || c.Result != "" }

// readRow reads a row that is not a result. It reports whether it needs text that was left out.
func (s *slot) readRow(row *Row, tools ToolSet) (isIncomplete bool) {
	s.addFenced(evidence.ParseFences(row.Text), 0)
	for i := range row.Calls {
		from := &row.Calls[i]
		c, isRequestIncomplete := readRequest(from, tools)
		isIncomplete = isIncomplete || isRequestIncomplete
		if c.tool != nil || len(row.Calls) > 1 || c.isDone {
			isIncomplete = s.addCall(c, from) || isIncomplete
		} else {
			s.id, s.isLoneCall, s.isNoOp = c.id, true, c.isNoOp
		}
	}
	return isIncomplete
}

// readResults reads a row of results. It reports whether it needs text that was left out.
func (x *Index) readResults(s *slot, row *Row) (isIncomplete bool) {
	s.isResult = true
	calls := row.Calls
	if len(calls) == 0 {
		calls = []Call{{ID: row.ResultOf, Result: row.Text, ResultTail: row.TextTail, Failed: row.Failed}}
	}
	for i := range calls {
		from := &calls[i]
		content := evidence.ReadResult(evidence.Text{Head: from.Result, Tail: from.ResultTail})
		parsed := result{id: hashCallID(from.ID), isFailed: from.Failed || content.Failed, reported: cloneEdits(content.Reported)}
		if s.id, s.isFailed = parsed.id, parsed.isFailed; len(calls) > 1 || parsed.reported != nil {
			r := s.getOrCreateRecord()
			r.results = append(r.results, parsed)
		}
		if content.Fenced != nil && !parsed.isFailed {
			s.addFenced(content.Fenced, parsed.id)
			s.record.isFencedResult = true
		}
		isIncomplete = isIncomplete || content.IsIncomplete && (!content.IsObject || x.mayAnswerFileTool(s.position, parsed.id))
	}
	return isIncomplete
}

// readRequest reads all of a call but its result.
func readRequest(from *Call, tools ToolSet) (c call, isIncomplete bool) {
	c.id, c.isDone = hashCallID(from.ID), from.hasOutcome()
	tool := tools.FindTool(from.Name)
	if tool == nil || tool.Action == evidence.Read {
		c.isNoOp = tool != nil
		return c, false
	}
	request := tool.ReadRequest(evidence.Text{Head: from.Args, Tail: from.ArgsTail})
	if request.Edits != nil || !tool.IsShell() {
		c.tool, c.requested, c.isNoOp = tool, cloneEdits(request.Edits), request.IsDryRun
	}
	return c, request.IsIncomplete
}

func (s *slot) getOrCreateRecord() *record {
	if s.record == nil {
		s.record = &record{position: s.position}
	}
	return s.record
}

// addCall reports whether it needs the part of the result that was left out.
func (s *slot) addCall(c call, from *Call) (isIncomplete bool) {
	var content evidence.Result
	if c.isDone {
		content = evidence.ReadResult(evidence.Text{Head: from.Result, Tail: from.ResultTail})
		c.status, c.reported = getResultStatus(from.Failed || content.Failed), cloneEdits(content.Reported)
	}
	r := s.getOrCreateRecord()
	r.calls = append(r.calls, c)
	r.awaitsResult = r.awaitsResult || c.tool != nil && !c.isDone
	if c.status != Failed && !c.isNoOp {
		s.addFenced(content.Fenced, 0)
	}
	return content.IsIncomplete && (!content.IsObject || c.tool != nil)
}

// addFenced adds the edits of diff fences. callID is that of the call whose result row shows them, or 0.
func (s *slot) addFenced(edits []evidence.Edit, callID uint64) {
	if edits != nil {
		r := s.getOrCreateRecord()
		r.calls = append(r.calls, call{id: callID, tool: diffFence, requested: cloneEdits(edits), isDone: true, status: Changed})
	}
}

// cloneEdits copies edits from the caller's buffer.
func cloneEdits(edits []evidence.Edit) []evidence.Edit {
	for i := range edits {
		edits[i].Path, edits[i].From = strings.Clone(edits[i].Path), strings.Clone(edits[i].From)
	}
	return edits
}

// hashCallID replaces a call id. It is 0 for none.
func hashCallID(id string) uint64 {
	if id == "" {
		return 0
	}
	return xxhash.Sum64String(id)
}
