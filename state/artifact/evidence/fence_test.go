package evidence

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIndexFenceAgreesWithStringsIndex(t *testing.T) {
	for _, filler := range []string{"x", "`x", "``x", "語"} {
		for before := range 140 {
			for after := range 40 {
				for ticks := range 5 {
					text := strings.Repeat(filler, 140)[:before] + "````"[:ticks] + strings.Repeat("y", after)
					require.Equal(t, strings.Index(text, fence), indexFence(text), "%q", text)
				}
			}
		}
	}
}
