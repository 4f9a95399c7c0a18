package demo

import (
	"cmp"
	"net/http"
	"path"
	"reflect"
	"strings"
)

func parseTitle(input object, fallback string) string {
	return truncateText(cmp.Or(strings.TrimSpace(getString(input, "title")), fallback), maxTitleChars)
}

// applySettings takes the workspace and model that a request names.
func (c *conversation) applySettings(input object) error {
	workspace := cmp.Or(getString(input, "workspace"), c.workspace)
	if !path.IsAbs(workspace) || len(workspace) > maxPathBytes {
		return newHTTPError(http.StatusBadRequest, "workspace must be an absolute path")
	}
	c.workspace = path.Clean(workspace)
	c.model = cmp.Or(truncateText(getString(input, "model"), maxTitleChars), c.model)
	return nil
}

// storeConversation stores a conversation that a request created, and returns the response body.
func (s *Server) storeConversation(c *conversation, input object) (object, error) {
	if err := cmp.Or(s.requireCapacity(c.rowBytes), c.applySettings(input)); err != nil {
		return nil, err
	}
	return object{"ok": true, "session": s.addConversation(c).buildFullSession()}, nil
}

func (s *Server) handleCreate(input object) (object, error) {
	return s.storeConversation(newConversation(defaultTitle, defaultWorkspace, nil), input)
}

func (s *Server) handleImport(input object) (object, error) {
	if _, ok := input["messages"].([]any); !ok {
		return nil, newHTTPError(http.StatusBadRequest, `JSON must contain a "messages" array`)
	}
	c := newConversation(parseTitle(input, "Imported session"), defaultWorkspace, nil)
	c.toolCalls = filterObjects(input["tool_calls"])
	c.setRows(filterObjects(input["messages"]))
	return s.storeConversation(c, input)
}

func (s *Server) handleBranch(source *conversation, input object) (object, error) {
	rows := source.rows
	if input["keep_count"] != nil {
		var err error
		if rows, err = getKeptRows(source, input); err != nil {
			return nil, err
		}
	}
	fork := newConversation(parseTitle(input, source.title+" (fork)"), source.workspace, rows)
	fork.parent, fork.source, fork.model = source, sourceFork, source.model
	if err := s.requireCapacity(fork.rowBytes); err != nil {
		return nil, err
	}
	s.addConversation(fork)
	return object{"session_id": fork.id, "title": fork.title, "parent_session_id": source.id}, nil
}

func (s *Server) handleDelete(input object) (object, error) {
	id := getString(input, "session_id")
	if id == "" {
		return nil, newMissingFieldError("session_id")
	}
	if c := s.conversations[id]; c != nil {
		s.resetConversation(c)
		// Children still reference c, so release its large fields.
		c.draft, c.uploads, c.backgroundResults, c.compression = nil, nil, nil, nil
		delete(s.conversations, id)
	}
	return object{"ok": true}, nil
}

func (s *Server) handleClear(c *conversation, _ object) (object, error) {
	s.resetConversation(c)
	c.title = defaultTitle
	return object{"ok": true, "session": c.buildMetadata()}, nil
}

// resetConversation drops a conversation's rows, its running turn and its link to a snapshot.
func (s *Server) resetConversation(c *conversation) {
	if c.turn != nil {
		s.interruptTurn(c.turn)
	}
	if c.parent != nil && c.parent.continuation == c {
		c.parent.continuation, c.parent = nil, nil
	}
	c.toolCalls = nil
	c.setRows(nil)
}

func handleRename(c *conversation, input object) (object, error) {
	if getString(input, "title") == "" {
		return nil, newMissingFieldError("title")
	}
	c.title, c.updatedAt = parseTitle(input, defaultTitle), getUnixTime()
	return object{"session": c.buildMetadata()}, nil
}

func handleArchive(c *conversation, input object) (object, error) {
	c.archived = input["archived"] != false
	return object{"ok": true, "session": c.buildMetadata()}, nil
}

// getKeptRows returns the rows before a request's keep_count.
func getKeptRows(c *conversation, input object) ([]object, error) {
	keep, ok := parseInteger(input["keep_count"])
	if !ok || keep < 0 {
		return nil, newHTTPError(http.StatusBadRequest, "keep_count must be a non-negative integer")
	}
	return c.rows[:min(keep, len(c.rows))], nil
}

func handleTruncate(c *conversation, input object) (object, error) {
	rows, err := getKeptRows(c, input)
	if err != nil {
		return nil, err
	}
	c.setRows(rows)
	return object{"ok": true, "session": c.buildFullSession()}, nil
}

// dropLastTurn removes the last prompt and all that follows it.
func (c *conversation) dropLastTurn() (prompt string, removedCount int) {
	i := c.findLastPromptIndex()
	if i < 0 {
		return "", 0
	}
	prompt, removedCount = getRowText(c.rows[i]), len(c.rows)-i
	c.setRows(c.rows[:i])
	return prompt, removedCount
}

func handleRetry(c *conversation, _ object) (object, error) {
	prompt, removedCount := c.dropLastTurn()
	if removedCount == 0 {
		return nil, newHTTPError(http.StatusOK, "No previous message to retry.")
	}
	return object{"ok": true, "last_user_text": prompt, "removed_count": removedCount}, nil
}

func handleUndo(c *conversation, _ object) (object, error) {
	prompt, removedCount := c.dropLastTurn()
	if removedCount == 0 {
		return nil, newHTTPError(http.StatusOK, "Nothing to undo.")
	}
	preview := truncateText(prompt, 40)
	if preview != prompt {
		preview += "..."
	}
	return object{"ok": true, "removed_preview": preview, "removed_count": removedCount}, nil
}

func (s *Server) handleSaveDraft(c *conversation, input object) (object, error) {
	change := object{}
	if input["text"] != nil {
		change["text"] = truncateText(getString(input, "text"), maxDraftChars)
	}
	if input["files"] != nil {
		files, _ := input["files"].([]any)
		change["files"] = append([]any{}, files[:min(len(files), maxDraftFiles)]...)
	}
	draft := mergeObjects(c.draft, change)
	if reflect.DeepEqual(draft, c.draft) {
		return object{"ok": true, "draft": draft, "unchanged": true}, nil
	}
	byteCount := estimateBytes(draft)
	if err := s.requireCapacity(byteCount - c.draftBytes); err != nil {
		return nil, err
	}
	c.draft, c.draftBytes = draft, byteCount
	return object{"ok": true, "draft": draft}, nil
}
