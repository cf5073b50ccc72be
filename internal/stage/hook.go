package stage

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
)

// hookLimit is how long a hook may take unless its caller says otherwise.
const hookLimit = 30 * time.Second

// RunHook calls a hook and leaves the meaning of its result to the caller.
func (s *Stage) RunHook(ctx context.Context, call hooks.Call) (hooks.Result, error) {
	for side, all := range s.hooksBySide() {
		if hook, ok := all[call.Name]; ok && hook.Run == call.Hook.Run && hook.URL == call.Hook.URL {
			s.used.Store(side+"."+call.Name, true)
		}
	}
	if call.Timeout == 0 {
		call.Timeout = hookLimit
	}
	defer s.steps.Add(1)
	return s.hooks.Call(ctx, call)
}

func (s *Stage) hooksBySide() map[string]config.Hooks {
	all := map[string]config.Hooks{}
	if s.Config.Endpoint != nil {
		all["endpoint"] = s.Config.Endpoint.Hooks
	}
	if s.Config.Client != nil {
		all["client"] = s.Config.Client.Hooks
	}
	return all
}

// HooksUsed names the hooks that the run has called, as in "endpoint.observe".
func (s *Stage) HooksUsed() []string {
	var names []string
	for name := range s.used.Range {
		names = append(names, name.(string))
	}
	slices.Sort(names)
	return names
}

// insist calls a hook until it succeeds, for as long as its failures have an excuse: a rate limit
// that covers the whole service, or trouble that the harness has just caused.
func (s *Stage) insist(ctx context.Context, call hooks.Call) (hooks.Result, error) {
	limit := hookLimit
	if e := s.Config.Endpoint; e != nil {
		limit = max(limit, 2*e.Recovery)
	}
	for began := time.Now(); ; {
		result, err := s.RunHook(ctx, call)
		if err == nil {
			err = result.Err()
		}
		// A restart that failed to answer may have happened all the same, and must not happen twice.
		excused := result.Status == http.StatusTooManyRequests ||
			call.Name != "restart" && (result.Status == http.StatusServiceUnavailable || s.Unsteady != nil && s.Unsteady())
		if err == nil || !excused || time.Since(began) > limit {
			return result, err
		}
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(250 * time.Millisecond):
		}
	}
}

// AskHook calls a hook that has to succeed, and returns the call as an entry for a history.
// If answer is not nil, the hook's JSON is decoded into it.
func (s *Stage) AskHook(ctx context.Context, call hooks.Call, answer any) (history.Entry, error) {
	at := s.Now()
	result, err := s.insist(ctx, call)
	if err == nil && answer != nil {
		err = result.Decode(answer)
	}
	record := &history.Hook{Name: call.Name, Output: Clip(result.Output, maxBody)}
	if len(call.Input) > 0 {
		input, _ := json.Marshal(call.Input) // Inputs are strings and numbers.
		record.Input = string(input)
	}
	if err != nil {
		record.Error = Clip(err.Error(), maxBody)
	}
	return history.Entry{At: at, Until: s.Now(), Hook: record}, err
}
