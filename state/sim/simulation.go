// Package sim runs the real machine in two tabs against a model of Hermes WebUI, under schedules of
// user actions, network faults and reloads. It is the machine's host; package oracle does the checking.
package sim

import (
	"fmt"
	"runtime/debug"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
	"github.com/turnkeep/turnkeep/state/sim/server"
	"github.com/turnkeep/turnkeep/state/sim/storage"
)

// A schedule that exceeds one of these limits does not terminate.
const (
	maxRoundCount = 300
	maxEventCount = 5000
)

// Crash is reported as an invariant when the machine panics, refuses a valid event or accepts an invalid one.
const Crash oracle.Invariant = "Crash"

// StepFunc has the signature of Machine.Step.
type StepFunc func(event.Event) ([]effect.Effect, error)

// Config has the optional settings of a run.
type Config struct {
	// IsProxied adds the Proxy setup to every random schedule.
	IsProxied bool
	// Denied lists the exemptions that count as violations.
	Denied oracle.ExemptionSet
	// Excluded names the setups and actions that a random schedule does not use.
	Excluded []string
	// WrapStep is called for each page load, and returns the function that the page calls in place of step.
	WrapStep func(pageName string, step StepFunc) StepFunc
	// OnStep is called before each step of the schedule.
	OnStep func(Step)
	// OnDecision receives the machine's decision log, for ExplainSchedule.
	OnDecision func(effect.Decision)
}

// Result is the outcome of a run.
type Result struct {
	// Schedule has the steps that were executed.
	Schedule   Schedule
	Exemptions oracle.ExemptionSet
	// Violation is the first failed check, or nil.
	Violation *oracle.Violation
}

// simulation is a server, a browser with two tabs, and the network between them.
type simulation struct {
	config   Config
	executed Schedule
	server   *server.Server
	database storage.Database
	oracle   *oracle.Oracle
	tabs     [2]tab
	proxy    proxy
	requests []*request
	// postedRequests has each keyed chat/start request. Its index is the JSON that the machine stores.
	postedRequests []*request
	commands       [server.ConversationCount][]*command
	// hasForgottenCommand means that a tab has a command which the agent has dropped, and which would take the next result.
	hasForgottenCommand bool
	// turnsWithLostEvent limits skipEvent to one event for each turn.
	turnsWithLostEvent []*server.Turn

	pageCount, eventCount int
}

// RunSchedule executes a schedule, and then lets the system converge.
func RunSchedule(schedule Schedule, config Config) Result {
	return runSimulation(schedule.Setup, config, func(s *simulation) {
		for _, step := range schedule.Steps {
			s.executeStep(step)
		}
	})
}

func runSimulation(setup Setup, config Config, executeSteps func(*simulation)) (result Result) {
	s := &simulation{config: config, server: server.New(setup.getServerOptions())}
	s.executed = Schedule{Setup: setup, Steps: make([]Step, 0, MaxStepCount)}
	s.oracle = oracle.New(s.server, &s.database, config.Denied, s.isProxied())
	defer func() {
		result = Result{Schedule: s.executed, Exemptions: s.oracle.Used}
		switch failure := recover().(type) {
		case nil:
		case *oracle.Violation:
			result.Violation = failure
		default:
			result.Violation = &oracle.Violation{Invariant: Crash, Check: "panic", Detail: fmt.Sprintf("%v\n%s", failure, debug.Stack())}
		}
	}()
	for index := range s.tabs {
		s.tabs[index] = tab{simulation: s, index: index}
		for conversation := range s.server.Conversations {
			s.tabs[index].ids[conversation] = s.server.Conversations[conversation].ID
		}
	}
	s.tabs[0].loadPage()
	executeSteps(s)
	s.checkConvergence()
	return result
}

// executeStep reports whether the step was possible.
func (s *simulation) executeStep(step Step) bool {
	t := &s.tabs[step.tab]
	// The second tab loads conversation a with its first open action.
	isFirstLoad := t.page == nil
	if isFirstLoad && step.action != openAction {
		return false
	}
	if s.config.OnStep != nil {
		s.config.OnStep(step)
	}
	s.executed.Steps = append(s.executed.Steps, step)
	if isFirstLoad {
		t.loadPage()
	}
	if isPossible := isFirstLoad && step.conversation == 0 || step.action.execute(t, step); !isPossible && !isFirstLoad {
		s.executed.Steps = s.executed.Steps[:len(s.executed.Steps)-1]
		return false
	}
	s.oracle.NowMs++
	s.runImmediateWork(s.executed.Setup&SlowStorage == 0)
	return true
}

// listLoadedTabs returns the tabs that have a page.
func (s *simulation) listLoadedTabs() []tab {
	if s.tabs[1].page == nil {
		return s.tabs[:1]
	}
	return s.tabs[:]
}

// runImmediateWork runs deferred host work, and with includesStorage all storage work. It then runs the
// checks that apply between steps.
func (s *simulation) runImmediateWork(includesStorage bool) {
	tabs := s.listLoadedTabs()
	for round, hasWorked := 0, true; hasWorked; round++ {
		if round == maxRoundCount {
			oracle.ReportViolation(oracle.Converges, "the tabs never stop writing to storage")
		}
		hasWorked = false
		for index := range tabs {
			t := &tabs[index]
			hasWorked = t.runDeferredWork() || includesStorage && t.runStorageWork() || hasWorked
		}
	}
	s.oracle.CheckInput()
	for index := range tabs {
		t := &tabs[index]
		s.oracle.CheckStatus(&t.observed, oracle.Activity{IsOffline: t.isOffline, IsRewriting: t.hasRequest(t.visible, requestKind.isRewrite)})
	}
}
