package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/turnkeep/turnkeep/state/sim"
	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

func (s *search) printExemptions(output io.Writer) {
	for exemption, count := range s.exemptionCounts {
		if count > 0 {
			fmt.Fprintf(output, "%10d  %s\n", count, oracle.Exemption(exemption))
		}
	}
}

// printFailures prints each failed check, the most frequent first, with its shrunk examples.
func (s *search) printFailures(config sim.Config, output io.Writer) {
	checks := slices.SortedFunc(maps.Keys(s.failures), func(a, b string) int {
		return cmp.Or(s.failures[b].count-s.failures[a].count, cmp.Compare(a, b))
	})
	for _, check := range checks {
		fmt.Fprintf(output, "\n## %d schedules: %s\n", s.failures[check].count, check)
		for _, example := range s.failures[check].examples {
			shrunk := sim.ShrinkSchedule(example, config)
			fmt.Fprintf(output, "\n# %s\n%s", strings.ReplaceAll(shrunk.Violation.Error(), "\n", "\n# "), shrunk.Schedule)
		}
	}
}

// updateDocument writes each search's row, and the random search's count of each exemption, into the tables of a
// Markdown file, in the rows and the column of one mode. The file is unchanged if it lacks one of those rows.
func updateDocument(path string, searches []*search, random *search, isProxied bool) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	mode, cellsAfterCount := "Direct", `[^|]*\|`
	if isProxied {
		mode, cellsAfterCount = "Proxy", ""
	}
	replacements := map[string]string{}
	for _, each := range searches {
		label, _, _ := strings.Cut(each.name, ",")
		replacements[`(?m)^\| `+mode+` \| `+label+`[,\s].*$`] = fmt.Sprintf("| %s | %s | %s | %s |",
			mode, each.name, formatCount(each.scheduleCount), formatCount(each.failureCount))
	}
	if random.scheduleCount > 0 {
		for exemption, count := range random.exemptionCounts {
			pattern := "(?m)^(\\| `" + oracle.Exemption(exemption).String() + "` \\|.*\\|)[^|]*\\|(" + cellsAfterCount + ")$"
			replacements[pattern] = "${1} " + formatCount(count) + " |${2}"
		}
	}
	for pattern, replacement := range replacements {
		row := regexp.MustCompile(pattern)
		if !row.Match(content) {
			return fmt.Errorf("%s has no table row that matches %s", path, pattern)
		}
		content = row.ReplaceAll(content, []byte(replacement))
	}
	return os.WriteFile(path, content, 0o644)
}

// formatCount separates thousands with commas.
func formatCount(count int) string {
	if count < 1000 {
		return strconv.Itoa(count)
	}
	return fmt.Sprintf("%s,%03d", formatCount(count/1000), count%1000)
}
