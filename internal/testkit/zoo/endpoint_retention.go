package zoo

import (
	"time"

	"github.com/xquare/conformance/internal/testkit/zoo/store"
)

func expiresAfter(ttl time.Duration) func(*receiver) { return func(r *receiver) { r.ttl = ttl } }

// idsInMemory keeps processed ids for the life of the process.
func idsInMemory(r *receiver) {
	life := newID()
	r.key = func(d *delivery) string { return life + d.ID }
}

// idsInRedis keeps processed ids in a store whose clock the application cannot move.
func idsInRedis(ttl time.Duration) func(*receiver) {
	return func(r *receiver) {
		const deadlines store.Table[time.Time] = "deadlines"
		r.handle = func(d *delivery) int {
			return statusOf(r.db.Try(func(tx *store.Tx) error {
				if time.Now().Before(deadlines.Get(tx, d.ID)) {
					return nil
				}
				deadlines.Put(tx, d.ID, time.Now().Add(ttl))
				return r.bookIn(tx, d.event)
			}))
		}
		r.hooks["clock"] = func(in hookInput) reply { return reply{"now": r.clock(in)["now"], "store_aged": false} }
		r.hooks["retention"] = func(in hookInput) reply { return reply{"expires_at": deadlines.Read(r.db, in.EventID).UTC()} }
	}
}

// idsInRing keeps the newest ids of each group, and durably.
func idsInRing(size int, group func(*delivery) string) func(*receiver) {
	return func(r *receiver) {
		const counts, positions store.Table[int] = "counts", "positions"
		r.handle = func(d *delivery) int {
			return statusOf(r.db.Try(func(tx *store.Tx) error {
				count := counts.Get(tx, group(d))
				if positions.Has(tx, d.ID) && count-positions.Get(tx, d.ID) <= size {
					return nil
				}
				positions.Put(tx, d.ID, count)
				counts.Put(tx, group(d), count+1)
				return r.bookIn(tx, d.event)
			}))
		}
	}
}

// sweeps deletes ids of that age in a periodic job, which the clock hook runs.
func sweeps(age time.Duration) func(*receiver) {
	return func(r *receiver) {
		r.hooks["clock"] = func(in hookInput) reply {
			answer := r.clock(in)
			r.db.Do(func(tx *store.Tx) {
				for _, key := range processed.Keys(tx) {
					if r.now().Sub(processed.Get(tx, key)) >= age {
						processed.Delete(tx, key)
					}
				}
			})
			return answer
		}
	}
}

func oneGroup(*delivery) string { return "" }

var withRetentionHook = settings{hooks: []string{"observe", "outage", "clock", "retention"}}

func retentionFaults() []Member {
	const rule = "endpoint.retention"
	return []Member{{
		Name: "ids-in-memory", Breaks: rule,
		Story:    "Keeps processed ids in a set in memory.",
		endpoint: idsInMemory,
	}, {
		Name: "ids-for-ten-minutes", Breaks: rule,
		Story:    "Forgets an id after ten minutes.",
		endpoint: expiresAfter(10 * time.Minute),
	}, {
		Name: "ids-for-a-day", Breaks: rule,
		Story:    "Forgets an id after 24 hours, like the API's idempotency keys.",
		endpoint: expiresAfter(24 * time.Hour),
	}, {
		Name: "ids-for-two-days", Breaks: rule,
		Story:    "A nightly job deletes ids older than 48 hours.",
		endpoint: sweeps(48 * time.Hour),
	}, {
		Name: "ids-for-70-hours", Breaks: rule,
		Story:    "Forgets an id two hours short of three days.",
		endpoint: expiresAfter(70 * time.Hour),
	}, {
		Name: "ids-by-calendar-day", Breaks: rule,
		Story:    "Keeps a set of ids for each day, and looks only in today's.",
		endpoint: func(r *receiver) { r.key = func(d *delivery) string { return r.now().Format(time.DateOnly) + d.ID } },
	}, {
		Name: "redis-ttl-one-hour", Breaks: rule, settings: withRetentionHook,
		Story:    "Keeps ids in Redis for an hour. Only the retention hook can show it.",
		endpoint: idsInRedis(time.Hour),
	}, {
		Name: "redis-ttl-in-wrong-unit", Breaks: rule, settings: settings{hooks: []string{"observe", "outage", "retention"}},
		Story:    "Gives Redis three days' worth of seconds, where it expects milliseconds.",
		endpoint: idsInRedis(3 * 24 * 3600 * time.Millisecond),
	}, {
		Name: "small-id-cache", Breaks: rule, settings: settings{filler: fullFiller},
		Story:    "Keeps the newest 1,000 ids.",
		endpoint: idsInRing(1000, oneGroup),
	}, {
		Name: "id-cache-per-voucher", Breaks: rule,
		Story:    "Keeps the newest 50 ids on each voucher's row.",
		endpoint: idsInRing(50, bySubject),
	}, {
		Name: "ids-written-behind", Breaks: rule,
		Story: "Keeps ids in memory and writes each to disk a second later, so a crash loses the newest.",
		endpoint: func(r *receiver) {
			unsaved := map[string]bool{}
			r.handle = func(d *delivery) int {
				return statusOf(r.db.Try(func(tx *store.Tx) (err error) {
					if !unsaved[d.ID] && !r.knows(tx, d.ID) {
						if err = r.bookIn(tx, d.event); err == nil {
							unsaved[d.ID] = true
							time.AfterFunc(time.Second, func() { r.claim(d) })
						}
					}
					return err
				}))
			}
		},
	}}
}
