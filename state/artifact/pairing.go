package artifact

import "slices"

// A result comes soon after its call. Bounding the distance keeps every update local, and stops an
// id that is used again in a later turn from answering a call that was left open.
const (
	maxDistanceRows     = 256
	maxDistanceMessages = 8
)

// distance counts the rows between a call and a position that could hold its result.
// Consecutive rows with open calls count as one message, because some formats give each parallel call a row.
type distance struct {
	rowCount, messageCount int
	isAfterCall            bool
}

// addRow counts a row, and reports whether the next one is within the maximum distance.
func (r *distance) addRow(s *slot) bool {
	r.rowCount++
	if s.position.Part == 0 {
		isCall := s.hasOpenCall()
		if !s.isResult && (!isCall || !r.isAfterCall) {
			r.messageCount++
		}
		r.isAfterCall = isCall
	}
	return r.rowCount < maxDistanceRows && r.messageCount < maxDistanceMessages
}

// enqueueAffectedRows queues the rows whose calls a change at c could answer or leave unanswered, and the
// results with fences whose call it could be.
func (x *Index) enqueueAffectedRows(c cursor) {
	if x.hasFencedResults {
		x.enqueueFencedResults(c)
	}
	var between distance
	for s := x.rows.moveBack(&c); s != nil; s = x.rows.moveBack(&c) {
		if s.batch == x.batch {
			return // putting this row queued it, and all rows within the maximum distance before it
		}
		if s.record != nil && s.record.awaitsResult {
			x.enqueueRecord(s.record)
		}
		if !between.addRow(s) {
			return
		}
	}
}

func (x *Index) enqueueFencedResults(c cursor) {
	var between distance
	// The row at c may be the one that changes, so the distance is counted from the row after it.
	for s, isFirst := x.rows.getSlot(c), true; s != nil; s, isFirst = x.rows.moveForward(&c), false {
		if s.record != nil && s.record.isFencedResult {
			x.enqueueRecord(s.record)
		}
		if !isFirst && !between.addRow(s) {
			return
		}
	}
}

// isResultOfNoOp finds the call that the result with this id at position answers: the nearest with its id or, where either
// has none, the next in order of the latest row with calls. It is false if there is no such call.
func (x *Index) isResultOfNoOp(position Position, id uint64) bool {
	var between distance
	c := x.rows.findCursor(position)
	resultCount, hasLaterCalls := 0, false
	for s := x.rows.moveBack(&c); s != nil; s = x.rows.moveBack(&c) {
		calls := s.listToolCalls()
		for i := range calls {
			if id != 0 && calls[i].id == id || !hasLaterCalls && i == resultCount && (id == 0 || calls[i].id == 0) {
				return calls[i].isNoOp
			}
		}
		if hasLaterCalls = hasLaterCalls || len(calls) > 0; s.isResult {
			resultCount += s.countResults()
		}
		if !between.addRow(s) {
			break
		}
	}
	return false
}

// mayAnswerFileTool is false if the result with this id at position certainly answers a call that changes no files:
// one in the nearest row with calls, with no row missing between them.
func (x *Index) mayAnswerFileTool(position Position, id uint64) bool {
	c := x.rows.findCursor(position)
	for s := x.rows.moveBack(&c); s != nil && id != 0; s = x.rows.moveBack(&c) {
		if position.Row--; s.position != position {
			break
		}
		if !s.isResult {
			calls := s.listToolCalls()
			return !slices.ContainsFunc(calls, func(c call) bool { return c.id == id && !c.isDone }) ||
				slices.ContainsFunc(calls, func(c call) bool { return c.tool != nil && (c.id == id || c.id == 0) })
		}
	}
	return true
}

func (s *slot) listToolCalls() (calls []call) {
	if s.isLoneCall {
		return []call{{id: s.id, isNoOp: s.isNoOp}}
	}
	if s.record != nil {
		for _, c := range s.record.calls {
			if c.tool != diffFence {
				calls = append(calls, c)
			}
		}
	}
	return calls
}

// pairResults gives each of a row's open calls the outcome that later rows show.
func (x *Index) pairResults(r *record) {
	open := make([]*call, 0, 8)
	for i := range r.calls {
		if c := &r.calls[i]; !c.isDone {
			c.status, c.reported = Pending, nil
			open = append(open, c)
		}
	}
	var between distance
	hasLaterCalls := false // a later row has open calls, so position no longer tells whose a result is
	c := x.rows.findCursor(r.position)
	for s := x.rows.moveForward(&c); s != nil && len(open) > 0; s = x.rows.moveForward(&c) {
		switch {
		case s.isResult:
			for i := range s.countResults() {
				open = assignResult(open, s.getResult(i), hasLaterCalls)
			}
		case s.isLoneCall:
			open, hasLaterCalls = closeCallsWithID(open, s.id), true
		case s.record != nil:
			for i := range s.record.calls {
				if later := &s.record.calls[i]; !later.isDone {
					open, hasLaterCalls = closeCallsWithID(open, later.id), true
				}
			}
		}
		if !between.addRow(s) {
			break
		}
	}
	// The conversation went on, so no result was stored. Nothing says that the call failed.
	for i := range r.calls {
		if c := &r.calls[i]; c.status == Pending && between.messageCount > 0 {
			c.status = Changed
		}
	}
}

// assignResult gives a result to the first open call with its id or, where either has none, the first in order.
func assignResult(open []*call, outcome result, hasLaterCalls bool) []*call {
	chosen := -1
	for i, c := range open {
		if c.id != 0 && c.id == outcome.id {
			chosen = i
			break
		}
		if chosen < 0 && !hasLaterCalls && (c.id == 0 || outcome.id == 0) {
			chosen = i
		}
	}
	if chosen < 0 {
		return open
	}
	open[chosen].status, open[chosen].reported = getResultStatus(outcome.isFailed), outcome.reported
	// Results mostly come in order, so the calls before the chosen one are the fewer to move.
	copy(open[1:], open[:chosen])
	return open[1:]
}

// closeCallsWithID closes the calls whose id a later call has taken.
func closeCallsWithID(open []*call, id uint64) []*call {
	kept := open[:0]
	for _, c := range open {
		if c.id != id {
			kept = append(kept, c)
		}
	}
	return kept
}
