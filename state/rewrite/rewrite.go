// Package rewrite owns a conversation's pending undo, retry, edit, regenerate, fork or clear: its RewriteState,
// and the comparison of the transcript that the user saw with the one that the server has.
package rewrite

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// NoIndex is the index of a row that is not stored.
const NoIndex = -1

// End identifies the end of a transcript by the keys of its last prompt and its last stored row.
type End struct {
	PromptKey int
	// RowKey is zero while a turn waits for its stored copy, since that adds rows which the user has seen.
	RowKey int
	// StartedAt is the server's stamp of the last turn's start, and RowStamp that of the row with RowKey. Either can be
	// zero. They tell a turn from a later one with the same rows, which takes over its keys.
	StartedAt, RowStamp float64
	// ReplyKey, unless zero, is that of a stored reply which ends the stored rows, and so must stay.
	ReplyKey int
	// PromptKeys has the keys of the last stored prompt and of every turn's prompt.
	PromptKeys []int
	// IsRunning means that the last turn had not ended.
	IsRunning bool
}

// isSameAs reports whether current is the end that the user saw as e.
func (e End) isSameAs(current End) bool {
	return current.PromptKey == e.PromptKey && !isLater(current.StartedAt, e.StartedAt) &&
		(e.RowKey == 0 || current.RowKey == e.RowKey && !isLater(current.RowStamp, e.RowStamp))
}

// hasUnseenTurn reports whether rows has replaced the last reply that the user saw as e, or ends in a turn that e lacks.
func (e End) hasUnseenTurn(rows *transcript.Rows) bool {
	if e.ReplyKey != 0 && rows.FindIndex(e.ReplyKey) == NoIndex {
		return true
	}
	index := rows.FindLastPrompt()
	if index == NoIndex {
		return false
	}
	prompt := rows.GetEntry(index)
	// A failed turn can be stored without stamps, and then nothing shows that it is the one that was running.
	if e.IsRunning && e.StartedAt != 0 && prompt.Stamp == 0 && rows.GetEntry(rows.GetEndIndex()-1).IsFailed {
		return true
	}
	return prompt.Key != e.PromptKey && !slices.Contains(e.PromptKeys, prompt.Key) && !isLater(e.StartedAt, prompt.Stamp)
}

// isLater allows for a server that truncates some copies of a stamp to whole seconds.
func isLater(stamp, known float64) bool { return known != 0 && stamp >= known+1 }

// Operation is the pending rewrite. The zero value is none.
type Operation struct {
	shown   effect.PendingRewrite
	seenEnd End
	// messageID names the prompt that is sent afterwards, if there is one.
	messageID string
	// These are set when the request is made.
	ticketID, keepCount, total int
	// first and last are the first loaded row that the request removes, and the last row before it.
	first, last         rowMark
	revision, errorText string
	// requestCount counts all requests, and retryCount those that have repeated the current key.
	requestCount, retryCount int
	isBackingOff             bool
}

// BeginOperation returns a Verifying operation on the row with key. seenEnd is the end of the transcript on screen.
func BeginOperation(kind event.RewriteKind, key int, seenEnd End, messageID string) Operation {
	return Operation{shown: effect.PendingRewrite{State: effect.Verifying, Kind: kind, Key: key}, seenEnd: seenEnd, messageID: messageID}
}

// Pending returns the state, the kind and the row's key.
func (o *Operation) Pending() effect.PendingRewrite { return o.shown }

// IsPending reports whether there is an operation.
func (o *Operation) IsPending() bool { return o.shown.State != effect.NoRewrite }

// BlocksSends reports whether a message must wait. A fork changes no row.
func (o *Operation) BlocksSends() bool { return o.IsPending() && o.shown.Kind.ChangesRows() }

// MessageID returns the id of the prompt that is sent afterwards, or an empty string.
func (o *Operation) MessageID() string { return o.messageID }

// TicketID returns the ticket that is open while the operation is Requested.
func (o *Operation) TicketID() int { return o.ticketID }

// KeepCount returns the number of stored rows that the request keeps.
func (o *Operation) KeepCount() int { return o.keepCount }

