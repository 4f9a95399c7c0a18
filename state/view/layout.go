package view

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/inflight"
	"github.com/turnkeep/turnkeep/state/match"
	"github.com/turnkeep/turnkeep/state/note"
	"github.com/turnkeep/turnkeep/state/outcome"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// Local rows before the same stored row are ordered by rank. Notes and absent turns rank by key, which is by age.
const (
	// detailRank keeps a detail directly below the stored prompt of its turn.
	detailRank   = 0
	liveTurnRank = math.MaxInt - 1
	// afterTurnsRank is for a note whose turn is known only by the rows that it will have.
	afterTurnsRank = math.MaxInt
)

type rankedRow struct {
	effect.Row
	rank int
}

func computeFrame(source *Source) effect.Frame {
	h, rows := source.History, source.History.Rows()
	frame := effect.Frame{
		End: rows.GetEndIndex(), Total: rows.Total(), Loaded: h.IsLoaded(), Complete: rows.IsComplete() && !source.HasPartialPage,
		Loading: h.IsLoading(),
		Error:   h.ShownError(), Workspace: h.Workspace(), Busy: source.IsBusy, WaitReason: source.WaitReason, Rewrite: source.Rewrite,
		OlderCursor: rows.OlderCursor(),
	}
	if t := source.Turns.FindInPhase(inflight.Running); t != nil {
		frame.Live, frame.Stream, frame.StartedAt, frame.Reconnecting = t.AnswerKey(), t.Stream(), t.StartedAt(), t.IsReconnecting()
		frame.StreamError = t.StreamError()
	}
	// The rows that the server has stored of the last turn are also in its answer, until the turn is retired.
	for _, t := range source.Turns.Turns() {
		if t.IsMatched() && t.SegmentCount() > 0 && (t.Phase() == inflight.Running || t.AwaitsCopy()) &&
			(!match.HasLaterPrompt(rows, t.PromptIndex(), t.StartedAt()) || endsInHole(rows, t.PromptIndex())) && !t.IsBehindRows(rows) {
			frame.End = t.PromptIndex() + 1
		}
		if index := t.FindExtendedRow(rows); index != match.NoIndex && t.SegmentCount() > 0 {
			frame.End = min(frame.End, index)
		}
	}
	frame.Start = min(h.WindowStart(), frame.End)
	return frame
}

// endsInHole reports whether the loaded answer of the prompt at promptIndex is followed by a hole. The turn cannot be
// retired until that is filled.
func endsInHole(rows *transcript.Rows, promptIndex int) bool {
	for i := promptIndex + 1; i < rows.Total() && !rows.GetEntry(i).IsPrompt; i++ {
		if rows.GetEntry(i).Key == 0 {
			return i > promptIndex+1
		}
	}
	return false
}

// IsNoteShown holds back a detail from another tab until this tab has replaced the turn with its stored copy.
func IsNoteShown(n *note.Note, rows *transcript.Rows, turns *inflight.List) bool {
	if n.IsAboveRows() {
		return false
	}
	return !n.IsDetail() || n.HasRow() && n.Before() <= rows.GetEndIndex() && n.HasPrompt(rows) && turns.FindByStream(n.GetStream()) == nil
}

// layout collects local rows, last first.
type layout struct {
	source   Source
	end      int
	commands []outcome.Command
	rows     []rankedRow
}

// computeLocalRows positions the turns and notes among the stored rows before index end. It reuses the memory of buffer.
func computeLocalRows(buffer []rankedRow, source *Source, end int) []rankedRow {
	if source.Turns.Len() == 0 && source.Notes.Len() == 0 {
		return nil
	}
	l := layout{source: *source, end: end, commands: source.Commands.ListCommands(), rows: buffer[:0]}
	l.addTurns()
	l.addNotes(0, 0, 0)
	ranked := l.rows
	slices.Reverse(ranked)
	isBefore := func(i, j int) bool {
		return cmp.Or(ranked[i].Before-ranked[j].Before, cmp.Compare(ranked[i].rank, ranked[j].rank)) < 0
	}
	for i := 1; i < len(ranked); i++ {
		if isBefore(i, i-1) {
			sort.SliceStable(ranked, isBefore)
			break
		}
	}
	return ranked
}

// findOutcome returns the state of the command with this id, if there is one.
func (l *layout) findOutcome(id string) (state outcome.State, isTracked, isHidden bool) {
	for i := range l.commands {
		if command := &l.commands[i]; command.ID == id {
			return command.State, true, command.Hidden
		}
	}
	return state, false, false
}

