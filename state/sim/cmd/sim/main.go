// Command sim searches for schedules that break an invariant. See docs/guarantees.md.
package main

import (
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"time"

	"github.com/alecthomas/kong"

	"github.com/turnkeep/turnkeep/state/sim"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

type options struct {
	Random     int           `default:"1000000" help:"The number of random schedules."`
	Seed       int           `help:"The seed of the first random schedule."`
	Timeout    time.Duration `help:"End the random search after this long, with the seeds that it has reached."`
	Exhaustive bool          `default:"true" negatable:"" help:"Run every ordering of every pair and triple of operations."`
	Proxy      bool          `help:"Run the schedules behind the proxy's protocol."`
	Deny       []string      `placeholder:"EXEMPTION" help:"Treat these exemptions as violations."`
	Exclude    []string      `placeholder:"NAME" help:"Leave these setups and actions out of random schedules."`
	Examples   int           `default:"3" help:"The number of failing schedules to shrink and print for each check."`
	Explain    string        `type:"existingfile" placeholder:"FILE" help:"Run one schedule, and print every event and effect."`
	Update     string        `type:"existingfile" placeholder:"FILE" help:"Write the counts into this Markdown file's tables."`
}

func main() {
	var o options
	context := kong.Parse(&o, kong.Name("sim"), kong.Description("Search for schedules that break an invariant."))
	// A schedule leaves only garbage. A heap of this size is collected rarely and stays in the CPU's cache.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(32 << 20)
	context.FatalIfErrorf(o.runCommand(os.Stdout))
}

func (o options) runCommand(output io.Writer) error {
	denied, err := oracle.ParseExemptions(o.Deny...)
	if err != nil {
		return err
	}
	if err := sim.ValidateExcluded(o.Exclude); err != nil {
		return err
	}
	config := sim.Config{IsProxied: o.Proxy, Denied: denied, Excluded: o.Exclude}
	if o.Explain != "" {
		return explainFile(o.Explain, config, output)
	}
	return o.runSearches(config, output)
}

func explainFile(path string, config sim.Config, output io.Writer) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	schedule, err := sim.ParseSchedule(string(text))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if violation := sim.ExplainSchedule(schedule, config, output).Violation; violation != nil {
		return violation
	}
	return nil
}
