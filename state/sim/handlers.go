package sim

import (
	"net/http"

	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/server"
)

// handleRequest is the server's side of a request.
func (s *simulation) handleRequest(r *request) {
	c := &s.server.Conversations[r.getConversationIndex()]
	switch {
	case c.IsDeleted:
		r.response.failure.Status = http.StatusNotFound
	case r.kind.isRead():
		r.response.page, r.response.draft = s.server.ReadPage(c, r.limit, r.before), c.Draft
		r.response.interaction, r.response.nextTurnID = c.GetInteraction(), len(s.server.Turns)
	case r.kind.isRewrite():
		s.handleRewrite(c, r)
	case r.kind == forkRequest:
		r.rewrite.RecordFork()
	case r.kind == answerRequest:
		if c.ResolveInteraction(r.interactionID) {
			s.oracle.RecordAnswer(r.content.Text)
		} else {
			r.response.failure.Status = http.StatusConflict
		}
	case r.kind == saveRequest:
		s.oracle.RecordDraftSave(c.Index, r.content)
		c.SaveDraft(r.content)
	case r.kind == cancelRequest && c.Running == r.turn:
		s.server.EndTurn(c, event.Stopped)
	case r.kind == createRequest && c.ID == "":
		c.ID = server.Names[c.Index]
	case r.kind == startRequest:
		prompt := server.Prompt{Text: r.content.Text, WireText: formatWireText(r.content), FileNames: listFileNames(r.content), MessageID: s.getPromptID(r.send)}
		if turn := s.server.StartTurn(c, prompt); turn != nil {
			s.oracle.RecordTurnStart(r.send, turn, r.content)
		} else {
			r.response.failure.Status = http.StatusConflict
		}
	}
	r.response.running, r.response.conversationID = c.Running, c.ID
}

func (s *simulation) handleRewrite(c *server.Conversation, r *request) {
	before, isApplied := c.Transcript, false
	switch {
	case r.conversationID != c.ID:
	case r.kind == undoRequest:
		isApplied = s.server.UndoLastTurn(c)
	case r.kind == truncateRequest, r.kind == keepRequest:
		isApplied = s.server.TruncateTranscript(c, r.before)
	case r.kind == clearRequest:
		isApplied = s.server.TruncateTranscript(c, 0)
	case r.kind == compressRequest:
		isApplied = s.server.CompressTranscript(c)
	case r.kind == regenerateRequest:
		isApplied = s.server.RegenerateLastTurn(c, r.promptHandle)
	}
	if !isApplied {
		r.response.failure.Status = http.StatusBadRequest
		return
	}
	s.oracle.RecordRemovedTurns(before, c.Index, r.rewrite)
	r.response.page = c.Transcript.GetFullPage()
}
