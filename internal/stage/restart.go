package stage

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
)

// killLimit is how long a service may stay up after it was killed, or its restart hook returned.
const killLimit = 3 * time.Second

// Restart is what came of restarting a service.
type Restart struct {
	// Entries belong in the history of each lane that waited for it. With no Gap, one is a Restarted mark.
	Entries []history.Entry
	// Gap says why the restart does not count.
	Gap *history.Gap
}

// CanRestart reports whether the side has a restart hook or a service that the harness started.
func (v *Service) CanRestart(side config.Hooks) bool {
	_, hooked := side["restart"]
	return v != nil && (hooked || v.command != "")
}

// Restart kills the service without draining and brings it back: by the side's restart hook, else by
// kill -9. A hook counts only if the port was seen closed, or instance (which may be nil) changed
// its answer from before. The error means that the run cannot go on.
func (v *Service) Restart(ctx context.Context, side config.Hooks, before string, instance func() string) (Restart, error) {
	if hook, ok := side["restart"]; ok {
		return v.restartByHook(ctx, hook, before, instance)
	}
	at := v.stage.Now()
	v.running().Kill()
	if !v.await(ctx, false, killLimit) {
		return Restart{Gap: &history.Gap{
			Reason: "The port stayed open after kill -9 of the start command, so the service runs outside its process group.",
			Hook:   "restart",
		}}, ctx.Err()
	}
	if err := v.launch(ctx); err != nil {
		return Restart{}, fmt.Errorf("after kill -9: %w", err)
	}
	return Restart{Entries: []history.Entry{v.restarted(at, "The harness killed the service with kill -9 and started it again.")}}, nil
}

func (v *Service) restartByHook(ctx context.Context, hook config.Hook, before string, instance func() string) (Restart, error) {
	watch, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	wasClosed := make(chan struct{})
	go func() {
		if !v.portOptional && v.await(watch, false, 2*startLimit) {
			close(wasClosed)
		}
	}()
	wasRunning := !v.exited()
	entry, hookErr := v.stage.AskHook(ctx, hooks.Call{Name: "restart", Hook: hook, Timeout: startLimit}, nil)

	evidence := ""
	for deadline := time.Now().Add(killLimit); evidence == "" && time.Now().Before(deadline) && ctx.Err() == nil; {
		select {
		case <-wasClosed:
			evidence = "its port was seen closed"
		case <-time.After(20 * time.Millisecond):
			if wasRunning && v.exited() {
				evidence = "its process ended"
			} else if before != "" && instance != nil && cmp.Or(instance(), before) != before {
				evidence = "observe names a new instance"
			}
		}
	}
	// A service that kills itself on request has no time to answer.
	if hookErr != nil && (evidence == "" || hook.URL == "") {
		return Restart{}, hookErr
	}
	if !v.portOptional && !v.await(ctx, true, startLimit) {
		return Restart{}, cmp.Or(ctx.Err(), fmt.Errorf("hook restart: nothing accepts connections at %s %s later; it printed: %s", v.address, startLimit, entry.Hook.Output))
	}
	if evidence == "" {
		return Restart{Entries: []history.Entry{entry}, Gap: &history.Gap{
			Reason: "The restart hook ran, but the port was never seen closed and observe named no new instance.",
			Hook:   "restart",
		}}, nil
	}
	return Restart{Entries: []history.Entry{entry, v.restarted(entry.At, "The restart hook restarted the service: "+evidence+".")}}, nil
}

func (v *Service) restarted(at history.Millis, text string) history.Entry {
	return history.Entry{At: at, Until: v.stage.Now(), Mark: &history.Mark{Kind: history.Restarted, Text: text}}
}
