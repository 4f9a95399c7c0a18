package transcript_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/transcript"
)

func TestADiffInAPromptIsNotEvidence(t *testing.T) {
	for role, expectedCount := range map[transcript.Role]int{transcript.User: 0, transcript.Assistant: 1, transcript.Tool: 1} {
		var index artifact.Index
		row := transcript.Row{Role: role, Text: "```diff\n--- a/a.ts\n+++ b/a.ts\n```"}
		index.PutRow(artifact.Position{}, row.ToArtifactRow())
		assert.Len(t, index.ListItems(), expectedCount, role)
	}
}
