package inflight

import "github.com/turnkeep/turnkeep/state/transition"

// TurnPhase is the lifecycle state of a turn.
type TurnPhase uint8

// The phases.
const (
	// Sending is a send whose stream is not known yet.
	Sending TurnPhase = iota
	// Hidden is a send that was declared unsent. It is not shown, and is kept in case it did arrive.
	Hidden
	// Running is a turn that the server is working on.
	Running
	// Missed is over according to a read. Its stream's remaining events are still applied.
	Missed
	// MissedAbsent is Missed, and a later read did not contain it. It is shown as client-only.
	MissedAbsent
	// Interrupted has a dead worker, but the server still reports it as running.
	Interrupted
	// Ended has had its terminal event, and waits for its stored copy.
	Ended
	// EndedAbsent is Ended, and a later read did not contain it. It is shown as client-only.
	EndedAbsent
)

// trigger is an input of the TurnPhase table.
type trigger uint8

const (
	streamIdentified trigger = iota
	sendNotFound
	sendFoundStored
	reportedOver
	reportedRunning
	streamEnded
	streamInterrupted
	copyNotFound
	promptMatched
	positionLost
)

// transitions is the whole lifecycle. A trigger that is not listed for a phase changes nothing.
var transitions = transition.Table[TurnPhase, trigger]{
	{Sending, streamIdentified, Running},
	{Sending, sendNotFound, Hidden},
	{Sending, sendFoundStored, Missed},
	{Hidden, streamIdentified, Running},
	{Hidden, promptMatched, Sending},
	{Hidden, sendFoundStored, Missed},
	{Running, reportedOver, Missed},
	{Running, streamEnded, Ended},
	{Running, streamInterrupted, Interrupted},
	{Missed, reportedRunning, Running},
	{Missed, streamEnded, Ended},
	{Missed, streamInterrupted, Interrupted},
	{Missed, copyNotFound, MissedAbsent},
	{MissedAbsent, reportedRunning, Running},
	{MissedAbsent, streamEnded, Ended},
	{MissedAbsent, streamInterrupted, Interrupted},
	{MissedAbsent, promptMatched, Missed},
	{MissedAbsent, positionLost, Missed},
	{Interrupted, reportedOver, Ended},
	{Ended, copyNotFound, EndedAbsent},
	{EndedAbsent, promptMatched, Ended},
	{EndedAbsent, positionLost, Ended},
}

// applyTrigger follows the table, and reports whether it has a row for this phase and trigger.
func (p *TurnPhase) applyTrigger(input trigger) bool {
	return transitions.ApplyTrigger(p, input)
}

// IsAbsent reports whether the turn is shown as client-only.
func (p TurnPhase) IsAbsent() bool { return p == MissedAbsent || p == EndedAbsent }

// AcceptsEvents reports whether stream events are still applied.
func (p TurnPhase) AcceptsEvents() bool { return p == Running || p == Missed || p == MissedAbsent }
