// Package view derives what a conversation shows from its stored rows, turns, notes and draft. It owns only
// the copy of what the host was last told, so that the host gets changes and never snapshots.
package view

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/history"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// Source is what the view is derived from. It is only read, and not retained.
type Source struct {
	Address    effect.Address
	Now        ticket.Moment
	History    *history.History
	Turns      *inflight.List
	Notes      *note.List
	Commands   *outcome.Tracker
	Draft      record.Content
	IsBusy     bool
	WaitReason effect.WaitReason
	Rewrite    effect.PendingRewrite
	// HasPartialPage means that a page has slices outstanding, which may replace loaded rows.
	HasPartialPage bool
}

// View is what the host was last told of one conversation. The zero value is an empty view.
type View struct {
	frame     effect.Frame
	localRows []effect.Row
	// rankedRows is kept only for its memory.
	rankedRows []rankedRow
	draft      record.Content
	// hostHasText means that the draft's new text came from the host in this step.
	hostHasText bool
}

// MarkTyped leaves the text out of this step's Draft effect, because the host has it.
func (v *View) MarkTyped() { v.hostHasText = true }

// HasLocalRow reports whether the host shows a local row with this key.
func (v *View) HasLocalRow(key int) bool {
	return slices.ContainsFunc(v.localRows, func(row effect.Row) bool { return row.Key == key })
}

// AppendChanges appends to effects what differs from the last call.
func (v *View) AppendChanges(effects []effect.Effect, source *Source) []effect.Effect {
	frame := computeFrame(source)
	v.rankedRows = computeLocalRows(v.rankedRows, source, frame.End)
	if frame != v.frame || !slices.EqualFunc(v.rankedRows, v.localRows, func(a rankedRow, b effect.Row) bool { return a.Row == b }) {
		rows := slices.Grow([]effect.Row(nil), len(v.rankedRows))
		for i := range v.rankedRows {
			rows = append(rows, v.rankedRows[i].Row)
		}
		effects = v.appendContents(effects, source, rows)
		v.frame, v.localRows = frame, rows
		effects = append(effects, &effect.Layout{Address: source.Address, Frame: frame, Rows: rows})
	}
	if content := source.Draft; content.Text != v.draft.Text || !record.AreSameFiles(content.Files, v.draft.Files) {
		head, tail := record.CountCommonFiles(v.draft.Files, content.Files)
		if v.draft = content; v.hostHasText {
			content.Text = ""
		}
		content.Files = content.Files[head : len(content.Files)-tail]
		effects = append(effects, &effect.Draft{Address: source.Address, Content: content, KeptFiles: effect.Splice{Head: head, Tail: tail}, Typed: v.hostHasText})
	}
	v.hostHasText = false
	return effects
}

// appendContents appends the content of each of rows that the host is not showing yet.
func (v *View) appendContents(effects []effect.Effect, source *Source, rows []effect.Row) []effect.Effect {
	isNew := map[int]bool{}
	for _, row := range rows {
		isNew[row.Key] = true
	}
	for _, row := range v.localRows {
		delete(isNew, row.Key)
	}
	for _, t := range source.Turns.Turns() {
		if isNew[t.PromptKey()] {
			text, attachments := t.Prompt()
			effects = append(effects, &effect.Content{Address: source.Address, Key: t.PromptKey(), Prompt: true, Text: text, Attachments: attachments})
		}
		if isNew[t.AnswerKey()] {
			effects = append(effects, NewSegments(source.Address, t, 0, t.SegmentCount()))
		}
	}
	for _, n := range source.Notes.Notes() {
		// A detail can take over the key of its answer, with fewer segments.
		if n.IsDetail() && n.HasRow() && (isNew[n.Key()] || n.AddedAt() == source.Now) {
			segments := n.Record().Segments
			effects = append(effects, &effect.Segments{Address: source.Address, Key: n.Key(), Count: len(segments), Segments: segments})
		} else if isNew[n.Key()] {
			effects = append(effects, &effect.Content{Address: source.Address, Key: n.Key(), JSON: n.Record().JSON})
		}
	}
	return effects
}

// NewSegments returns the effect that shows t's segments in [from, to).
func NewSegments(address effect.Address, t *inflight.Turn, from, to int) *effect.Segments {
	return &effect.Segments{Address: address, Key: t.AnswerKey(), From: from, Count: t.SegmentCount(), Segments: t.GetSegments(from, to)}
}
