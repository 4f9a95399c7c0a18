package bridge

import (
	"fmt"
	"iter"

	"github.com/turnkeep/turnkeep/bridge/frame"
	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

// Replayed is what one frame did. It is valid until the next frame is read.
type Replayed struct {
	// Event is nil when the frame is malformed.
	Event     event.Event
	Effects   []effect.Effect
	Decisions []effect.Decision
	// Restarted says that the frame went to a new machine, as after a panic or a change of profile.
	Restarted bool
	// Err is frame.ErrMalformed, or a *state.Error: the machine's refusal, or code "trap" for a panic.
	Err error
}

// ReplayFrames steps a fresh machine through event frames. Like the module, it carries on after a refusal, and
// ignores all that follows a panic until the host restarts it.
func ReplayFrames(frames iter.Seq[[]byte]) iter.Seq[Replayed] {
	return func(yield func(Replayed) bool) {
		var (
			reader  frame.Reader
			tab     string
			trapped bool
		)
		machine := state.New()
		for request := range frames {
			var r Replayed
			r.Event, r.Err = DecodeEvent(&reader, request)
			// Each machine is first told a tab id that no other has.
			if host, ok := r.Event.(*event.Configure); ok && r.Err == nil && host.Tab != tab {
				r.Restarted = tab != ""
				machine, tab, trapped = state.New(), host.Tab, false
			}
			if trapped {
				continue
			}
			if r.Err == nil {
				trapped = r.stepMachine(machine)
			}
			if !yield(r) {
				return
			}
		}
	}
}

func (r *Replayed) stepMachine(machine *state.Machine) (trapped bool) {
	defer func() {
		if fault := recover(); fault != nil {
			r.Err, trapped = &state.Error{Code: "trap", Message: fmt.Sprint("panic: ", fault)}, true
		}
	}()
	machine.Trace(func(decision effect.Decision) { r.Decisions = append(r.Decisions, decision) })
	r.Effects, r.Err = machine.Step(r.Event)
	return false
}
