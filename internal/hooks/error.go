package hooks

import (
	"fmt"
	"net/url"
	"strings"
)

// Kind tells the ways of failing apart.
type Kind int

// All but BadAnswer come from Runner.Call.
const (
	CannotStart Kind = iota + 1 // no such command, or no whole answer from the URL
	Timeout
	Flood
	Cancelled
	BadAnswer
)

// Error is a broken hook. Its text has the hook's name, input and output, and is not redacted.
type Error struct {
	Kind   Kind
	Result Result
	Cause  error
}

func (e *Error) Unwrap() error { return e.Cause }

// Brief is the first line of Error.
func (e *Error) Brief() string { return fmt.Sprintf("the %s hook %v", e.Result.Name, e.Cause) }

func (e *Error) Error() string {
	r := e.Result
	text := e.Brief()
	if r.hook.Run != "" {
		text += field("run", r.hook.Run)
	} else if u, err := url.Parse(r.hook.URL); err == nil && r.hook.URL != "" {
		text += field("url", u.Redacted())
	}
	text += field("input", r.Input) + field("output", r.Output)
	if r.Stderr != "" {
		text += field("stderr", r.Stderr)
	}
	return text
}

// field shows a long value by its two ends, where an answer and a stack trace say the most. It cuts
// between words, so that it never leaves half a secret, which redaction would miss.
func field(name, value string) string {
	const each, breaks = 600, " \t\n\"<>,"
	if value = strings.TrimSpace(value); value == "" {
		value = "(none)"
	}
	if len(value) > 2*each {
		head, tail := value[:each], value[len(value)-each:]
		head = head[:strings.LastIndexAny(head, breaks)+1]
		tail = strings.TrimLeftFunc(tail, func(r rune) bool { return !strings.ContainsRune(breaks, r) })
		value = fmt.Sprintf("%s[%d bytes left out]%s", head, len(value)-len(head)-len(tail), tail)
	}
	return fmt.Sprintf("\n  %-7s %s", name+":", strings.ReplaceAll(value, "\n", "\n          "))
}
