package sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/sim/server"
)

// Setup is a bit set of server and browser variants. The low bits are a server.Options.
type Setup uint16

// The browser variants.
const (
	// SlowStorage makes each flush, transaction and broadcast a step of its own.
	SlowStorage = Setup(server.InProcess) << (iota + 1)
	// Sliced commits each page of history in slices, each a step of its own.
	Sliced
	// Proxy puts the proxy's protocol between the pages and the server.
	Proxy
	// LateScope leaves a page without idempotency keys until its first response from the proxy.
	LateScope
)

// setupNames is in bit order.
var setupNames = []string{
	"eager", "tool-rows", "drop-interrupted", "unnamed", "unpaged", "message-ids", "gateway", "in-process", "slow-storage", "sliced",
	"proxy", "late-scope",
}

func (s Setup) getServerOptions() server.Options { return server.Options(s & (SlowStorage - 1)) }

// Step is one action and its operands. A step that is not possible is skipped.
type Step struct {
	action       *action
	tab          int
	conversation int
	// choice selects among equal operands, such as the pending requests of one kind.
	choice      int
	requestKind requestKind
}

// Schedule is the input of one run. As text, it has a line of setup names and then one step a line:
//
//	setup eager
//	1 open b
//	1 serve newest b
//	2 respond start a 1
type Schedule struct {
	Setup Setup
	Steps []Step
}

func (s Step) String() string {
	words := []string{s.action.name}
	if s.action.operands&tabOperand != 0 {
		words = []string{strconv.Itoa(s.tab + 1), s.action.name}
	}
	if s.action.operands&requestKindOperand != 0 {
		words = append(words, requestKindNames[s.requestKind])
	}
	if s.action.operands&conversationOperand != 0 {
		words = append(words, server.Names[s.conversation])
	}
	if s.choice != 0 {
		words = append(words, strconv.Itoa(s.choice))
	}
	return strings.Join(words, " ")
}

func (s Schedule) String() string {
	text := "setup"
	for bit, name := range setupNames {
		if s.Setup&(1<<bit) != 0 {
			text += " " + name
		}
	}
	for _, step := range s.Steps {
		text += "\n" + step.String()
	}
	return text + "\n"
}

// ParseSchedule reads a schedule's text. A semicolon also ends a step, and a line that begins with #
// is a comment.
func ParseSchedule(text string) (schedule Schedule, err error) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		for statement := range strings.SplitSeq(line, ";") {
			if err := schedule.parseStatement(strings.Fields(statement)); err != nil {
				return schedule, fmt.Errorf("%q: %w", strings.TrimSpace(statement), err)
			}
		}
	}
	return schedule, nil
}

func (s *Schedule) parseStatement(words []string) error {
	if len(words) == 0 {
		return nil
	}
	if words[0] != "setup" {
		step, err := parseStep(words)
		s.Steps = append(s.Steps, step)
		return err
	}
	for _, name := range words[1:] {
		bit := slices.Index(setupNames, name)
		if bit < 0 {
			return fmt.Errorf("unknown setup %q", name)
		}
		s.Setup |= 1 << bit
	}
	return nil
}

func parseStep(words []string) (step Step, err error) {
	if len(words) > 1 && (words[0] == "1" || words[0] == "2") {
		step.tab, words = int(words[0][0]-'1'), words[1:]
	}
	index := slices.IndexFunc(actions, func(each *action) bool { return each.name == words[0] })
	if index < 0 {
		return step, fmt.Errorf("unknown action %q", words[0])
	}
	step.action = actions[index]
	for _, word := range words[1:] {
		if index := slices.Index(requestKindNames, word); index >= 0 {
			step.requestKind = requestKind(index)
		} else if index := slices.Index(server.Names[:], word); index >= 0 {
			step.conversation = index
		} else if step.choice, err = strconv.Atoi(word); err != nil || step.choice < 0 {
			return step, fmt.Errorf("unknown operand %q", word)
		}
	}
	return step, nil
}
