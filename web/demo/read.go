package demo

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// truncationNotice is part of the wire format: clients see it at the end of a clipped row.
const truncationNotice = "\n\n[Tool output truncated in paginated session response; load the full transcript to inspect the complete result.]"

func handleRead(c *conversation, input object) (object, error) {
	withRows := getString(input, "messages") != "0"
	limit, limited := parseInteger(input["msg_limit"])
	limited = limited && withRows

	rows, toolCalls, offset := c.rows, c.toolCalls, 0
	if withRows && c.turn != nil && c.turn.isInProcess {
		rows = slices.Concat(rows, c.turn.buildRunningRows())
	}
	rowCount, todoState := len(rows), findTodoState(rows)
	if before, ok := parseInteger(input["msg_before"]); ok {
		rows = rows[:max(0, min(before, len(rows)))]
	}
	switch {
	case !withRows:
		rows, toolCalls = nil, nil
	case limited:
		start, end := findWindow(rows, max(1, min(limit, maxPageRows)))
		rows, offset = truncateToolRows(rows[start:end]), start
		if len(rows) < rowCount {
			toolCalls = sliceToolCalls(toolCalls, start, end)
		}
	}

	if c.turn != nil && c.turn.isPromptStored {
		rows = markRunningPrompt(rows, c.turn.startedAt)
	}

	o := mergeObjects(c.buildMetadata(), object{
		"message_count":       rowCount,
		"messages":            maskRows(rows),
		"tool_calls":          maskRows(toolCalls),
		"_messages_offset":    offset,
		"_messages_truncated": offset > 0,
		"_msg_limit_max":      maxPageRows,
		"pending_attachments": []any{},
		"pending_started_at":  nil,
		"pending_user_source": nil,
	})
	if withRows && todoState != nil {
		o["todo_state"] = todoState
	}
	if t := c.turn; t != nil {
		o["pending_started_at"] = t.startedAt
		o["pending_user_source"] = "webui"
		if withRows {
			o["pending_attachments"] = t.attachments
		}
		if !limited {
			o["runtime_journal_snapshot"] = maskValue(t.buildSnapshot())
		}
	}
	if c.continuation != nil {
		o["continuation_session_id"] = c.findTip().id
	}
	if withRows && offset == 0 && c.canRegenerate() {
		o["regeneration_revision"] = c.revision
	}
	return object{"session": o}, nil
}

// markRunningPrompt flags the stored prompt of a turn that is being regenerated.
func markRunningPrompt(rows []object, startedAt float64) []object {
	last := len(rows) - 1
	if last < 0 || rows[last]["timestamp"] != startedAt {
		return rows
	}
	return append(rows[:last:last], mergeObjects(rows[last], object{"_active_turn_user": true}))
}

// isVisibleRow reports whether a row counts towards a page's limit.
func isVisibleRow(row object) bool {
	role := getString(row, "role")
	emptyPartial := row["_partial"] == true && strings.TrimSpace(getRowText(row)) == ""
	return role != "" && role != "tool" && !emptyPartial
}

// findWindow returns the index range of the last limit visible rows and the results of their calls.
func findWindow(rows []object, limit int) (start, end int) {
	end = len(rows)
	for end > 0 && !isVisibleRow(rows[end-1]) {
		end--
	}
	if end == 0 {
		return max(0, len(rows)-limit), len(rows)
	}
	for start = end; start > 0 && limit > 0; {
		if start--; isVisibleRow(rows[start]) {
			limit--
		}
	}
	if end < len(rows) {
		calls := collectCallIDs(rows[:end])
		for end < len(rows) && (calls[getString(rows[end], "tool_call_id")] || calls[getString(rows[end], "tool_use_id")]) {
			end++
		}
	}
	return start, end
}

func collectCallIDs(rows []object) map[string]bool {
	ids := map[string]bool{}
	for _, row := range rows {
		for _, key := range []string{"tool_calls", "content"} {
			for _, call := range filterObjects(row[key]) {
				ids[getString(call, "id")] = true
			}
		}
	}
	delete(ids, "")
	return ids
}

func truncateToolRows(rows []object) []object {
	truncated := make([]object, len(rows))
	for i, row := range rows {
		truncated[i] = row
		if getString(row, "role") != "tool" {
			continue
		}
		content, plain := row["content"].(string)
		if !plain {
			content = encodeJSON(row["content"])
		}
		charCount := utf8.RuneCountInString(content)
		if charCount <= maxToolChars {
			continue
		}
		var preview any = truncateText(content, maxToolChars) + truncationNotice
		if !plain {
			preview = []any{object{"type": "text", "text": preview}}
		}
		truncated[i] = mergeObjects(row, object{"content": preview, "_content_truncated": true, "_content_original_chars": charCount})
	}
	return truncated
}

func sliceToolCalls(calls []object, start, end int) []object {
	var kept []object
	for _, call := range calls {
		if i, ok := parseInteger(call["assistant_msg_idx"]); ok && start <= i && i < end {
			kept = append(kept, mergeObjects(call, object{"assistant_msg_idx": i - start}))
		}
	}
	return kept
}

// encodeJSON accepts only decoded JSON or literals, which always marshal.
func encodeJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
