package evidence_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/turnkeep/turnkeep/state/artifact/evidence"
)

// formatEdits writes a write as its path, a deletion as "-path" and a move as "from>path".
func formatEdits(edits []evidence.Edit) string {
	var shown []string
	for _, edit := range edits {
		shown = append(shown, [...]string{evidence.Write: "", evidence.Delete: "-", evidence.Move: edit.From + ">"}[edit.Action]+edit.Path)
	}
	return strings.Join(shown, ",")
}

type example struct{ text, expected string }

func checkExamples(t *testing.T, read func(string) []evidence.Edit, examples []example) {
	t.Helper()
	for _, e := range examples {
		assert.Equal(t, e.expected, formatEdits(read(e.text)), e.text)
	}
}

const hunk = "@@ -1 +1 @@\n-x\n+y\n"

var diffs = []example{
	{"--- a/x\n+++ b/x\n" + hunk + "--- a/y\n+++ b/y\n" + hunk, "x,y"},
	{"--- x\t2024-01-01\r\n+++ x\t2024-01-02\r\n" + hunk + "--- y.orig\n+++ y\n" + hunk, "x,y"},
	{"--- /dev/null\n+++ b/new\n+x\n--- /dev/null\n+++ n\n+x\n--- old\n+++ /dev/null\n-x", "new,n,-old"},
	{"--- a/x\n-1\n--- a/y\n+2\n+++ b/z", "x,y,z"},
	{"\n+++ x", "x"},
	{"--- x\ntext\n--- y", "x,y"},
	{"--- a/x\n+++ b/y", "x>y"},
	{"--- a/x\n+++ y", "y"},
	{"--- x\n+++ b/y", "y"},
	{"--- a//w/x\n+++ b//w/x", "/w/x"},
	{`--- "a/caf\303\251"` + "\n" + `+++ "b/caf\303\251"`, "café"},
	{"--- a/q.sql\n+++ b/q.sql\n@@\n--- old\n+++ new\n x\n--- note\n@@\n+++ more\n@@", "q.sql"},
	{"---\n----\n---x\n--- \n+++", ""},
	{"diff --git a/x b/x\nindex 1..2\n--- a/x\n+++ b/x\n" + hunk + "diff --git x y\n--- x\n+++ y\n--- a/z", "x,y,z"},
	{"diff --git a/my logo b/my logo\nBinary files differ\ndiff --git a/e b/e\ndeleted file mode 100644", "my logo,-e"},
	{`diff --git "a/\303\251" "b/\303\251"`, "é"},
	{"diff --git a/x b/x\n--- a/x\n+++ /dev/null", "-x"},
	{"diff --git a/long b/y\n" + hunk + "deleted file\n--- a/z", "y,z"},
	{"diff --git a/x b/y z\nrename from \"\\170\"\nrename to y z\n--- a/x\n+++ b/y z\n" + hunk, "x>y z"},
	{"diff --git a/x b/y z\ncopy from x\ncopy to y z", "y z"},
	{"diff --git a/x b/y\ncopy from x\ncopy to y\n--- a/x\n+++ b/y", "y"},
	{"diff --git ", ""},
}

var patches = []example{
	{"*** Begin Patch\n*** Add File: a\n+*** Add File: no\n*** Update File: b\n--- a/no\n*** Delete File: c\n*** End Patch\n*** Add File: no", "a,b,-c"},
	{"***Update  File:C:\\a b \r\n*** Move File: x y->z", `C:\a b,x y>z`},
	{"*** Move File: x  ->  y\n*** Move File: no", "x>y"},
	{"*** Move to: no\n*** Add File: a\n*** Update File: x\n*** Move to: y", "a,x>y"},
}

func TestUnifiedDiffs(t *testing.T) { checkExamples(t, evidence.ParsePatch, diffs) }

func TestMultiFilePatches(t *testing.T) { checkExamples(t, evidence.ParsePatch, patches) }

