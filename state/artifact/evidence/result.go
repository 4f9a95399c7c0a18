package evidence

import (
	"slices"
	"strings"
)

const (
	// A refusal in plain text says so within its first words.
	openingWords = 3

	// containerMount is where Hermes Agent's sandboxes see the workspace.
	containerMount = "/workspace/"
)

// Result is the content of a tool's result.
type Result struct {
	Failed   bool
	Reported []Edit // edits that the tool says it made; a failed patch can have made some
	Fenced   []Edit // edits shown in diff fences
	// IsIncomplete means that the fields above may depend on the part of the text that was left out.
	IsIncomplete bool
	// IsObject means that the result is a JSON object, and so has no fences.
	IsObject bool
}

// ReadResult reads the result of any tool.
func ReadResult(text Text) Result {
	o, more := openObject(text)
	if !more {
		isIncomplete := o.isIncomplete || text.Tail != "" && (len(text.Head) < maxSkippedBytes || skipSpace(text.Head) == "")
		return Result{Failed: isRefusal(text.Head), Fenced: ParseFences(text.Head), IsIncomplete: isIncomplete}
	}
	result := Result{IsObject: true}
	var resolved string
	applied := false
	// If no short member ends the object, a long value is scanned after all, because a long error may follow it.
	// Not so the content of a file that was read.
	for maxBytes := maxSkippedBytes; more; more = o.nextMember(maxBytes) || o.key != "content" && o.nextMember(unlimitedBytes) {
		switch o.key {
		case "success", "ok":
			result.Failed = result.Failed || o.hasLiteral("false")
		case "error", "is_error", "isError":
			result.Failed = result.Failed || !o.hasLiteral("null") && !o.hasLiteral("false") && !o.hasLiteral(`""`)
		case "status":
			result.Failed = result.Failed || isRefusal(o.readString())
		case "exit_code":
			result.Failed = result.Failed || isFailureCode(o.rest)
		case "metadata":
			o.requireValue()
			result.Failed = result.Failed || hasFailureCode(o.rest)
		case "content":
			// An array is an MCP result, whose isError can lie between two long values.
			if o.hasLiteral("[") {
				maxBytes = unlimitedBytes
			}
		case "applied":
			applied = o.hasLiteral("true")
		case "bytes_written", "diff":
			maxBytes = unlimitedBytes
		case "resolved_path":
			resolved = o.readString()
		case "files_modified", "files_created", "files_deleted":
			maxBytes = unlimitedBytes
			for _, name := range o.readPaths() {
				result.Reported = append(result.Reported, parseReportedEdit(o.key, name))
			}
		}
	}
	result.IsIncomplete = o.isIncomplete
	// A write can succeed and then fail validation. A patch that was partly applied lists the part.
	if applied && result.Reported == nil {
		result.Failed = false
	}
	if result.Reported == nil && resolved != "" {
		result.Reported = []Edit{{Path: resolved}}
	}
	return result
}

func hasFailureCode(metadata string) bool {
	for o, more := openObject(Text{Head: metadata}); more; more = o.nextMember(unlimitedBytes) {
		if o.key == "exit_code" {
			return isFailureCode(o.rest)
		}
	}
	return false
}

// isFailureCode reports whether text starts with an integer other than zero.
func isFailureCode(text string) bool {
	return text != "" && (text[0] == '-' || '1' <= text[0] && text[0] <= '9')
}

func parseReportedEdit(list, name string) Edit {
	if list == "files_deleted" {
		return Edit{Action: Delete, Path: name}
	}
	if from, to, moved := strings.Cut(name, " -> "); moved {
		return Edit{Action: Move, Path: to, From: from}
	}
	return Edit{Path: name}
}

// SelectAppliedEdits returns the edits that a call made, given its result.
func SelectAppliedEdits(requested, reported []Edit, failed bool) []Edit {
	if failed || len(requested) == 0 {
		return reported
	}
	// The agent may have changed directory, so the tool knows best where a file went. Its lists name
	// both ends of a move as modified, so they do not replace a request for anything but one write.
	if len(requested) == 1 && len(reported) == 1 && requested[0].Action == Write &&
		!strings.HasPrefix(reported[0].Path, containerMount) {
		return reported
	}
	return requested
}

var refusalWords = []string{
	"aborted", "blocked", "canceled", "cancelled", "cannot", "declined", "denied", "error", "failed", "invalid",
	"matches", "not", "refused", "refusing", "rejected", "required", "skipped", "unable", "unknown",
}

// isRefusal classifies plain text. The server sends a live error as its bare message, with no flag.
func isRefusal(text string) bool {
	text = skipSpace(text[:min(len(text), maxSkippedBytes)])
	if code, hasCode := strings.CutPrefix(text, "Exit code: "); hasCode {
		return isFailureCode(code)
	}
	if strings.HasPrefix(text, "<tool_use_error>") || strings.HasPrefix(text, "No changes to ") {
		return true
	}
	for range openingWords {
		end := 0
		for end < len(text) && text[end] > ' ' {
			end++
		}
		word := strings.TrimRight(strings.TrimPrefix(text[:end], "["), "]:.,!")
		if slices.ContainsFunc(refusalWords, func(refusal string) bool {
			return len(refusal) == len(word) && strings.EqualFold(refusal, word)
		}) {
			return true
		}
		text = strings.TrimPrefix(text[end:], " ")
	}
	return false
}
