// Package backoff computes the delay before a retry. It has no state.
package backoff

const (
	minDelayMs = 250
	// MaxDelayMs is the longest delay.
	MaxDelayMs = 4000
)

// GetDelayMs returns the delay after failureCount consecutive failures. It doubles with each failure.
func GetDelayMs(failureCount int) int {
	return min(minDelayMs<<min(max(failureCount-1, 0), 8), MaxDelayMs)
}
