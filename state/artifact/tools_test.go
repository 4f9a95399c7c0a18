package artifact_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/artifact"
	"github.com/turnkeep/turnkeep/state/artifact/evidence"
)

const codexPatch = "*** Begin Patch\n*** Update File: a.ts\n@@\n-x\n+y\n*** End Patch"

func newExchange(name, args, resultText string) rows {
	return rows{newCallRow(artifact.Call{ID: "1", Name: name, Args: args}), newResultRow("1", resultText)}
}

func TestPatchesThroughCodexShell(t *testing.T) {
	script := "apply_patch <<'EOF'\n" + codexPatch + "\nEOF"
	changed := lines{"a.ts changed [0] open"}
	testCases{
		"argument list": {newExchange("shell", fmt.Sprintf(`{"command": ["apply_patch", %q]}`, codexPatch), "Done!"), changed},
		"bash script":   {newExchange("shell", fmt.Sprintf(`{"command": ["bash", "-lc", %q]}`, script), "Done!"), changed},
		"exec_command":  {newExchange("exec_command", fmt.Sprintf(`{"cmd": %q}`, script), "Done!"), changed},
		"working directory": {
			newExchange("shell_command", fmt.Sprintf(`{"command": %q, "workdir": "/w/app/src"}`, script), "Done!"), lines{"src/a.ts changed [0] open"},
		},
		"failed": {
			newExchange("shell", fmt.Sprintf(`{"command": %q}`, script), "apply_patch verification failed: no match"), lines{"a.ts failed [0]"},
		},
		"another command": {
			newExchange("shell", fmt.Sprintf(`{"command": ["echo", %q], "path": "b.ts"}`, codexPatch), `{"resolved_path": "c.ts"}`), nil,
		},
	}.runCases(t)
}

func TestDisplayToolsMatchAfterAnyPrefix(t *testing.T) {
	for _, name := range (lines{"fs_read_text_file", "files.read_file", "mcp__a__b__read_file"}) {
		assert.Empty(t, newIndex(newExchange(name, `{"path": "notes.md"}`, formatDiff("a.ts"))...).ListItems(), name)
	}
}

func TestSeveralResultsInOneRow(t *testing.T) {
	testCases{"each answers its own call": {
		rows{
			newCallRow(newWriteCall("1", "a"), newWriteCall("2", "b"), newReadCall("3"), newShellCall("4")),
			{IsResult: true, Calls: []artifact.Call{
				{ID: "2", Failed: true}, {ID: "1", Result: writeResult}, {ID: "3", Result: formatDiff("c")}, {ID: "4", Result: formatDiff("d")},
			}},
		},
		lines{"a changed [0] open", "b failed [0]", "d changed [1] open"},
	}}.runCases(t)
}

func TestParallelCallsInRowsOfTheirOwn(t *testing.T) {
	var calls, results rows
	var expected lines
	for i := range 20 {
		id := strconv.Itoa(i)
		calls, results = append(calls, newCallRow(newWriteCall(id, id))), append(results, newResultRow(id, errorResult))
		expected = append(expected, fmt.Sprintf("%d failed [%d]", i, i))
	}
	testCases{"each gets its result": {append(calls, results...), expected}}.runCases(t)
}

func TestDeclaredTools(t *testing.T) {
	tools, err := artifact.NewToolSet([]artifact.ToolDeclaration{
		{Name: "save", PathArgument: "target"},
		{Name: "auto_save"},
		{Name: "rm", Action: evidence.Delete, PathArgument: "names"},
		{Name: "mv", Action: evidence.Move, PathArgument: "to", FromArgument: "from"},
		{Name: "write", Action: evidence.Read},
	})
	require.NoError(t, err)
	for name, c := range (testCases{
		"only the declared argument": {newExchange("save", `{"path": "b", "target": "a"}`, "ok"), lines{"a changed [0] open"}},
		"after a prefix":             {newExchange("mcp__notes__save", `{"target": "a"}`, "ok"), lines{"a changed [0] open"}},
		"the longest name":           {newExchange("x_auto_save", `{"path": "b", "target": "a"}`, "ok"), lines{"b changed [0] open"}},
		"a dry run":                  {newExchange("save", `{"target": "a", "dryRun": true}`, "ok"), nil},
		"a list":                     {newExchange("rm", `{"names": ["a", "b"]}`, "ok"), lines{"a deleted [0]", "b deleted [0]"}},
		"a move":                     {newExchange("mv", `{"to": "b", "from": "a"}`, "ok"), lines{"b changed [0] open"}},
		"a built-in name":            {newExchange("write", `{"path": "a"}`, formatDiff("b")), nil},
	}) {
		x := artifact.Index{Tools: tools}
		for i, row := range c.rows {
			x.PutRow(newPosition(i), row)
		}
		assert.Equal(t, c.expected, formatItems(x.ListItems()), name)
	}
}

func TestInvalidDeclarations(t *testing.T) {
	for message, tool := range map[string]artifact.ToolDeclaration{
		"fileTools[1]: name must not be empty":               {},
		"fileTools[1]: a move needs both":                    {Name: "mv", Action: evidence.Move, PathArgument: "to"},
		"fileTools[1]: fromArgument needs the action 'move'": {Name: "cp", FromArgument: "from"},
	} {
		_, err := artifact.NewToolSet([]artifact.ToolDeclaration{{Name: "save"}, tool})
		assert.ErrorContains(t, err, message)
	}
}
