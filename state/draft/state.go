package draft

import "github.com/turnkeep/turnkeep/state/transition"

// DraftSyncState is the state of the draft relative to the server's copy.
type DraftSyncState uint8 //nolint:revive // the name of the design's three state machines

// The states. At most one write is in flight, in the Saving states.
const (
	// Synced has no change for this tab to write.
	Synced DraftSyncState = iota
	// Dirty has a change to write as soon as possible.
	Dirty
	// Delayed has a change that waits for the draft timer: typing has not paused, or a write has failed.
	Delayed
	// Saving has a write in flight, and no change since.
	Saving
	// SavingDirty is Saving, and becomes Dirty afterwards.
	SavingDirty
	// SavingDelayed is Saving, and becomes Delayed afterwards.
	SavingDelayed
)

// trigger is an input of the DraftSyncState table.
type trigger uint8

const (
	changed trigger = iota
	superseded
	timerSet
	timerEnded
	saveBegan
	saveSucceeded
	saveFailed
)

// transitions is the whole lifecycle. A trigger that is not listed for a state changes nothing.
var transitions = transition.Table[DraftSyncState, trigger]{
	{Synced, changed, Dirty},
	// The write of a conversation that was merged into this one can fail in any state.
	{Synced, saveFailed, Delayed},
	{Dirty, saveFailed, Delayed},
	{Dirty, superseded, Synced},
	{Dirty, timerSet, Delayed},
	{Dirty, saveBegan, Saving},
	{Delayed, superseded, Synced},
	{Delayed, timerEnded, Dirty},
	{Saving, changed, SavingDirty},
	{Saving, saveSucceeded, Synced},
	{Saving, saveFailed, Delayed},
	{SavingDirty, superseded, Saving},
	{SavingDirty, timerSet, SavingDelayed},
	{SavingDirty, saveSucceeded, Dirty},
	{SavingDirty, saveFailed, Delayed},
	{SavingDelayed, superseded, Saving},
	{SavingDelayed, timerEnded, SavingDirty},
	{SavingDelayed, saveSucceeded, Delayed},
	{SavingDelayed, saveFailed, Delayed},
}

// applyTrigger follows the table, and reports whether it has a row for this state and input.
func (s *DraftSyncState) applyTrigger(input trigger) bool {
	return transitions.ApplyTrigger(s, input)
}

func (s *DraftSyncState) setChanged(isChanged bool) {
	if isChanged {
		s.applyTrigger(changed)
	} else {
		s.applyTrigger(superseded)
	}
}

func (s DraftSyncState) isSaving() bool { return s >= Saving }

func (s DraftSyncState) hasChange() bool { return s != Synced && s != Saving }
