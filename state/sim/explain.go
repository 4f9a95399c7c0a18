package sim

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
)

// ExplainSchedule runs a schedule, and prints each step with the events, decisions and effects that it caused.
func ExplainSchedule(schedule Schedule, config Config, output io.Writer) Result {
	var decisions []string
	config.OnStep = func(step Step) { fmt.Fprintln(output, step) }
	config.OnDecision = func(decision effect.Decision) { decisions = append(decisions, decision.Description) }
	config.WrapStep = func(pageName string, step StepFunc) StepFunc {
		return func(e event.Event) ([]effect.Effect, error) {
			decisions = nil
			effects, err := step(e)
			fmt.Fprintf(output, "  %s %s %q\n", pageName, formatCompactly(e), decisions)
			if err != nil {
				fmt.Fprintln(output, "      refused:", err)
			}
			for _, each := range effects {
				fmt.Fprintln(output, "     ", formatCompactly(each))
			}
			return effects, err
		}
	}
	return RunSchedule(schedule, config)
}

// formatCompactly formats an event or effect without its zero fields and the rows of its page.
func formatCompactly(value any) string {
	var tree any
	text, _ := json.Marshal(value)
	_ = json.Unmarshal(text, &tree)
	pruneZeroFields(tree)
	text, _ = json.Marshal(tree)
	_, name, _ := strings.Cut(fmt.Sprintf("%T", value), ".")
	return name + strings.ReplaceAll(string(text), `"`, "")
}

// pruneZeroFields reports whether tree itself is zero afterwards.
func pruneZeroFields(tree any) bool {
	switch tree := tree.(type) {
	case map[string]any:
		if page, isObject := tree["Page"].(map[string]any); isObject {
			delete(page, "Rows")
		}
		maps.DeleteFunc(tree, func(_ string, field any) bool { return pruneZeroFields(field) })
		return len(tree) == 0
	case []any:
		for _, element := range tree {
			pruneZeroFields(element)
		}
		return len(tree) == 0
	}
	return tree == nil || tree == "" || tree == false || tree == 0.0
}
