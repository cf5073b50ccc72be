package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"strings"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/process"
)

// Result is what a hook answered.
type Result struct {
	Name   string
	Input  string // as JSON
	Output string // the first MiB of its stdout or body, or a Go function's error
	Stderr string
	// ExitCode is a command's, or -1 if it was killed.
	ExitCode int
	// Status is a URL's, and 0 for a command. A Go function gives 200, or 500 with an error.
	Status int

	hook config.Hook
}

// OK reports an exit code of 0 or a 2xx.
func (r Result) OK() bool {
	if r.hook.Run != "" {
		return r.ExitCode == 0
	}
	return r.Status/100 == 2
}

// Err is nil if the result is OK, and otherwise an *Error that gives its exit code or status.
func (r Result) Err() error {
	switch {
	case r.OK():
		return nil
	case r.hook.Run != "":
		return r.Broken(errors.New(process.Ending(r.ExitCode)))
	case r.hook.Func != nil:
		return r.Broken(errors.New("returned an error"))
	case r.Status/100 == 3:
		return r.Broken(fmt.Errorf("answered %d, and no redirect is followed; give its final URL", r.Status))
	}
	return r.Broken(fmt.Errorf("answered %d %s", r.Status, http.StatusText(r.Status)))
}

// Decode reads the output, which must be one JSON object, of a result that is OK. Any error is an *Error.
func (r Result) Decode(v any) error {
	if err := r.Err(); err != nil {
		return err
	}
	output := strings.Trim(r.Output, "\ufeff \t\r\n")
	if !strings.HasPrefix(output, "{") || !json.Valid([]byte(output)) {
		if r.hook.Run != "" {
			return r.Broken(errors.New("must print one JSON object and nothing else; send its logs to stderr"))
		}
		return r.Broken(errors.New("must answer with one JSON object"))
	}
	err := json.Unmarshal([]byte(output), v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return r.Broken(fmt.Errorf("gave the %s for %q, which must be %s", wrong.Value, wrong.Field, jsonType(wrong.Type)))
	} else if err != nil {
		return r.Broken(fmt.Errorf("gave an answer that cannot be read: %w", err))
	}
	return nil
}

func jsonType(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return "a whole number, without quotes"
	case zero.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	}
	return "a " + t.Kind().String()
}

// Broken words an answer that cannot be used. The cause continues "the observe hook ...".
func (r Result) Broken(cause error) *Error { return r.failed(BadAnswer, cause) }

func (r Result) failed(kind Kind, cause error) *Error {
	return &Error{Kind: kind, Result: r, Cause: cause}
}

func (r Result) cancelled(ctx context.Context) *Error {
	return r.failed(Cancelled, fmt.Errorf("was cut short: %w", ctx.Err()))
}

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

// KindOf gives the kind of the *Error in err, or 0 if there is none.
func KindOf(err error) Kind {
	if broken, ok := errors.AsType[*Error](err); ok {
		return broken.Kind
	}
	return 0
}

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
