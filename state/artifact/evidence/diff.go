package evidence

import (
	"strings"

	"github.com/turnkeep/turnkeep/state/artifact/workspace"
)

const devNull = "/dev/null"

// parseUnifiedDiff does not count a hunk's lines, since models write diffs with wrong counts or none.
func parseUnifiedDiff(text string) (edits []Edit) {
	inGitHeader := false // the last edit came from a "diff --git" line, and its lines may still refine it
	inBody := false
	for text != "" {
		var line string
		line, text = cutLine(text)
		if names, ok := strings.CutPrefix(line, "diff --git "); ok {
			edits = append(edits, Edit{Path: parseGitName(names)})
			inGitHeader, inBody = true, false
			continue
		}
		if before, after, rest, ok := cutFileHeader(line, text, inBody); ok {
			edit := inferEdit(before, after)
			if !inGitHeader {
				edits = append(edits, edit)
			} else if last := &edits[len(edits)-1]; last.Action == Write {
				last.Path = edit.Path
				if edit.Action == Delete {
					last.Action = Delete
				}
			}
			text, inGitHeader, inBody = rest, false, false
			continue
		}
		if line != "" && strings.IndexByte("@+-", line[0]) >= 0 {
			inGitHeader, inBody = false, true
		} else if inGitHeader {
			applyGitHeader(&edits[len(edits)-1], line)
		}
	}
	return edits
}

// cutFileHeader reads a "---" line, a "+++" line, or one after the other.
func cutFileHeader(line, text string, inBody bool) (before, after, rest string, ok bool) {
	before, after, rest = parseHeaderName(line, "---"), parseHeaderName(line, "+++"), text
	if before != "" {
		next, beyond := cutLine(text)
		if after = parseHeaderName(next, "+++"); after != "" {
			rest = beyond
		}
	}
	if !inBody {
		return before, after, rest, before != "" || after != ""
	}
	// Here "--- x" can also be the removal of an SQL comment.
	ok = strings.HasPrefix(before, "a/") || strings.HasPrefix(after, "b/") || before == devNull || after == devNull ||
		before != "" && after != "" && strings.HasPrefix(rest, "@@")
	return before, after, rest, ok
}

func parseHeaderName(line, marker string) string {
	name, ok := strings.CutPrefix(line, marker)
	if !ok || name == "" || name[0] > ' ' {
		return ""
	}
	name, _, _ = strings.Cut(strings.TrimSpace(name), "\t") // a date may follow
	return workspace.UnquotePath(name)
}

func inferEdit(before, after string) Edit {
	from, to := trimSidePrefix(before), trimSidePrefix(after)
	switch {
	case after == devNull:
		return Edit{Action: Delete, Path: from}
	case after == "":
		return Edit{Path: from}
	case from != before && to != after && from != to: // without git's prefixes, this is "x.orig" against "x"
		return Edit{Action: Move, Path: to, From: from}
	}
	return Edit{Path: to}
}

func trimSidePrefix(name string) string {
	if strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
		return name[2:]
	}
	return name
}

// parseGitName returns the second name of a "diff --git" line. Git leaves spaces unquoted, but the two
// names are the same unless later lines give them.
func parseGitName(names string) string {
	middle := len(names) / 2
	if names != "" && names[middle] == ' ' {
		return trimSidePrefix(workspace.UnquotePath(names[middle+1:]))
	}
	return trimSidePrefix(names[strings.LastIndexByte(names, ' ')+1:])
}

func applyGitHeader(edit *Edit, line string) {
	kind, rest, _ := strings.Cut(line, " ")
	detail, name, _ := strings.Cut(rest, " ")
	switch kind + " " + detail {
	case "deleted file":
		edit.Action = Delete
	case "rename from":
		edit.Action, edit.From = Move, workspace.UnquotePath(name)
	case "rename to", "copy to":
		edit.Path = workspace.UnquotePath(name)
	}
}
