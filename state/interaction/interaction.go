// Package interaction owns a conversation's approvals and questions, each with an InteractionState.
//
// The server's list adds one, and so does the ending of a turn that waits. No other stream event can, because a replay
// repeats those that were answered since.
package interaction

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// MaxResolved bounds the answered ids that a conversation remembers.
const MaxResolved = 64

// resolution records that this browser answered the interaction with id at a moment.
type resolution struct {
	id string
	at ticket.Moment
}

// List holds what waits for the user. The zero value is empty.
type List struct {
	items    []effect.Interaction
	resolved []resolution
	// storedAt has, for each item that is stored because no stream or read may repeat it, when it was added.
	storedAt   map[string]ticket.Moment
	changedIDs []string
	// listedAt has, for each kind, the moment at which the latest list was requested.
	listedAt [2]ticket.Moment
	// questionsRequiredAt is the moment from which a list of questions counts for HasListedQuestions.
	questionsRequiredAt ticket.Moment
	isChanged           bool
}

// Len returns the number of interactions that wait.
func (l *List) Len() int { return len(l.items) }

// FindInteraction returns the waiting interaction with this id, or nil. The caller must not modify it.
func (l *List) FindInteraction(id string) *effect.Interaction {
	for i := range l.items {
		if l.items[i].ID == id {
			return &l.items[i]
		}
	}
	return nil
}

// IsResolved reports whether this browser has answered the interaction with this id, at since or later.
func (l *List) IsResolved(id string, since ticket.Moment) bool {
	return slices.ContainsFunc(l.resolved, func(r resolution) bool { return r.id == id && r.at >= since })
}

// HasListedQuestions reports whether a question that the list lacks is known not to wait.
func (l *List) HasListedQuestions() bool { return l.listedAt[effect.Question] > l.questionsRequiredAt }

// RequireQuestions makes HasListedQuestions false until a list that is requested after now.
func (l *List) RequireQuestions(now ticket.Moment) { l.questionsRequiredAt = now }

// ApplyList takes the server's list of one kind, from a read that began at beganAt. A pending interaction that it
// lacks has expired. One that is being submitted stays until its request ends.
func (l *List) ApplyList(kind effect.InteractionKind, listed []event.Interaction, beganAt ticket.Moment) {
	if beganAt == 0 || beganAt < l.listedAt[kind] {
		return
	}
	l.listedAt[kind] = beganAt
	l.removeItems(func(item effect.Interaction) bool {
		return item.Kind == kind && item.State == effect.InteractionPending && beganAt >= l.storedAt[item.ID] &&
			!slices.ContainsFunc(listed, func(other event.Interaction) bool { return other.ID == item.ID })
	})
	for _, item := range listed {
		if l.FindInteraction(item.ID) == nil && !l.IsResolved(item.ID, beganAt) {
			l.items, l.isChanged = append(l.items, effect.Interaction{Interaction: item, Kind: kind}), true
		}
	}
}

// ExpireAll removes the pending interactions, because their turn ended at now.
func (l *List) ExpireAll(now ticket.Moment) {
	l.removeItems(func(item effect.Interaction) bool { return item.State == effect.InteractionAnswered })
	l.ApplyList(effect.Approval, nil, now)
	l.ApplyList(effect.Question, nil, now)
}

// SetSubmitting records the start of an answer's request, or its failure.
func (l *List) SetSubmitting(id string, isSubmitting bool) {
	if item := l.FindInteraction(id); item != nil {
		item.State, l.isChanged = effect.InteractionPending, true
		if isSubmitting {
			item.State = effect.InteractionSubmitting
		}
	}
}

// MarkResolved removes the interaction with this id. No list that was requested before now restores it. A later one
// does, because a server may give one id to several interactions.
func (l *List) MarkResolved(id string, now ticket.Moment) {
	l.removeItems(func(item effect.Interaction) bool { return item.ID == id })
	l.resolved = append(l.resolved[max(len(l.resolved)-MaxResolved+1, 0):], resolution{id, now})
}

// TakeChanges returns the list, if it has changed since the last call.
func (l *List) TakeChanges() (items []effect.Interaction, isChanged bool) {
	isChanged, l.isChanged = l.isChanged, false
	return l.items, isChanged
}

// MergeFrom takes over the interactions of a conversation that this one continues.
func (l *List) MergeFrom(source *List) {
	for _, item := range source.items {
		if l.FindInteraction(item.ID) == nil {
			l.items, l.isChanged = append(l.items, item), true
			if addedAt, isStored := source.storedAt[item.ID]; isStored {
				l.markStored(item.ID, addedAt)
			}
		}
	}
	for _, r := range source.resolved {
		l.MarkResolved(r.id, r.at)
	}
}

func (l *List) removeItems(isRemoved func(effect.Interaction) bool) {
	var kept []effect.Interaction
	for _, item := range l.items {
		if !isRemoved(item) {
			kept = append(kept, item)
		} else if _, isStored := l.storedAt[item.ID]; isStored {
			delete(l.storedAt, item.ID)
			l.changedIDs = append(l.changedIDs, item.ID)
		}
	}
	l.items, l.isChanged = kept, l.isChanged || len(kept) < len(l.items)
}
