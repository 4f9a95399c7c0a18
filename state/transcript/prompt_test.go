package transcript

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPromptTextDropsWhatTheServerAdds(t *testing.T) {
	const skill = "[USER OVERRIDE] Follow it.\n\n[FORCED SKILL CONTEXT: x]\nsteps\n[/FORCED SKILL CONTEXT]\n\n"
	for _, stored := range []string{
		" go\n",
		"[Workspace: /w]\ngo",
		`[Workspace: C:\]` + "\ngo",
		`[Workspace::v1: /w/a\]b\\]` + "\ngo",
		skill + "go",
		"[Workspace: /w]\n" + skill + "go",
		skill + "[Workspace: /w]\ngo",
		"go \n\n[Attached files: a.txt, b.txt]",
	} {
		assert.Equal(t, "go", ExtractPromptText(stored), stored)
	}
}

func TestPromptTextKeepsWhatOnlyLooksAdded(t *testing.T) {
	for _, typed := range []string{
		"[Workspace: never closed",
		"see [Workspace: /w]",
		"[FORCED SKILL CONTEXT: x] never closed",
		"go\n\n[Attached files: a.txt] and more",
		"go\n\n[Attached files: a.txt]\n[more]",
		"go [Attached files: a.txt]",
	} {
		assert.Equal(t, typed, ExtractPromptText(typed))
	}
}

func TestCompactionMarkers(t *testing.T) {
	for text, marker := range map[string]bool{
		"context compaction":           true,
		"\n [CONTEXT COMPACTION] text": true,
		"[Your active task list was preserved across context compression]\n- a": true,
		"context":                  false,
		"about context compaction": false,
	} {
		assert.Equal(t, marker, isCompactionMarker(text), text)
	}
}

func TestSameTextAllowsForMasks(t *testing.T) {
	for _, test := range []struct {
		stored, sent string
		same         bool
	}{
		{"go", "go", true},
		{"go", "go on", false},
		{"key sk-abc...wxyz!", "key sk-abc0123wxyz!", true},
		{"key sk-abc...wxyz!", "key sk-abd0123wxyz!", false},
		{"key sk-abc...wxyz!", "key sk-abc0123wxyz?", false},
		{"a...b", "a123b", true},
		{"a...b", "a1b\n\na2b", false},
		{"x=*** a...b", "x=1 2 a1b", true},
		{"x=*** a...b", "x=1 a1 2b", false},
		{"a=*** b=*** end", "a=1 b=2 end", true},
		{"a=*** b=*** end", "a=1 c=2 end", false},
		{"a=***", "a=", false},
		{"[REDACTED PRIVATE KEY] ok", "-----BEGIN ok", true},
		{"wait... what", "wait for it, what", false},
		{"wait ...what", "wait for what", false},
		{"wait...", "wait for it", false},
		{"...what", "so what", false},
	} {
		assert.Equal(t, test.same, IsSameText(test.stored, test.sent), "%q and %q", test.stored, test.sent)
	}
}
