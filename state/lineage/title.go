package lineage

import (
	"cmp"
	"strings"

	"github.com/turnkeep/turnkeep/state/transcript"
)

const (
	subagentTitle = "Subagent Session"
	// maxTitleRunes bounds a title that is taken from a message.
	maxTitleRunes = 64
)

// getChainTitle keeps the title that the conversation began with, unless that is a placeholder.
// A terminal UI shows each segment under its own name, so there the tip's is the one the user knows.
func getChainTitle(root, tip *Session) string {
	first, last := root.getTitle(), tip.getTitle()
	if !isPlaceholder(last) && (isPlaceholder(first) || tip.getSource() == "tui") {
		return last
	}
	return cmp.Or(first, last)
}

func (s *Session) getTitle() string {
	title := s.Title
	if isPlaceholder(title) {
		title = cmp.Or(strings.TrimSpace(s.StoreTitle), title)
	}
	if collapseWhitespace(title) == subagentTitle {
		for _, text := range s.UserTexts {
			if line := collapseWhitespace(transcript.ExtractPromptText(text)); line != "" {
				return strings.Clone(truncateRunes(line, maxTitleRunes))
			}
		}
	}
	return strings.Clone(title)
}

func isPlaceholder(title string) bool {
	title = collapseWhitespace(title)
	if number, ok := strings.CutPrefix(title, "Hermes WebUI #"); ok {
		return number != "" && strings.Trim(number, digits) == ""
	}
	return title == "" || title == "Hermes WebUI" || title == subagentTitle
}

func collapseWhitespace(text string) string { return strings.Join(strings.Fields(text), " ") }

func truncateRunes(text string, n int) string {
	for offset := range text {
		if n == 0 {
			return text[:offset]
		}
		n--
	}
	return text
}
