package artifact_test

import (
	"fmt"

	"github.com/turnkeep/turnkeep/state/artifact"
)

type (
	rows  = []artifact.Row
	lines = []string
)

const (
	writeResult = `{"bytes_written": 2}`
	errorResult = `{"error": "Write denied"}`
)

func newPosition(row int) artifact.Position { return artifact.Position{Row: row} }

func newTextRow(text string) artifact.Row { return artifact.Row{Text: text} }

func newCallRow(calls ...artifact.Call) artifact.Row { return artifact.Row{Calls: calls} }

func newResultRow(id, text string) artifact.Row {
	return artifact.Row{IsResult: true, ResultOf: id, Text: text}
}

func newWriteCall(id, path string) artifact.Call {
	return artifact.Call{ID: id, Name: "write_file", Args: fmt.Sprintf(`{"path": %q, "content": "hi"}`, path)}
}

func newPatchCall(id, headers string) artifact.Call {
	return artifact.Call{ID: id, Name: "patch", Args: fmt.Sprintf(`{"mode": "patch", "patch": %q}`, headers)}
}

func newShellCall(id string) artifact.Call {
	return artifact.Call{ID: id, Name: "terminal", Args: `{"command": "ls", "path": "x.txt"}`}
}

func newDryRunCall(id, path string) artifact.Call {
	return artifact.Call{ID: id, Name: "edit_file", Args: fmt.Sprintf(`{"path": %q, "edits": [], "dryRun": true}`, path)}
}

func newReadCall(id string) artifact.Call {
	return artifact.Call{ID: id, Name: "mcp__fs__read_text_file", Args: `{"path": "notes.md"}`}
}

// newFinishedRow is a row whose one call carries its own result.
func newFinishedRow(c artifact.Call, text string) artifact.Row {
	c.Done, c.Result = true, text
	return newCallRow(c)
}

func newWrittenRow(path string) artifact.Row {
	return newFinishedRow(newWriteCall("", path), writeResult)
}

func newMovedRow(from, to string) artifact.Row {
	return newFinishedRow(newPatchCall("", "*** Move File: "+from+" -> "+to), "")
}

func formatDiff(path string) string {
	return "```diff\n--- a/" + path + "\n+++ b/" + path + "\n@@ -1 +1 @@\n-x\n+y\n```"
}

func newIndex(all ...artifact.Row) *artifact.Index {
	x := new(artifact.Index)
	x.SetWorkspace("/w/app")
	for i, row := range all {
		x.PutRow(newPosition(i), row)
	}
	return x
}

func formatItems(items []artifact.Item) (shown lines) {
	for _, item := range items {
		line := fmt.Sprint(item.Path, " ", item.Status.Names()[item.Status], " ", item.Rows)
		if item.Outside {
			line += " outside"
		}
		if item.Openable {
			line += " open"
		}
		shown = append(shown, line)
	}
	return shown
}

// formatChanges shows the items put, then the paths removed.
func formatChanges(x *artifact.Index) lines {
	put, removed := x.TakeChanges()
	shown := formatItems(put)
	for _, path := range removed {
		shown = append(shown, path+" gone")
	}
	return shown
}
