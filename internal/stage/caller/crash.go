package caller

import (
	"context"
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
	"github.com/xquare/conformance/internal/stage"
)

// restartLimit is how long a restart hook may take.
const restartLimit = time.Minute

// Crash kills the client in the middle of the action, brings it back, and lifts the action's faults.
// A command that has already ended has lost its memory just the same.
func (a *Action) Crash() *Action {
	l, at := a.lane, a.lane.Stage.Now()
	hangUp := func() {
		l.mu.Lock()
		a.stopHook(nil)
		l.mu.Unlock()
		for a.progress().calling {
			l.Sleep(tick / 4)
		}
	}
	a.update(func(*progress) { a.killed = true })
	l.company.interruptAdvance()
	command := l.side.config.Hooks["redeem"].Run != ""
	if command {
		hangUp()
	}
	restart, err := l.side.restartService(l.Context())
	if err != nil {
		l.Break(err)
	}
	// Hanging up on a service before it is dead would give it a chance to save its state.
	hangUp()
	for _, e := range restart.Entries {
		l.Record(e)
	}
	if restart.Gap != nil {
		l.Stop(*restart.Gap)
	}
	if command {
		mark := &history.Mark{Kind: history.Restarted, Text: "The harness killed what was running of the redeem command with kill -9."}
		l.Record(history.Entry{At: at, Until: l.Stage.Now(), Mark: mark})
	}
	a.liftFaults()
	return a
}

// restartService restarts whatever the client has besides a redeem command.
func (s *Side) restartService(ctx context.Context) (stage.Restart, error) {
	if service := s.stage.ClientService; service.CanRestart(s.config.Hooks) {
		return service.Restart(ctx, s.config.Hooks, "", nil)
	}
	hook, ok := s.config.Hooks["restart"]
	if !ok {
		return stage.Restart{}, nil
	}
	entry, err := s.stage.AskHook(ctx, hooks.Call{Name: "restart", Hook: hook, Timeout: restartLimit}, nil)
	return stage.Restart{Entries: []history.Entry{entry}}, err
}