func TestFences(t *testing.T) {
	checkExamples(t, evidence.ParseFences, []example{
		{"`x` ```diff\n+++ a\n```\n+++ b/no\n````PATCH \t\r\n*** Add File: b\n````", "a,b"},
		{"```go\n+++ no\n```\n```diffs\n+++ no\n```\n`diff\n+++ no\n```", ""},
		{"```diff\n```\n+++ no\n```", ""},
		{"```diff\n+++ b/a.md\n+```diff\n+```\n-  ```\n ```\n+a ``` b\n+++ b/b\n```", "a.md,b"},
		{"```diff\n+++ a```", "a"},
		{"```diff\n+++ a\n+x```\n```diff\n+++ b\n```", "a,b"},
		{"```diff\n+++ b/a\n+++ b/half a na", "a"},
		{"```diff\n+++ a\n+x```\n+++ b/no\n", "a"},
		{"```diff\n+++ a\n+x``` and ```diff\n+++ b\n```", "a,b"},
		{"```dif", ""},
	})
}

func createArgumentReader(tool *evidence.Tool) func(string) []evidence.Edit {
	return func(args string) []evidence.Edit {
		return tool.ReadRequest(evidence.Text{Head: args}).Edits
	}
}

func TestFileTools(t *testing.T) {
	for name, expected := range map[string]string{
		"write_file": "a,b", "patch": "a,b", "edit_file": "a,b", "create_file": "a,b", "apply_patch": "a,b",
		"mcp_filesystem_write_file": "a,b", "mcp_filesystem_edit_file": "a,b",
		"delete_file": "-a,-b", "move_file": "a>b", "mcp_filesystem_move_file": "a>b",
	} {
		tool := builtInTools.FindTool("functions." + name)
		require.Equal(t, builtInTools.FindTool(name), tool)
		assert.Equal(t, name, tool.Name)
		assert.Equal(t, expected, formatEdits(createArgumentReader(tool)(`{"source": "a", "destination": "b"}`)), name)
	}
	assert.Equal(t, evidence.Read, builtInTools.FindTool("read_file").Action)
	checkExamples(t, createArgumentReader(builtInTools.FindTool("move_file")), []example{
		{`{"destination": "b", "source": "a"}`, "a>b"},
		{`{"source": "a"}`, ""},
	})
}

var longText = strings.Repeat("x", 1000)

var arguments = []example{
	{" {\n\"path\" : \"a\" ,\n\"file_path\":\"b\"}", "a,b"},
	{`{"paths": ["a", 1, "", "\u00e9"], "edits": [{"x": {"path": "no"}, "path": "b"}, {"path": 1}, null, {}]}`, "a,é,b"},
	{`{"content": "\"path\": \"no\", \\", "n": 1, "o": {"a": "}", "path": "no"}, "l": [1, 2], "e": "", "path": "a"}`, "a"},
	{`{"path": null, "paths": "[\"no\"]", "patch": 7, "file_path": "a\\b\/c"}`, `a\b/c`},
	{`{"path": "C:\work\new"}`, `C:\work\new`},
	{`{"path": "a", "content": "x", "file_path": "b"}`, "a,b"},
	{`{"path": "a", "old_string": "` + longText + `", "new_string": "` + longText + `", "dryRun": true}`, ""},
	{`{"path": "a", "edits": [{"oldText": "` + longText + `"}], "dry_run": true}`, ""},
	{`{"path": "a", "content": "` + longText + `, \"dryRun\": true}"}`, "a"},
	{`{"path": "a", "content": "` + longText + `, \"dryRun\": true}`, "a"},
	{`{"path": "a", "content": "cut of`, "a"},
	{`{"path": "cut of`, ""},
	{`{"paths": ["a", "cut of`, "a"},
	{`{"path": "a" "file_path": "no"}`, "a"},
	{`{"path" "no"}`, ""},
	{`{"n": 1}`, ""},
	{`{"patch": "*** Add File: a\n*** Add File: cut\u00`, "a"},
	{`{"patch": "*** Add File: cut`, ""},
	{`{"patch": "`, ""},
	{`{"patch": "*** Add File: a\n*** Add File: cut..."}`, "a"},
	{`{"path": "a", "diff": "+++ b", "input": "+++ c"}`, "a,b,c"},
	{`{"mode": "patch", "path": "no", "old_string": "", "patch": "*** Add File: a"}`, "a"},
	{`{"mode": "patch", "path": "a", "patch": "nonsense"}`, "a"},
	{`{"mode": "replace", "path": "a", "patch": "*** Add File: no"}`, "a"},
	{`{"path": "a", "dryRun": true}`, ""},
	{`{"path": "a", "dryRun": false}`, "a"},
	{"```diff\n+++ a\n```", "a"},
	{"", ""},
}

