package sim

import (
	"iter"
	"slices"

	"github.com/turnkeep/turnkeep/state/sim/server"
)

// operation is asynchronous work in conversation a, in three phases: it begins, reaches the server and
// returns. Each phase is one or more steps.
type operation [3]string

var operations = []operation{
	{"1 refresh", "1 serve newest a", "1 respond newest a"},
	{"1 load-older", "1 serve older a", "1 respond older a"},
	{"1 export", "1 serve full a", "1 respond full a"},
	{"1 submit-repeated", "1 serve start a", "1 respond start a"},
	{"1 type; 1 submit", "1 serve start a", "1 drop start a"},
	{"1 attach; 1 post", "1 serve upload a", "1 drop upload a"},
	{"1 type; 1 fire-timer", "1 serve save a", "1 respond save a"},
	{"1 undo-last", "1 serve undo a", "1 respond undo a"},
	{"1 compress-now", "1 serve compress a", "1 respond compress a"},
	{"remote-turn a; 1 refresh; 1 respond newest a; generate a; 1 deliver-events a", "finish a", "1 deliver-events a"},
	{"2 open a; 2 respond newest a; 2 submit-repeated", "2 respond start a; generate a; 1 deliver-events a; 1 stop", "1 respond cancel a; 1 deliver-events a"},
}

var orderingSetups = []Setup{
	Setup(server.Gateway), Setup(server.Gateway | server.Eager), Setup(server.InProcess), Setup(server.ToolRows),
}

// ListOrderings lists every ordering of every set of operationCount (2 or 3) operations, with a switch
// away and a return at any two points. A pair has all three phases, and runs on each of orderingSetups.
// In a triple an operation reaches the server as it begins, and the setups alternate.
func ListOrderings(operationCount int) iter.Seq[Schedule] {
	return func(yield func(Schedule) bool) {
		prefix, orderingCount := mustParseSteps("1 respond newest a"), 0
		visit := [][]Step{mustParseSteps("1 open b"), mustParseSteps("1 open a")}
		for indexes := range listCombinations(len(operations), operationCount, operationCount == 2) {
			threads := [][][]Step{visit}
			for _, index := range indexes {
				if phases := operations[index]; operationCount == 2 {
					threads = append(threads, [][]Step{mustParseSteps(phases[0]), mustParseSteps(phases[1]), mustParseSteps(phases[2])})
				} else {
					threads = append(threads, [][]Step{mustParseSteps(phases[0] + ";" + phases[1]), mustParseSteps(phases[2])})
				}
			}
			shouldContinue := interleaveThreads(prefix, threads, func(steps []Step) bool {
				setups := orderingSetups
				if orderingCount++; operationCount > 2 {
					setups = setups[orderingCount%len(setups):][:1]
				}
				return !slices.ContainsFunc(setups, func(setup Setup) bool { return !yield(Schedule{Setup: setup, Steps: steps}) })
			})
			if !shouldContinue {
				return
			}
		}
	}
}

func mustParseSteps(text string) []Step {
	schedule, err := ParseSchedule(text)
	if err != nil {
		panic(err)
	}
	return schedule.Steps
}

// listCombinations lists the unordered choices of size indexes below limit.
func listCombinations(limit, size int, allowsRepeats bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		if size == 0 {
			yield(nil)
			return
		}
		for last := range limit {
			restLimit := last
			if allowsRepeats {
				restLimit++
			}
			for rest := range listCombinations(restLimit, size-1, allowsRepeats) {
				if !yield(append(slices.Clip(rest), last)) {
					return
				}
			}
		}
	}
}

// interleaveThreads yields prefix followed by every merge of the threads that keeps each one's order.
func interleaveThreads(prefix []Step, threads [][][]Step, yield func([]Step) bool) bool {
	isComplete := true
	for index, thread := range threads {
		if len(thread) == 0 {
			continue
		}
		isComplete, threads[index] = false, thread[1:]
		shouldContinue := interleaveThreads(slices.Concat(prefix, thread[0]), threads, yield)
		if threads[index] = thread; !shouldContinue {
			return false
		}
	}
	return !isComplete || yield(prefix)
}
