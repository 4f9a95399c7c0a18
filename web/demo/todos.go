package demo

import (
	"encoding/json"
	"slices"
	"strings"
)

// parseTodoState returns the task list in a result of the todo tool, or nil.
func parseTodoState(result string) object {
	var state object
	if !strings.Contains(result, `"todos"`) || json.Unmarshal([]byte(result), &state) != nil || state["todos"] == nil {
		return nil
	}
	return object{"todos": state["todos"]}
}

// findTodoState returns the last task list among rows, or nil.
func findTodoState(rows []object) object {
	for _, row := range slices.Backward(rows) {
		if row["role"] != "tool" {
			continue
		}
		if state := parseTodoState(getRowText(row)); state != nil {
			return state
		}
	}
	return nil
}
