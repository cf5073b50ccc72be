package scenarios

import (
	"slices"
	"time"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/stage/receiver"
)

// shuffles are the orders of three events, apart from the true one.
var shuffles = [][]int{{0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}}

// everyOrder plays each wrong order of a voucher's last three events, or of two if it has no more.
func everyOrder(l *receiver.Lane, raise func(*receiver.Subject) []*receiver.Delivery) {
	l.Each(len(shuffles), receiver.Spec{}, func(i int, v *receiver.Subject) {
		all := needTwo(l, receiver.Present(append([]*receiver.Delivery{v.Issued}, raise(v)...)...))
		earlier := max(0, len(all)-3)
		l.Deliver(all[:earlier]...)
		var shuffled []*receiver.Delivery
		for _, place := range shuffles[i] {
			if earlier+place < len(all) {
				shuffled = append(shuffled, all[earlier+place])
			}
		}
		l.Deliver(shuffled...)
	})
}

var _ = endpoint(endpointStory{
	name:  "order-to-voided",
	title: "A voucher is suspended, reactivated and voided, and the three events arrive in every order.",
	rules: []string{"order"},
	needs: []engine.EventType{engine.VoucherVoided},
	drive: func(l *receiver.Lane) {
		everyOrder(l, func(v *receiver.Subject) []*receiver.Delivery {
			return []*receiver.Delivery{v.Redeem(), v.Toggle(), v.Toggle(), v.Void()}
		})
	},
})

var _ = endpoint(endpointStory{
	name:  "order-back-and-forth",
	title: "A voucher is suspended and reactivated by turns, or then redeemed, and the last three events arrive in every order.",
	rules: []string{"order"},
	needs: []engine.EventType{engine.VoucherSuspended, engine.VoucherReactivated},
	drive: func(l *receiver.Lane) {
		for _, turns := range []int{3, 4} {
			everyOrder(l, func(v *receiver.Subject) (deliveries []*receiver.Delivery) {
				for range turns {
					deliveries = append(deliveries, v.Toggle())
				}
				return deliveries
			})
		}
		// A redemption is the newest news of the status too.
		everyOrder(l, func(v *receiver.Subject) []*receiver.Delivery {
			return []*receiver.Delivery{v.Suspend(), v.Reactivate(), v.Redeem()}
		})
	},
})

var _ = endpoint(endpointStory{
	name:  "order-redemptions",
	title: "Two redemptions and the change of status after them arrive in every order.",
	rules: []string{"order"},
	needs: []engine.EventType{engine.VoucherRedeemed},
	drive: func(l *receiver.Lane) {
		everyOrder(l, func(v *receiver.Subject) []*receiver.Delivery {
			return []*receiver.Delivery{v.Redeem(), v.Redeem(), v.Follow()}
		})
	},
})

var _ = endpoint(endpointStory{
	name:    "order-ahead-of-issue",
	title:   "Each kind of event arrives ahead of its voucher's voucher.issued.",
	rules:   []string{"order", "accepts", "not-gone"},
	exposes: []string{"retry-after"},
	needs:   []engine.EventType{engine.VoucherIssued},
	drive: func(l *receiver.Lane) {
		if !l.Takes(engine.VoucherRedeemed) && !l.Takes(engine.VoucherSuspended) && !l.Takes(engine.VoucherReactivated) && !l.Takes(engine.VoucherVoided) {
			l.Skip("The endpoint takes no event that follows voucher.issued.")
		}
		early := []func(*receiver.Subject) *receiver.Delivery{(*receiver.Subject).Redeem, (*receiver.Subject).Toggle, (*receiver.Subject).Void}
		l.Each(len(early), receiver.Spec{}, func(i int, v *receiver.Subject) { l.Deliver(early[i](v), v.Issued) })
	},
})

