package demo

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// selectScript returns the script that the prompt's keywords select, and its delay per word.
func selectScript(prompt string) ([]step, time.Duration) {
	trimmedText := strings.FieldsFunc(strings.ToLower(truncateText(prompt, maxDraftChars)), func(r rune) bool { return !unicode.IsLetter(r) })
	containsAny := func(keywords ...string) bool {
		return slices.ContainsFunc(keywords, func(word string) bool { return slices.Contains(trimmedText, word) })
	}
	delayPerWord := wordDelay
	if containsAny("slow", "slowly") {
		delayPerWord *= 4
	}
	switch {
	case containsAny("error", "fail"):
		return buildErrorScript(), delayPerWord
	case containsAny("compress"):
		return buildCompressionScript(true, "The conversation keeps its id"), delayPerWord
	case containsAny("rotate"):
		return buildCompressionScript(false, "This conversation now has a new id"), delayPerWord
	case containsAny("approve"):
		return buildApprovalScript(), delayPerWord
	case containsAny("ask"):
		return buildQuestionScript(), delayPerWord
	case containsAny("write", "files", "patch", "delete"):
		return buildFilesScript(), delayPerWord
	case containsAny("check", "search", "tool", "tools"):
		return buildToolScript(), delayPerWord
	case containsAny("slow", "slowly", "long"):
		return buildLongScript(), delayPerWord
	}
	return []step{newTextStep(fmt.Sprintf("You said “%s”. %s", truncateText(prompt, 200), helpText))}, delayPerWord
}

const helpText = `I am a scripted agent, so I go by single words:

- "slow" gives you half a minute to switch conversations, reload or press Stop.
- "write" makes, patches and deletes files.
- "approve" waits for your approval, and "ask" for your answer to a question.
- "check" calls a tool in the middle of an answer.
- "compress" compresses my context while I answer, and "rotate" also changes the conversation's id.
- "error" fails halfway.`

func newTextStep(trimmedText string) step { return step{Event: stepText, Delta: trimmedText} }

// newToolSteps returns a tool call and its result. effect holds the tool's workspace changes.
func newToolSteps(tool string, args, result object, effect step) []step {
	id := "call_" + newID(6)
	effect.Event, effect.Tool, effect.CallID, effect.Preview, effect.Error = stepResult, tool, id, encodeJSON(result), result["error"]
	return []step{{Event: stepCall, Tool: tool, CallID: id, Args: args, Preview: getString(args, "path")}, effect}
}

func newWriteSteps(name, content string) []step {
	return newToolSteps("write_file", object{"path": name, "content": content},
		object{"bytes_written": len(content), "dirs_created": strings.Contains(name, "/")},
		step{writtenFiles: map[string]string{name: content}})
}

// answerPlaceholder stands, in a script's text, for the user's last answer.
const answerPlaceholder = "\x00"

func buildApprovalScript() []step {
	const command = "rm -r build"
	call := newToolSteps("terminal", object{"command": command}, object{"output": ""}, step{})
	return []step{
		newTextStep("That needs your approval. "), call[0],
		{Event: stepApproval, Command: command, Description: "recursive delete"},
		call[1],
		newTextStep("You chose “" + answerPlaceholder + "”. I am only a script, so nothing was deleted."),
	}
}

func buildQuestionScript() []step {
	newTodoSteps := func(status string) []step {
		list := object{"todos": []object{{"id": "1", "content": "Choose a database", "status": status}}}
		return newToolSteps("todo", list, list, step{})
	}
	question := object{"question": "Which database should I use?", "choices": []string{"SQLite", "PostgreSQL"}}
	return slices.Concat(newTodoSteps("in_progress"), newToolSteps(kindQuestion, question, object{}, step{}), newTodoSteps("completed"),
		[]step{newTextStep("You answered “" + answerPlaceholder + "”.")})
}

func buildFilesScript() []step {
	const (
		module = "src/retry.js"
		before = "export async function retry(task, attempts = 3) {"
		after  = "export async function retry(task, attempts = 5) {"
		body   = `
  for (let attempt = 1; ; attempt++) {
    try {
      return await task();
    } catch (error) {
      if (attempt === attempts) throw error;
      await new Promise((resume) => setTimeout(resume, 100 * 2 ** attempt));
    }
  }
}
`
		diff    = "--- a/" + module + "\n+++ b/" + module + "\n@@ -1 +1 @@\n-" + before + "\n+" + after + "\n"
		scratch = "notes/scratch.txt"
		system  = "/etc/retry.conf"
	)
	return slices.Concat(
		[]step{newTextStep("I'll jot down a plan, then write the helper.\n\n")},
		newWriteSteps(scratch, "Back off exponentially. Give up after a few attempts.\n"),
		newWriteSteps(module, before+body),
		[]step{newTextStep("Three attempts wait for only 0.6 s in all. Five will ride out a restart.\n\n")},
		newToolSteps("patch", object{"mode": "replace", "path": module, "old_string": before, "new_string": after},
			object{"success": true, "diff": diff, "files_modified": []any{module}},
			step{writtenFiles: map[string]string{module: after + body}}),
		[]step{newTextStep("Next, a default for the whole machine.\n\n")},
		newToolSteps("write_file", object{"path": system, "content": "attempts=5\n"},
			object{"error": "Write denied: " + system + " is a protected system file."}, step{}),
		[]step{newTextStep("That path is protected, so I'll document the default instead and tidy up.\n\n")},
		newWriteSteps("docs/retry.md", "# retry\n\n`retry(task, attempts = 5)` runs a task until it succeeds, and doubles the wait each time.\n"),
		newToolSteps("patch", object{"mode": "patch", "patch": "*** Begin Patch\n*** Delete File: " + scratch + "\n*** End Patch"},
			object{"success": true, "files_deleted": []any{scratch}}, step{deletedPath: scratch}),
		[]step{newTextStep("Done. The helper is in src/retry.js and its page is docs/retry.md. The write to /etc failed, and my scratch note is deleted.")},
	)
}

func buildToolScript() []step {
	var log strings.Builder
	for n := range 120 { // long enough that a paged load clips it
		fmt.Fprintf(&log, "ok %d - upload resumes after chunk %d is dropped\n", n+1, n+1)
	}
	return slices.Concat(
		[]step{{Event: stepReasoning, Text: "The test suite will settle this."}, newTextStep("Let me check:\n\n")},
		newToolSteps("terminal", object{"command": "npm test"}, object{"output": log.String(), "exit_code": 0}, step{}),
		[]step{newTextStep("All 120 tests pass, so an upload resumes wherever it was cut.")},
	)
}

func buildLongScript() []step {
	steps := []step{newTextStep("I'll count to thirty. Switch away, reload or send something else: no line should go missing or appear twice.\n\n")}
	for n := range 30 {
		steps = append(steps, newTextStep(fmt.Sprintf("%d. This is line %d of thirty.\n", n+1, n+1)))
	}
	return append(steps, newTextStep("\nThat was all thirty."))
}

func buildCompressionScript(isInPlace bool, effect string) []step {
	return []step{
		newTextStep("My context is nearly full, so I'll compress it before I go on. "),
		{Event: stepCompress, InPlace: isInPlace},
		newTextStep("Done. " + effect + ", and you should see no difference."),
	}
}

func buildErrorScript() []step {
	return []step{
		newTextStep("I'll start on that now. The first thing to look at is"),
		{Event: stepFailed, Error: "The scripted agent failed, as you asked."},
	}
}
