package server

import (
	"math"
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/transcript"
)

const (
	errorText           = "Error"
	cutOffNotice        = "[System: The previous response was cut off by a network error mid-stream.]"
	turnDurationSeconds = 3
)

var toolResult = `{"bytes_written":1,"log":"` + strings.Repeat("x", clipBytes) + `"}`

// storeEndedTurn stores a turn in the shape that the server's options select.
func (s *Server) storeEndedTurn(c *Conversation, turn *Turn, ending event.StreamKind) {
	s.removeProvisionalRows(c, turn)
	endedAt := turn.StartedAt + turnDurationSeconds
	switch {
	case ending != event.Done && s.hasOption(DropInterrupted):
	case ending == event.Failed && s.hasOption(InProcess):
		s.storeProviderError(c, turn)
	case ending != event.Done && s.hasOption(Gateway|InProcess):
		s.storePrompt(c, turn, math.Floor(turn.StartedAt))
		s.storeInterruptedAnswer(c, turn)
	default:
		timestamp := turn.StartedAt
		if s.hasOption(ToolRows) {
			timestamp += 2
		}
		s.storePrompt(c, turn, timestamp)
		if ending == event.Failed {
			s.storeErrorRow(c, turn)
			return
		}
		entries := turn.Journal
		if ending == event.Done && s.hasOption(ToolRows|InProcess) {
			entries = s.storeToolRound(c, turn, endedAt)
		}
		s.storeText(c, turn, entries, endedAt)
	}
}

// removeProvisionalRows removes the rows that the in-process backend returned while the turn ran.
func (s *Server) removeProvisionalRows(c *Conversation, turn *Turn) {
	if s.hasOption(InProcess) {
		c.Transcript, turn.StoredParts = c.Transcript.sliceRows(0, s.FindPromptIndex(turn)), 0
	}
}

// storePrompt does nothing if the prompt is already stored.
func (s *Server) storePrompt(c *Conversation, turn *Turn, timestamp float64) {
	if turn.StoredParts != 0 {
		return
	}
	row := transcript.Row{Role: transcript.User, Text: MaskSecrets(turn.WireText), Stamp: timestamp}
	// A provisional prompt has no id, nor has that of a stopped turn.
	if timestamp != math.Floor(turn.StartedAt) && (!s.hasOption(InProcess) || len(turn.Journal) > 0) {
		row.ID = c.Transcript.Len() + 1
	}
	if s.hasOption(ToolRows) || timestamp == 0 {
		row.Text = "[Workspace::v1: " + Workspaces[c.Index] + "]\n" + row.Text
	}
	s.storeRow(c, row, turn, PromptPart)
}

// joinEntries returns an assistant row with the tokens of entries, and with includesCalls their tool call.
func (t *Turn) joinEntries(entries []JournalEntry, includesCalls bool, timestamp float64) (transcript.Row, PartSet) {
	row := transcript.Row{Role: transcript.Assistant, Stamp: timestamp}
	var parts PartSet
	for _, entry := range entries {
		switch {
		case entry.Kind == event.Token:
			if row.Text != "" {
				row.Text += entry.prefix
			}
			row.Text += t.GetToken(entry.partIndex)
			parts |= 1 << entry.partIndex
		case entry.Kind == event.ToolStarted && includesCalls:
			row.Calls = []artifact.Call{{ID: t.GetToken(entry.partIndex), Name: toolName, Args: t.getToolArgs()}}
			parts |= ToolPart
		}
	}
	return row, parts
}

func (t *Turn) findToolDoneIndex() int {
	return slices.IndexFunc(t.Journal, func(entry JournalEntry) bool { return entry.Kind == event.ToolDone })
}

// storeToolRound stores the assistant row and the tool row of the turn's finished tool call, if it
// has one. It returns the journal entries after that call.
func (s *Server) storeToolRound(c *Conversation, turn *Turn, timestamp float64) []JournalEntry {
	end := turn.findToolDoneIndex() + 1
	if end > 0 {
		row, parts := turn.joinEntries(turn.Journal[:end], true, timestamp)
		s.storeRow(c, row, turn, parts)
		result := transcript.Row{Role: transcript.Tool, Text: toolResult, ResultOf: row.Calls[0].ID}
		// Only a long result is clipped, with the steers at its end.
		if turn.ReadSteers = turn.steers; turn.steers != "" && turn.ID%2 == 0 {
			result.Text = `{"bytes_written":1}`
		}
		result.Text += turn.steers
		if s.hasOption(InProcess) {
			result.Stamp = timestamp
		}
		s.storeRow(c, result, turn, 0)
	}
	return turn.Journal[end:]
}

// storeText stores the tokens of entries as one row, and reports whether there were any.
func (s *Server) storeText(c *Conversation, turn *Turn, entries []JournalEntry, timestamp float64) bool {
	row, parts := turn.joinEntries(entries, false, timestamp)
	if parts != 0 {
		s.storeRow(c, row, turn, parts)
	}
	return parts != 0
}

// storeInterruptedAnswer stores one _partial row with all text and tool calls, then an _error row.
func (s *Server) storeInterruptedAnswer(c *Conversation, turn *Turn) {
	row, parts := turn.joinEntries(turn.Journal, true, math.Floor(turn.StartedAt+turnDurationSeconds))
	if turn.findToolDoneIndex() >= 0 {
		row.Calls[0].Done = true
	}
	if parts != 0 {
		s.storeRow(c, row, turn, parts)
	}
	s.storeErrorRow(c, turn)
}

// storeProviderError stores a failed turn of the in-process backend. Its rows have no timestamp. If
// the last round had text, a user row from the agent and a second copy of the prompt follow it.
func (s *Server) storeProviderError(c *Conversation, turn *Turn) {
	s.storePrompt(c, turn, 0)
	if s.storeText(c, turn, s.storeToolRound(c, turn, 0), 0) {
		s.storeRow(c, transcript.Row{Role: transcript.User, Text: cutOffNotice}, turn, 0)
		recovered := transcript.Row{Role: transcript.User, Text: MaskSecrets(turn.WireText), Stamp: math.Floor(turn.StartedAt)}
		s.storeRow(c, recovered, turn, 0)
		if turn.findToolDoneIndex() >= 0 {
			// The server's own repetition of the answer, which the oracle does not count.
			repeated, _ := turn.joinEntries(turn.Journal, false, math.Floor(turn.StartedAt+turnDurationSeconds))
			s.storeRow(c, repeated, turn, 0)
		}
	}
	s.storeErrorRow(c, turn)
}

func (s *Server) storeErrorRow(c *Conversation, turn *Turn) {
	row := transcript.Row{Role: transcript.Assistant, Text: errorText, Failed: true, Stamp: turn.StartedAt + turnDurationSeconds}
	if s.hasOption(Gateway | InProcess) {
		row.Stamp = math.Floor(row.Stamp)
	}
	s.storeRow(c, row, turn, 0)
}
