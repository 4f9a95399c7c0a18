package server

import (
	"strconv"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/transcript"
)

// replaceTranscript marks each ended turn that is not in the new transcript as removed, stored or not.
func (s *Server) replaceTranscript(c *Conversation, replacement Transcript) {
	c.Transcript = replacement
	c.RewriteCount++
	for _, turn := range s.Turns[1:] {
		if turn.Conversation == c.Index && turn.HasEnded && !turn.IsRemoved && s.FindPromptIndex(turn) < 0 {
			turn.IsRemoved, turn.StoredParts = true, 0
		}
	}
}

// TruncateTranscript keeps the turns within the first keepCount rows, and reports whether it could.
func (s *Server) TruncateTranscript(c *Conversation, keepCount int) bool {
	handles := c.Transcript.Handles
	if c.Running != nil || keepCount > len(handles) {
		return false
	}
	// A keepCount from a stale page can fall inside a turn. The model does not split turns.
	for keepCount > 0 && keepCount < len(handles) && s.Origins[handles[keepCount]].Parts != PromptPart {
		keepCount--
	}
	s.replaceTranscript(c, c.Transcript.sliceRows(0, keepCount))
	return true
}

// UndoLastTurn removes the last turn, and reports whether it could.
func (s *Server) UndoLastTurn(c *Conversation) bool {
	index := s.findLastPromptIndex(c)
	return index >= 0 && s.TruncateTranscript(c, index)
}

// RegenerateLastTurn replaces the last turn by a running one that keeps its prompt row, restamped.
// It fails unless promptHandle is that row's, which stands for regeneration_revision.
func (s *Server) RegenerateLastTurn(c *Conversation, promptHandle int) bool {
	index := s.findLastPromptIndex(c)
	if index < 0 || !s.IsSameRow(c.Transcript.Handles[index], promptHandle) || !s.TruncateTranscript(c, index) {
		return false
	}
	prompt := s.Turns[s.Origins[promptHandle].TurnID].Prompt
	prompt.MessageID = ""
	turn := s.StartTurn(c, prompt)
	s.storePrompt(c, turn, turn.StartedAt)
	return true
}

// CompressTranscript is manual compression. It reports whether the server accepted it.
func (s *Server) CompressTranscript(c *Conversation) bool {
	// The in-process backend compresses only the model's context.
	return c.Running == nil && (s.hasOption(InProcess) || s.summarizeTranscript(c))
}

// summarizeTranscript leaves a compaction marker and the last turn.
func (s *Server) summarizeTranscript(c *Conversation) bool {
	index := s.findLastPromptIndex(c)
	if index < 2 {
		return false
	}
	kept := c.Transcript.sliceRows(index, c.Transcript.Len())
	c.Transcript = Transcript{}
	s.storeRow(c, transcript.Row{Role: transcript.User, Text: "[CONTEXT COMPACTION] " + strconv.Itoa(c.RewriteCount)}, nil, 0)
	for index, handle := range kept.Handles {
		origin := s.Origins[handle]
		s.Turns[origin.TurnID].IsMoved = true
		s.storeRow(c, kept.Rows[index], s.Turns[origin.TurnID], origin.Parts)
	}
	s.replaceTranscript(c, c.Transcript)
	return true
}

// RotateID is automatic compression during a turn, which gives the conversation a new id. The
// in-process backend keeps the whole transcript under that id.
func (s *Server) RotateID(c *Conversation) bool {
	if c.Running == nil || c.Running.IsOrphaned || !s.hasOption(InProcess) && !s.summarizeTranscript(c) {
		return false
	}
	c.RewriteCount++
	c.rotationCount++
	c.ID = Names[c.Index] + strconv.Itoa(c.rotationCount)
	c.Running.Journal = append(c.Running.Journal, JournalEntry{Kind: event.Other, NewConversationID: c.ID})
	return true
}
