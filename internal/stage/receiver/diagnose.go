package receiver

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage"
)

// Diagnose tries the endpoint and each of its hooks once.
func (s *Side) Diagnose(ctx context.Context) []stage.Trial {
	if err := s.stage.EndpointService.Start(ctx); err != nil {
		return []stage.Trial{{Name: "endpoint.url", Err: err}}
	}
	clean := s.cleanEvent(ctx)
	if i := slices.IndexFunc(clean.history, func(e history.Entry) bool { return e.Attempt != nil && !e.Attempt.Accepted() }); clean.breach {
		a := clean.history[i].Attempt
		if a.Status != 0 {
			a = &history.Attempt{Error: "it answered " + a.Response.Line + " " + a.Response.Body}
		}
		return []stage.Trial{{Name: "endpoint.url", Err: errors.New("a clean event, signed with XQ_WEBHOOK_SECRET, was not accepted: " + a.Error)}}
	}
	trials := []stage.Trial{{Name: "endpoint.url", Detail: "accepts connections"}}
	if clean.err != nil || clean.gap != nil {
		return append(trials, stage.Trial{Name: "endpoint: a clean event", Err: errorOr(clean.err, clean.gap)})
	}
	trials[0].Detail = "accepts a signed event"
	for _, hook := range hookTrials {
		if !s.has(hook.name) && (hook.name != "restart" || s.config.Start == "") {
			continue
		}
		trial := stage.Trial{Name: "endpoint.hooks." + hook.name}
		if hook.try != nil {
			var gap *history.Gap
			err := s.playPhase(ctx, []Job{{Script: Script{Drive: hook.try}}}, func(_ Job, l *Lane) { gap = l.History().Gap() })
			trial.Err = errorOr(err, gap)
		}
		if trial.Err == nil {
			trial.Detail = hook.detail
		}
		trials = append(trials, trial)
	}
	return trials
}

func errorOr(err error, gap *history.Gap) error {
	if err == nil && gap != nil {
		return errors.New(gap.Reason)
	}
	return err
}

// hookTrials each end with a gap if their hook does not do its job. The clean event has tried the first two.
var hookTrials = []struct {
	name, detail string
	try          func(*Lane)
}{
	{"prepare", "readies a voucher", nil},
	{"observe", "follows the books", nil},
	{"outage", "keeps an event from taking effect", func(l *Lane) {
		l.NeedBooks()
		v := l.Voucher(Spec{})
		l.Outage(func() { l.Offer(v.Issued, v.Change()) })
		if !v.behind() && !v.refused {
			l.Stop(history.Gap{Reason: "an event took effect while the outage was on"})
		}
	}},
	{"restart", "kills the service and brings it back", func(l *Lane) {
		v := l.Voucher(Spec{})
		l.Deliver(v.Issued)
		l.Restart()
		l.settled.Store(true)
	}},
	{"retention", "says when an id expires", func(l *Lane) {
		v := l.Voucher(Spec{})
		deliveries := Present(v.Issued, v.Change())
		l.Deliver(deliveries...)
		l.Await(v)
		l.AskRetention(deliveries[len(deliveries)-1])
		l.settled.Store(true)
	}},
	{"clock", "moves the clock, and ids age with it", func(l *Lane) {
		l.NeedBooks()
		if moved, gap := l.MoveClock(time.Hour); gap != nil && (!moved || !l.Has("retention")) {
			l.Stop(*gap)
		}
		l.settled.Store(true)
	}},
}
