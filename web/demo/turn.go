package demo

import (
	"cmp"
	"context"
	"math"
	"net/http"
	"slices"
	"strings"
)

// turn is one prompt while its agent answers. Once it has ended only its journal is kept.
type turn struct {
	journal
	*turnState
}

type turnState struct {
	conversation   *conversation // changes when compression rotates the id
	prompt         string
	attachments    []any
	promptBytes    int
	isPromptStored bool // a regenerated turn keeps its prompt's row
	startedAt      float64
	reply          reply
	usage          object

	isInProcess     bool     // selects the behavior in in_process.go
	pendingSteers   []string // delivered with the next tool result, and lost if there is none
	deliveredSteers []string
	isCompressed    bool // compressed in place, which is reported when the turn completes

	pending *interaction
	answers chan string

	runID      string
	runStarted chan struct{} // closed once runID is set
	isStopping bool
	ctx        context.Context
	cancel     context.CancelFunc

	isEphemeral bool                // a btw question
	onEnd       func(answer string) // may be nil
}

// startTurn starts a turn. The agent's first step waits for the lock, so the caller can still adjust the turn.
func (s *Server) startTurn(c *conversation, prompt string, attachments []any, history []object) (*turn, error) {
	if s.ctx.Err() != nil {
		return nil, newHTTPError(http.StatusServiceUnavailable, "The server is shutting down")
	}
	if len(s.turns)-len(s.finishedTurns) >= maxRunningTurns {
		return nil, newHTTPError(http.StatusTooManyRequests, "Too many turns are running. Wait for one to end.")
	}
	byteCount := len(prompt) + estimateBytes(attachments)
	if err := s.requireCapacity(byteCount); err != nil {
		return nil, err
	}
	ctx, release := context.WithCancel(s.ctx)
	t := &turn{
		journal{id: newID(16), conversationID: c.id, changed: make(chan struct{})},
		&turnState{
			conversation: c, prompt: prompt, attachments: attachments, promptBytes: byteCount, startedAt: getUnixTime(),
			usage: object{}, runStarted: make(chan struct{}), answers: make(chan string), ctx: ctx, cancel: release, isInProcess: s.agent.isInProcess(),
		},
	}
	s.turns[t.id], c.turn, c.updatedAt = t, t, t.startedAt
	s.emitEvent(t, "context_status", object{"session_id": c.id, "prefill": object{"status": "not_configured"}})

	applyIfRunning := func(f func()) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if t.turnState != nil {
			f()
		}
	}
	j := job{
		conversationID: c.id, model: c.model, prompt: prompt, history: history, answers: t.answers,
		onStarted: func(runID string) { applyIfRunning(func() { t.runID = runID; close(t.runStarted) }) },
		emitStep:  func(st step) { applyIfRunning(func() { s.applyStep(t, st) }) },
		takeSteers: func() (steers []string) {
			applyIfRunning(func() { steers, t.deliveredSteers = t.deliveredSteers, nil })
			return steers
		},
	}
	s.workers.Go(func() {
		err := s.agent.runJob(ctx, j)
		applyIfRunning(func() {
			switch {
			case s.ctx.Err() != nil:
				s.interruptTurn(t)
			case t.isStopping:
				s.cancelTurn(t)
			case err != nil:
				s.failTurn(t, err.Error())
			default:
				s.completeTurn(t)
			}
		})
	})
	return t, nil
}

func (s *Server) emitEvent(t *turn, event string, data object) {
	s.liveBytes += t.appendFrame(event, data)
}

func (s *Server) applyStep(t *turn, st step) {
	t.isInProcess = t.isInProcess || st.Event == stepInProcess
	if t.isInProcess {
		t.conversation.hasCachedAgent = true
		s.recordInProcessStep(t, st)
	} else if event, data := t.reply.addStep(st); event != "" {
		s.emitEvent(t, event, data)
	}
	s.applyFileChanges(t.conversation.workspace, st)
	s.recordInteraction(t, st)
	switch {
	case st.Event == stepGoal:
		s.emitEvent(t, "goal", object{"session_id": t.conversationID, "message": st.Text})
	case st.Event == stepFailed, st.Event == stepCompleted && st.hasError():
		message, _ := st.Error.(string)
		s.failTurn(t, cmp.Or(message, "Gateway run failed"))
	case st.Event == stepCancelled && t.isStopping:
		s.cancelTurn(t)
	case st.Event == stepCancelled:
		// Hermes WebUI stores nothing here, not even the prompt.
		s.endTurn(t, "cancel", object{"message": "Cancelled by gateway"})
	case s.liveBytes > maxLiveBytes:
		s.failTurn(t, "The running answers are too long for the demo backend.")
	case st.Event == stepCompress:
		s.compressInTurn(t, st.InPlace)
	case st.Event == stepCompleted:
		for _, key := range []string{"input_tokens", "output_tokens"} {
			if count, _ := parseInteger(st.Usage[key]); count > 0 {
				t.usage[key] = count
			}
		}
	}
}

