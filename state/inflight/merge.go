package inflight

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/record"
)

// YieldDuplicates returns l's turns that source also has or has retired. The caller must remove them before
// MergeFrom. Where l's answer is further on, source's turn takes it.
func (l *List) YieldDuplicates(source *List) (duplicates []*Turn) {
	for _, t := range l.turns {
		kept := source.FindByStream(t.record.Stream)
		if kept == nil && !source.IsRetired(t.record.Stream) {
			continue
		}
		duplicates = append(duplicates, t)
		// Closing the duplicate's connection closes the stream's.
		if kept != nil && t.IsLinked() {
			kept.CloseLink()
		}
		if kept != nil && t.answer.cursor > kept.answer.cursor {
			isAuthoritative := kept.answer.isAuthoritative
			kept.answer, kept.answerKey = t.answer, t.answerKey
			kept.answer.isAuthoritative = isAuthoritative
		}
	}
	return duplicates
}

// MergeFrom moves source's turns before l's, unmatched. They lose their positions, unless source is the
// unnamed conversation (isUnnamed), whose transcript is the start of l's.
func (l *List) MergeFrom(source *List, isUnnamed bool) {
	for _, t := range source.turns {
		if t.UnmatchPrompt(); !isUnnamed {
			t.record.Position = record.Position{}
		}
	}
	l.turns = slices.Concat(source.turns, l.turns)
	l.retiredStreams = slices.Concat(source.retiredStreams, l.retiredStreams)
	*source = List{}
	l.SortTurns()
}

// MarkAllUnsaved makes every accepted turn store its record and its whole answer again.
// It reports whether there is any such turn.
func (l *List) MarkAllUnsaved() (hasTurns bool) {
	for _, t := range l.turns {
		if t.record.Stream != "" {
			t.answer.markUnsaved()
			l.markChanged(t)
			hasTurns = true
		}
	}
	return hasTurns
}
