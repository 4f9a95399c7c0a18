package sim

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

// readSchedules parses a file of schedules that are separated by empty lines. It is keyed by their text.
func readSchedules(t *testing.T, path string) map[string]Schedule {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	schedules := map[string]Schedule{}
	for block := range strings.SplitSeq(string(text), "\n\n") {
		schedules[block], err = ParseSchedule(block)
		require.NoError(t, err)
	}
	return schedules
}

func assertPasses(t *testing.T, result Result) {
	t.Helper()
	if result.Violation != nil {
		shrunk := ShrinkSchedule(result, Config{})
		assert.Fail(t, shrunk.Violation.Error(), "to see why, pass this schedule to the sim command's --explain:\n%v", shrunk.Schedule)
	}
}

func TestRegressionSchedules(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			for text, schedule := range readSchedules(t, path) {
				assert.Nil(t, RunSchedule(schedule, Config{}).Violation, text)
			}
		})
	}
}

func TestRandomSchedules(t *testing.T) {
	for seed := 0; seed < 4000 && !t.Failed(); seed++ {
		result := RunSeed(seed, Config{IsProxied: seed%2 == 1})
		assertPasses(t, result)
		assert.True(t, t.Failed() || len(result.Schedule.Steps) >= MinStepCount)
	}
}

func TestSampleOfOrderings(t *testing.T) {
	for operationCount, expectedCount := range map[int]int{2: 66 * 560 * 4, 3: 165 * 2520} {
		count := 0
		for schedule := range ListOrderings(operationCount) {
			if count++; count%101 == 0 && !t.Failed() {
				assertPasses(t, RunSchedule(schedule, Config{}))
			}
		}
		assert.Equal(t, expectedCount, count)
	}
}

func TestSeedIsReproducible(t *testing.T) {
	for seed := range 100 {
		first, second := RunSeed(seed, Config{}), RunSeed(seed, Config{})
		require.Equal(t, first.Schedule.String(), second.Schedule.String())
		require.Nil(t, CheckDeterminism(first.Schedule), "%v", first.Schedule)

		parsed, err := ParseSchedule(first.Schedule.String())
		require.NoError(t, err)
		replayed := RunSchedule(parsed, Config{})
		require.Equal(t, first.Schedule.String(), replayed.Schedule.String())
		require.Equal(t, first.Exemptions, replayed.Exemptions)
	}
}

func TestInvalidScheduleIsRejected(t *testing.T) {
	for _, text := range []string{"setup quick", "1 dance", "1 open z", "1 open a -1", "1"} {
		_, err := ParseSchedule(text)
		assert.Error(t, err, text)
	}
}

// An exemption that the machine no longer needs must be deleted, or it could hide a new fault.
func TestEveryExemptionIsNeeded(t *testing.T) {
	var covered oracle.ExemptionSet
	for text, schedule := range readSchedules(t, "testdata/exemptions.txt") {
		name, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
		denied, err := oracle.ParseExemptions(name)
		require.NoError(t, err)
		assert.NotNil(t, RunSchedule(schedule, Config{Denied: denied}).Violation, "the example of %s passes without it", name)
		covered |= denied
	}
	for exemption := range oracle.ExemptionCount {
		assert.True(t, covered.Contains(exemption), "%v has no example", exemption)
	}
}
