package interaction

import (
	"slices"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/ticket"
)

// AddStored adds the interactions of one kind for which a turn that ended at now waits, and has them stored.
func (l *List) AddStored(kind effect.InteractionKind, items []event.Interaction, now ticket.Moment) {
	for _, item := range items {
		if l.FindInteraction(item.ID) == nil && !l.IsResolved(item.ID, 0) {
			l.items, l.isChanged = append(l.items, effect.Interaction{Interaction: item, Kind: kind}), true
			l.markStored(item.ID, now)
			l.changedIDs = append(l.changedIDs, item.ID)
		}
	}
}

// HoldAnswer keeps answer with the interaction that has this id, and has both stored.
func (l *List) HoldAnswer(id, answer string, now ticket.Moment) {
	if item := l.FindInteraction(id); item != nil {
		item.State, item.Answer, l.isChanged = effect.InteractionAnswered, answer, true
		l.markStored(id, now)
		l.changedIDs = append(l.changedIDs, id)
	}
}

// DropStored removes the stored interactions, because their turn no longer waits.
func (l *List) DropStored() {
	if l.HasStored() {
		l.removeItems(func(item effect.Interaction) bool { return l.storedAt[item.ID] != 0 })
	}
}

// HasStored reports whether any interaction is stored.
func (l *List) HasStored() bool { return len(l.storedAt) > 0 }

// ListStoredIDs returns the ids of the stored interactions, in order.
func (l *List) ListStoredIDs() (ids []string) {
	for _, item := range l.items {
		if l.storedAt[item.ID] != 0 {
			ids = append(ids, item.ID)
		}
	}
	return ids
}

// FindRecord returns the record of the interaction with this id, or nil if it must have none.
func (l *List) FindRecord(id string) *record.Interaction {
	for index, item := range l.items {
		if item.ID == id && l.storedAt[id] != 0 {
			return &record.Interaction{ID: id, JSON: item.JSON, IsQuestion: item.Kind == effect.Question, Order: index, Answer: item.Answer}
		}
	}
	return nil
}

// RestoreRecord takes an interaction from storage or from another tab. The record of one that has been answered is deleted.
func (l *List) RestoreRecord(stored record.Interaction, now ticket.Moment) {
	item := l.FindInteraction(stored.ID)
	if item == nil && l.IsResolved(stored.ID, 0) {
		l.changedIDs = append(l.changedIDs, stored.ID)
		return
	}
	if item == nil {
		index := min(max(stored.Order, 0), len(l.items))
		l.items = slices.Insert(slices.Clone(l.items), index, effect.Interaction{Interaction: event.Interaction{ID: stored.ID, JSON: stored.JSON}})
		if item = &l.items[index]; stored.IsQuestion {
			item.Kind = effect.Question
		}
	}
	if stored.Answer != "" {
		item.State, item.Answer = effect.InteractionAnswered, stored.Answer
	}
	l.markStored(stored.ID, now)
	l.isChanged = true
}

// TakeChangedIDs returns the interactions whose record has changed or must be deleted since the last call.
func (l *List) TakeChangedIDs() []string {
	changed := l.changedIDs
	l.changedIDs = nil
	return changed
}

func (l *List) markStored(id string, now ticket.Moment) {
	if l.storedAt == nil {
		l.storedAt = map[string]ticket.Moment{}
	}
	l.storedAt[id] = now
}