// buildPromptRows returns the prompt's row, or nothing if it is already stored.
func (t *turn) buildPromptRows(timestamp float64) []object {
	if t.isPromptStored {
		return nil
	}
	row := object{"role": "user", "content": t.prompt, "timestamp": timestamp}
	if len(t.attachments) > 0 {
		row["attachments"] = t.attachments
	}
	return []object{row}
}

func (s *Server) completeTurn(t *turn) {
	answerText := strings.TrimSpace(t.reply.text.String())
	if answerText == "" {
		// Hermes WebUI drops the prompt here too.
		s.endTurn(t, "apperror", object{"type": "gateway_empty_response", "message": "The agent gave no answer.", "session_id": t.conversationID})
		return
	}
	c := t.conversation
	rows, minID := t.reply.buildRows(t.isInProcess, getUnixTime()), 0
	if t.isInProcess {
		minID = len(c.rows)
	}
	c.appendRowsWithIDs(slices.Concat(t.buildPromptRows(t.startedAt), rows), minID)
	c.turn = nil
	if t.isCompressed {
		s.emitCompressed(t, c.id)
	}

	answer := getRowText(rows[len(rows)-1])
	done := object{"session": c.buildFullSession(), "usage": t.usage}
	if t.isEphemeral {
		done["ephemeral"], done["answer"] = true, answer
		s.endTurn(t, "done", done)
		return
	}
	if t.onEnd != nil {
		t.onEnd(answer)
		t.onEnd = nil
	}
	s.emitEvent(t, "done", done)
	if t.isInProcess {
		s.emitEvent(t, "metering", object{"session_id": t.conversationID})
	}
	s.endTurn(t, "stream_end", object{"session_id": t.conversationID})
}

// storeIncompleteTurn stores a stopped or failed turn. Its rows have no IDs, and timestamps in whole seconds.
func (t *turn) storeIncompleteTurn(notice string) {
	c := t.conversation
	c.setRows(slices.Concat(c.rows, t.buildPromptRows(math.Floor(t.startedAt)), t.reply.buildPartialRows(), []object{newErrorRow(notice)}))
}

// detachConversation marks the turn's conversation as idle, and returns it as fields of a terminal event.
func (t *turn) detachConversation() object {
	t.conversation.turn = nil
	return object{"session": t.conversation.buildFullSession(), "session_id": t.conversation.id}
}

func (s *Server) failTurn(t *turn, message string) {
	message = maskText(message)
	if t.isInProcess {
		t.storeProviderError("**Error:** " + message)
	} else {
		t.storeIncompleteTurn("**Error:** " + message)
	}
	s.endTurn(t, "apperror", mergeObjects(t.detachConversation(), object{"type": "error", "message": message, "details": message}))
}

// cancelTurn ends a turn that its user stopped. Open streams get a frame that repeats the last id and
// holds the conversation, while the journal gets one without it.
func (s *Server) cancelTurn(t *turn) {
	journalData := object{"message": "Cancelled by user"}
	t.storeIncompleteTurn("**Task cancelled:** Task cancelled.")
	full := mergeObjects(t.detachConversation(), object{"type": "cancelled", "status": "cancelled"})
	s.liveBytes += t.setLiveTerminalFrame("cancel", mergeObjects(full, journalData))
	s.endTurn(t, "cancel", journalData)
}

// interruptTurn ends a turn whose conversation is cleared or deleted, or whose server is closing.
func (s *Server) interruptTurn(t *turn) {
	s.endTurn(t, "apperror", object{
		"type": "interrupted", "message": "The turn was interrupted.", "recovery_control": true, "session_id": t.conversationID,
	})
}

func (s *Server) endTurn(t *turn, event string, data object) {
	s.emitEvent(t, event, data)
	t.terminalState = getTerminalState(event, data)
	s.liveBytes -= t.byteCount
	if t.onEnd != nil {
		t.onEnd("(no answer produced)")
	}
	t.cancel()
	t.conversation.turn, t.turnState = nil, nil
	s.retainJournal(t)
}

// buildSnapshot returns the turn's current state, for a client that connects in mid-turn.
func (t *turn) buildSnapshot() object {
	calls := []object{}
	for _, c := range t.reply.calls {
		record := mergeObjects(c.buildRecord(), object{"_live": true})
		if c.isDone {
			record["snippet"] = c.result
		}
		calls = append(calls, record)
	}
	return object{
		"session_id":          t.conversation.id,
		"stream_id":           t.id,
		"last_seq":            len(t.frames),
		"last_event_id":       t.getLastEventID(),
		"messages":            []any{},
		"tool_calls":          calls,
		"last_assistant_text": t.reply.text.String(),
		"last_reasoning_text": t.reply.reasoning.String(),
	}
}
