package transcript

import (
	"slices"
	"strings"

	"github.com/turnkeep/turnkeep/state/ticket"
)

// maskedDetailRows is how far from the end the text of a masked prompt is always retained.
const maskedDetailRows = 120

// Transcript adds the mutating methods to Rows. Its owner gives other packages only the Rows.
type Transcript struct{ Rows }

// Page is a range of rows from one read, with their digests. It is valid during one step.
type Page struct {
	offset  int
	rows    []Row
	entries []Entry
}

// NewPage computes the digests of rows that begin at index offset.
func NewPage(offset int, rows []Row) Page {
	p := Page{offset: offset, rows: rows, entries: make([]Entry, len(rows))}
	// Hermes Agent stores a failed turn's rows without stamps, but for its error row.
	endStamp := 0.0
	for i := len(rows) - 1; i >= 0; i-- {
		e := &p.entries[i]
		switch *e = rows[i].buildEntry(); {
		case e.Role == Assistant && e.IsFailed:
			endStamp = e.Stamp
		case e.IsPrompt && e.Stamp == 0:
			e.endStamp, endStamp = endStamp, 0
		}
	}
	return p
}

// SetTotal truncates the transcript to total rows, or extends it with a hole.
func (t *Transcript) SetTotal(total int) {
	if length := len(t.entries); total >= length {
		t.entries = slices.Grow(t.entries, total-length)[:total]
		return
	}
	for i := total; i < len(t.entries); i++ {
		if t.entries[i].VerifiedAt != 0 {
			t.verifiedCount--
		}
		t.entries[i] = Entry{}
	}
	t.entries = t.entries[:total]
}

// ConfirmTotal records that a read has confirmed the total.
func (t *Transcript) ConfirmTotal(now ticket.Moment) { t.countedAt = now }

// InvalidateRows marks as unverified the total and every row last verified before the given moment.
func (t *Transcript) InvalidateRows(before ticket.Moment) {
	t.countedAt = 0
	for i := range t.entries {
		if e := &t.entries[i]; e.VerifiedAt != 0 && e.VerifiedAt < before {
			e.VerifiedAt = 0
			t.verifiedCount--
		}
	}
}

// Change is the result of PutRow.
type Change uint8

// The changes.
const (
	// Added means that the row filled a hole or replaced another row.
	Added Change = iota
	// Refreshed means that the same row was read again, and kept its key.
	Refreshed
	// Expanded means that the same row was read again with more content.
	Expanded
	// Indexed means that a reserved row got its digests.
	Indexed
	// Skipped means that a clipped copy was ignored because the full row is loaded, or a running
	// turn's prompt because that of the failed turn is.
	Skipped
)

// PutRow stores row i of p, and returns its key and what changed.
func (t *Transcript) PutRow(p Page, i int, now ticket.Moment, keys *KeySequence) (int, Change) {
	current, incoming := &t.entries[p.offset+i], &p.entries[i]
	if current.VerifiedAt == 0 {
		t.verifiedCount++
	}
	change := Refreshed
	switch {
	case current.isReserved:
		change = Indexed
	case current.isRevisedBy(incoming) && !current.isSameRow(incoming):
		change = Expanded
	case current.Key == 0 || !current.isSameRow(incoming):
		change = Added
		current.Key = keys.AllocateKey()
		delete(t.details, p.offset+i)
	case incoming.IsClipped && !current.IsClipped, incoming.Stamp != 0 && current.endStamp != 0 && current.IsVerified():
		current.VerifiedAt = now
		return current.Key, Skipped
	case current.IsClipped != incoming.IsClipped || current.HasCalls != incoming.HasCalls:
		change = Expanded
	}
	// A slice can have a failed turn's prompt without the row that ends it.
	if change != Added && incoming.Stamp == 0 && incoming.endStamp == 0 {
		incoming.endStamp = current.endStamp
	}
	incoming.Key, incoming.VerifiedAt = current.Key, now
	incoming.IsClaimed = current.IsClaimed && change != Added && current.Stamp == incoming.Stamp
	*current = *incoming
	return current.Key, change
}

// ReserveRow gives a key to a hole that a later slice will fill. It returns zero if index is not a hole.
func (t *Transcript) ReserveRow(index int, keys *KeySequence) int {
	if t.entries[index].Key != 0 {
		return 0
	}
	t.entries[index] = Entry{Key: keys.AllocateKey(), isReserved: true}
	return t.entries[index].Key
}

// SetKey replaces the key of the row at index.
func (t *Transcript) SetKey(index, key int) { t.entries[index].Key = key }

// MarkClaimed sets IsClaimed on the prompt at index.
func (t *Transcript) MarkClaimed(index int) { t.entries[index].IsClaimed = true }

// RetainDetails keeps the text of p's rows from index from on, until DropDetails. It also keeps that of the
// last masked prompts, whose digests cannot be compared with a send that another page has made.
func (t *Transcript) RetainDetails(p Page, from int) {
	maskedFrom := len(t.entries) - maskedDetailRows
	for i := max(min(from, maskedFrom)-p.offset, 0); i < len(p.rows); i++ {
		if row := &p.rows[i]; row.Role != Tool && p.offset+i >= from || row.Role == User && hasMask(row.Text) {
			if t.details == nil {
				t.details = map[int]Detail{}
			}
			t.details[p.offset+i] = Detail{Text: strings.Clone(row.Text), TurnID: strings.Clone(row.Turn), IsRetained: true}
		}
	}
}

// DropDetails frees all retained text but that of the last masked prompts.
func (t *Transcript) DropDetails() {
	details := t.details
	t.details = nil
	for index := max(len(t.entries)-maskedDetailRows, 0); index < len(t.entries) && len(details) > 0; index++ {
		if t.entries[index].Role == User && hasMask(details[index].Text) {
			if t.details == nil {
				t.details = map[int]Detail{}
			}
			t.details[index] = details[index]
		}
	}
}
