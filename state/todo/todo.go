// Package todo owns the agent's task list. The core does not read the list, which is the host's own JSON.
package todo

import "github.com/turnkeep/turnkeep/state/ticket"

// List holds the task list of the stored transcript. The zero value has none.
type List struct {
	stored, shown string
	storedAt      ticket.Moment
}

// SetStored takes the list that the transcript had at knownAt, unless a later one is known.
func (l *List) SetStored(json string, knownAt ticket.Moment) {
	if knownAt >= l.storedAt {
		l.stored, l.storedAt = json, knownAt
	}
}

// TakeChanges returns the current list, if it differs from the last call's. live, unless empty, is the list of a
// turn that is not stored yet, which replaces the transcript's.
func (l *List) TakeChanges(live string) (json string, isChanged bool) {
	if json = live; json == "" {
		json = l.stored
	}
	isChanged, l.shown = json != l.shown, json
	return json, isChanged
}
