package sim

import "slices"

// ShrinkSchedule removes steps and setups from a failing schedule for as long as the same check fails.
func ShrinkSchedule(failing Result, config Config) Result {
	trySchedule := func(setup Setup, steps []Step) bool {
		result := RunSchedule(Schedule{Setup: setup, Steps: steps}, config)
		if result.Violation == nil || result.Violation.Check != failing.Violation.Check {
			return false
		}
		failing = result
		return true
	}
	current := &failing.Schedule
	for hasShrunk := true; hasShrunk; {
		hasShrunk = false
		for bit := range setupNames {
			hasShrunk = current.Setup&(1<<bit) != 0 && trySchedule(current.Setup&^(1<<bit), current.Steps) || hasShrunk
		}
		for _, length := range []int{8, 4, 2, 1} {
			for start := len(current.Steps) - length; start >= 0; start = min(start-1, len(current.Steps)-length) {
				hasShrunk = trySchedule(current.Setup, slices.Concat(current.Steps[:start], current.Steps[start+length:])) || hasShrunk
			}
		}
	}
	return failing
}