func TestToolsOfOtherAgents(t *testing.T) {
	const patch = `"*** Begin Patch\n*** Update File: a.ts\n*** End Patch"`
	for _, c := range [][2]string{
		{"Write", `{"file_path": "a.ts", "content": "x"}`},
		{"Edit", `{"file_path": "a.ts", "old_string": "x", "new_string": "y"}`},
		{"MultiEdit", `{"file_path": "a.ts", "edits": [{"old_string": "x", "new_string": "y"}]}`},
		{"NotebookEdit", `{"notebook_path": "a.ts", "new_source": "x"}`},
		{"apply_patch", `{"input": ` + patch + `}`},
		{"apply_patch", `{"patchText": ` + patch + `}`},
		{"patch", `{"patchText": ` + patch + `}`},
		{"write", `{"content": "x", "filePath": "a.ts"}`},
		{"edit", `{"filePath": "a.ts", "oldString": "x", "newString": "y"}`},
		{"multiedit", `{"filePath": "a.ts", "edits": [{"filePath": "a.ts"}]}`},
		{"replace", `{"file_path": "a.ts", "old_string": "x", "new_string": "y"}`},
		{"mcp__filesystem__write_file", `{"path": "a.ts"}`},
		{"fs_edit_file", `{"path": "a.ts", "edits": []}`},
		{"files.write_file", `{"path": "a.ts"}`},
		{"mcp__acp__Write", `{"file_path": "a.ts"}`},
	} {
		tool := builtInTools.FindTool(c[0])
		require.NotNil(t, tool, c[0])
		assert.Equal(t, c[0], tool.Name)
		assert.Equal(t, "a.ts", formatEdits(createArgumentReader(tool)(c[1])), c[0])
	}
	for _, name := range []string{"TodoWrite", "overwrite_file", "mcp__github__delete_file", "mcp__http__patch", ""} {
		assert.Nil(t, builtInTools.FindTool(name), name)
	}
}

var builtInTools evidence.ToolSet

func TestArguments(t *testing.T) {
	checkExamples(t, createArgumentReader(builtInTools.FindTool("patch")), arguments)
}

func TestFailure(t *testing.T) {
	padding := func(bytes int) string { return `"` + strings.Repeat("x", bytes-2) + `"` }
	for expected, results := range map[bool][]string{
		true: {
			`{"error": "no"}`, `{"error": {"code": 1}}`, `{"error": "cut of`, `{"isError": true}`, `{"is_error": true}`, `{"ok": false}`,
			`{"success": false, "error": null, "status": "ok"}`, `{"error": "no", "success": true}`, `{"status": "blocked"}`,
			`{"bytes_written": 0, "lint": ` + padding(500) + `, "error": "no"}`, `{"diff": ` + padding(500) + `, "error": "no"}`,
			`{"output": ` + padding(96) + `, "error": "no"}`, `{"applied": false, "error": "no"}`,
			`{"applied": true, "files_created": ["a"], "x": ` + padding(500) + `, "error": "no"}`,
			`{"output": ` + padding(97) + `, "error": "no"}`, `{"x": [` + padding(97) + `], "error": "no"}`,
			`{"text": ` + padding(5000) + `, "isError": true, "note": "a \"b\", {c\\", "list": [1, {}]}` + "\n",
			`{"output": ` + padding(500) + `, "error": ` + padding(500) + `}`,
			`{"content": [{"type": "text", "text": ` + padding(500) + `}], "isError": true, "structuredContent": ` + padding(500) + `}`,
			`{"output": "", "metadata": {"exit_code": 1}}`, `{"exit_code": -1}`,
			`{"output": ` + padding(500) + `, "metadata": {"duration_seconds": 0.1, "exit_code": 127}}`,
			"Exit code: 1\nWall time: 0 seconds", "<tool_use_error>String to replace is missing", "No changes to apply",
			"apply_patch verification failed: no hunks",
			"\n ERROR: no", "[Error] no", "Write denied: a", "Refusing to write", "Could not find a match", "Found 2 matches for old_string",
			"[Tool execution cancelled — patch was skipped]", "Patch validation failed (no files were modified)", "path required",
		},
		false: {
			"", "ok", "{}", `{"bytes_written": 2, "lint": {"status": "error"}}`, `{"success": true, "diff": "cut of`,
			`{"error": null}`, `{"error": ""}`, `{"isError": false}`, `{"status": "ok"}`, `{"applied": true, "error": "lint"}`,
			`{"output": ` + padding(500) + `, "metadata": {"exit_code": 0, "error": "nested"}}`, `{"exit_code": null}`,
			`{"x": {"a": ` + padding(500) + `, "error": "nested"}}`, `{"x": [{"a": ` + padding(500) + `, "isError": true}], "y": 1}`,
			`{"output": "` + longText + `, \"isError\": true}"}`, "Exit code: 0\nWall time: 0 seconds",
			"Wrote error.log", "Wrote the file, not much", "Done\nerror handling added",
		},
	} {
		for _, text := range results {
			assert.Equal(t, expected, evidence.ReadResult(evidence.Text{Head: text}).Failed, text)
		}
	}
}

