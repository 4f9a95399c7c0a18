// Package transition looks up the next state of a state machine. It has no state.
package transition

// Table lists every transition of one state machine.
type Table[State, Trigger ~uint8] []struct {
	From    State
	Trigger Trigger
	To      State
}

// ApplyTrigger moves state by its row for trigger. If there is no such row, it returns false and changes nothing.
func (t Table[State, Trigger]) ApplyTrigger(state *State, trigger Trigger) bool {
	for _, row := range t {
		if row.From == *state && row.Trigger == trigger {
			*state = row.To
			return true
		}
	}
	return false
}
