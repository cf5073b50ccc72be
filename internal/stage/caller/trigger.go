package caller

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
	"github.com/xquare/conformance/internal/stage"
)

const (
	// exitPending is a command's way to say pending: EX_TEMPFAIL.
	exitPending = 75
	// gettingGoing is how long a trigger that has begun keeps the next one waiting, at most.
	gettingGoing = 100 * time.Millisecond
	// noLimit leaves it to follow to stop a hook.
	noLimit = 24 * time.Hour
)

// trigger calls the redeem hook, and does not wait for it.
func (a *Action) trigger(reason string) {
	l := a.lane
	l.Check()
	ctx, stop := context.WithCancelCause(l.Context())
	underway := make(chan struct{})
	a.update(func(p *progress) {
		p.calling, p.calledAt = true, time.Time{}
		a.stopHook, a.underway, a.killed = stop, sync.OnceFunc(func() { close(underway) }), false
		if reason != history.Poll {
			p.outcome, a.refusals = "", nil
		}
	})
	l.work.Go(func() {
		defer stop(nil)
		a.callHook(ctx, reason, underway)
	})
}

func (a *Action) callHook(ctx context.Context, reason string, underway chan struct{}) {
	l, side := a.lane, a.lane.side
	letNext := func() {}
	if reason != history.Poll {
		letNext = side.awaitTurn(ctx)
		defer letNext()
	}
	trigger, index := history.Trigger{ActionID: a.id, Amount: a.amount, Reason: reason}, -1
	call := redeemCall(side.config, l.script.Sponsor, a.subject, trigger)
	call.Timeout, call.Underway = noLimit, underway
	call.Started = func() {
		index = l.Record(history.Entry{Subject: a.subject, Trigger: new(trigger)})
		a.update(func(p *progress) { p.triggered, p.calledAt = true, time.Now() })
		time.AfterFunc(gettingGoing, letNext)
		if reason != history.Poll {
			side.progressed(0)
		}
	}
	result, err := l.Stage.RunHook(ctx, call)
	until := l.Stage.Now()

	a.update(func(p *progress) {
		p.calling, p.returnedAt, p.result, p.crash = false, time.Now(), result, nil
		a.hear(ctx, p, err, &trigger)
		p.outcome = trigger.Outcome
		if p.outcome != history.Pending && p.attempts > 0 && ctx.Err() == nil {
			side.progressed(0)
		}
		if index >= 0 {
			l.Amend(index, func(e *history.Entry) { e.Until, e.Trigger = until, &trigger })
		}
	})
}

func redeemCall(client *config.Client, sponsor bool, subject string, t history.Trigger) hooks.Call {
	input := map[string]any{"action_id": t.ActionID, "amount": t.Amount, "reason": t.Reason}
	if sponsor {
		input["sponsor_id"] = subject
	} else {
		input["voucher_code"] = subject
	}
	return hooks.Call{Name: "redeem", Hook: client.Hooks["redeem"], Input: input, Timeout: client.Patience}
}

// Trigger makes one plain call of the redeem hook, for a scenario of the other side. The outcome is
// empty if the hook gave none within patience.
func Trigger(ctx context.Context, s *stage.Stage, voucherCode string, t history.Trigger) (outcome string) {
	call := redeemCall(s.Config.Client, false, voucherCode, t)
	if result, err := s.RunHook(ctx, call); err == nil {
		outcome, _ = outcomeOf(result, call.Hook.Run != "") // The client's own scenarios report a bad answer.
	}
	return outcome
}

// awaitTurn waits until few enough triggers are getting going.
func (s *Side) awaitTurn(ctx context.Context) (letNext func()) {
	select {
	case s.starting <- struct{}{}:
		return sync.OnceFunc(func() { <-s.starting })
	case <-ctx.Done():
		return func() {}
	}
}

// hear works out what a call of the hook said. A client that crashes has failed the action, as it
// would at a till. A hook that cannot run, or answers nonsense, ends the run.
func (a *Action) hear(ctx context.Context, p *progress, err error, t *history.Trigger) {
	command := a.lane.side.config.Hooks["redeem"].Run != ""
	if err == nil {
		t.Outcome, err = outcomeOf(p.result, command)
	}
	if t.Outcome != history.Pending && (command || err != nil) {
		t.Output = stage.ClipStart(p.result.Output+p.result.Stderr, excerptSize)
	}
	broken, isBroken := errors.AsType[*hooks.Error](err)
	switch {
	case !isBroken:
	case errors.Is(context.Cause(ctx), errHung):
		t.Hung = true
	case a.killed || ctx.Err() != nil:
		t.Error = "stopped by the harness"
	case broken.Kind == hooks.Flood:
		t.Error, p.gap = broken.Brief(), &history.Gap{Reason: "The redeem hook printed without end, and was stopped."}
	case command || broken.Kind == hooks.BadAnswer && p.result.OK():
		t.Error, p.broken = broken.Brief(), err
	default:
		t.Outcome, t.Error, p.crash = history.Failed, broken.Brief(), err
	}
}

// outcomeOf takes a URL's outcome whatever its status, since some answer "failed" with a 502.
func outcomeOf(result hooks.Result, command bool) (string, error) {
	switch {
	case command && result.ExitCode == 0:
		return history.Succeeded, nil
	case command && result.ExitCode == exitPending:
		return history.Pending, nil
	case command:
		return history.Failed, nil
	}
	var answer struct{ Outcome string }
	err := result.Decode(&answer)
	if !result.OK() {
		_ = json.Unmarshal([]byte(result.Output), &answer) // An error page leaves the outcome empty.
	}
	switch {
	case slices.Contains([]string{history.Succeeded, history.Pending, history.Failed}, answer.Outcome):
		return answer.Outcome, nil
	case err != nil:
		return "", err
	}
	return "", result.Broken(errors.New(`must answer {"outcome": "succeeded"}, "pending" or "failed"`))
}
