package profile

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/itchyny/gojq"

	"github.com/xquare/conformance/internal/yamlfile"
)

// expression is a compiled jq program. Data reaches it as values and never as source text, and it
// has no way to files or the environment.
type expression struct {
	source string
	query  *gojq.Query
	code   *gojq.Code
	at     *yamlfile.Node
}

func compileExpression(source string, at *yamlfile.Node, variables ...string) (*expression, error) {
	query, err := gojq.Parse(source)
	if err != nil {
		if cause, ok := errors.AsType[*gojq.ParseError](err); ok {
			return nil, at.Errorf("not a jq expression: %v, after %.60q", err, source[max(0, cause.Offset-40):min(cause.Offset, len(source))])
		}
		return nil, at.Errorf("not a jq expression: %v", err)
	}
	code, err := gojq.Compile(query, gojq.WithVariables(variables))
	if err != nil {
		return nil, at.Errorf(`%v; a field starts with a dot, as in .amount, and fixed text needs double quotes`, err)
	}
	return &expression{source: source, query: query, code: code, at: at}, nil
}

// value returns the program's first result, or nil if it has none. Errors name the profile's line.
func (e *expression) value(input any, variables ...any) (any, error) {
	result, err := first(e.code, input, variables...)
	if err != nil {
		return nil, e.at.Errorf("%.200v", err)
	}
	return result, nil
}

func (e *expression) text(input any) (string, error) {
	result, err := e.value(input)
	if text, ok := result.(string); ok || err != nil {
		return text, err
	}
	return "", e.at.Errorf("gives %s, and must give a string", gojq.Preview(result))
}

// path returns the place that the expression reads, or nil if it does more than read one place.
func (e *expression) path() []any {
	query, err := gojq.Parse("path(" + e.source + "\n)")
	if err != nil {
		return nil
	}
	code, err := gojq.Compile(query)
	if err != nil {
		return nil
	}
	result, _ := first(code, nil)
	path, _ := result.([]any)
	return path
}

func first(code *gojq.Code, input any, variables ...any) (any, error) {
	result, _ := code.RunWithContext(&stepLimit{Context: context.Background()}, input, variables...).Next()
	if err, failed := result.(error); failed {
		return nil, err
	}
	return result, nil
}

// maxSteps is some hundred times what the largest built-in answer takes.
const maxSteps = 1_000_000

// stepLimit ends a program that loops. gojq polls Done once for each instruction, so counting the
// calls gives a limit that, unlike a timeout, is the same on a starved machine.
type stepLimit struct {
	context.Context
	steps int
}

func (s *stepLimit) Done() <-chan struct{} {
	if s.steps++; s.steps <= maxSteps {
		return nil
	}
	done := make(chan struct{})
	close(done)
	return done
}

func (s *stepLimit) Err() error {
	if s.steps <= maxSteps {
		return nil
	}
	return fmt.Errorf("the expression has not ended after %d steps", maxSteps)
}

var getPath, setPath, deletePath = lazyProgram(`.[1] as $p | .[0] | getpath($p)`),
	lazyProgram(`.[1] as $p | .[2] as $v | .[0] | setpath($p; $v)`),
	lazyProgram(`.[1] as $p | .[0] | delpaths([$p])`)

// lazyProgram makes a function of a fixed program, whose input is the list of its arguments.
func lazyProgram(source string) func(args ...any) (any, error) {
	code := sync.OnceValues(func() (*expression, error) { return compileExpression(source, new(yamlfile.Node)) })
	return func(args ...any) (any, error) {
		e, err := code()
		if err != nil {
			return nil, err
		}
		return first(e.code, args)
	}
}
