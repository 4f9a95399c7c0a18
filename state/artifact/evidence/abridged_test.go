package evidence_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/turnkeep/turnkeep/state/artifact/evidence"
)

var (
	anyKey = rapid.SampledFrom([]string{
		"path", "paths", "edits", "patch", "mode", "dryRun", "content", "old_string", "command", "workdir", "source", "destination",
		"output", "error", "isError", "status", "exit_code", "metadata", "applied", "diff", "resolved_path", "files_modified",
	})
	anyString = rapid.Custom(func(t *rapid.T) string {
		piece := rapid.SampledFrom([]string{"a", "é", `"`, `\`, `,"error":1}`, "apply_patch ", "*** Add File: b\n", "error "}).Draw(t, "piece")
		quoted, err := json.Marshal(strings.Repeat(piece, rapid.SampledFrom([]int{1, 1, 5, 40, 94, 95, 300}).Draw(t, "count")))
		require.NoError(t, err)
		return string(quoted)
	})
	anyMember = rapid.Custom(func(t *rapid.T) string {
		text := anyString.Draw(t, "text")
		values := []string{text, text, text, "true", "false", "null", "1", "[" + text + `,"c"]`, `{"a":` + text + `,"exit_code":1}`}
		return `"` + anyKey.Draw(t, "key") + `": ` + rapid.SampledFrom(values).Draw(t, "value")
	})
)

func TestAnAbridgedTextReadsAsTheWholeOneOrIsIncomplete(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"{", "{", "{", " {", "Error: "}).Draw(t, "start") +
			strings.Join(rapid.SliceOfN(anyMember, 1, 6).Draw(t, "members"), ", ") + rapid.SampledFrom([]string{"}", "}", "}\n", ""}).Draw(t, "end")
		whole := evidence.Text{Head: text}
		for headSize := 1; headSize < min(len(text), 300); headSize += 7 {
			for tailSize := 1; tailSize <= min(len(text)-headSize, 300); tailSize += 13 {
				abridged := evidence.Text{Head: text[:headSize], Tail: text[len(text)-tailSize:]}
				if result := evidence.ReadResult(abridged); !result.IsIncomplete {
					require.Equal(t, evidence.ReadResult(whole), result, abridged)
				}
				for _, name := range []string{"patch", "move_file", "shell"} {
					if request := builtInTools.FindTool(name).ReadRequest(abridged); !request.IsIncomplete {
						require.Equal(t, builtInTools.FindTool(name).ReadRequest(whole), request, abridged)
					}
				}
			}
		}
	})
}

func TestTheEndsOfAUsualTextAreEnough(t *testing.T) {
	content := strings.Repeat("x", 200)
	request := builtInTools.FindTool("write_file").ReadRequest(evidence.Text{Head: `{"path": "a", "content": "` + content, Tail: content + `"}`})
	assert.Equal(t, evidence.Request{Edits: []evidence.Edit{{Path: "a"}}}, request)
	result := evidence.ReadResult(evidence.Text{Head: `{"output": "` + content, Tail: content + `", "exit_code": 1}`})
	assert.Equal(t, evidence.Result{Failed: true, IsObject: true}, result)
}
