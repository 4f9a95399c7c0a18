package lineage

import "strings"

// maxDepth is the deepest nesting that counts as JSON.
const maxDepth = 10_000

// isValidJSON checks the whole grammar, which jsonparser does not do.
func isValidJSON(text string) bool {
	s := scanner{rest: text}
	var closers []string
	for {
		switch closer := s.skipOpeningBracket(); {
		case closer == "":
			if !s.skipScalar() {
				return false
			}
		case len(closers) == maxDepth:
			return false
		case !s.skipToken(closer):
			closers = append(closers, closer)
			if !s.skipMemberKey(closer) {
				return false
			}
			continue
		}
		for len(closers) > 0 && s.skipToken(closers[len(closers)-1]) {
			closers = closers[:len(closers)-1]
		}
		if len(closers) == 0 {
			s.skipAll(whitespace)
			return s.rest == ""
		}
		if !s.skipToken(",") || !s.skipMemberKey(closers[len(closers)-1]) {
			return false
		}
	}
}

const (
	whitespace = " \t\r\n"
	digits     = "0123456789"
)

// scanner's methods consume what they name and report whether it was there.
type scanner struct{ rest string }

func (s *scanner) skipAll(set string) bool {
	before := len(s.rest)
	s.rest = strings.TrimLeft(s.rest, set)
	return len(s.rest) < before
}

func (s *scanner) skipOne(set string) bool {
	if s.rest == "" || strings.IndexByte(set, s.rest[0]) < 0 {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) skipToken(token string) (found bool) {
	s.skipAll(whitespace)
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

// skipOpeningBracket consumes an opening bracket and returns the one that closes it.
func (s *scanner) skipOpeningBracket() string {
	switch {
	case s.skipToken("{"):
		return "}"
	case s.skipToken("["):
		return "]"
	}
	return ""
}

// skipMemberKey consumes what precedes a value: a key and a colon in an object, nothing in an array.
func (s *scanner) skipMemberKey(closer string) bool {
	return closer == "]" || s.skipToken(`"`) && s.skipStringTail() && s.skipToken(":")
}

func (s *scanner) skipScalar() bool {
	if s.skipToken(`"`) {
		return s.skipStringTail()
	}
	return s.skipToken("true") || s.skipToken("false") || s.skipToken("null") || s.skipNumber()
}

func (s *scanner) skipNumber() bool {
	s.skipOne("-")
	if !s.skipOne("0") && !s.skipAll(digits) || s.skipOne(".") && !s.skipAll(digits) {
		return false
	}
	if !s.skipOne("eE") {
		return true
	}
	s.skipOne("+-")
	return s.skipAll(digits)
}

func (s *scanner) skipStringTail() bool {
	const hex = digits + "abcdefABCDEF"
	for s.rest != "" && s.rest[0] >= ' ' {
		char := s.rest[0]
		s.rest = s.rest[1:]
		if char == '"' {
			return true
		}
		if char != '\\' || s.skipOne(`"\/bfnrt`) {
			continue
		}
		if !s.skipOne("u") || !s.skipOne(hex) || !s.skipOne(hex) || !s.skipOne(hex) || !s.skipOne(hex) {
			return false
		}
	}
	return false
}
