package sim

import (
	"reflect"
	"testing"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

const maxFaultSeedCount = 50_000

// injector turns a machine's Step into a faulty one. It sees only events and effects, so it does not
// depend on the machine's source.
type injector func(StepFunc) StepFunc

// plantedFault is a fault, and the invariant that the oracle must report for it.
type plantedFault struct {
	name     string
	expected oracle.Invariant
	inject   injector
}

// TestPlantedFaultsAreDetected gives the simulator no schedule: it must find each fault by random
// search, at a seed that passes without the fault.
func TestPlantedFaultsAreDetected(t *testing.T) {
	searchFaults(t, plantedFaults, false)
	searchFaults(t, plantedProxyFaults, true)
}

func searchFaults(t *testing.T, faults []plantedFault, isProxied bool) {
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			config := Config{IsProxied: isProxied, WrapStep: func(_ string, step StepFunc) StepFunc { return fault.inject(step) }}
			for seed := range maxFaultSeedCount {
				result := RunSeed(seed, config)
				if result.Violation != nil && result.Violation.Invariant == fault.expected && RunSchedule(result.Schedule, Config{}).Violation == nil {
					t.Logf("seed %d: %v", seed, result.Violation)
					return
				}
			}
			t.Errorf("no violation of %s in %d seeds", fault.expected, maxFaultSeedCount)
		})
	}
}

// copyValue returns a pointer to a shallow copy, so that a fault does not change the host's or the machine's own data.
func copyValue[T any](pointer T) T {
	copied := reflect.New(reflect.TypeOf(pointer).Elem())
	copied.Elem().Set(reflect.ValueOf(pointer).Elem())
	return copied.Interface().(T)
}

// alterEvents makes the machine receive other events of type E than the host sends.
func alterEvents[E event.Event](alter func(E)) injector {
	return func(step StepFunc) StepFunc {
		return func(e event.Event) ([]effect.Effect, error) {
			if typed, isMatch := e.(E); isMatch {
				typed = copyValue(typed)
				alter(typed)
				e = typed
			}
			return step(e)
		}
	}
}

// ignoreEvents makes the machine ignore the matching events of type E.
func ignoreEvents[E event.Event](matches func(E) bool) injector {
	return func(step StepFunc) StepFunc {
		return func(e event.Event) ([]effect.Effect, error) {
			if typed, isMatch := e.(E); isMatch && matches(typed) {
				return nil, nil
			}
			return step(e)
		}
	}
}

// filterEffects passes a copy of each effect of type F that an event of type E causes to keep, which
// may change it. If keep returns false, the effect is dropped.
func filterEffects[E event.Event, F effect.Effect](keep func(F) bool) injector {
	return func(step StepFunc) StepFunc {
		return func(e event.Event) ([]effect.Effect, error) {
			effects, err := step(e)
			if _, isMatch := e.(E); !isMatch {
				return effects, err
			}
			var kept []effect.Effect
			for _, each := range effects {
				if typed, isMatch := each.(F); !isMatch {
					kept = append(kept, each)
				} else if typed = copyValue(typed); keep(typed) {
					kept = append(kept, typed)
				}
			}
			return kept, err
		}
	}
}

func alterEffects[F effect.Effect](alter func(F)) injector {
	return filterEffects[event.Event](func(e F) bool { alter(e); return true })
}

func dropEffects[F effect.Effect](matches func(F) bool) injector {
	return filterEffects[event.Event](func(e F) bool { return !matches(e) })
}

// appendEvent makes the machine also handle a second event after each event of type E.
func appendEvent[E event.Event](buildSecond func(E) event.Event) injector {
	return func(step StepFunc) StepFunc {
		return func(e event.Event) ([]effect.Effect, error) {
			effects, err := step(e)
			if typed, isMatch := e.(E); isMatch && err == nil {
				effects = append([]effect.Effect(nil), effects...)
				more, _ := step(buildSecond(typed))
				effects = append(effects, more...)
			}
			return effects, err
		}
	}
}

func matchAll[T any](T) bool { return true }
