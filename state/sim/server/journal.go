package server

import "github.com/turnkeep/turnkeep/state/event"

const toolName = "write_file"

// JournalEntry is one event of a turn's stream.
type JournalEntry struct {
	Kind event.StreamKind
	// NewConversationID is set on the event that reports an id rotation.
	NewConversationID string
	// Final is the whole transcript, which an ending may carry.
	Final *Transcript

	partIndex int
	// prefix precedes a token in the stream, but not in the stored row.
	prefix string
	// repeatsSequenceNumber sends the event under the previous event's number.
	repeatsSequenceNumber bool
}

// The scripts list the events of an answer before its ending. Turns use them in rotation.
var (
	defaultScripts = [][]JournalEntry{
		{{Kind: event.Token, partIndex: 1}, {Kind: event.Token, partIndex: 2}},
		{
			{Kind: event.Token, partIndex: 1},
			{Kind: event.ToolStarted, partIndex: toolPartIndex},
			{Kind: event.ToolDone, partIndex: toolPartIndex},
			{Kind: event.Token, partIndex: 3},
		},
		{{Kind: event.Reasoning}, {Kind: event.Token, partIndex: 1}, {Kind: event.Interim}, {Kind: event.Token, partIndex: 2}},
	}
	// event.Other stands for context_status, metering, approval, clarify and todo_state.
	inProcessScripts = [][]JournalEntry{
		{{Kind: event.Other}, {Kind: event.Token, partIndex: 1}, {Kind: event.Token, partIndex: 2}},
		{
			{Kind: event.Token, partIndex: 1},
			{Kind: event.Interim},
			{Kind: event.ToolStarted, partIndex: toolPartIndex},
			{Kind: event.Other},
			{Kind: event.ToolDone, partIndex: toolPartIndex},
			{Kind: event.Token, partIndex: 3, prefix: "\n\n"},
		},
		{{Kind: event.Reasoning}, {Kind: event.Token, partIndex: 1}, {Kind: event.Other}, {Kind: event.Token, partIndex: 2}},
	}
)

// BuildEvent returns the journal's entry at an index as the host reports it to the machine.
func (t *Turn) BuildEvent(conversationID string, index int) *event.Stream {
	entry := &t.Journal[index]
	built := &event.Stream{Conversation: conversationID, Stream: t.StreamID, Seq: index + 1, Kind: entry.Kind}
	switch entry.Kind {
	case event.Token:
		built.Text = entry.prefix + t.GetToken(entry.partIndex)
	case event.Reasoning:
		built.Text = "reasoning"
	case event.ToolStarted:
		built.Detail = &event.StreamDetail{ID: t.GetToken(entry.partIndex), Name: toolName, Args: t.getToolArgs()}
	case event.ToolDone:
		built.Detail = &event.StreamDetail{ID: t.GetToken(entry.partIndex), Name: toolName}
	case event.Failed:
		built.Text = errorText
	}
	if entry.repeatsSequenceNumber {
		built.Seq = index
	}
	if entry.Final != nil {
		built.Detail = &event.StreamDetail{Final: true}
	}
	return built
}
