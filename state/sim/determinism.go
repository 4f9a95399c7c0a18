package sim

import (
	"encoding/json"

	"github.com/cespare/xxhash/v2"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

// Deterministic is reported as an invariant when the same events give different effects.
const Deterministic oracle.Invariant = "Deterministic"

// CheckDeterminism runs a schedule twice, and compares all effects.
func CheckDeterminism(schedule Schedule) *oracle.Violation {
	if first, second := hashEffects(schedule), hashEffects(schedule); first == second {
		return nil
	}
	const detail = "two runs of one schedule gave different effects"
	return &oracle.Violation{Invariant: Deterministic, Check: detail, Detail: detail}
}

func hashEffects(schedule Schedule) uint64 {
	hash := xxhash.New()
	encoder := json.NewEncoder(hash)
	RunSchedule(schedule, Config{WrapStep: func(_ string, step StepFunc) StepFunc {
		return func(e event.Event) ([]effect.Effect, error) {
			effects, err := step(e)
			if err := encoder.Encode(effects); err != nil {
				panic(err)
			}
			return effects, err
		}
	}})
	return hash.Sum64()
}
