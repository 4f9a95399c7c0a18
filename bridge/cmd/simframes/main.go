// Command simframes runs random simulator schedules, and prints each page's event frames and native
// Go's replies as JSON. bridge/test/sim.test.mjs replays them through the WebAssembly module.
package main

import (
	"encoding/json"
	"errors"
	"os"

	"github.com/alecthomas/kong"

	"github.com/turnkeep/turnkeep/bridge"
	"github.com/turnkeep/turnkeep/bridge/frame"
	"github.com/turnkeep/turnkeep/state"
	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim"
)

// page is the frames of one machine. In JSON, each frame is base64.
type page struct {
	Seed    int      `json:"seed"`
	Events  [][]byte `json:"events"`
	Replies [][]byte `json:"replies"`
}

func main() {
	var options struct {
		ScheduleCount int `arg:"" help:"The number of schedules, from seed 0."`
	}
	context := kong.Parse(&options, kong.Name("simframes"))
	output := map[string]any{"schema": bridge.SchemaHash, "pages": recordPages(options.ScheduleCount)}
	context.FatalIfErrorf(json.NewEncoder(os.Stdout).Encode(output))
}

func recordPages(scheduleCount int) (pages []*page) {
	for seed := range scheduleCount {
		sim.RunSeed(seed, sim.Config{WrapStep: func(_ string, step sim.StepFunc) sim.StepFunc {
			recorded := &page{Seed: seed}
			pages = append(pages, recorded)
			return func(e event.Event) ([]effect.Effect, error) {
				recorded.Events = append(recorded.Events, bridge.EncodeEvent(e))
				effects, err := step(e)
				recorded.Replies = append(recorded.Replies, encodeReply(effects, err))
				return effects, err
			}
		}})
	}
	return pages
}

func encodeReply(effects []effect.Effect, err error) []byte {
	var writer frame.Writer
	if refusal, isRefusal := errors.AsType[*state.Error](err); isRefusal {
		writer.WriteRefusal(refusal.Code, refusal.Message)
		return writer.Bytes
	}
	writer.BeginEffects(len(effects))
	for _, each := range effects {
		bridge.WriteEffect(&writer, each)
	}
	return writer.Bytes
}
