package redact

import (
	"regexp"
	"slices"
	"strings"
)

// A short secret turns up by chance, so what stands around it decides.
const (
	// One of under wordLength bytes is masked only as a whole word.
	wordLength = 8
	// One of under tiny bytes is not masked inside a number or an id, such as 1.1 or evt_1. If the
	// harness uses it as a word or a number, then in the harness's sentences it is masked only as a value.
	tiny = 3
)

var (
	ourWords = strings.Fields("a am an as at be by do go i id if in is it me ms no of ok on or s so to up us we")

	endsInWord   = regexp.MustCompile(`[a-z0-9]$`)
	endsInEscape = regexp.MustCompile(`(\\.|%..|(\x1b|\\u001b)\[[0-9;]*.)$`)
	joinedBefore = regexp.MustCompile(`([a-z0-9][._-]|[0-9][:/])$`)
	joinedAfter  = regexp.MustCompile(`^([._-][a-z0-9]|[:/][0-9])`)

	// An error ends with what it quotes of a hook or a service.
	quotes = regexp.MustCompile(`\b(output|stderr)\b[^\n:]{0,20}:`)

	// A value follows a label, or stands between two delimiters. A bare number in JSON is none: it is an amount.
	label  = regexp.MustCompile(`(=|%3d|(bearer|basic|token|secret|password|key):? +)$`)
	opens  = regexp.MustCompile("(^|[\n/\"'`]|[^\"]:)[ \t]*$")
	closes = regexp.MustCompile("^($|[\r\n&;,:/?#\"'`\\\\)]|\\.(\\s|$))")
)

// standsAlone reports whether text[from:to], which spells a secret, is to be taken for it. The text is in lower case.
func standsAlone(text string, from, to int, by source) bool {
	if to-from >= wordLength {
		return true
	}
	before, found, after := text[max(from-16, 0):from], text[from:to], text[to:min(to+2, len(text))]
	switch {
	case after != "" && endsInWord.MatchString(after[:1]), endsInWord.MatchString(before) && !endsInEscape.MatchString(before):
		return false
	case len(found) >= tiny, strings.HasPrefix(after, "@"), strings.HasSuffix(before, "//") && strings.HasPrefix(after, ":"):
		return true
	case joinedBefore.MatchString(before), joinedAfter.MatchString(after):
		return false
	case by == vendor, quotes.MatchString(text[:from]), strings.ToUpper(found) != found && !slices.Contains(ourWords, found):
		return true
	}
	return label.MatchString(before) || opens.MatchString(before) && closes.MatchString(after)
}
