// Package input identifies the words and files that the simulated user enters. Each has a unique
// name, "w1." to "w63.", so it can be recognised in any draft, message, record or request.
package input

import (
	"math/bits"
	"strconv"

	"github.com/turnkeep/turnkeep/state/record"
)

// MaxCount is the number of names.
const MaxCount = 63

// Set is a bit set of words and files. Bit n stands for the name "wn.".
type Set uint64

// String returns the name of the set's lowest member.
func (s Set) String() string { return "w" + strconv.Itoa(bits.TrailingZeros64(uint64(s))) + "." }

// FindInText returns the names that occur in text.
func FindInText(text string) (found Set) {
	for index := range len(text) {
		if text[index] != 'w' {
			continue
		}
		if number, end := ParseNumber(text, index+1); end < len(text) && text[end] == '.' && number > 0 {
			found |= 1 << number
		}
	}
	return found
}

// FindInFiles returns the files that have an ID. A descriptor without one has no bytes.
func FindInFiles(files []record.File) (found Set) {
	for index := range files {
		found |= FindInText(files[index].ID)
	}
	return found
}

// FindInContent returns the words and the files of content.
func FindInContent(content record.Content) Set {
	return FindInText(content.Text) | FindInFiles(content.Files)
}

// ParseNumber reads the decimal digits of text from start, and returns the index after them.
func ParseNumber(text string, start int) (number, end int) {
	for end = start; end < len(text) && text[end] >= '0' && text[end] <= '9'; end++ {
		number = number*10 + int(text[end]-'0')
	}
	return number, end
}
