// Package server models Hermes WebUI: three conversations, their transcripts and drafts, and the
// agent that runs their turns. Every turn and stored row has an identity that the machine never receives.
package server

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/record"
)

// Options is a bit set of server variants. Without Gateway or InProcess, the server is a generic one
// that stores an interrupted turn as ordinary rows.
type Options uint16

// The server variants.
const (
	// Eager stores the prompt when its turn starts.
	Eager Options = 1 << iota
	// ToolRows stores tool calls and results as rows, and prefixes and restamps the prompt.
	ToolRows
	// DropInterrupted stores nothing of a turn that was stopped or failed.
	DropInterrupted
	// Unnamed leaves conversation c without an id until its first send.
	Unnamed
	// Unpaged returns every row for every read.
	Unpaged
	// MessageIDs gives the rows of each turn message ids, and keeps the id that a client has given its prompt.
	MessageIDs
	// Gateway is Hermes WebUI's gateway backend.
	Gateway
	// InProcess is Hermes WebUI's default backend, with Hermes Agent in its process.
	InProcess
)

// ConversationCount is the number of conversations.
const ConversationCount = 3

// Names has each conversation's first id, and Workspaces its workspace.
var (
	Names      = [ConversationCount]string{"a", "b", "c"}
	Workspaces = [ConversationCount]string{"/w/a", "/w/b", "/w/c"}
)

const (
	secret       = "sk-abcdef0123456789wxyz"
	maskedSecret = "sk-abc...wxyz"
)

// RepeatedPrompts are sent many times, so that text alone does not identify a turn.
var RepeatedPrompts = []string{"go on", "use " + secret + " now"}

// MaskSecrets returns text as the server returns it.
func MaskSecrets(text string) string { return strings.ReplaceAll(text, secret, maskedSecret) }

// Conversation is one session on the server.
type Conversation struct {
	Index int
	// ID is empty until the server has created the conversation.
	ID         string
	Transcript Transcript
	Running    *Turn
	Draft      record.Content
	IsDeleted  bool
	// RewriteCount increases with each rewrite of Transcript and each id rotation.
	RewriteCount  int
	rotationCount int
}

// Exists reports whether the conversation has been created and not deleted.
func (c *Conversation) Exists() bool { return c.ID != "" && !c.IsDeleted }

// Server is the state of one simulated server.
type Server struct {
	Conversations [ConversationCount]Conversation
	// Turns is indexed by Turn.ID. Index 0 is nil.
	Turns []*Turn
	// Origins is indexed by row handle. Index 0 is the zero Origin.
	Origins    []Origin
	options    Options
	burstCount int
}

// initial has two pages in conversation a, one turn in b and nothing in c.
var initial = func() *Server {
	s := &Server{Turns: []*Turn{nil}, Origins: []Origin{{}}}
	for index, turnCount := range [ConversationCount]int{burstTurnCount, 1, 0} {
		c := &s.Conversations[index]
		c.Index, c.ID = index, Names[index]
		s.storeFinishedTurns(c, turnCount)
		c.Transcript = c.Transcript.sliceRows(0, c.Transcript.Len())
	}
	return s
}()

// New returns a server with the initial transcripts.
func New(options Options) *Server {
	s := &Server{
		Conversations: initial.Conversations, options: options,
		Turns: make([]*Turn, len(initial.Turns), 48), Origins: append(make([]Origin, 0, 64), initial.Origins...),
	}
	turns := make([]Turn, len(initial.Turns))
	for id := 1; id < len(turns); id++ {
		turns[id] = *initial.Turns[id]
		s.Turns[id] = &turns[id]
	}
	if s.hasOption(Unnamed) {
		s.Conversations[2].ID = ""
	}
	return s
}

func (s *Server) hasOption(options Options) bool { return s.options&options != 0 }

// GetConversationIndex returns the index for any id that a conversation has had. The empty id is c's.
// An index of ConversationCount or more belongs to none of the server's conversations.
func GetConversationIndex(id string) int {
	if id == "" {
		return 2
	}
	return int(id[0] - 'a')
}

// SaveDraft replaces the draft. The server keeps file descriptors, not bytes.
func (c *Conversation) SaveDraft(content record.Content) {
	c.Draft = record.Content{Text: content.Text, Files: slices.Clone(content.Files)}
	for index := range c.Draft.Files {
		c.Draft.Files[index].ID, c.Draft.Files[index].Receipt = "", ""
	}
}
