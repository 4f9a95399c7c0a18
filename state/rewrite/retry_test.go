package rewrite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/effect"
	"github.com/turnkeep/turnkeep/state/event"
	"github.com/turnkeep/turnkeep/state/rewrite"
)

func requestUndo(revision string) *rewrite.Operation {
	operation := rewrite.BeginOperation(event.Undo, 3, rewrite.End{}, "")
	operation.MarkRequested(&buildTurns().Rows, 2, 7, revision)
	return &operation
}

func TestALostKeyedRequestIsRepeatedABoundedNumberOfTimes(t *testing.T) {
	operation, lost, totalMs := requestUndo(""), event.Failure{Status: 524}, 0
	for range rewrite.MaxRetries {
		next, delayMs := operation.HandleFailure(lost, true)
		assert.Equal(t, rewrite.Repeat, next)
		assert.Equal(t, [2]bool{true, false}, [2]bool{operation.EndBackoff(), operation.EndBackoff()})
		totalMs += delayMs
	}
	next, _ := operation.HandleFailure(lost, true)
	assert.Equal(t, rewrite.Lost, next)
	assert.Equal(t, 15_750, totalMs)
}

func TestARefusedRevisionIsVerifiedABoundedNumberOfTimes(t *testing.T) {
	operation, outdated := requestUndo("r"), event.Failure{Status: 412, KeyStatus: event.KeyHonoured}
	for range rewrite.MaxRequests - 1 {
		next, _ := operation.HandleFailure(outdated, true)
		assert.Equal(t, rewrite.VerifyAgain, next)
		assert.Equal(t, effect.Verifying, operation.Pending().State)
		operation.MarkRequested(&buildTurns().Rows, 2, 7, "r")
	}
	next, _ := operation.HandleFailure(outdated, true)
	assert.Equal(t, rewrite.Outdated, next)
}

func TestAFailureDependsOnTheKeyAndTheAttempt(t *testing.T) {
	expired := event.Failure{Status: 409, KeyStatus: event.KeyExpired}
	for name, tc := range map[string]struct {
		failure          event.Failure
		isKeyed, isRetry bool
		expected         rewrite.Next
	}{
		"a lost reply without a key":    {event.Failure{Status: 524}, false, false, rewrite.Lost},
		"a 412 without a revision":      {event.Failure{Status: 412}, false, false, rewrite.Refused},
		"an expired first attempt":      {expired, true, false, rewrite.VerifyAgain},
		"an expired retry":              {expired, true, true, rewrite.Lost},
		"an unchecked refusal of retry": {event.Failure{Status: 403}, true, true, rewrite.Lost},
		"an honoured refusal of retry":  {event.Failure{Status: 403, KeyStatus: event.KeyHonoured}, true, true, rewrite.Refused},
		"a lost reply of upstream":      {event.Failure{Status: 502, KeyStatus: event.KeyHonoured}, true, false, rewrite.Lost},
	} {
		operation := requestUndo("")
		if tc.isRetry {
			operation.HandleFailure(event.Failure{Status: 524}, true)
		}
		next, _ := operation.HandleFailure(tc.failure, tc.isKeyed)
		assert.Equal(t, tc.expected, next, name)
	}
}
