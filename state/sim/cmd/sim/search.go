package main

import (
	"fmt"
	"io"
	"iter"
	"runtime"
	"sync"
	"time"

	"github.com/turnkeep/turnkeep/state/sim"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

// determinismInterval is the number of seeds for each one that is also checked for determinism.
const determinismInterval = 500

const (
	pairSearchName   = "Every ordering of a pair"
	tripleSearchName = "Every ordering of a triple"
)

// trial runs one schedule.
type trial func() sim.Result

// search is a named set of schedules, and after it has run, its counts.
type search struct {
	name   string
	trials iter.Seq[trial]

	scheduleCount, failureCount int
	// exemptionCounts has the number of schedules that needed each exemption.
	exemptionCounts [oracle.ExemptionCount]int
	// failures is keyed by Violation.Check.
	failures map[string]*failureGroup
}

// failureGroup is the schedules that failed one check.
type failureGroup struct {
	count    int
	examples []sim.Result
}

func listOrderingTrials(operationCount int, config sim.Config) iter.Seq[trial] {
	return func(yield func(trial) bool) {
		for schedule := range sim.ListOrderings(operationCount) {
			if config.IsProxied {
				schedule.Setup |= sim.Proxy
			}
			if !yield(func() sim.Result { return sim.RunSchedule(schedule, config) }) {
				return
			}
		}
	}
}

func (o options) listRandomTrials(config sim.Config) iter.Seq[trial] {
	return func(yield func(trial) bool) {
		startedAt := time.Now()
		for seed := o.Seed; seed < o.Seed+o.Random && (o.Timeout == 0 || time.Since(startedAt) < o.Timeout); seed++ {
			shouldContinue := yield(func() sim.Result {
				result := sim.RunSeed(seed, config)
				if result.Violation == nil && seed%determinismInterval == 0 {
					result.Violation = sim.CheckDeterminism(result.Schedule)
				}
				return result
			})
			if !shouldContinue {
				return
			}
		}
	}
}

func (o options) runSearches(config sim.Config, output io.Writer) error {
	var searches []*search
	if o.Exhaustive {
		searches = append(searches,
			&search{name: pairSearchName, trials: listOrderingTrials(2, config)},
			&search{name: tripleSearchName, trials: listOrderingTrials(3, config)})
	}
	random := &search{trials: o.listRandomTrials(config)}
	if o.Random > 0 {
		searches = append(searches, random)
	}
	failureCount := 0
	for _, each := range searches {
		startedAt := time.Now()
		if each.runTrials(o.Examples); each == random {
			each.name = fmt.Sprintf("Random, seeds %d to %d", o.Seed, o.Seed+each.scheduleCount-1)
		}
		fmt.Fprintf(output, "%s: %d schedules, %d failed, %s\n",
			each.name, each.scheduleCount, each.failureCount, time.Since(startedAt).Round(time.Second))
		each.printExemptions(output)
		each.printFailures(config, output)
		failureCount += each.failureCount
	}
	if o.Update != "" {
		if err := updateDocument(o.Update, searches, random, o.Proxy); err != nil {
			return err
		}
	}
	if failureCount > 0 {
		return fmt.Errorf("%d schedules broke an invariant; save one to a file and pass it to --explain", failureCount)
	}
	return nil
}

// runTrials runs the trials on all cores.
func (s *search) runTrials(exampleCount int) {
	var workers sync.WaitGroup
	var mutex sync.Mutex
	queue := make(chan trial, 256)
	s.failures = map[string]*failureGroup{}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for runTrial := range queue {
				result := runTrial()
				mutex.Lock()
				s.addResult(result, exampleCount)
				mutex.Unlock()
			}
		})
	}
	for next := range s.trials {
		queue <- next
	}
	close(queue)
	workers.Wait()
}

func (s *search) addResult(result sim.Result, exampleCount int) {
	s.scheduleCount++
	for exemption := range oracle.ExemptionCount {
		if result.Exemptions.Contains(exemption) {
			s.exemptionCounts[exemption]++
		}
	}
	if result.Violation == nil {
		return
	}
	group := s.failures[result.Violation.Check]
	if group == nil {
		group = &failureGroup{}
		s.failures[result.Violation.Check] = group
	}
	s.failureCount++
	if group.count++; len(group.examples) < exampleCount {
		group.examples = append(group.examples, result)
	}
}
