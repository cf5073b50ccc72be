// Package hooks calls a vendor's hooks: shell commands, URLs and Go functions.
package hooks

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/process"
)

// Options are what all the commands of a run share.
type Options struct {
	Dir string   // where they run
	Env []string // NAME=value, on top of the harness's own environment
	// Slots is how many may be starting up at a time. The default is one for each core.
	Slots int
}

// Runner calls hooks, any number at once.
type Runner struct {
	opts   Options
	slots  chan struct{}
	client *http.Client

	mu      sync.Mutex
	started []*process.Process
	closed  bool
}

// NewRunner makes a Runner, which must be closed.
func NewRunner(opts Options) *Runner {
	if opts.Slots <= 0 {
		opts.Slots = runtime.GOMAXPROCS(0)
	}
	return &Runner{opts: opts, slots: make(chan struct{}, opts.Slots), client: newClient()}
}

// Close stops every command, and whatever those that have returned left running.
func (r *Runner) Close() {
	r.mu.Lock()
	started := r.started
	r.started, r.closed = nil, true
	r.mu.Unlock()
	process.StopAll(started)
}

// Call is one use of a hook.
type Call struct {
	Name  string
	Hook  config.Hook
	Input map[string]any
	// Timeout counts from when the hook begins, which for a command is when it gets its slot. 0 is none.
	Timeout time.Duration
	// Underway may be closed to say that the command has started up, which frees its slot.
	Underway <-chan struct{}
	// Started, if set, is called just before the hook begins.
	Started func()
}

var (
	errTimeout = errors.New("timeout")
	errFlood   = fmt.Errorf("printed more than %d MiB, and was stopped", floodLimit>>20)
)

// Call calls a hook and waits for it. An exit code or a status that means failure is a Result, not an
// error. The error is always an *Error, and comes with what the hook had printed by then. Ending ctx
// is kill -9 of a command's group; Call returns when that is gone.
func (r *Runner) Call(ctx context.Context, call Call) (Result, error) {
	if call.Input == nil {
		call.Input = map[string]any{}
	}
	result := Result{Name: call.Name, hook: call.Hook}
	input, err := json.Marshal(call.Input)
	if err != nil {
		return result, result.failed(CannotStart, err)
	}
	result.Input = string(input)

	release := func() {}
	if call.Hook.Run != "" {
		select {
		case r.slots <- struct{}{}:
			release = sync.OnceFunc(func() { <-r.slots })
			defer release()
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return result, result.cancelled(ctx)
	}
	if call.Started != nil {
		call.Started()
	}
	timed := ctx
	if call.Timeout > 0 {
		var cancel context.CancelFunc
		timed, cancel = context.WithTimeoutCause(ctx, call.Timeout, errTimeout)
		defer cancel()
	}

	switch {
	case call.Hook.Run != "":
		err = r.command(timed, call, release, &result)
	case call.Hook.Func != nil:
		err = function(timed, call.Hook, input, &result)
	default:
		err = r.post(timed, call.Hook, input, &result)
	}
	switch {
	case err == nil:
		return result, nil
	case errors.Is(err, errFlood):
		return result, result.failed(Flood, err)
	case ctx.Err() != nil:
		return result, result.cancelled(ctx)
	case timed.Err() != nil:
		return result, result.failed(Timeout, fmt.Errorf("did not finish within %v, and was stopped", call.Timeout))
	}
	return result, result.failed(CannotStart, err)
}

// function waits for a Go hook no longer than ctx lasts, even if the hook ignores it.
func function(ctx context.Context, hook config.Hook, input []byte, result *Result) error {
	type answer struct {
		output []byte
		err    error
	}
	answered := make(chan answer, 1)
	go func() {
		a := answer{err: errors.New("its goroutine exited")}
		defer func() {
			if cause := recover(); cause != nil {
				a.err = fmt.Errorf("panic: %v", cause)
			}
			answered <- a
		}()
		a.output, a.err = hook.Func(ctx, input)
	}()
	select {
	case a := <-answered:
		result.Status, result.Output = http.StatusOK, string(a.output)
		if a.err != nil {
			result.Status, result.Output = http.StatusInternalServerError, a.err.Error()
			return ctx.Err()
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
