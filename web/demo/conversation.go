package demo

import (
	"crypto/rand"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
)

const (
	defaultWorkspace = "/workspace"
	defaultTitle     = "Untitled"
	sourceFork       = "fork"
	sourceSubagent   = "subagent"
)

// conversation is what the protocol calls a session.
type conversation struct {
	id, title, workspace, model string
	createdAt, updatedAt        float64
	archived                    bool

	source       string // empty, sourceFork or sourceSubagent
	parent       *conversation
	continuation *conversation // set once compression has left this one as a snapshot

	rows      []object
	toolCalls []object
	rowBytes  int
	revision  string

	draft      object
	draftBytes int
	uploads    map[string]bool

	hasCachedAgent bool // an in-process turn has run

	turn              *turn
	compression       object   // the latest manual compression's status
	summary           string   // the summary of the latest compression
	backgroundResults []object // of background tasks, until they are read
}

func newID(byteCount int) string {
	id := make([]byte, byteCount)
	_, _ = rand.Read(id) // documented never to fail
	return hex.EncodeToString(id)
}

func newConversation(title, workspace string, rows []object) *conversation {
	c := &conversation{id: newID(6), title: title, workspace: workspace, createdAt: getUnixTime(), draft: object{}}
	c.setRows(rows)
	return c
}

func (s *Server) addConversation(c *conversation) *conversation {
	s.conversations[c.id] = c
	return c
}

func (c *conversation) setRows(rows []object) {
	c.rows = append([]object{}, rows...)
	c.rowBytes = estimateBytes(c.rows) + estimateBytes(c.toolCalls)
	c.revision = newID(16)
	c.updatedAt = getUnixTime()
}

// appendRowsWithIDs stores rows with consecutive IDs above both minID and the transcript's highest ID.
func (c *conversation) appendRowsWithIDs(rows []object, minID int) {
	maxID := minID
	for _, row := range c.rows {
		id, _ := parseInteger(row["id"])
		maxID = max(maxID, id)
	}
	for i, row := range rows {
		row["id"] = maxID + 1 + i
	}
	c.setRows(slices.Concat(c.rows, rows))
}

// findLastPromptIndex returns the index of the last user row, or -1.
func (c *conversation) findLastPromptIndex() int {
	for i, row := range slices.Backward(c.rows) {
		if getString(row, "role") == "user" {
			return i
		}
	}
	return -1
}

func (c *conversation) canRegenerate() bool {
	if c.turn != nil || c.findLastPromptIndex() < 0 {
		return false
	}
	last := c.rows[len(c.rows)-1]
	return getString(last, "role") == "assistant" && getRowText(last) != ""
}

func (c *conversation) getLastMessageTime() float64 {
	if c.turn != nil {
		return c.turn.startedAt
	}
	if len(c.rows) > 0 {
		if timestamp, ok := c.rows[len(c.rows)-1]["timestamp"].(float64); ok {
			return timestamp
		}
	}
	return c.updatedAt
}

// getRowText returns a row's content, with text parts joined.
func getRowText(row object) string {
	parts, ok := row["content"].([]any)
	if !ok {
		return getString(row, "content")
	}
	var texts []string
	for _, part := range filterObjects(parts) {
		if getString(part, "type") == "text" {
			texts = append(texts, getString(part, "text"))
		}
	}
	return strings.Join(texts, " ")
}

// filterObjects returns the objects in a JSON array.
func filterObjects(value any) []object {
	items, _ := value.([]any)
	kept := []object{}
	for _, item := range items {
		if o, ok := item.(object); ok {
			kept = append(kept, o)
		}
	}
	return kept
}

func mergeObjects(base, extra object) object {
	result := maps.Clone(base)
	maps.Copy(result, extra)
	return result
}

// buildListEntry returns the fields that every response includes.
func (c *conversation) buildListEntry() object {
	o := object{
		"session_id":               c.id,
		"title":                    maskText(c.title),
		"workspace":                c.workspace,
		"model":                    c.model,
		"model_provider":           nil,
		"profile":                  "default",
		"message_count":            len(c.rows),
		"created_at":               c.createdAt,
		"updated_at":               c.updatedAt,
		"last_message_at":          c.getLastMessageTime(),
		"pinned":                   false,
		"archived":                 c.archived,
		"read_only":                c.source == sourceSubagent,
		"session_source":           replaceZeroWithNil(c.source),
		"pre_compression_snapshot": c.continuation != nil,
		"active_stream_id":         nil,
		"is_streaming":             c.turn != nil,
		"attention":                c.describeAttention(),
		"has_pending_user_message": c.turn != nil,
	}
	if c.turn != nil {
		o["active_stream_id"] = c.turn.id
	}
	if c.parent != nil {
		o["parent_session_id"] = c.parent.id
	}
	return o
}

// buildMetadata returns a conversation without its rows.
func (c *conversation) buildMetadata() object {
	o := c.buildListEntry()
	o["composer_draft"] = c.draft
	o["compression_anchor_summary"] = replaceZeroWithNil(c.summary)
	o["pending_user_message"] = nil
	if c.turn != nil {
		o["pending_user_message"] = c.turn.prompt
	}
	return o
}

// buildFullSession returns a conversation with all its rows and no paging fields.
func (c *conversation) buildFullSession() object {
	o := mergeObjects(c.buildMetadata(), object{"messages": maskRows(c.rows), "tool_calls": maskRows(c.toolCalls)})
	if c.canRegenerate() {
		o["regeneration_revision"] = c.revision
	}
	if state := findTodoState(c.rows); state != nil {
		o["todo_state"] = state
	}
	return o
}
