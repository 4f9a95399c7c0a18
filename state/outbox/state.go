package outbox

import (
	"github.com/turnkeep/turnkeep/state/record"
	"github.com/turnkeep/turnkeep/state/transition"
)

// SendState is the lifecycle state of a message.
type SendState uint8

// The states. Held to Reclaiming are this tab's custody.
const (
	// Held has not left the page.
	Held SendState = iota
	// Posting waits for storage to confirm that no other tab has taken the message over.
	Posting
	// Posted may have reached the server, and waits for the reply.
	Posted
	// Unconfirmed lost its reply. A read decides whether it started a turn.
	Unconfirmed
	// BusyRefused was refused because a turn is running. A read decides whether that turn is its own.
	BusyRefused
	// Retrying lost its reply, and waits for the send timer or the network to be repeated under its key.
	Retrying
	// Reclaiming waits for storage to confirm that no other tab repeats the request.
	Reclaiming
	// Queued waits until the conversation can send.
	Queued
	// Claiming is still shown as queued, and waits for storage to confirm that no other tab has dequeued it.
	Claiming
	// Unsent waits for the user to restore or discard it.
	Unsent
	// Remote is in another tab's custody.
	Remote
)

// trigger is an input of the SendState table.
type trigger uint8

const (
	posted trigger = iota
	replyLost
	refusedBusy
	enqueued
	dequeued
	claimGranted
	claimDenied
	abandoned
	takenOver
	retryScheduled
	retryBegan
	retryEnded
	keyRefused
)

// transitions is the whole lifecycle. A trigger that is not listed for a state changes nothing. A message
// leaves the outbox from any state, and a newer stored revision replaces its state: see RestoreMessage.
var transitions = transition.Table[SendState, trigger]{
	{Held, posted, Posting},
	{Held, refusedBusy, BusyRefused},
	{Held, enqueued, Queued},
	{Held, abandoned, Unsent},
	{Posting, posted, Posting},
	{Posting, claimGranted, Posted},
	{Posting, claimDenied, Remote},
	{Posting, replyLost, Unconfirmed},
	{Posting, refusedBusy, BusyRefused},
	{Posting, enqueued, Queued},
	{Posting, abandoned, Unsent},
	{Posting, retryScheduled, Retrying},
	{Posting, keyRefused, Held},
	{Posted, posted, Posting},
	{Posted, replyLost, Unconfirmed},
	{Posted, refusedBusy, BusyRefused},
	{Posted, enqueued, Queued},
	{Posted, abandoned, Unsent},
	{Posted, retryScheduled, Retrying},
	{Posted, keyRefused, Held},
	{Retrying, retryBegan, Reclaiming},
	{Retrying, retryEnded, Unconfirmed},
	{Reclaiming, claimGranted, Posted},
	{Reclaiming, claimDenied, Remote},
	{Reclaiming, retryEnded, Unconfirmed},
	{Unconfirmed, abandoned, Unsent},
	{BusyRefused, enqueued, Queued},
	{Queued, dequeued, Claiming},
	{Queued, enqueued, Queued},
	{Queued, abandoned, Unsent},
	{Claiming, claimGranted, Held},
	{Unsent, enqueued, Queued},
	{Remote, takenOver, Held},
	{Remote, replyLost, Unconfirmed},
	{Remote, enqueued, Queued},
	{Remote, retryScheduled, Retrying},
}

// applyTrigger follows the table, keeps the stored stage in step, and reports whether the table has a row for input.
func (m *Message) applyTrigger(input trigger) bool {
	if !transitions.ApplyTrigger(&m.state, input) {
		return false
	}
	switch m.state {
	case Held, Claiming:
		m.record.Stage = record.Held
	case Queued:
		m.record.Stage = record.Queued
	case Unsent:
		m.record.Stage = record.Unsent
	default:
		m.record.Stage = record.Posted
	}
	return true
}

// IsInCustody reports whether this tab is sending the message.
func (s SendState) IsInCustody() bool { return s <= Reclaiming }

// AwaitsHost reports whether the host still has to report the send's outcome.
func (s SendState) AwaitsHost() bool { return s <= Posted }

// AwaitsRead reports whether a read decides the send's outcome.
func (s SendState) AwaitsRead() bool { return s == Unconfirmed || s == BusyRefused }

// AwaitsRetry reports whether the request is yet to be repeated under its key.
func (s SendState) AwaitsRetry() bool { return s == Retrying || s == Reclaiming }

// IsListed reports whether the message is shown in the queue or as an unsent item.
func (s SendState) IsListed() bool { return s == Queued || s == Claiming || s == Unsent }
