package scenarios

import (
	"slices"

	"github.com/xquare/conformance/internal/stage/receiver"
)

var _ = endpoint(endpointStory{
	name:  "loss-hang-up",
	title: "The connection closes while an event is being worked on, at various stages, and the retry follows.",
	rules: []string{"no-loss"},
	drive: func(l *receiver.Lane) {
		shares := []float64{0, 0.1, 0.3, 0.5, 0.7, 0.9}
		l.Each(len(shares), receiver.Spec{}, func(i int, v *receiver.Subject) {
			events := receiver.Present(v.Issued, v.Change())
			last := len(events) - 1
			l.Deliver(events[:last]...)
			l.HangUp(events[last], shares[i])
		})
	},
})

var _ = endpoint(endpointStory{
	name:    "loss-outage",
	title:   "Events of each type come while the vendor's writes fail, and are retried only as its answers ask.",
	rules:   []string{"no-loss"},
	exposes: []string{"dedupe", "not-gone", "retry-after"},
	phase:   receiver.Outage,
	drive: func(l *receiver.Lane) {
		l.NeedOutage()
		once, again := l.OnePerType(receiver.Spec{}), l.OnePerType(receiver.Spec{})
		l.Outage(func() {
			l.Together(len(once), func(i int) {
				l.Offer(once[i])
				l.Insist(again[i])
			})
		})
	},
})

var _ = endpoint(endpointStory{
	name:  "loss-outage-copies",
	title: "Copies of an event overlap while the vendor's writes fail. A 2xx to any of them ends the delivery.",
	rules: []string{"no-loss"},
	phase: receiver.Outage,
	drive: func(l *receiver.Lane) {
		l.NeedOutage()
		deliveries := l.OnePerType(receiver.Spec{})
		l.Outage(func() {
			l.All(deliveries, func(d *receiver.Delivery) { l.Burst(d, d, d) })
		})
	},
})

var _ = endpoint(endpointStory{
	name:    "loss-kill",
	title:   "The service is killed on receipt of a 2xx, with other requests under way and an early event waiting. Most of what had its 2xx is never sent again.",
	rules:   []string{"no-loss"},
	exposes: []string{"dedupe", "retention"},
	phase:   receiver.Restart,
	drive: func(l *receiver.Lane) {
		l.NeedRestart()
		// A kill may miss a narrow window, so there are three.
		for range 3 {
			vouchers := make([]*receiver.Subject, 8)
			l.Each(len(vouchers), receiver.KillSpec, func(i int, v *receiver.Subject) { vouchers[i] = v })
			early := l.Voucher(receiver.Spec{})
			l.OfferAtRisk(early.Change())
			sent := l.KillUnderLoad(vouchers)
			l.Offer(early.Issued)
			l.Finish()
			// A copy would hide a loss, so only two vouchers play the case that the kill took their 2xx with it.
			l.Deliver(slices.Concat(sent[1], sent[4])...)
		}
	},
})
