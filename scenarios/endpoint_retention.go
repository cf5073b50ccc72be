package scenarios

import (
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage/receiver"
)

var _ = endpoint(endpointStory{
	name:    "retention-restart",
	title:   "Events take effect, the service is killed and started, and they come again. So do older ones that it never had.",
	rules:   []string{"retention"},
	exposes: []string{"order"},
	phase:   receiver.Restart,
	drive: func(l *receiver.Lane) {
		l.NeedRestart()
		deliveries := l.Processed(receiver.Spec{})
		v := l.Voucher(receiver.Spec{})
		l.Deliver(v.Issued)
		late := []*receiver.Delivery{v.Redeem(), v.Toggle()}
		if newest := v.Follow(); newest != nil {
			l.AwaitMove(v, func() { l.Offer(newest) })
		}
		l.Restart()
		l.Deliver(deliveries...)
		l.Offer(late...)
	},
})

var _ = endpoint(endpointStory{
	name:  "retention-filler",
	title: "Events take effect, thousands of others follow, and the first ones come again.",
	rules: []string{"retention"},
	// Only so many events overflow a queue, or make short ids collide.
	exposes: []string{"no-loss"},
	phase:   receiver.Filler,
	drive: func(l *receiver.Lane) {
		l.NeedFiller()
		deliveries := l.Processed(receiver.Spec{})
		busy := l.Voucher(receiver.FillerSpec)
		first := []*receiver.Delivery{busy.Issued, busy.Change()}
		l.Deliver(first...)
		l.Fill(busy)
		l.Deliver(append(deliveries, first...)...)
	},
})

// lifetimes are the usual ones of a stored id. A copy comes just short of each, and never at 72 hours.
var lifetimes = []time.Duration{time.Hour, 25 * time.Hour, 49 * time.Hour, 72 * time.Hour}

var _ = endpoint(endpointStory{
	name:  "retention-expiry",
	title: "Copies come just under 1, 25, 49 and 72 hours later by the vendor's clock, or its retention hook says when ids expire.",
	rules: []string{"retention"},
	phase: receiver.Clock,
	drive: func(l *receiver.Lane) {
		if l.NeedBooks(); !l.Has("clock") && !l.Has("retention") {
			l.Stop(history.Gap{Reason: "Nothing shows how long ids are kept: give a retention hook, or a clock hook.", Hook: "retention"})
		}
		began := time.Now()
		// A copy may renew an id's life, so each lifetime has events of its own.
		sets := make([][]*receiver.Delivery, len(lifetimes))
		l.Together(len(sets), func(i int) { sets[i] = l.Processed(receiver.Spec{}) })
		if l.Has("retention") {
			l.AskRetention(sets[0]...)
		}
		var gap *history.Gap
		for i, lifetime := range lifetimes {
			if l.Has("clock") {
				var moved bool
				if moved, gap = l.MoveClock(lifetime - 5*time.Minute - time.Since(began)); !moved {
					l.Deliver(sets[i]...)
					break
				}
				if i == len(lifetimes)-1 {
					l.Idle()
				}
			}
			l.Deliver(sets[i]...)
		}
		if l.Settle(); gap != nil && !l.Has("retention") {
			l.Stop(*gap)
		}
	},
})
