package demo

// This file has the behavior that Hermes WebUI shows only when Hermes Agent runs in its process.

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
)

const (
	maxLiveArgumentChars        = 120
	maxLiveContentArgumentChars = 4000

	// These texts are part of the wire format: clients find them in stored rows.
	steerPrefix        = "\n\n[OUT-OF-BAND USER MESSAGE — a direct message from the user, delivered mid-turn; not tool output]\n"
	steerSuffix        = "\n[/OUT-OF-BAND USER MESSAGE]"
	continuationPrompt = "[System: The previous response was cut off by a network error mid-stream. Continue exactly where you left off.]"
)

var contentArgumentNames = []string{"command", "cmd", "script", "code", "patch", "diff", "old_string", "new_string", "content", "path", "file_path"}

// recordInProcessStep adds st to the turn's reply and emits its events.
func (s *Server) recordInProcessStep(t *turn, st step) {
	roundText := t.reply.getRoundText()
	switch {
	case st.Event == stepText && st.Delta != "" && roundText == "" && len(t.reply.calls) > 0:
		st.Delta = "\n\n" + st.Delta
	case st.Event == stepCall && strings.TrimSpace(roundText) != "":
		s.emitEvent(t, "interim_assistant", object{"text": strings.TrimSpace(roundText), "already_streamed": true})
	}

	event, data := t.reply.addStep(st)
	switch event {
	case "":
		return
	case "tool":
		data["args"], data["preview"] = formatLiveArguments(st.Args), nil
		delete(data, "is_error")
	case "tool_complete":
		data["preview"], data["is_error"] = formatResultPreview(st.Preview), false
		if call := t.reply.findCall(st.CallID); call != nil {
			data["args"] = formatLiveArguments(call.args)
			call.steers, t.pendingSteers = t.pendingSteers, nil
			t.deliveredSteers = append(t.deliveredSteers, call.steers...)
		}
	}
	s.emitEvent(t, event, data)
	if state := parseTodoState(st.Preview); state != nil && st.Event == stepResult {
		s.emitEvent(t, "todo_state", mergeObjects(state, object{"session_id": t.conversationID}))
	}
}

// formatLiveArguments converts each value to a string of limited length.
func formatLiveArguments(args object) object {
	formatted := object{}
	for name, value := range args {
		valueText, isString := value.(string)
		if !isString {
			valueText = encodeJSON(value)
		}
		limit := maxLiveArgumentChars
		if slices.Contains(contentArgumentNames, name) {
			limit = maxLiveContentArgumentChars
		}
		if truncated := truncateText(valueText, limit); truncated != valueText {
			valueText = truncated + "..."
		}
		formatted[name] = valueText
	}
	return formatted
}

// formatResultPreview returns the main field of a JSON result, or else the whole result.
func formatResultPreview(result string) string {
	var fields object
	_ = json.Unmarshal([]byte(result), &fields) // plain text has no fields
	preview := cmp.Or(getString(fields, "output"), getString(fields, "result"), getString(fields, "error"), result)
	return truncateText(preview, maxLiveContentArgumentChars)
}

// buildRunningRows returns the rows that a read appends during the turn: the prompt and each tool round, without IDs.
func (t *turn) buildRunningRows() []object {
	return slices.Concat(t.buildPromptRows(t.startedAt), t.reply.buildToolRows(t.startedAt))
}

// storeProviderError stores a failed turn as the model's context had it, so the prompt has its workspace prefix
// and no timestamp. If the last round has text, the agent's request to continue and a copy of the prompt follow.
func (t *turn) storeProviderError(notice string) {
	c, endedAt := t.conversation, math.Floor(getUnixTime())
	contextRows := t.buildRunningRows()
	for _, row := range contextRows {
		delete(row, "timestamp")
		if row["role"] == "user" {
			row["content"] = "[Workspace::v1: " + c.workspace + "]\n" + t.prompt
		}
	}
	var trailingRows []object
	if roundText := t.reply.getRoundText(); strings.TrimSpace(roundText) != "" {
		contextRows = append(contextRows,
			mergeObjects(newAssistantRow(roundText, endedAt), object{"_partial": true}),
			object{"role": "user", "content": continuationPrompt})
		for _, row := range t.buildPromptRows(math.Floor(t.startedAt)) {
			trailingRows = append(trailingRows, mergeObjects(row, object{"_recovered": true}))
		}
	}
	c.appendRowsWithIDs(contextRows, len(c.rows))
	c.setRows(slices.Concat(c.rows, trailingRows, []object{newErrorRow(notice)}))
}
