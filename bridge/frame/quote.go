package frame

import "strings"

const (
	// quotedMarker, which no WTF-8 text has, begins a string of a reply that is quoted as JSON.
	quotedMarker = 0xff
	// surrogateLead is the first of the three bytes of a code point from U+D000 to U+DFFF.
	surrogateLead = 0xed
	hexDigits     = "0123456789abcdef"
)

func startsWithSurrogate(text string) bool {
	return len(text) >= 3 && text[0] == surrogateLead && text[1]>>5 == 0b101 && text[2]>>6 == 0b10
}

func hasSurrogate(text string) bool {
	for {
		index := strings.IndexByte(text, surrogateLead)
		if index < 0 || startsWithSurrogate(text[index:]) {
			return index >= 0
		}
		text = text[index+1:]
	}
}

// quoteText escapes half a surrogate pair, which JavaScript's UTF-8 decoder would replace.
func quoteText(text string) string {
	quoted := append(make([]byte, 0, len(text)+16), quotedMarker, '"')
	for i := 0; i < len(text); i++ {
		unit := int(text[i])
		if startsWithSurrogate(text[i:]) {
			unit = 0xd000 | int(text[i+1]&0x3f)<<6 | int(text[i+2]&0x3f)
			i += 2
		} else if unit >= ' ' && unit != '"' && unit != '\\' {
			quoted = append(quoted, text[i])
			continue
		}
		quoted = append(quoted, '\\', 'u', hexDigits[unit>>12], hexDigits[unit>>8&0xf], hexDigits[unit>>4&0xf], hexDigits[unit&0xf])
	}
	return string(append(quoted, '"'))
}
