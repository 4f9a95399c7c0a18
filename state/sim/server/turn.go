package server

import (
	"slices"
	"strconv"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/input"
)

// PartSet is a bit set of a turn's parts: its prompt, then each token and tool call in order.
type PartSet uint8

// PromptPart is a turn's prompt, and ToolPart its tool call, if it has one.
const (
	PromptPart PartSet = 1
	ToolPart   PartSet = 1 << toolPartIndex

	toolPartIndex = 2
)

// Prompt is the content of a chat/start request.
type Prompt struct {
	// Text is what the user typed, and WireText what was posted.
	Text, WireText string
	FileNames      []string
	// MessageID is empty unless the server has MessageIDs.
	MessageID string
}

// Turn is a prompt that the server has started, and its answer.
type Turn struct {
	// ID increases in the order in which turns start.
	ID           int
	Conversation int
	Prompt
	StreamID  string
	StartedAt float64
	Journal   []JournalEntry
	HasEnded  bool
	// IsOrphaned is set when the server crashes during the turn. Its journal never gets an ending.
	IsOrphaned bool
	// StoredParts is what the transcript has of the turn.
	StoredParts PartSet
	// IsRemoved and IsMoved record what a rewrite did to the turn.
	IsRemoved, IsMoved bool

	// ReadSteers has the steers that were stored in its tool result.
	ReadSteers string

	script           []JournalEntry
	steers           string
	interaction      *Interaction
	interactionCount int
}

// GetToken returns the text of a part. It names the turn and the part, as in "#19b ".
func (t *Turn) GetToken(partIndex int) string {
	return "#" + strconv.Itoa(t.ID) + string(rune('a'+partIndex)) + " "
}

// ParseToken reads the token that begins at an index of text, and returns the index after it.
func (s *Server) ParseToken(text string, start int) (turn *Turn, part PartSet, end int) {
	id, end := input.ParseNumber(text, start+1)
	return s.Turns[id], 1 << (text[end] - 'a'), end + 2
}

// GetArtifactPath returns the file that the turn's tool call writes.
func (t *Turn) GetArtifactPath() string { return "out" + strconv.Itoa(t.ID) + ".txt" }

// GetTurnByArtifactPath is the inverse of GetArtifactPath.
func (s *Server) GetTurnByArtifactPath(path string) *Turn {
	id, _ := input.ParseNumber(path, len("out"))
	return s.Turns[id]
}

// GetTurnByStreamID returns the turn that a stream belongs to.
func (s *Server) GetTurnByStreamID(streamID string) *Turn {
	id, _ := input.ParseNumber(streamID, 1)
	return s.Turns[id]
}

// HasToolCall reports whether the turn has started a tool call.
func (t *Turn) HasToolCall() bool {
	return slices.ContainsFunc(t.Journal, func(entry JournalEntry) bool { return entry.Kind == event.ToolStarted })
}

func (t *Turn) getToolArgs() string { return `{"path":"` + t.GetArtifactPath() + `"}` }

func (s *Server) createTurn(c *Conversation, prompt Prompt) *Turn {
	id := len(s.Turns)
	turn := &Turn{
		ID: id, Conversation: c.Index, Prompt: prompt,
		StreamID: "r" + strconv.Itoa(id), StartedAt: 1_700_000_000.25 + 10*float64(id),
	}
	if s.hasOption(MessageIDs) && turn.MessageID == "" {
		turn.MessageID = "m" + strconv.Itoa(id)
	}
	s.Turns = append(s.Turns, turn)
	return turn
}
