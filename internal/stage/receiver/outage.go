package receiver

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
)

// NeedOutage ends a scenario that cannot be played without the outage hook.
func (l *Lane) NeedOutage() {
	if !l.side.has("outage") {
		l.Stop(history.Gap{Reason: "Nothing can make the vendor's writes fail.", Hook: "outage"})
	}
}

// Outage plays during while the vendor's writes fail, and keeps them failing for a full settle after
// it, so that a queue meets the trouble too. Retries are left owed.
func (l *Lane) Outage(during func()) {
	l.meet(stepOutageOn)
	l.setTrouble(history.InOutage)
	during()
	// What was only turned away as one of too many must not pass for a write that failed.
	for _, d := range l.owedNow() {
		if d.busy || d.limited.count > 0 {
			l.attempt(d, manner{timed: true})
		}
	}
	l.setTrouble("")
	l.meet(stepOutageOff)
}

// Insist offers a delivery, and retries it twice at once if asked to, without waiting for the trouble to end.
func (l *Lane) Insist(d *Delivery) {
	l.Offer(d)
	for tries := 0; tries < 2 && l.owes(d) && d.timeouts == 0; tries++ {
		l.Sleep(20 * time.Millisecond)
		l.attempt(d, manner{})
	}
}

func (l *Lane) setTrouble(t history.Trouble) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.trouble = t
}

func (p *phase) beginOutage(ctx context.Context, lanes []*Lane) error {
	p.inOutage = true
	entry, err := p.side.setOutage(ctx, true)
	recordIn(lanes, entry, history.Entry{Mark: &history.Mark{Kind: history.OutageOn, Text: "The outage is on: the vendor's writes fail."}})
	return err
}

// endOutage first looks whether the outage held. A hook that breaks nothing lets every effect show.
func (p *phase) endOutage(ctx context.Context, lanes []*Lane) error {
	s := p.side
	var subjects []*Subject
	for _, l := range lanes {
		if len(s.keeps) > 0 {
			subjects = append(subjects, l.judged()...)
		}
	}
	held := time.Now().Add(s.config.Settle + s.config.Settle/10)
	err := forAll(ctx, subjects, func(ctx context.Context, subject *Subject) error {
		err := s.follow(ctx, subject, s.config.Settle, func() bool { return !subject.behind() })
		if err == nil {
			subject.record(func(o *history.Observation) { o.InOutage = true })
		}
		return err
	})
	if err != nil || !sleep(ctx, time.Until(held)) {
		return err
	}
	entry, err := s.setOutage(ctx, false)
	p.inOutage = ctx.Err() != nil
	recordIn(lanes, entry, history.Entry{Mark: &history.Mark{Kind: history.OutageOff, Text: "The outage is off."}})
	return err
}

func (s *Side) setOutage(ctx context.Context, on bool) (history.Entry, error) {
	state := "off"
	if on {
		state = "on"
	}
	s.shaken.Store(true)
	call := hooks.Call{Name: "outage", Hook: s.config.Hooks["outage"], Input: map[string]any{"state": state}}
	entry, err := s.stage.AskHook(ctx, call, nil)
	if !on {
		// The outage may have taken down the service that the hook is part of, until its supervisor acts.
		for end := time.Now().Add(s.config.Recovery); err != nil && time.Now().Before(end) && !hookIsAtFault(call.Hook, err) && sleep(ctx, 100*time.Millisecond); {
			entry, err = s.stage.AskHook(ctx, call, nil)
		}
		s.steady()
	}
	return entry, err
}

// hookIsAtFault is false for a URL that could not be reached, by itself or through a proxy.
func hookIsAtFault(hook config.Hook, err error) bool {
	failure, _ := errors.AsType[*hooks.Error](err)
	return hook.URL == "" || failure.Kind != hooks.CannotStart && failure.Result.Status < http.StatusBadGateway
}

// steady ends an outage or a restart. The vendor has its recovery to get over it.
func (s *Side) steady() {
	s.steadyAt.set(time.Now().Add(s.config.Recovery))
	s.shaken.Store(false)
}
