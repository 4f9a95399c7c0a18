package sim

import (
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// runUntilIdle runs every request, turn, stream and timer to its end, without faults.
func (s *simulation) runUntilIdle() {
	for index := range s.listLoadedTabs() {
		s.tabs[index].setOffline(false)
	}
	for range maxRoundCount {
		if s.runImmediateWork(true); !s.runNextPendingWork() {
			return
		}
	}
	oracle.ReportViolation(oracle.Converges, "requests, streams or timers never stop")
}

// runNextPendingWork reports whether there was any.
func (s *simulation) runNextPendingWork() bool {
	tabs := s.listLoadedTabs()
	for index := range tabs {
		if tabs[index].commitNextSlice(Step{}) {
			return true
		}
	}
	if len(s.requests) > 0 {
		s.requests[0].tab.completeRequest(s.requests[0])
		return true
	}
	for index := range s.server.Conversations {
		s.server.FinishTurn(&s.server.Conversations[index])
	}
	for index := range tabs {
		if t := &tabs[index]; len(t.connections) > 0 {
			if step := (Step{conversation: t.connections[0].turn.Conversation}); !t.deliverAllEvents(step) {
				t.disconnectStream(step)
			}
			return true
		}
	}
	return tabs[0].fireTimer(Step{}) || len(tabs) > 1 && tabs[1].fireTimer(Step{})
}

// checkConvergence runs until idle, then visits each conversation in each tab that has it and checks the result.
func (s *simulation) checkConvergence() {
	s.runUntilIdle()
	for conversation := range server.ConversationCount {
		var pages []*oracle.Page
		// A visit can start a queued message, and the other tab then needs another visit.
		for turnCount := 0; turnCount != len(s.server.Turns); {
			turnCount, pages = len(s.server.Turns), pages[:0]
			for index := range s.listLoadedTabs() {
				if t := &s.tabs[index]; t.observed.HasConversation(conversation) && t.openConversation(Step{conversation: conversation}) {
					pages = append(pages, &t.observed)
				}
			}
			if len(pages) > 0 {
				s.runUntilIdle()
			}
		}
		s.oracle.CheckConvergence(pages)
	}
	s.oracle.CheckInputAtRest()
}
