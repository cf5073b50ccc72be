package receiver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/xquare/conformance/internal/books"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
)

// probe is a voucher whose events were delivered with nothing in their way.
type probe struct {
	*Subject
	before history.Books // read after the ledger had changed, and before any delivery
}

func (p probe) moved() bool {
	seen := p.lastSight()
	return seen.Error == "" && seen.Books != p.before
}

func (l *Lane) lookAgain(p probe) bool {
	if !p.moved() {
		_, err := l.side.look(l.Context(), p.Subject)
		l.must(err)
	}
	return p.moved()
}

// probe delivers a fresh voucher's first events.
func (l *Lane) probe() probe { return l.probeWith((*Subject).Change, l.side.issuedLast.Load()) }

func (l *Lane) probeWith(raise func(*Subject) *Delivery, issuedLast bool) probe {
	p, raised := l.newProbe(raise)
	if issuedLast {
		l.Deliver(raised, p.Issued)
	} else {
		l.Deliver(p.Issued, raised)
	}
	return p
}

// newProbe raises an event of a fresh voucher, and delivers nothing yet.
func (l *Lane) newProbe(raise func(*Subject) *Delivery) (probe, *Delivery) {
	v := l.Voucher(Spec{})
	v.unjudged = true
	p, raised := probe{Subject: v}, raise(v)
	if len(l.side.keeps) > 0 {
		seen, err := l.side.look(l.Context(), v)
		l.must(err)
		v.record(nil)
		p.before = seen.Books
	}
	return p, raised
}

// cleanResult is what came of the clean events that open a run.
type cleanResult struct {
	history history.History
	breach  bool         // on the wire
	gap     *history.Gap // why no other scenario can be played
	err     error
}

// cleanEvent starts the vendor and proves its observe hook, once. Nothing is judged on a hook
// that has not been seen to follow the vendor's books.
func (s *Side) cleanEvent(ctx context.Context) *cleanResult {
	if s.clean != nil {
		return s.clean
	}
	l := s.newLane(ctx, "clean")
	r := &cleanResult{err: s.stage.EndpointService.Start(ctx)}
	if r.err == nil {
		r.err = l.Play(l.proveObserve)
	}
	r.history = l.History()
	r.breach = slices.ContainsFunc(r.history, func(e history.Entry) bool {
		return e.Attempt != nil && (e.Attempt.Last || !e.Attempt.Accepted() && !e.Attempt.Retryable())
	})
	if !r.history.Marked(history.Finished) {
		r.gap = cmp.Or(r.history.Gap(), &history.Gap{Reason: "The endpoint did not accept a clean event, so nothing else was sent."})
	}
	s.clean = r
	return r
}

func (l *Lane) proveObserve() {
	s := l.side
	proven := 0
	for _, field := range s.keeps {
		movers := l.movers(field)
		if len(movers) == 0 {
			continue
		}
		moved := slices.ContainsFunc(movers, func(raise func(*Subject) *Delivery) bool { return l.proves(field, raise) })
		if !moved && field == books.Status {
			moved = l.provesStatusAlone(movers[0])
		}
		if !moved {
			l.unproven(field)
		}
		proven++
	}
	if proven > 0 {
		l.proveApart()
		return
	}
	if len(s.keeps) > 0 {
		l.Break(fmt.Errorf("endpoint.keeps: none of endpoint.events changes %v, so nothing could be seen; keep effects, or subscribe to more", s.keeps))
	}
	if l.probe().refused {
		l.Halt()
	}
}

// movers raise the events that should change a field of the books.
func (l *Lane) movers(field string) (movers []func(*Subject) *Delivery) {
	switch field {
	case books.Effects:
		movers = append(movers, (*Subject).Change)
	case books.Redeemed:
		if l.Takes(engine.VoucherRedeemed) {
			movers = append(movers, (*Subject).Redeem)
		}
	case books.Status:
		if l.Takes(engine.VoucherSuspended) {
			movers = append(movers, (*Subject).Suspend)
		}
		if l.Takes(engine.VoucherVoided) {
			movers = append(movers, (*Subject).Void)
		}
	}
	return movers
}

// proves reports whether an event moves the field. If it does not after voucher.issued, it is tried
// ahead of it: a vendor that drops a voucher's second event is at fault, and its hook is not.
func (l *Lane) proves(field string, raise func(*Subject) *Delivery) bool {
	s := l.side
	for _, issuedLast := range []bool{s.issuedLast.Load(), !s.issuedLast.Load()} {
		if l.shows(l.probeWith(raise, issuedLast), field) {
			s.issuedLast.Store(issuedLast)
			return true
		}
	}
	return false
}

// provesStatusAlone holds voucher.issued back until the books are read. That event writes the status
// too, so a vendor that takes it for the newer one hides a sound hook in either order.
func (l *Lane) provesStatusAlone(raise func(*Subject) *Delivery) bool {
	p, raised := l.newProbe(raise)
	l.Offer(raised)
	shown := l.shows(p, books.Status)
	l.Deliver(p.Issued)
	l.Finish()
	return shown
}

// shows waits for the field to move as the probe's event should move it.
func (l *Lane) shows(p probe, field string) bool {
	moved := func() bool {
		now := p.lastSight().Books
		return map[string]bool{
			books.Redeemed: now.Redeemed != p.before.Redeemed,
			books.Effects:  now.Effects != p.before.Effects,
			books.Status:   now.Status != p.before.Status && now.Status == string(p.status),
		}[field]
	}
	quiet := l.side.config.Settle + l.side.grace()
	if p.refused {
		quiet = 0
	}
	l.must(l.side.follow(l.Context(), p.Subject, quiet, moved))
	p.record(nil)
	return moved()
}

// unproven ends the run, or at least its use, for a field that no clean event moved.
func (l *Lane) unproven(field string) {
	if slices.ContainsFunc(l.subjects, func(v *Subject) bool { return v.refused }) {
		l.Halt()
	}
	if l.Stage.Config.Mock.Unreachable {
		l.Stop(history.Gap{Reason: "A clean event had no effect. The endpoint may need the API, which it cannot reach.", Hook: "mock.reachable"})
	}
	last := l.subjects[len(l.subjects)-1]
	l.Break(last.lastSight().result.Broken(fmt.Errorf(
		"shows no change of %q within settle (%s) after clean events that were answered 2xx (the last voucher is %s, with %d redeemed). "+
			"It must read the books that your endpoint writes. If they are slower, raise endpoint.settle; "+
			"if you know only your own vouchers, add a prepare hook; if you do not keep %[1]q, leave it out of endpoint.keeps",
		field, l.side.config.Settle, last.status, last.events[len(last.events)-1].Amount)))
}

// proveApart catches a hook that reports all vouchers together.
func (l *Lane) proveApart() {
	v := l.Voucher(Spec{})
	v.unjudged = true
	seen, err := l.side.look(l.Context(), v)
	l.must(err)
	v.record(nil)
	if seen.Error == "" && (seen.Redeemed != 0 || seen.Effects != 0) {
		l.Break(seen.result.Broken(errors.New("must answer 0 for a voucher that the endpoint has heard nothing of; it seems to ignore its input")))
	}
}
