package evidence

import (
	"math"
	"strings"

	"github.com/buger/jsonparser"
)

const (
	// A result is read before its call is known, and most are other tools' long output. So a value longer than
	// this is not scanned, unless a key has shown that the result may be a file tool's.
	maxSkippedBytes = 96
	// maxTrailingBytes bounds the members that are read after such a value.
	maxTrailingBytes = 512
	// unlimitedBytes has a value scanned whatever its length.
	unlimitedBytes = math.MaxInt
	// maxLiteralBytes is more than any literal that a value is compared with.
	maxLiteralBytes = 8
)

// object walks the members of a JSON object. Unlike jsonparser.ObjectEach it shows a key before
// reading its value, so a caller can stop short of a file's content, or read a value that was cut off.
type object struct {
	key  string
	rest string // starts at the key's value
	// tail, unless empty, ends the text, and an unknown part lies between rest and it.
	tail string
	// isIncomplete is set once anything that was read may depend on that part.
	isIncomplete bool
}

func openObject(text Text) (o object, ok bool) {
	o.rest, ok = strings.CutPrefix(skipSpace(text.Head), "{")
	o.tail = text.Tail
	return o, ok && o.readKey()
}

// nextMember moves to the following member. If this one's value is longer than maxBytes, it moves to the
// members after the object's last long string instead, so that neither is scanned.
func (o *object) nextMember(maxBytes int) bool {
	size := getValueLength(o.rest[:min(len(o.rest), maxBytes)])
	switch {
	case size > 0:
	case len(o.rest) <= maxBytes:
		o.requireHead(false)
	case o.tail == "":
		size, _ = findTrailingMembers(o.rest)
	default:
		var lastIndex int
		size, lastIndex = findTrailingMembers(o.tail)
		// From the last byte that the search visits, it may look back over one string.
		if o.requireHead(lastIndex > maxSkippedBytes+maxLiteralBytes); size > 0 {
			o.rest, o.tail = o.tail, ""
		}
	}
	if size == 0 {
		return false
	}
	rest, ok := strings.CutPrefix(skipSpace(o.rest[size:]), ",")
	o.rest = rest
	o.requireHead(ok)
	return ok && o.readKey()
}

// requireHead sets isIncomplete unless isKnown, or all the rest of the text is at hand.
func (o *object) requireHead(isKnown bool) {
	o.isIncomplete = o.isIncomplete || !isKnown && o.tail != ""
}

// requireValue sets isIncomplete if the value may reach into the unknown part.
func (o *object) requireValue() {
	if o.tail != "" {
		o.requireHead(getValueLength(o.rest) > 0)
	}
}

// findTrailingMembers reads the end of an object backwards, as far as a long string or maxTrailingBytes. It returns
// the index of the earliest comma between members that it passed, or 0. An object that was cut off has none.
// lastIndex is that of the last byte that it visited.
func findTrailingMembers(text string) (commaIndex, lastIndex int) {
	for text != "" && text[len(text)-1] <= ' ' {
		text = text[:len(text)-1]
	}
	if !strings.HasSuffix(text, "}") {
		return 0, len(text)
	}
	depth := 0
	for i := len(text) - 2; i > max(0, len(text)-maxTrailingBytes) && depth >= 0; i-- {
		switch lastIndex = i; text[i] {
		case '"':
			i = findOpeningQuote(text, i)
		case '}', ']':
			depth++
		case '{', '[':
			depth--
		case ',':
			if depth == 0 {
				commaIndex = i
			}
		}
	}
	return commaIndex, lastIndex
}

// findOpeningQuote returns the start of the string that closes at end, or 0 if that is over maxSkippedBytes long.
// A quote inside a string always follows a backslash, and an opening one never does.
func findOpeningQuote(text string, end int) int {
	start := max(1, end-maxSkippedBytes)
	for {
		offset := strings.LastIndexByte(text[start:end], '"')
		if offset < 0 {
			return 0
		}
		if end = start + offset; text[end-1] != '\\' {
			return end
		}
	}
}

func (o *object) readKey() bool {
	rest := skipSpace(o.rest)
	size := getStringLength(rest)
	if size == 0 {
		o.requireHead(false)
		return false
	}
	value, ok := strings.CutPrefix(skipSpace(rest[size:]), ":")
	o.key, o.rest = rest[1:size-1], skipSpace(value)
	o.requireHead(ok && len(o.rest) > maxLiteralBytes)
	return ok
}

func (o *object) hasLiteral(literal string) bool { return strings.HasPrefix(o.rest, literal) }

// readString returns the value if it is a whole string.
func (o *object) readString() string {
	size := getStringLength(o.rest)
	if size == 0 {
		o.requireValue()
		return ""
	}
	return unescapeString(o.rest[1 : size-1])
}

// readLines returns a string value, less a last line that was cut off. The server marks its own cuts with dots.
func (o *object) readLines() string {
	if getStringLength(o.rest) == 0 && o.hasLiteral(`"`) {
		o.requireHead(false)
		// Cutting at an escaped newline also drops half an escape.
		return trimPartialLine(unescapeString(o.rest[1:max(1, strings.LastIndex(o.rest, `\n`)+2)]))
	}
	text := o.readString()
	if strings.HasSuffix(text, "...") {
		return trimPartialLine(text)
	}
	return text
}

// readPaths returns the strings of an array value, and the path of each object in it.
func (o *object) readPaths() (names []string) {
	if !o.hasLiteral("[") {
		return nil
	}
	o.requireValue()
	// An error means that the array was cut off; the elements before the cut still count.
	_, _ = jsonparser.ArrayEach(jsonparser.StringToBytes(o.rest), func(value []byte, kind jsonparser.ValueType, _ int, _ error) {
		if kind == jsonparser.Object {
			value, kind, _, _ = jsonparser.Get(value, "path")
		}
		if kind == jsonparser.String {
			names = append(names, unescapeString(string(value)))
		}
	})
	return names
}

// getValueLength returns the length of the value that text starts with, or 0 if no member can follow it.
func getValueLength(text string) int {
	if strings.HasPrefix(text, `"`) {
		return getStringLength(text)
	}
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return max(0, strings.IndexByte(text, ','))
	}
	_, _, end, err := jsonparser.Get(jsonparser.StringToBytes(text))
	if err != nil {
		return 0
	}
	return end
}

// getStringLength skips from quote to quote, which in WebAssembly is several times faster than a loop over bytes.
func getStringLength(text string) int {
	if !strings.HasPrefix(text, `"`) {
		return 0
	}
	for end := 1; ; {
		offset := strings.IndexByte(text[end:], '"')
		if offset < 0 {
			return 0
		}
		end += offset + 1
		escaped := false
		for i := end - 2; text[i] == '\\'; i-- {
			escaped = !escaped
		}
		if !escaped {
			return end
		}
	}
}

// unescapeString returns raw as it is if an escape is invalid, as in a Windows path with single backslashes.
func unescapeString(raw string) string {
	if strings.IndexByte(raw, '\\') < 0 {
		return raw
	}
	text, err := jsonparser.ParseString(jsonparser.StringToBytes(raw))
	if err != nil {
		return raw
	}
	return text
}

func skipSpace(text string) string {
	for text != "" && text[0] <= ' ' {
		text = text[1:]
	}
	return text
}

func trimPartialLine(text string) string { return text[:strings.LastIndexByte(text, '\n')+1] }