// GetRemovedCount returns the number of stored rows that the request removes.
func (o *Operation) GetRemovedCount() int { return o.total - o.keepCount }

// ErrorText returns why the reply was lost.
func (o *Operation) ErrorText() string { return o.errorText }

// VerifyTarget compares the current transcript, which ends at end, with the one that the user saw. It returns the number
// of stored rows to keep, or false if the operation would remove a row that the user has not seen.
func (o *Operation) VerifyTarget(rows *transcript.Rows, end End) (keepCount int, isUnchanged bool) {
	kind, key := o.shown.Kind, o.shown.Key
	index := rows.FindIndex(key)
	if kind == event.Fork {
		return index + 1, index != NoIndex
	}
	if !o.seenEnd.isSameAs(end) || o.seenEnd.hasUnseenTurn(rows) {
		return 0, false
	}
	promptIndex := rows.FindLastPrompt()
	switch {
	case kind == event.Clear:
		return 0, index == NoIndex || index >= promptIndex
	case kind == event.Regenerate && promptIndex == NoIndex:
		return rows.Total(), index != NoIndex
	case kind == event.Regenerate:
		return promptIndex + 1, index >= promptIndex && rows.GetEntry(promptIndex).Key == end.PromptKey
	case index == NoIndex:
		// The server has stored nothing of this turn.
		return rows.Total(), key == end.PromptKey
	}
	return index, kind == event.EditPrompt || key == end.PromptKey
}

// MarkRequested records the request that keeps keepCount of rows, under the ticket with ticketID. revision, unless
// empty, is its condition.
func (o *Operation) MarkRequested(rows *transcript.Rows, keepCount, ticketID int, revision string) {
	o.revision, o.retryCount = revision, 0
	o.requestCount++
	o.shown.State, o.ticketID, o.keepCount, o.total = effect.Requested, ticketID, keepCount, rows.Total()
	o.first, o.last = rowMark{}, rowMark{}
	for index := rows.GetEndIndex() - 1; index >= 0 && rows.GetEntry(index).Key != 0; index-- {
		if o.last.key == 0 {
			o.last = markRow(rows, index)
		}
		if index < keepCount {
			break
		}
		o.first = markRow(rows, index)
	}
}

// MarkUnconfirmed records that the reply was lost, for the reason errorText.
func (o *Operation) MarkUnconfirmed(errorText string) {
	o.shown.State, o.errorText = effect.Unconfirmed, errorText
}

// MarkApplied records that the server has begun a regenerated turn.
func (o *Operation) MarkApplied() { o.shown.State = effect.Applied }

// CheckOutcome decides a request whose reply was lost: it is done if rows lacks the row that was last before it.
// isDecided is false while that row has not been read again.
func (o *Operation) CheckOutcome(rows *transcript.Rows) (outcome effect.RewriteOutcome, isDecided bool) {
	isLastKept, isDecided := o.last.checkRow(rows)
	isFirstKept, isFirstRead := o.first.checkRow(rows)
	switch {
	case isLastKept:
		return effect.RewriteFailed, isDecided
	case o.last.key == 0 && rows.Total() > 0, isFirstKept && isFirstRead && o.shown.Kind != event.Regenerate:
		// Another client has changed the transcript too.
		return effect.RewriteUnknown, isDecided
	}
	return effect.RewriteDone, isDecided
}

// rowMark identifies a stored row. The zero value is none.
type rowMark struct {
	index, key int
	stamp      float64
}

func markRow(rows *transcript.Rows, index int) rowMark {
	row := rows.GetEntry(index)
	return rowMark{index: index, key: row.Key, stamp: row.Stamp}
}

// checkRow reports whether rows still has the row, and whether a read has shown that.
func (m rowMark) checkRow(rows *transcript.Rows) (isKept, isRead bool) {
	if m.key == 0 || m.index >= rows.Total() {
		return false, true
	}
	row := rows.GetEntry(m.index)
	return row.Key == m.key && !isLater(row.Stamp, m.stamp), row.IsVerified()
}
