package zoo

import (
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// rateLimit takes so many requests in each second of the clock, and answers the rest with 429.
func rateLimit(perSecond int) func(*receiver) {
	return func(r *receiver) {
		var mu sync.Mutex
		taken := map[int64]int{}
		r.around(func(d *delivery, next func() int) int {
			mu.Lock()
			second := time.Now().Unix()
			taken[second]++
			over := taken[second] > perSecond
			mu.Unlock()
			if over {
				return d.later(http.StatusTooManyRequests, "1")
			}
			return next()
		})
	}
}

// leakyBucket is nginx's limit_req with nodelay: a burst, then so many a second, and 503 for the rest.
func leakyBucket(perSecond, burst int) func(*receiver) {
	return func(r *receiver) {
		var mu sync.Mutex
		var level float64
		var last time.Time
		r.answerIf(http.StatusServiceUnavailable, func(*delivery) bool {
			mu.Lock()
			defer mu.Unlock()
			level, last = max(0, level-time.Since(last).Seconds()*float64(perSecond)), time.Now()
			if level > float64(burst) {
				return true
			}
			level++
			return false
		})
	}
}

// shedsLoad has so many workers and no queue.
func shedsLoad(workers, status int) func(*receiver) {
	return func(r *receiver) {
		busy := make(chan struct{}, workers)
		r.around(func(_ *delivery, next func() int) int {
			select {
			case busy <- struct{}{}:
				defer func() { <-busy }()
				roundTrip()
				return next()
			default:
				return status
			}
		})
	}
}

// aheadOfPredecessor reports whether an event does not follow from the state that the receiver holds.
func (r *receiver) aheadOfPredecessor(d *delivery) bool {
	a := accounts.Read(r.db, d.subject())
	if d.Type == issued || a.Issued && !d.CreatedAt.After(a.AsOf) {
		return false
	}
	balanceBefore := d.Data.Voucher.Balance + d.amount()
	return !a.Issued || balanceBefore != a.Amount-a.Redeemed || d.Type == reactivated && a.Status != "suspended"
}

// circuitBreaker answers 503 for so long after it starts, and after each failure.
func circuitBreaker(pause time.Duration) func(*receiver) {
	return func(r *receiver) {
		var opened atomic.Pointer[time.Time]
		opened.Store(new(time.Now()))
		r.onError(func(*delivery) int {
			opened.Store(new(time.Now()))
			return http.StatusServiceUnavailable
		})
		r.answerIf(http.StatusServiceUnavailable, func(*delivery) bool { return time.Since(*opened.Load()) < pause })
	}
}

func correctBackpressure() []Member {
	return []Member{{
		Name: "concurrent-copy-429", Earns: Full,
		Story:    "Answers 429 while another copy of the event is at work.",
		endpoint: func(r *receiver) { r.whenBusy(byEvent, http.StatusTooManyRequests) },
	}, {
		Name: "busy-voucher-503", Earns: Full,
		Story:    "Answers 503 while any other delivery holds the voucher's lock.",
		endpoint: func(r *receiver) { r.whenBusy(bySubject, http.StatusServiceUnavailable) },
	}, {
		Name: "burst-503", Earns: Full,
		Story:    "Has four workers, and answers 503 when all are busy.",
		endpoint: shedsLoad(4, http.StatusServiceUnavailable),
	}, {
		Name: "twenty-a-second", Earns: Full, settings: settings{recovery: 3 * time.Second},
		Story:    "Takes 20 requests a second, and answers the rest with 429 and Retry-After.",
		endpoint: rateLimit(20),
	}, {
		Name: "limit-req-503", Earns: Full, settings: settings{recovery: 3 * time.Second},
		Story:    "A proxy lets 50 requests a second through, and answers the rest with a bare 503.",
		endpoint: leakyBucket(50, 20),
	}, {
		Name: "early-event-503", Earns: Full,
		Story:    "Answers 503 to an event that is ahead of its voucher's voucher.issued.",
		endpoint: func(r *receiver) { r.answerIf(http.StatusServiceUnavailable, r.early) },
	}, {
		Name: "early-event-429", Earns: Full,
		Story:    "Answers 429 to an event that is ahead of its voucher's voucher.issued.",
		endpoint: func(r *receiver) { r.answerIf(http.StatusTooManyRequests, r.early) },
	}, {
		Name: "waits-for-predecessor", Earns: Full,
		Story:    "Answers 503 to any event that does not follow from the balance and status that it holds.",
		endpoint: func(r *receiver) { r.answerIf(http.StatusServiceUnavailable, r.aheadOfPredecessor) },
	}, {
		Name: "circuit-breaker", Earns: Full,
		Story:    "Answers 503 for a second and a half after it starts, and after any failure.",
		endpoint: circuitBreaker(1500 * time.Millisecond),
	}, {
		Name: "flaky-after-commit", Earns: Full,
		Story: "Its gateway turns the first answer to one event in five into a 502, after the commit.",
		endpoint: func(r *receiver) {
			var count atomic.Int64
			r.around(func(d *delivery, next func() int) int {
				unlucky := !r.seen(d) && count.Add(1)%5 == 0
				if status := next(); !unlucky {
					return status
				}
				return http.StatusBadGateway
			})
		},
	}, {
		Name: "outage-drops-connection", Earns: Full,
		Story:    "An error in its handler closes the connection without an answer.",
		endpoint: func(r *receiver) { r.onError(func(*delivery) int { panic(http.ErrAbortHandler) }) },
	}, {
		Name: "outage-asks-for-an-hour", Earns: Full,
		Story:    "Answers an outage with 503 and a Retry-After of an hour, and is back long before that.",
		endpoint: retryAfter(func() string { return "3600" }),
	}, {
		Name: "single-threaded", Earns: Full,
		Story: "Checks, then inserts, but serves one request at a time and closes each connection.",
		endpoint: func(r *receiver) {
			r.around(func(d *delivery, next func() int) int {
				d.response.Header().Set("Connection", "close")
				roundTrip()
				return next()
			})
			r.oneAtATime(oneGroup)
		},
	}}
}
