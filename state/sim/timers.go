package sim

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

// timer is a pending effect.Wake. A schedule fires timers in any order.
type timer struct {
	kind           event.Timer
	conversationID string
	dueAtMs        float64
}

func (t *tab) setTimer(e *effect.SetTimer) {
	if e.Timer == event.FlushTimer {
		t.observed.Storage.IsFlushDue = true
		return
	}
	t.timers = slices.DeleteFunc(t.timers, func(other timer) bool {
		return other.kind == e.Timer && other.conversationID == e.Conversation
	})
	t.timers = append(t.timers, timer{kind: e.Timer, conversationID: e.Conversation, dueAtMs: t.oracle.NowMs + float64(e.AfterMs)})
}

func (t *tab) fireTimer(step Step) bool {
	if step.choice >= len(t.timers) {
		return false
	}
	due := t.timers[step.choice]
	t.timers = slices.Delete(t.timers, step.choice, step.choice+1)
	t.oracle.NowMs = max(t.oracle.NowMs, due.dueAtMs)
	t.sendEvent(&event.TimerFired{Address: createAddress(due.conversationID), Timer: due.kind, NowMs: t.oracle.NowMs})
	return true
}
