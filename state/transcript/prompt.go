package transcript

import "strings"

// cutOffNoticePrefix begins the user row that Hermes Agent adds when the provider fails during an answer.
const cutOffNoticePrefix = "[System: The previous response was cut off"

// ExtractPromptText returns what the user typed: a prompt without the workspace prefix, the skill envelope
// and the attachment suffix that it gains on its way to storage.
func ExtractPromptText(text string) string {
	text = trimWorkspacePrefix(strings.TrimSpace(text))
	if strings.HasPrefix(text, "[USER OVERRIDE]") {
		_, text, _ = strings.Cut(text, "\n")
		text = strings.TrimSpace(text)
	}
	if strings.HasPrefix(text, "[FORCED SKILL CONTEXT:") {
		if _, rest, closed := strings.Cut(text, "[/FORCED SKILL CONTEXT]"); closed {
			text = strings.TrimSpace(rest)
		}
	}
	text = trimWorkspacePrefix(text)
	return strings.TrimSpace(strings.TrimSuffix(text, GetAttachmentSuffix(text)))
}

// GetAttachmentSuffix returns a prompt's attachment suffix, if it has one.
func GetAttachmentSuffix(text string) string {
	text = strings.TrimSpace(text)
	if !strings.HasSuffix(text, "]") {
		return ""
	}
	if index := strings.LastIndex(text, "\n\n[Attached files: "); index >= 0 && !strings.Contains(text[index+2:], "\n") {
		return text[index:]
	}
	return ""
}

func trimWorkspacePrefix(text string) string {
	if !strings.HasPrefix(text, "[Workspace:") {
		return text
	}
	escapes := strings.HasPrefix(text, "[Workspace::v1:")
	for i := 0; i < len(text); i++ {
		if escapes && text[i] == '\\' {
			i++
		} else if text[i] == ']' {
			return strings.TrimSpace(text[i+1:])
		}
	}
	return text
}

func isCompactionMarker(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return hasPrefixFold(strings.TrimPrefix(text, "["), "context compaction") ||
		hasPrefixFold(text, "[your active task list was preserved across context compression]")
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// IsSameText reports whether a text from the server is the one that was sent. The server masks a secret
// as `***` or `[REDACTED …]`, which stand for any run of text, or as `abcdef...wxyz`, which is one word.
func IsSameText(stored, sent string) bool {
	if stored == sent {
		return true
	}
	head, rest, isMasked := cutMask(stored)
	sent, matches := strings.CutPrefix(sent, head)
	for isMasked && matches {
		isWordMask := stored[len(head)] == '.'
		stored = rest
		var secret string
		if head, rest, isMasked = cutMask(stored); isMasked {
			secret, sent, matches = strings.Cut(sent, head)
		} else {
			secret, matches = strings.CutSuffix(sent, head)
		}
		matches = matches && (!isWordMask || !strings.ContainsAny(secret, " \t\r\n"))
		if !isMasked {
			return matches && secret != ""
		}
	}
	return false
}

func hasMask(text string) bool {
	if !strings.Contains(text, "***") && !strings.Contains(text, "...") && !strings.Contains(text, "[REDACTED") {
		return false
	}
	_, _, isFound := cutMask(text)
	return isFound
}

func cutMask(text string) (before, after string, found bool) {
	for i := range len(text) {
		rest := text[i:]
		switch {
		case strings.HasPrefix(rest, "***"):
			return text[:i], rest[3:], true
		// An ellipsis in prose has a space or an end beside it; a mask is inside a word.
		case strings.HasPrefix(rest, "...") && i > 0 && text[i-1] > ' ' && len(rest) > 3 && rest[3] > ' ':
			return text[:i], rest[3:], true
		case strings.HasPrefix(rest, "[REDACTED"):
			_, after, _ = strings.Cut(rest, "]")
			return text[:i], after, true
		}
	}
	return text, "", false
}
