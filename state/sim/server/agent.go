package server

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/transcript"
)

const (
	// burstTurnCount turns are more than one page of history.
	burstTurnCount = 17
	maxBurstCount  = 2
)

// StartTurn starts a turn. It returns nil if one is running.
func (s *Server) StartTurn(c *Conversation, prompt Prompt) *Turn {
	// chat/start clears the stream of a worker that no longer exists.
	s.RepairOrphanedTurn(c, false)
	if c.Running != nil {
		return nil
	}
	turn, scripts := s.createTurn(c, prompt), defaultScripts
	if s.hasOption(InProcess) {
		scripts = inProcessScripts
	}
	turn.script, c.Running = scripts[(turn.ID+1)%len(scripts)], turn
	if s.hasOption(Eager | InProcess) {
		s.storePrompt(c, turn, turn.StartedAt)
	}
	return turn
}

// GenerateEvent appends the running turn's next event to its journal, and reports whether it did.
func (s *Server) GenerateEvent(c *Conversation) bool {
	turn := c.Running
	if turn == nil || turn.IsOrphaned || len(turn.script) == 0 {
		return s.EndTurn(c, event.Done)
	}
	entry := turn.script[0]
	turn.Journal, turn.script = append(turn.Journal, entry), turn.script[1:]
	// The in-process backend returns each finished tool round while the turn runs.
	if entry.Kind == event.ToolDone && s.hasOption(InProcess) {
		s.storeToolRound(c, turn, turn.StartedAt+1)
	}
	return true
}

// FinishTurn runs the running turn to its end, and reports whether there was one.
func (s *Server) FinishTurn(c *Conversation) bool {
	wasRunning := c.Running != nil
	s.RepairOrphanedTurn(c, true)
	for c.Running != nil {
		s.GenerateEvent(c)
	}
	return wasRunning
}

// EndTurn stores the running turn and journals its ending. It reports whether there was one.
func (s *Server) EndTurn(c *Conversation, ending event.StreamKind) bool {
	turn := c.Running
	if turn == nil || turn.IsOrphaned {
		return false
	}
	s.storeEndedTurn(c, turn, ending)
	// A live cancel event repeats the last sequence number and has the transcript. A replayed one does neither.
	isHermes := s.hasOption(Gateway | InProcess)
	entry := JournalEntry{Kind: ending, repeatsSequenceNumber: isHermes && ending == event.Stopped && turn.ID%2 == 0}
	if ending == event.Done || s.hasOption(ToolRows) || isHermes && ending == event.Failed || entry.repeatsSequenceNumber {
		entry.Final = new(c.Transcript)
	}
	turn.Journal = append(turn.Journal, entry)
	if ending == event.Done && s.hasOption(InProcess) {
		// metering follows done.
		turn.Journal = append(turn.Journal, JournalEntry{Kind: event.Other})
	}
	turn.HasEnded, c.Running = true, nil
	return true
}

// OrphanRunningTurns is a server crash. It reports whether a turn was running. Until RepairOrphanedTurn, the
// restarted server reports it as running, with its prompt both stored and pending.
func (s *Server) OrphanRunningTurns() (hasOrphaned bool) {
	for index := range s.Conversations {
		c := &s.Conversations[index]
		if turn := c.Running; turn != nil && !turn.IsOrphaned {
			turn.IsOrphaned, hasOrphaned = true, true
			s.storePrompt(c, turn, turn.StartedAt)
		}
	}
	return hasOrphaned
}

// RepairOrphanedTurn ends the grace period after a crash, and reports whether a turn was orphaned.
// With recoversJournal, the partial answer and an error row are stored. Otherwise only the prompt stays.
func (s *Server) RepairOrphanedTurn(c *Conversation, recoversJournal bool) bool {
	turn := c.Running
	if turn == nil || !turn.IsOrphaned {
		return false
	}
	if recoversJournal {
		s.removeProvisionalRows(c, turn)
		s.storePrompt(c, turn, turn.StartedAt)
		s.storeInterruptedAnswer(c, turn)
	}
	turn.HasEnded, c.Running = true, nil
	return true
}

// StoreBurst stores more than a page of finished turns, and reports whether it did.
func (s *Server) StoreBurst(c *Conversation) bool {
	if c.Running != nil || s.burstCount == maxBurstCount {
		return false
	}
	s.burstCount++
	s.storeFinishedTurns(c, burstTurnCount)
	return true
}

func (s *Server) storeFinishedTurns(c *Conversation, turnCount int) {
	for range turnCount {
		turn := s.createTurn(c, Prompt{Text: RepeatedPrompts[0], WireText: RepeatedPrompts[0]})
		turn.HasEnded = true
		s.storeRow(c, transcript.Row{Role: transcript.User, Text: turn.Text, Stamp: turn.StartedAt}, turn, PromptPart)
		s.storeRow(c, transcript.Row{Role: transcript.Assistant, Text: turn.GetToken(1), Stamp: turn.StartedAt + 1}, turn, 1<<1)
	}
}
