package ticket

import "slices"

// MaxOpen bounds the open tickets. Past it the oldest expires, and its result is stale.
const MaxOpen = 4096

// Book holds the open tickets in order of id. The zero value is ready to use.
type Book struct {
	open          []Ticket
	lastID        int
	lastExpiredID int
	visit         int
}

// BeginVisit starts a new visit. Tickets issued earlier are no longer current.
func (b *Book) BeginVisit() { b.visit++ }

// IsCurrent reports whether t was issued in the current visit.
func (b *Book) IsCurrent(t Ticket) bool { return t.visit == b.visit }

// Len returns the number of open tickets.
func (b *Book) Len() int { return len(b.open) }

// IssueTicket opens t and returns its id.
func (b *Book) IssueTicket(t Ticket) int {
	b.lastID++
	t.ID, t.visit = b.lastID, b.visit
	b.open = append(b.open, t)
	return t.ID
}

// ExpireOldest closes and returns the oldest ticket if more than MaxOpen tickets are open.
func (b *Book) ExpireOldest() (expired Ticket, ok bool) {
	if len(b.open) <= MaxOpen {
		return Ticket{}, false
	}
	expired, b.open = b.open[0], b.open[1:]
	b.lastExpiredID = expired.ID
	return expired, true
}

// IsExpired reports whether the ticket with this id is no newer than the last expired one.
func (b *Book) IsExpired(id int) bool { return id > 0 && id <= b.lastExpiredID }

// FindTicket returns the open ticket with this id.
func (b *Book) FindTicket(id int) (Ticket, bool) {
	if index, ok := b.findIndex(id); ok {
		return b.open[index], true
	}
	return Ticket{}, false
}

// UpdateTicket replaces the open ticket that has t's id, between two slices of its result.
func (b *Book) UpdateTicket(t Ticket) {
	if index, ok := b.findIndex(t.ID); ok {
		b.open[index] = t
	}
}

// ConsumeTicket closes the ticket with this id.
func (b *Book) ConsumeTicket(id int) {
	if index, ok := b.findIndex(id); ok {
		b.open = slices.Delete(b.open, index, index+1)
	}
}

// FindShared returns owner's oldest open ticket that has shareKey and began at or after since.
func (b *Book) FindShared(owner int, shareKey string, since Moment) (Ticket, bool) {
	for i := range b.open {
		if t := &b.open[i]; t.Owner == owner && t.ShareKey == shareKey && t.BeganAt >= since {
			return *t, true
		}
	}
	return Ticket{}, false
}

// CountRewrites returns the number of owner's open Rewrite tickets.
func (b *Book) CountRewrites(owner int) (count int) {
	for i := range b.open {
		if t := &b.open[i]; t.Owner == owner && t.Kind == Rewrite {
			count++
		}
	}
	return count
}

// HasPartialResult reports whether one of owner's results has slices outstanding.
func (b *Book) HasPartialResult(owner int) bool {
	for i := range b.open {
		if t := &b.open[i]; t.Owner == owner && t.FirstSliceAt != 0 {
			return true
		}
	}
	return false
}

// TransferTickets moves the tickets of owner from to owner to. With makeStale, all but Final tickets become stale.
func (b *Book) TransferTickets(from, to int, makeStale bool) {
	for i := range b.open {
		if t := &b.open[i]; t.Owner == from {
			t.Owner = to
			if makeStale && t.Kind != Final {
				t.BeganAt = 0
			}
		}
	}
}

func (b *Book) findIndex(id int) (int, bool) {
	return slices.BinarySearchFunc(b.open, id, func(t Ticket, id int) int { return t.ID - id })
}
