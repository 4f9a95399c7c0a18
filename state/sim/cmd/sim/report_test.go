package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/sim/oracle"
)

// updateDocument fails for a missing row, so this also checks that every exemption is documented.
func TestUpdateDocumentWritesCountsIntoGuarantees(t *testing.T) {
	original, err := os.ReadFile("../../../../docs/guarantees.md")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "guarantees.md")
	require.NoError(t, os.WriteFile(path, original, 0o644))
	random := &search{name: "Random, seeds 7 to 1000006", scheduleCount: 1_000_000, failureCount: 2}
	random.exemptionCounts[oracle.LocalRowAboveWindow] = 12_045

	require.NoError(t, updateDocument(path, []*search{{name: pairSearchName, scheduleCount: 5}, random}, random, false))
	random.exemptionCounts[oracle.LocalRowAboveWindow] = 3
	require.NoError(t, updateDocument(path, []*search{random}, random, true))

	updated, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(updated), "\n| Direct | Every ordering of a pair | 5 | 0 |\n")
	assert.Contains(t, string(updated), "\n| Proxy | Random, seeds 7 to 1000006 | 1,000,000 | 2 |\n")
	assert.Regexp(t, "\n\\| `local-row-above-window` \\| Steady \\| [^|]+ \\| 12,045 \\| 3 \\|\n", string(updated))
}

func TestUpdateDocumentRejectsMissingRow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "empty.md")
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	assert.ErrorContains(t, updateDocument(path, []*search{{name: pairSearchName}}, &search{}, false), "has no table row")
}