func TestReportedFiles(t *testing.T) {
	checkExamples(t, func(text string) []evidence.Edit { return evidence.ReadResult(evidence.Text{Head: text}).Reported }, []example{
		{`{"files_modified": ["a", "b -> c"], "files_created": ["d"], "files_deleted": ["e"], "resolved_path": "no"}`, "a,b>c,d,-e"},
		{`{"resolved_path": "a"}`, "a"},
		{`{"success": true}`, ""},
	})
}

func TestSelectAppliedEdits(t *testing.T) {
	for _, c := range []struct {
		requested, reported string
		failed              bool
		expected            string
	}{
		{"+++ a", "", false, "a"},
		{"+++ a", "", true, ""},
		{"+++ a\n+++ b", "+++ b", true, "b"},
		{"", "+++ a\n+++ b", false, "a,b"},
		{"+++ a", "+++ /w/sub/a", false, "/w/sub/a"},
		{"+++ a", "+++ /workspace/a", false, "a"},
		{"+++ a", "+++ x\n+++ y", false, "a"},
		{"+++ a\n+++ b", "+++ x", false, "a,b"},
		{"*** Delete File: a", "+++ /w/a", false, "-a"},
	} {
		assert.Equal(t, c.expected, formatEdits(evidence.SelectAppliedEdits(evidence.ParsePatch(c.requested), evidence.ParsePatch(c.reported), c.failed)), c)
	}
}

// Fencing a diff or a patch does not change what it names.
func FuzzFenced(f *testing.F) {
	for _, e := range slices.Concat(diffs, patches) {
		f.Add(e.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		evidence.ParseFences(text)
		if !strings.Contains(text, "`") {
			require.Equal(t, evidence.ParsePatch(text), evidence.ParseFences("So:\n```diff\n"+text+"\n```\n+++ b/no"))
		}
	})
}

// Whatever a file holds, a diff or patch that adds it names that file alone.
func FuzzAddedContent(f *testing.F) {
	f.Add("*** Delete File: x\ndiff --git a/x b/x\n--- a/x\n+++ b/x\n++ x")
	f.Fuzz(func(t *testing.T, content string) {
		added := "+" + strings.ReplaceAll(content, "\n", "\n+")
		require.Equal(t, "a", formatEdits(evidence.ParsePatch("*** Add File: a\n"+added)))
		if !strings.Contains(added, "b/") && !strings.Contains(added, "/dev/null") || !strings.Contains("\n"+added, "\n+++") {
			require.Equal(t, "a", formatEdits(evidence.ParsePatch("--- /dev/null\n+++ b/a\n@@\n"+added)))
		}
	})
}

// The path is the one that was encoded, whatever precedes it. Text that is cut off gives it or nothing.
func FuzzArguments(f *testing.F) {
	for i, e := range arguments {
		f.Add(e.text, "a\"\\é<", uint(i*3))
	}
	f.Fuzz(func(t *testing.T, content, path string, cut uint) {
		tool := builtInTools.FindTool("write_file")
		createArgumentReader(tool)(content)
		evidence.ReadResult(evidence.Text{Head: content})
		if !utf8.ValidString(path) {
			return
		}
		args, err := json.Marshal(map[string]string{"content": content, "path": path})
		require.NoError(t, err)
		require.Equal(t, path, formatEdits(createArgumentReader(tool)(string(args))))
		require.Contains(t, []string{path, ""}, formatEdits(createArgumentReader(tool)(string(args[:cut%uint(len(args))]))))
	})
}
