package demo

import (
	"math"
	"slices"
	"strings"
)

// reply is the text, reasoning and tool calls of one turn.
type reply struct {
	text, reasoning strings.Builder
	calls           []*toolCall
}

type toolCall struct {
	id, name, result  string
	args              object
	isDone, hasFailed bool
	textOffset        int      // the length of reply.text when the call started
	steers            []string // appended to the stored result
}

// addStep records a step, and returns the stream event that reports it, if any.
func (r *reply) addStep(st step) (event string, data object) {
	switch {
	case st.Event == stepText && st.Delta != "":
		r.text.WriteString(st.Delta)
		return "token", object{"text": st.Delta}
	case st.Event == stepReasoning && st.Text != "":
		r.reasoning.WriteString(st.Text)
		return "reasoning", object{"text": st.Text}
	case st.Event == stepCompleted && r.text.Len() == 0:
		r.text.WriteString(st.Output)
	case st.Event == stepCall && st.Tool != "":
		r.calls = append(r.calls, &toolCall{id: st.CallID, name: st.Tool, args: st.getArgs(), textOffset: r.text.Len()})
		return "tool", st.buildToolEvent()
	case st.Event == stepResult && st.Tool != "":
		for _, c := range slices.Backward(r.calls) {
			if !c.isDone && c.name == st.Tool && (st.CallID == "" || c.id == st.CallID) {
				c.isDone, c.hasFailed, c.result = true, st.hasError(), st.Preview
				break
			}
		}
		return "tool_complete", st.buildToolEvent()
	}
	return "", nil
}

func (st step) getArgs() object {
	if st.Args == nil {
		return object{}
	}
	return st.Args
}

func (st step) buildToolEvent() object {
	o := object{"event_type": st.Event, "name": st.Tool, "preview": replaceZeroWithNil(st.Preview), "args": st.getArgs(), "is_error": st.hasError()}
	if st.CallID != "" {
		o["tid"] = st.CallID
	}
	return o
}

// buildRecord returns the call's entry in a snapshot or a partial row.
func (c *toolCall) buildRecord() object {
	o := object{"name": c.name, "args": c.args, "done": c.isDone}
	if c.id != "" {
		o["tid"] = c.id
	}
	if c.isDone {
		o["is_error"] = c.hasFailed
	}
	return o
}

func newAssistantRow(content string, timestamp float64) object {
	return object{"role": "assistant", "content": strings.TrimSpace(content), "timestamp": timestamp}
}

func newErrorRow(notice string) object {
	return mergeObjects(newAssistantRow(notice, math.Floor(getUnixTime())), object{"_error": true})
}

func (r *reply) findCall(id string) *toolCall {
	for _, call := range slices.Backward(r.calls) {
		if call.id == id {
			return call
		}
	}
	return nil
}

// getRoundText returns the text after the last tool call.
func (r *reply) getRoundText() string {
	if len(r.calls) == 0 {
		return r.text.String()
	}
	return r.text.String()[r.calls[len(r.calls)-1].textOffset:]
}

// buildToolRows returns an assistant row for each call, followed by a tool row if the call has completed.
func (r *reply) buildToolRows(timestamp float64) []object {
	var rows []object
	start := 0
	for _, call := range r.calls {
		row := newAssistantRow(r.text.String()[start:call.textOffset], timestamp)
		row["tool_calls"] = []any{object{"id": call.id, "type": "function", "function": object{"name": call.name, "arguments": encodeJSON(call.args)}}}
		rows, start = append(rows, row), call.textOffset
		if !call.isDone {
			continue
		}
		content := call.result
		if len(call.steers) > 0 {
			content += steerPrefix + strings.Join(call.steers, "\n") + steerSuffix
		}
		rows = append(rows, object{"role": "tool", "tool_call_id": call.id, "name": call.name, "content": content, "timestamp": timestamp})
	}
	return rows
}

// buildRows returns the stored form of a finished reply: one row of text or, if withCalls is set, rows for each round.
func (r *reply) buildRows(withCalls bool, timestamp float64) []object {
	rows := []object{newAssistantRow(r.text.String(), timestamp)}
	if withCalls {
		rows = append(r.buildToolRows(timestamp), newAssistantRow(r.getRoundText(), timestamp))
	}
	if r.reasoning.Len() > 0 {
		rows[0]["reasoning"] = r.reasoning.String()
	}
	return rows
}

// buildPartialRows returns the stored form of an unfinished reply: one row, or none if the reply is empty.
func (r *reply) buildPartialRows() []object {
	row := r.buildRows(false, math.Floor(getUnixTime()))[0]
	if row["content"] == "" && r.reasoning.Len() == 0 && len(r.calls) == 0 {
		return nil
	}
	row["_partial"] = true
	var records []object
	for _, c := range r.calls {
		records = append(records, c.buildRecord())
	}
	if records != nil {
		row["_partial_tool_calls"] = records
	}
	return []object{row}
}