// addTurns iterates backwards, so that each turn is positioned before the ones that were sent after it.
func (l *layout) addTurns() {
	maxIndex, maxRank := l.end, liveTurnRank
	turns := l.source.Turns.Turns()
	for i := len(turns) - 1; i >= 0; i-- {
		t, before, rank := turns[i], maxIndex, liveTurnRank
		if t.IsMatched() {
			before = min(t.PromptIndex()+1, l.end)
		} else if t.Phase().IsAbsent() {
			before, rank = min(t.Position().MinIndex, maxIndex), t.AnswerKey()
		} else if l.isAnswerLoadedFirst(t) {
			before = min(max(t.Position().MinIndex, l.source.History.WindowStart()), maxIndex)
		} else if start := match.FindDisplayIndex(l.source.History.Rows(), t.Position(), t.StartedAt()); start < maxIndex {
			before = min(max(start, l.source.History.WindowStart()), maxIndex)
		}
		if before == maxIndex {
			rank = min(rank, maxRank)
		}
		// The match of an unanswered send is tentative, so it does not constrain other turns.
		if t.Stream() != "" || t.MessageID() == "" {
			maxIndex, maxRank = min(maxIndex, before), rank
			if t.IsMatched() {
				maxIndex, maxRank = min(maxIndex, t.PromptIndex()), liveTurnRank
			}
		}
		l.addNotes(t.ID(), before, rank)
		if t.Phase() != inflight.Hidden {
			l.addTurn(t, before, rank)
		}
	}
}

// isAnswerLoadedFirst reports whether a page's slices have brought an answer below t's position, and not yet its prompt.
func (l *layout) isAnswerLoadedFirst(t *inflight.Turn) bool {
	rows, position := l.source.History.Rows(), t.Position()
	if !l.source.HasPartialPage || !position.IsExact || t.StartedAt() != 0 {
		return false
	}
	index := position.MinIndex
	for index < l.end && rows.GetEntry(index).Key == 0 {
		index++
	}
	return index > position.MinIndex && index < l.end && !rows.GetEntry(index).IsPrompt
}

// addTurn adds the parts of t that no stored row shows.
func (l *layout) addTurn(t *inflight.Turn, before, rank int) {
	status := effect.Pending
	if t.Phase().IsAbsent() {
		status = effect.Local
	}
	if t.HasAnswer() && !t.IsBehindRows(l.source.History.Rows()) && !l.source.Turns.IsExtended(t) {
		answer := effect.Row{Key: t.AnswerKey(), Before: before, Status: status, Ending: t.GetEnding(), Error: t.ErrorText(), MessageID: t.AnswerID()}
		if t.Phase() == inflight.Running {
			answer.Status = effect.Live
		}
		l.rows = append(l.rows, rankedRow{answer, rank})
	}
	if t.PromptKey() != 0 && !t.IsMatched() {
		if t.MessageID() != "" {
			status = effect.Sending
		}
		prompt := effect.Row{Key: t.PromptKey(), Before: before, Status: status, ID: t.MessageID(), MessageID: t.PromptID()}
		if t.IsByAgent() {
			prompt.Kind = record.AgentTurn
		}
		l.rows = append(l.rows, rankedRow{prompt, rank})
	}
}

// addNotes adds the notes that follow the turn with turnID, at that turn's position. With a turnID of zero it
// adds the notes that have a position of their own.
func (l *layout) addNotes(turnID, before, rank int) {
	notes, turns := l.source.Notes.Notes(), l.source.Turns.Turns()
	for i := len(notes) - 1; i >= 0; i-- {
		n := notes[i]
		if n.AfterTurnID() != turnID {
			continue
		}
		state, isTracked, isHidden := l.findOutcome(n.ID())
		if isHidden || !IsNoteShown(n, l.source.History.Rows(), l.source.Turns) {
			continue
		}
		if n.Kind() == record.Steer {
			state, isTracked = n.Record().Outcome, true
		}
		if turnID == 0 {
			before, rank = min(n.Before(), l.end), n.Key()
			if n.IsDetail() {
				rank = detailRank
			} else if n.Before() > l.end && len(turns) > 0 && n.Before() > turns[len(turns)-1].Position().MinIndex {
				rank = afterTurnsRank
			}
		}
		if before < 0 {
			before = l.end
		}
		l.rows = append(l.rows, rankedRow{effect.Row{
			Key: n.Key(), Before: before, Status: effect.Local, ID: n.ID(), Error: n.Record().Error, Tracked: isTracked, Outcome: state,
			Kind: n.Kind(),
		}, rank})
	}
}
