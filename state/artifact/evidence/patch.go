package evidence

import (
	"encoding/binary"
	"strings"

	"github.com/buger/jsonparser"
)

const fence = "```"

// ParseFences returns the edits of every diff or patch fence in Markdown text.
func ParseFences(text string) (edits []Edit) {
	for {
		tick := indexFence(text)
		if tick < 0 {
			return edits
		}
		var opens bool
		if text, opens = cutOpeningFence(text[tick:]); !opens {
			continue
		}
		end := findClosingFence(text)
		if end < 0 {
			return append(edits, ParsePatch(trimPartialLine(text))...)
		}
		edits = append(edits, ParsePatch(text[:end])...)
		text = text[end:]
	}
}

// indexFence is strings.Index(text, fence), but does not stop at each backtick of inline code.
// Three backticks hold a pair at an even offset, and it tests 32 bytes for one at a time.
func indexFence(text string) int {
	const block = 32
	bytes := jsonparser.StringToBytes(text)
	for from := 0; from < len(bytes); from += block {
		for len(bytes)-from >= block {
			b := (*[block]byte)(bytes[from:])
			if findBacktickPairs(b[:8])|findBacktickPairs(b[8:16])|findBacktickPairs(b[16:24])|findBacktickPairs(b[24:]) != 0 {
				break
			}
			from += block
		}
		start := max(from-1, 0)
		if index := strings.Index(text[start:min(from+block+1, len(text))], fence); index >= 0 {
			return start + index
		}
	}
	return -1
}

// findBacktickPairs is zero unless one of the four pairs in eight bytes is two backticks.
func findBacktickPairs(eight []byte) uint64 {
	const lanes = 0x0001_0001_0001_0001
	differences := binary.LittleEndian.Uint64(eight) ^ lanes*('`'<<8|'`')
	return (differences - lanes) &^ differences & (lanes << 15)
}

// cutOpeningFence takes text that starts with a backtick, and always consumes some of it.
func cutOpeningFence(text string) (rest string, opens bool) {
	rest, found := strings.CutPrefix(text, fence)
	for _, language := range []string{"diff", "patch"} {
		if found && strings.EqualFold(rest[:min(len(rest), len(language))], language) {
			rest = strings.TrimLeft(rest[len(language):], " \t\r")
			return rest, strings.HasPrefix(rest, "\n")
		}
	}
	return text[1:], false
}

// findClosingFence returns where a fence's body ends, or -1. The body starts with a newline.
// Models also close a fence at the end of its last line; other backticks belong to the file shown.
func findClosingFence(body string) int {
	for end := 0; ; end += len(fence) {
		offset := strings.Index(body[end:], fence)
		if offset < 0 {
			return -1
		}
		end += offset
		if body[end-1] == '\n' {
			return end
		}
		before, after := strings.TrimRight(body[:end], " "), body[end+len(fence):]
		shown := strings.HasSuffix(before, "\n") || strings.HasSuffix(before, "\n+") || strings.HasSuffix(before, "\n-")
		_, opens := cutOpeningFence(body[end:])
		if !shown && (opens || after == "" || after[0] < ' ') {
			return end
		}
	}
}

// ParsePatch returns the edits of a multi-file patch in Hermes Agent's format, or else of a unified diff.
func ParsePatch(text string) (edits []Edit) {
	for rest := text; rest != ""; {
		var line string
		line, rest = cutLine(rest)
		header, ok := strings.CutPrefix(line, "***")
		if !ok {
			continue
		}
		verb, name, _ := strings.Cut(header, ":")
		name = strings.TrimSpace(name)
		switch strings.Join(strings.Fields(verb), " ") {
		case "Add File", "Update File":
			edits = append(edits, Edit{Path: name})
		case "Delete File":
			edits = append(edits, Edit{Action: Delete, Path: name})
		case "Move File":
			if from, to, ok := strings.Cut(name, "->"); ok {
				edits = append(edits, Edit{Action: Move, Path: strings.TrimSpace(to), From: strings.TrimSpace(from)})
			}
		case "Move to": // Codex's spelling, under the file's Update header
			if edits != nil {
				last := &edits[len(edits)-1]
				*last = Edit{Action: Move, Path: name, From: last.Path}
			}
		case "End Patch":
			rest = ""
		}
	}
	if edits == nil {
		return parseUnifiedDiff(text)
	}
	return edits
}

func cutLine(text string) (line, rest string) {
	line, rest, _ = strings.Cut(text, "\n")
	return strings.TrimSuffix(line, "\r"), rest
}
