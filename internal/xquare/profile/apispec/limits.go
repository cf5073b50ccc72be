package apispec

import (
	"errors"
	"fmt"
	"unicode/utf8"
)

const (
	maxNesting = 64

	// Schemas compare numbers exactly, at a cost that grows with their digits and their exponent.
	maxNumberLength   = 400
	maxExponentDigits = 3
)

// WithinLimits makes one cheap pass over a body that may not be JSON at all, before any parser.
// No parser has these limits, and without them a short body such as 1e999999999 stalls the validator.
func WithinLimits(body []byte) error {
	if !utf8.Valid(body) {
		return errors.New("is not UTF-8")
	}
	depth := 0
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case c == '"':
			i = stringEnd(body, i)
		case c == '{' || c == '[':
			if depth++; depth > maxNesting {
				return fmt.Errorf("is nested more than %d levels deep", maxNesting)
			}
		case c == '}' || c == ']':
			depth--
		case isDigit(c):
			start := i
			for i < len(body) && (isDigit(body[i]) || body[i] == '.') {
				i++
			}
			if i-start > maxNumberLength || exponentDigits(body[i:]) > maxExponentDigits {
				return fmt.Errorf("has a number of more than %d digits, or an exponent of more than %d", maxNumberLength, maxExponentDigits)
			}
			i--
		}
	}
	return nil
}

func exponentDigits(b []byte) (n int) {
	if len(b) < 2 || b[0] != 'e' && b[0] != 'E' {
		return 0
	}
	if b = b[1:]; b[0] == '+' || b[0] == '-' {
		b = b[1:]
	}
	for n < len(b) && isDigit(b[n]) {
		n++
	}
	return n
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// stringEnd returns the index of the quote that closes the string opened at b[i], if there is one.
func stringEnd(b []byte, i int) int {
	for i++; i < len(b) && b[i] != '"'; i++ {
		if b[i] == '\\' {
			i++
		}
	}
	return i
}
