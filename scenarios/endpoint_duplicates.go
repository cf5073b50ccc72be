package scenarios

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/stage/receiver"
)

var _ = endpoint(endpointStory{
	name:    "duplicate-sequential",
	title:   "An event of each type takes effect, and then comes ten times more, each on a new connection.",
	rules:   []string{"dedupe", "accepts"},
	exposes: []string{"not-gone"},
	drive: func(l *receiver.Lane) {
		l.All(l.Processed(receiver.Spec{}), func(d *receiver.Delivery) {
			for range 10 {
				l.Deliver(d)
			}
		})
	},
})

var _ = endpoint(endpointStory{
	name:  "duplicate-immediate",
	title: "A copy follows straight on the 2xx, while the first may still be in a queue.",
	rules: []string{"dedupe"},
	drive: func(l *receiver.Lane) {
		l.EachType(func(d *receiver.Delivery) {
			l.Deliver(d)
			l.Deliver(d)
		})
	},
})

var _ = endpoint(endpointStory{
	name:    "duplicate-concurrent",
	title:   "Eight copies of a new event are released at one instant, on separate connections, round after round.",
	rules:   []string{"dedupe", "accepts"},
	exposes: []string{"retry-after"},
	drive: func(l *receiver.Lane) {
		race := func(d *receiver.Delivery) {
			l.Burst(slices.Repeat([]*receiver.Delivery{d}, 8)...)
			l.Finish()
		}
		v := known(l, l.Voucher(receiver.Spec{}))
		for _, d := range append(l.OnePerType(receiver.Spec{}), changes(v, 5)...) {
			race(d)
		}
	},
})

var _ = endpoint(endpointStory{
	name:  "duplicate-interleaved",
	title: "A voucher lives its whole life, and then each of its events comes again, the oldest last.",
	rules: []string{"dedupe"},
	drive: func(l *receiver.Lane) {
		l.Each(2, receiver.Spec{}, func(i int, v *receiver.Subject) {
			deliveries := receiver.Present(append([]*receiver.Delivery{v.Issued}, changes(v, 2)...)...)
			if i == 1 {
				deliveries = receiver.Present(append(deliveries, v.Toggle(), v.Void())...)
			}
			l.Deliver(deliveries...)
			l.Await(v)
			slices.Reverse(deliveries)
			l.Deliver(deliveries...)
		})
	},
})

// Code that parks an early event, or treats a late one apart, often has a duplicate check of its own, or none.
var _ = endpoint(endpointStory{
	name:  "duplicate-out-of-order",
	title: "An event overtakes an older one, and copies come before the older one, at one instant with it, and after it.",
	rules: []string{"dedupe"},
	drive: func(l *receiver.Lane) {
		pairs := []func(*receiver.Subject) (older, newer *receiver.Delivery){
			func(v *receiver.Subject) (_, _ *receiver.Delivery) { return v.Issued, v.Change() },
			func(v *receiver.Subject) (_, _ *receiver.Delivery) { return known(l, v).Change(), v.Change() },
			func(v *receiver.Subject) (_, _ *receiver.Delivery) { return known(l, v).Follow(), v.Follow() },
		}
		repeats := []func(older, newer *receiver.Delivery){
			func(older, newer *receiver.Delivery) { l.Deliver(newer, newer, older) },
			func(older, newer *receiver.Delivery) {
				l.Offer(newer)
				l.Burst(older, older, older, newer)
			},
			func(older, newer *receiver.Delivery) {
				l.Deliver(newer, older)
				l.Await(older.Subject)
				l.Deliver(newer, older)
			},
		}
		var played atomic.Bool
		l.Each(len(pairs)*len(repeats), receiver.Spec{}, func(i int, v *receiver.Subject) {
			older, newer := pairs[i/len(repeats)](v)
			if older == nil || newer == nil {
				l.Deliver(older, newer)
				return
			}
			played.Store(true)
			repeats[i%len(repeats)](older, newer)
		})
		if !played.Load() {
			l.Skip("The endpoint never gets two events of one voucher.")
		}
	},
})

var _ = endpoint(endpointStory{
	name:  "duplicate-signed-later",
	title: "A copy comes in a later second, and so with another timestamp and signature.",
	rules: []string{"dedupe"},
	drive: func(l *receiver.Lane) {
		deliveries := l.Processed(receiver.Spec{})
		l.Sleep(1050 * time.Millisecond)
		l.Deliver(deliveries...)
	},
})

var _ = endpoint(endpointStory{
	name:  "sponsor-redemptions",
	title: "A sponsor's redemptions arrive newest first, at one instant, and more than once.",
	rules: []string{"dedupe", "distinct", "order"},
	needs: []engine.EventType{engine.SponsorRedeemed},
	drive: func(l *receiver.Lane) {
		inTurn, reversed, raced := l.Sponsor(), l.Sponsor(), l.Sponsor()
		first, second := inTurn.Redeem(), inTurn.Redeem()
		l.Deliver(first, second)
		l.Await(inTurn)
		l.Deliver(first)

		older, newer := reversed.Redeem(), reversed.Redeem()
		l.Deliver(newer, older)

		l.Burst(slices.Repeat(changes(raced, 4), 2)...)
	},
})

var _ = endpoint(endpointStory{
	name:  "second-delivery-id",
	title: "One event comes under two delivery ids.",
	rules: []string{"event-id"},
	phase: receiver.Oddities,
	drive: func(l *receiver.Lane) {
		l.All(l.Processed(receiver.Spec{}), func(d *receiver.Delivery) { l.Deliver(d.UnderNewID()) })
	},
})
