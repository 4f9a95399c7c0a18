package state

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
)

const maxDecisions = 200

// decisionLog is a ring buffer of the latest decisions.
type decisionLog struct {
	entries     []effect.Decision
	oldestIndex int
	observe     func(effect.Decision)
}

func (l *decisionLog) addDecision(decision effect.Decision) {
	if l.observe != nil {
		l.observe(decision)
	}
	if len(l.entries) < maxDecisions {
		l.entries = append(l.entries, decision)
		return
	}
	l.entries[l.oldestIndex] = decision
	l.oldestIndex = (l.oldestIndex + 1) % maxDecisions
}

func (l *decisionLog) listDecisions() []effect.Decision {
	return slices.Concat(l.entries[l.oldestIndex:], l.entries[:l.oldestIndex])
}
