// Package state is the client state machine of an agent chat page.
//
// The host reports what happened with Step, applies the view changes that come back in order, and
// performs the other effects. The machine has no clock, I/O or randomness: the same events always
// give the same effects.
//
// The state belongs to the subpackages, of which each conversation has one instance. This package
// validates an event, dispatches it to its conversation, and passes each part's results to the next.
package state

import (
	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/inflight"
)

// Machine holds every conversation of one tab. It is not safe for concurrent use.
type Machine struct {
	tab           tab
	conversations registry
	// tokenEffect is reused, so that a token allocates nothing.
	tokenEffect effect.TokenAppended
	// lastTokenTurn is the turn that the last step appended a token to, if it did nothing else.
	lastTokenTurn *inflight.Turn
}

// New returns an empty machine.
func New() *Machine {
	m := &Machine{conversations: registry{byID: map[string]*conversation{}, nextIDs: map[string]string{}}}
	m.tab.peers = &m.conversations
	return m
}

// Trace calls observe with every decision as it is made, for replays and coverage counts.
func (m *Machine) Trace(observe func(effect.Decision)) { m.tab.log.observe = observe }

// Step applies one event. After an error nothing has changed. The effects are valid until the next Step.
func (m *Machine) Step(e event.Event) ([]effect.Effect, error) {
	clear(m.tab.effects)
	m.tab.effects, m.lastTokenTurn = m.tab.effects[:0], nil
	if token, ok := e.(*event.Stream); ok && m.appendToken(token) {
		return m.tab.effects, nil
	}
	m.tab.now++
	conversationCount := len(m.conversations.all)
	if err := m.dispatchEvent(e); err != nil {
		// Only the clock's tick and the lookup of the conversation come before validation.
		m.tab.now--
		m.conversations.rollBack(conversationCount)
		return nil, err
	}
	m.expireTickets()
	// Finishing one conversation never changes another.
	for _, c := range m.conversations.changed {
		c.finishStep()
		m.conversations.updateSubsets(c)
	}
	if len(m.conversations.changed) > 0 {
		m.evictHistories()
	}
	m.conversations.clearChanged()
	m.tab.scheduleFlush()
	return m.tab.effects, nil
}

// RepeatToken takes a token that differs from the last event only in its text and sequence number, and
// whose effects would be the same again. If it reports false, nothing has changed: use Step.
func (m *Machine) RepeatToken(text string, seq int) bool {
	return m.lastTokenTurn != nil && m.lastTokenTurn.AppendToken(m.tokenEffect.Index, text, seq)
}

// appendToken is the fast path of Step, for a token that extends a segment of an answer that the host shows.
func (m *Machine) appendToken(e *event.Stream) bool {
	c := m.conversations.visible
	if c == nil || c.id != e.Conversation {
		c = m.conversations.byID[e.Conversation]
	}
	if c == nil || e.Detail != nil && e.Detail.MessageID != "" {
		return false
	}
	t := c.turns.FindByStream(e.Stream)
	if t == nil || !c.view.HasLocalRow(t.AnswerKey()) {
		return false
	}
	index := t.FindTokenSegment(e)
	if index == inflight.NoSegment || !t.AppendToken(index, e.Text, e.Seq) {
		return false
	}
	m.tokenEffect.Key, m.tokenEffect.Index = t.AnswerKey(), index
	m.tab.effects = append(m.tab.effects, &m.tokenEffect)
	if m.tab.host.Stores && !c.storage.HasDirtyAnswers() {
		c.markAnswersDirty()
		m.conversations.updateSubsets(c)
		m.tab.scheduleFlush()
	} else {
		m.lastTokenTurn = t
	}
	return true
}

func (m *Machine) dispatchEvent(e event.Event) *Error {
	switch e := e.(type) {
	case *event.Configure:
		fileTools, err := artifact.NewToolSet(e.FileTools)
		if err != nil {
			return newInputError(err.Error())
		}
		m.tab.host, m.tab.fileTools = *e, fileTools
		m.handleConnectivity()
	case *event.Online:
		if m.tab.isOffline == e.Online {
			m.tab.isOffline = !e.Online
			m.handleConnectivity()
		}
	case *event.TimerFired:
		if m.tab.nowMs = e.NowMs; e.Timer == event.FlushTimer {
			m.flushRecords()
		} else {
			m.useConversation(e.Conversation).handleTimer(e)
		}
	case *event.Flush:
		m.flushRecords()
	case *event.Inspect:
		m.tab.emitEffect(m.getStatus())
	case *event.Open:
		m.beginVisit(m.useConversation(e.Conversation), e.Rows)
	case *event.Rename:
		return m.renameConversation(m.useConversation(e.Conversation), e.Conversation, e.To)
	case *event.Delete:
		c := m.useConversation(e.Conversation)
		c.deleteData()
		m.forgetConversation(c)
	case *event.ChangeReported:
		m.handleChangeReport(e.Conversation)
	case *event.Stream:
		return m.useConversation(e.Conversation).handleStreamEvent(e)
	case *event.PlanPage:
		m.planPage(e)
	case *event.Commit:
		return m.commitTicket(e)
	case *event.Fail:
		return m.failTicket(e)
	case *event.Restore:
		m.restoreRecords(e)
	case *event.TabClosed:
		m.handleTabClosed(e.Tab)
	case interface{ GetConversationID() string }:
		return m.useConversation(e.GetConversationID()).dispatchEvent(e)
	default:
		answer := answerLineageQuery(e)
		if answer == nil {
			return newInputError("the event's type is unknown")
		}
		m.tab.emitEffect(answer)
	}
	return nil
}

// useConversation finds or creates the conversation with this id, and has it finished at the end of the step.
func (m *Machine) useConversation(id string) *conversation {
	c := m.conversations.findByID(id)
	if c == nil {
		c = newConversation(&m.tab, id)
		m.conversations.addConversation(c)
	}
	m.conversations.markChanged(c)
	return c
}

// handleChangeReport does not count as a use of an inactive conversation, which reads at its next visit.
func (m *Machine) handleChangeReport(id string) {
	if c := m.conversations.findByID(id); c != nil {
		if c.refreshHistory(); c.isActive() {
			m.conversations.markChanged(c)
		}
	}
}

func (m *Machine) beginVisit(c *conversation, rowCount int) {
	if previous := m.conversations.visible; previous != nil && previous != c {
		m.conversations.markChanged(previous)
		previous.endVisit()
	}
	m.conversations.setVisible(c)
	m.tab.tickets.BeginVisit()
	c.beginVisit(rowCount)
}

func (m *Machine) forgetConversation(c *conversation) {
	m.tab.emitEffect(&effect.Evicted{Address: c.getAddress(), Forgotten: true})
	m.conversations.removeConversation(c)
}

func (m *Machine) handleConnectivity() {
	for _, c := range m.conversations.all {
		if m.conversations.markChanged(c); !m.tab.isOffline {
			c.handleOnline()
		}
	}
}

func (m *Machine) getStatus() *effect.Status {
	status := &effect.Status{Conversations: len(m.conversations.all), Tickets: m.tab.tickets.Len(), Decisions: m.tab.log.listDecisions()}
	for _, c := range m.conversations.all {
		status.Rows += c.history.Rows().Total()
		status.Turns += c.turns.Len()
		status.Messages += c.outbox.Len()
		status.Notes += c.notes.Len()
	}
	return status
}
