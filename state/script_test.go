package state_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
	"github.com/stretchr/testify/require"
)

// TestScripts plays the host for each script in testdata. commands_test.go has the commands,
// server_test.go the notation for rows, and show_test.go the notation for what is on screen.
func TestScripts(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		h := newTestHost(t)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			first := []string{d.Cmd}
			for _, arg := range d.CmdArgs {
				first = append(first, arg.String())
			}
			h.t = t
			return h.runScript(strings.Join(first, " ") + "\n" + d.Input)
		})
	})
}

// runScript performs one command per line, and returns what they printed.
func (h *testHost) runScript(script string) string {
	h.out.Reset()
	for text := range strings.Lines(script) {
		if text = strings.TrimSpace(text); text != "" && text[0] != '#' {
			h.runCommand("%s", text)
		}
	}
	return h.out.String()
}

func (h *testHost) runCommand(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	words := wordPattern.FindAllString(text, -1)
	if words[0] == "quietly" {
		h.runSilently(func() { h.runCommand("%s", strings.Join(words[1:], " ")) })
		return
	}
	l := commandLine{t: h.t, command: words[0], options: map[string]string{}}
	for _, word := range words[1:] {
		if option := optionPattern.FindStringSubmatch(word); option != nil {
			l.options[option[1]] = unquoteWord(h.t, option[2])
		} else {
			l.words = append(l.words, word)
		}
	}
	known := h.runHostCommand(l) || h.runServerCommand(l) || h.runHistoryCommand(l) || h.runInputCommand(l) ||
		h.runStreamCommand(l) || h.runNoteCommand(l) || h.runShowCommand(l)
	require.True(h.t, known, "unknown command: %s", text)
}

func (h *testHost) runSilently(act func()) {
	h.silenceDepth++
	act()
	h.silenceDepth--
}

func (h *testHost) printLine(format string, args ...any) {
	if h.silenceDepth == 0 {
		fmt.Fprintf(&h.out, format+"\n", args...)
	}
}

const quoted = `"(?:[^"\\]|\\.)*"`

var (
	wordPattern   = regexp.MustCompile(`(?:` + quoted + `|[^\s"])+`)
	optionPattern = regexp.MustCompile(`^([a-z]+)=(.*)$`)
)

// commandLine is a command, its words and its name=value options.
type commandLine struct {
	t       *testing.T
	command string
	words   []string
	options map[string]string
}

func (l commandLine) getWord(index int) string {
	if index >= len(l.words) {
		return ""
	}
	return unquoteWord(l.t, l.words[index])
}

func (l commandLine) hasWord(word string) bool { return slices.Contains(l.words, word) }

func (l commandLine) getNumber(option string, otherwise int) int {
	if text, given := l.options[option]; given {
		return parseInt(l.t, text)
	}
	return otherwise
}

func (l commandLine) getStamp() float64 {
	if l.options["stamp"] == "" {
		return 0
	}
	value, err := strconv.ParseFloat(l.options["stamp"], 64)
	require.NoError(l.t, err)
	return value
}

func (l commandLine) getList(option string) []string {
	return strings.FieldsFunc(l.options[option], func(r rune) bool { return r == ',' })
}

func parseInt(t *testing.T, text string) int {
	value, err := strconv.Atoi(text)
	require.NoError(t, err)
	return value
}

func unquoteWord(t *testing.T, word string) string {
	if !strings.HasPrefix(word, `"`) {
		return word
	}
	text, err := strconv.Unquote(word)
	require.NoError(t, err, word)
	return text
}

// parseEnum finds the value of an enumeration by its name.
func parseEnum[E interface {
	~uint8
	Names() []string
}](name string) (E, bool) {
	at := slices.Index(E(0).Names(), name)
	return E(max(at, 0)), at >= 0
}
