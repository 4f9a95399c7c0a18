package ticket_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/ticket"
)

func TestTicketIsOpenUntilConsumed(t *testing.T) {
	var book ticket.Book
	for owner := range 3 {
		book.IssueTicket(ticket.Ticket{Owner: owner + 10})
	}
	book.ConsumeTicket(2)
	book.ConsumeTicket(2)
	for id, expected := range []bool{false, true, false, true, false} {
		_, isOpen := book.FindTicket(id)
		assert.Equal(t, expected, isOpen, "id %d", id)
	}
	assert.Equal(t, 4, book.IssueTicket(ticket.Ticket{}))
}

func TestOldestTicketExpiresPastTheLimit(t *testing.T) {
	var book ticket.Book
	for range ticket.MaxOpen {
		book.IssueTicket(ticket.Ticket{})
	}
	_, isExpired := book.ExpireOldest()
	assert.False(t, isExpired)
	book.IssueTicket(ticket.Ticket{})
	expired, _ := book.ExpireOldest()
	assert.Equal(t, 1, expired.ID)
	assert.Equal(t, []bool{false, true, false}, []bool{book.IsExpired(0), book.IsExpired(1), book.IsExpired(2)})
}

func TestTicketIsCurrentOnlyInItsVisit(t *testing.T) {
	var book ticket.Book
	issued, _ := book.FindTicket(book.IssueTicket(ticket.Ticket{}))
	assert.True(t, book.IsCurrent(issued))
	book.BeginVisit()
	assert.False(t, book.IsCurrent(issued))
}

func TestSharedReadNeedsOwnerKeyAndMoment(t *testing.T) {
	var book ticket.Book
	book.IssueTicket(ticket.Ticket{Owner: 1, ShareKey: "k", BeganAt: 5})
	isShared := func(owner int, key string, since ticket.Moment) bool {
		_, ok := book.FindShared(owner, key, since)
		return ok
	}
	assert.Equal(t, []bool{true, false, false, false}, []bool{isShared(1, "k", 5), isShared(2, "k", 5), isShared(1, "x", 5), isShared(1, "k", 6)})
}

func TestTransferMovesRewritesAndSparesFinalTickets(t *testing.T) {
	var book ticket.Book
	rewriteID := book.IssueTicket(ticket.Ticket{Owner: 1, Kind: ticket.Rewrite, BeganAt: 5})
	finalID := book.IssueTicket(ticket.Ticket{Owner: 1, Kind: ticket.Final, BeganAt: 5, FirstSliceAt: 6})
	book.TransferTickets(1, 2, true)
	assert.Equal(t, []int{0, 1}, []int{book.CountRewrites(1), book.CountRewrites(2)})
	assert.Equal(t, []bool{false, true}, []bool{book.HasPartialResult(1), book.HasPartialResult(2)})
	rewrite, _ := book.FindTicket(rewriteID)
	final, _ := book.FindTicket(finalID)
	assert.Equal(t, []ticket.Moment{0, 5}, []ticket.Moment{rewrite.BeganAt, final.BeganAt})
}
