package backoff_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/backoff"
)

func TestDelayDoublesUpToTheMaximum(t *testing.T) {
	for failureCount, expected := range map[int]int{0: 250, 1: 250, 2: 500, 4: 2000, 5: 4000, 6: 4000, 1000: 4000} {
		assert.Equal(t, expected, backoff.GetDelayMs(failureCount), "failureCount %d", failureCount)
	}
}
