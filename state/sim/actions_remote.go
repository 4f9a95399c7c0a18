package sim

import (
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// actOnServer returns an action that the agent or another device performs in the step's conversation.
func actOnServer(apply func(*server.Server, *server.Conversation) bool) func(*tab, Step) bool {
	return func(t *tab, step Step) bool {
		c := &t.server.Conversations[step.conversation]
		return c.Exists() && apply(t.server, c)
	}
}

func failTurn(s *server.Server, c *server.Conversation) bool { return s.EndTurn(c, event.Failed) }

func (t *tab) crashServer(Step) bool { return t.server.OrphanRunningTurns() }

// repairTurn ends the grace period after a server crash. Choice 1 keeps only the prompt.
func (t *tab) repairTurn(step Step) bool {
	return t.server.RepairOrphanedTurn(&t.server.Conversations[step.conversation], step.choice == 0)
}

func (t *tab) startRemoteTurn(step Step) bool {
	c := &t.server.Conversations[step.conversation]
	if !c.Exists() || step.choice >= len(server.RepeatedPrompts) {
		return false
	}
	text := server.RepeatedPrompts[step.choice]
	return t.server.StartTurn(c, server.Prompt{Text: text, WireText: text}) != nil
}

// writeRemoteDraft is another device that appends a word to the server's draft, or with choice 1 replaces it.
func (t *tab) writeRemoteDraft(step Step) bool {
	c := &t.server.Conversations[step.conversation]
	if c.ID == "" {
		return false
	}
	word, ok := t.oracle.CreateInput(c.Index)
	if !ok {
		return false
	}
	var replaced record.Content
	if step.choice > 0 {
		replaced, c.Draft = c.Draft, record.Content{}
	}
	c.Draft.Text += word
	t.oracle.RecordRemoteDraft(c.Index, word, replaced)
	return true
}
