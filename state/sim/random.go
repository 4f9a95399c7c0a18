package sim

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/turnkeep/turnkeep/state/sim/server"
)

// The bounds of a random schedule's length.
const (
	MinStepCount = 50
	MaxStepCount = 80
)

// unconditionalRewrites are made by a page under a ticket, and so have no revision. Behind the proxy, a page asks the machine.
var unconditionalRewrites = []string{"undo-last", "edit-last", "regenerate-last", "clear-all"}

// RunSeed executes the random schedule of a seed. Each step is drawn from those that are possible, so
// the schedule also depends on the machine.
func RunSeed(seed int, config Config) Result {
	g := newGenerator(seed, config)
	return runSimulation(g.setup, config, func(s *simulation) {
		for remaining := MinStepCount + g.IntN(MaxStepCount-MinStepCount+1); remaining > 0; {
			if s.executeStep(g.drawStep(s)) {
				remaining--
			}
		}
	})
}

// ValidateExcluded checks the names for Config.Excluded. A basic action cannot be excluded.
func ValidateExcluded(names []string) error {
	for _, name := range names {
		isOptionalAction := func(each *action) bool { return each.name == name && each.group != basicGroup }
		if !slices.Contains(setupNames, name) && !slices.ContainsFunc(actions, isOptionalAction) {
			return fmt.Errorf("%q is neither a setup nor an optional action", name)
		}
	}
	return nil
}

type generator struct {
	*rand.Rand
	setup Setup
	// actions has the actions of the chosen groups, and weightSums the running sum of their weights.
	actions    []*action
	weightSums []int
	tabCount   int
	// preferredConversation is the usual operand of open.
	preferredConversation int
}

func newGenerator(seed int, config Config) *generator {
	excluded := config.Excluded
	// PCG's first outputs are similar for consecutive seeds unless the seed is scrambled.
	g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed)*0x9E3779B97F4A7C15, uint64(seed)))}
	g.tabCount, g.preferredConversation = 1+g.IntN(2), g.IntN(server.ConversationCount)
	g.setup = g.drawSetup()
	modeGroups := 0
	if config.IsProxied {
		if g.setup |= Proxy; g.IntN(4) == 0 {
			g.setup |= LateScope
		}
		modeGroups = 1<<announcementGroup | g.IntN(2)<<proxyFaultGroup
	}
	for bit, name := range setupNames {
		if slices.Contains(excluded, name) {
			g.setup &^= 1 << bit
		}
	}
	groups, weightSum := g.IntN(1<<groupCount)|1<<basicGroup|modeGroups, 0
	g.actions, g.weightSums = make([]*action, 0, len(actions)), make([]int, 0, len(actions))
	for _, each := range actions {
		isUnconditional := config.IsProxied && slices.Contains(unconditionalRewrites, each.name)
		if groups&(1<<each.group) != 0 && !isUnconditional && !slices.Contains(excluded, each.name) {
			weightSum += each.weight
			g.actions, g.weightSums = append(g.actions, each), append(g.weightSums, weightSum)
		}
	}
	return g
}

// drawSetup chooses the gateway backend, the in-process backend or a generic server with equal probability.
func (g *generator) drawSetup() Setup {
	options := server.Options(g.Uint32())
	switch g.IntN(3) {
	case 0:
		options = options&(server.Unnamed|server.Eager) | server.Gateway
	case 1:
		options = options&server.Unnamed | server.InProcess
	default:
		options &= server.Unnamed | server.Eager | server.ToolRows | server.DropInterrupted | server.MessageIDs
	}
	if g.IntN(8) == 0 {
		options |= server.Unpaged
	}
	setup := Setup(options) | Setup(g.Uint32())&SlowStorage
	if g.IntN(6) == 0 {
		setup |= Sliced
	}
	return setup
}

func (g *generator) drawStep(s *simulation) Step {
	index, _ := slices.BinarySearch(g.weightSums, 1+g.IntN(g.weightSums[len(g.weightSums)-1]))
	step := Step{action: g.actions[index]}
	operands := step.action.operands
	if operands&requestKindOperand != 0 {
		return g.drawRequest(s.requests, step)
	}
	step.choice = g.IntN(step.action.choiceCount)
	if operands&tabOperand != 0 {
		step.tab = g.IntN(g.tabCount)
	}
	// Races need several steps in one conversation.
	switch {
	case operands&conversationOperand == 0:
	case g.IntN(3) == 0:
		step.conversation = g.IntN(server.ConversationCount)
	case step.action == openAction:
		step.conversation = g.preferredConversation
	default:
		step.conversation = s.tabs[step.tab].visible
	}
	return step
}

// drawRequest sets the operands of a step to those of a pending request, if there is one.
func (g *generator) drawRequest(requests []*request, step Step) Step {
	if len(requests) == 0 {
		return step
	}
	index := g.IntN(len(requests))
	r := requests[index]
	step.tab, step.requestKind, step.conversation = r.tab.index, r.kind, r.getConversationIndex()
	for _, earlier := range requests[:index] {
		if earlier.tab == r.tab && earlier.kind == r.kind && earlier.getConversationIndex() == step.conversation {
			step.choice++
		}
	}
	return step
}