// straggler holds back one event of a voucher's life until the rest have taken effect.
func straggler(l *receiver.Lane, spec receiver.Spec, between func()) {
	lives := []func(*receiver.Subject) []*receiver.Delivery{
		life,
		func(v *receiver.Subject) []*receiver.Delivery {
			return receiver.Present(v.Issued, v.Redeem(), v.Toggle(), v.Toggle())
		},
	}
	const places = 5
	late := make([]*receiver.Delivery, len(lives)*places)
	l.Each(len(late), spec, func(i int, v *receiver.Subject) {
		all, place := lives[i/places](v), i%places
		if place >= len(all)-1 {
			l.Deliver(all...)
			return
		}
		late[i] = all[place]
		l.Deliver(all[:place]...)
		l.AwaitMove(v, func() { l.Offer(all[place+1:]...) })
	})
	if len(receiver.Present(late...)) == 0 {
		l.Skip("The endpoint never gets two events of one voucher.")
	}
	between()
	l.All(late, func(d *receiver.Delivery) { l.Offer(d) })
}

var _ = endpoint(endpointStory{
	name:    "order-late-retry",
	title:   "One event of a voucher's life comes only after all the later ones have taken effect.",
	rules:   []string{"order", "accepts"},
	exposes: []string{"not-gone"},
	drive:   func(l *receiver.Lane) { straggler(l, receiver.Spec{}, l.Idle) },
})

var _ = endpoint(endpointStory{
	name:  "order-hours-apart",
	title: "A voucher's events are seven hours apart, across midnight, and arrive newest first.",
	rules: []string{"order"},
	drive: func(l *receiver.Lane) {
		l.Each(2, receiver.Spec{Age: 44 * time.Hour, Step: 7 * time.Hour}, func(i int, v *receiver.Subject) {
			deliveries := []*receiver.Delivery{v.Issued, v.Redeem(), v.Toggle(), v.Toggle()}
			if i == 1 {
				deliveries = append(deliveries, v.Void())
			}
			if deliveries = receiver.Present(deliveries...); i == 1 {
				needTwo(l, deliveries)
			}
			slices.Reverse(deliveries)
			l.Deliver(deliveries...)
		})
	},
})

var _ = endpoint(endpointStory{
	name:  "order-concurrent",
	title: "Changes of one voucher's status are released at one instant, on several vouchers.",
	rules: []string{"order"},
	drive: func(l *receiver.Lane) {
		l.NeedStatus()
		l.Each(8, receiver.Spec{}, func(i int, v *receiver.Subject) {
			known(l, v)
			deliveries := []*receiver.Delivery{v.Toggle(), v.Toggle(), v.Toggle()}
			if i%2 == 0 || deliveries[0] == nil {
				deliveries = append(deliveries, v.Void())
			}
			if deliveries = needTwo(l, receiver.Present(deliveries...)); i%4 < 2 {
				slices.Reverse(deliveries)
			}
			l.Burst(deliveries...)
		})
	},
})

var _ = endpoint(endpointStory{
	name:  "sub-second",
	title: "Two changes of status are three milliseconds apart, and arrive both ways round.",
	rules: []string{"sub-second"},
	drive: func(l *receiver.Lane) {
		l.NeedStatus()
		l.NeedMilliseconds()
		l.Each(2, receiver.Spec{}, func(i int, v *receiver.Subject) {
			l.Deliver(v.Issued)
			// Both fall in one second, whether a vendor cuts the time or rounds it.
			at := v.Clock().Truncate(time.Second).Add(3*time.Second + 101*time.Millisecond)
			first, second := v.At(at).Toggle(), v.At(at.Add(3*time.Millisecond))
			pair := []*receiver.Delivery{first, nil}
			if l.Takes(engine.VoucherSuspended) && l.Takes(engine.VoucherReactivated) {
				pair[1] = second.Reactivate()
			} else {
				pair[1] = second.Void()
			}
			if pair = needTwo(l, receiver.Present(pair...)); i == 1 {
				slices.Reverse(pair)
			}
			l.Deliver(pair...)
		})
	},
})
