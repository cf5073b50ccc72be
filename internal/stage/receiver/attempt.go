package receiver

import (
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage"
)

// manner is how one attempt is made.
type manner struct {
	last  bool // a retryable answer ends the delivery
	timed bool // it goes alone, so that its time can be judged
	// rest, if set, sends it alone, that long after the vendor last said that it was busy.
	rest   time.Duration
	burst  int
	line   *startingLine
	hangUp bool
	after  time.Duration // when to hang up
}

func (l *Lane) attempt(d *Delivery, how manner) history.Attempt {
	l.Sleep(time.Until(d.limited.until))
	if how.timed {
		defer l.side.pace.enter(l.Context(), l.side.config.Concurrency)()
	} else if how.rest > 0 {
		defer l.side.pace.enterAlone(l.Context(), how.rest)()
	} else {
		defer l.side.pace.enter(l.Context(), 1)()
	}
	return l.send(d, how)
}

// send makes an attempt, records it, and works out whether the delivery is still owed.
func (l *Lane) send(d *Delivery, how manner) history.Attempt {
	if l.Check(); l.side.pace.dead.Load() {
		l.Stop(history.Gap{Reason: "The endpoint had stopped answering any delivery. If it is only overloaded, lower its concurrency.", Hook: "endpoint.concurrency"})
	}
	l.mu.Lock()
	record := history.Attempt{EventID: d.event.ID, DeliveryID: d.id, Burst: how.burst, Alone: how.timed, Trouble: l.trouble, Odd: d.odd, Detail: d.detail}
	l.mu.Unlock()
	if how.hangUp {
		record.Trouble = history.HungUp
	}
	request := l.request(d)
	l.settled.Store(false)
	// An attempt stands in the history where it began.
	began, index := time.Now(), -1
	if !d.quiet {
		index = l.Record(history.Entry{Subject: d.Subject.ID, Attempt: new(record)})
	}
	post := func() answer { return l.side.post(l.Context(), request, d, how) }
	var got answer
	if d.through != nil {
		got = d.through(post)
	} else {
		got = post()
	}
	l.Check()

	if record.Trouble == "" {
		l.side.pace.listen(got, l.Stage.Profile.Settings().DeliveryTimeout)
	}
	record.Status, record.RetryAfter = got.status, stage.Clip(got.header.Get("Retry-After"), 100)
	if got.err != nil {
		record.Error = l.side.explain(got.err)
	}
	record.Last = how.last && record.Retryable() && got.status != http.StatusTooManyRequests
	if record.Last && l.Stage.Config.Mock.Unreachable && d.accepted.IsZero() && got.status != 0 {
		l.Stop(history.Gap{Reason: "The endpoint kept asking for a retry. It may need the API, which it cannot reach.", Hook: "mock.reachable"})
	}
	l.account(d, record, got, got.at.Sub(began))
	if d.quiet && (record.Accepted() || record.Retryable() && !record.Last) {
		return record
	}
	if l.side.url.User != nil {
		request.Header.Del("Authorization")
	}
	record.Request = stage.RequestMessage(request, d.body)
	if got.status != 0 {
		record.Response = stage.ResponseMessage(got.status, got.header, got.body)
	}
	entry := history.Entry{At: l.Stage.Instant(began), Until: l.Stage.Instant(got.at), Subject: d.Subject.ID, Attempt: new(record)}
	if index < 0 {
		l.Record(entry)
	} else {
		l.Amend(index, func(e *history.Entry) { *e = entry })
	}
	return record
}

// request is signed afresh for each attempt.
func (l *Lane) request(d *Delivery) *http.Request {
	sign := d.sign
	if sign == nil {
		sign = func(now time.Time) (http.Header, error) {
			return l.Stage.Profile.DeliveryHeader(l.Stage.Secret, d.id, d.body, now)
		}
	}
	header, err := sign(l.side.signingTime())
	if err != nil {
		l.Break(fmt.Errorf("cannot sign a delivery: %w", err))
	}
	return l.side.newRequest(header, d.body)
}

// account applies the contract's table of answers to the delivery.
func (l *Lane) account(d *Delivery, record history.Attempt, got answer, took time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.took = took
	if record.Trouble != "" || record.Retryable() && record.Status != http.StatusTooManyRequests {
		l.troubled.Store(true)
	}
	if record.Status == http.StatusTooManyRequests {
		d.limited = l.side.pace.slow(d.limited, record.RetryAfter)
		l.setOwed(d, true)
		return
	}
	d.limited = limited{}
	if record.Retryable() {
		d.failures++
		if d.busy = record.Status == http.StatusServiceUnavailable; d.busy || got.timedOut() {
			l.side.pace.busy.set(got.at)
		}
		if record.Last {
			l.side.pace.hopeless.Store(true)
		}
		if d.timeouts++; !got.timedOut() {
			d.timeouts = 0
		}
		l.setOwed(d, !record.Last)
		return
	}
	l.setOwed(d, false)
	l.side.pace.relieved.set(time.Now())
	d.failures, d.timeouts = 0, 0
	if !record.Accepted() {
		d.Subject.mu.Lock()
		d.Subject.refused = d.Subject.refused || d.accepted.IsZero() && d.odd != history.Forged
		d.Subject.mu.Unlock()
		return
	}
	if !d.counts || !d.accepted.IsZero() {
		l.side.unseen.Add(1)
	}
	l.side.touched.Store(d.Subject, true)
	if d.accepted.IsZero() {
		d.accepted = got.at.Add(-took)
		l.mu.Lock()
		l.latency = min(cmp.Or(l.latency, took), took)
		l.mu.Unlock()
		d.Subject.noteAccepted(d)
	}
}

func (s *Subject) noteAccepted(d *Delivery) {
	s.mu.Lock()
	defer s.mu.Unlock()
	older := 0
	for _, e := range s.events {
		if !e.Unsubscribed && e.CreatedAt.Before(d.event.CreatedAt) {
			older++
		}
	}
	s.early = s.early || d.odd == "" && s.accepted < older
	s.accepted++
}

// workTime is about how long the vendor works on an event.
func (l *Lane) workTime() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.latency
}
