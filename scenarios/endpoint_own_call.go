package scenarios

import (
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/stage/receiver"
)

var _ = endpoint(endpointStory{
	name:  "own-call",
	title: "The vendor's client redeems a voucher, and the event of that redemption comes before the answer, or after it.",
	rules: []string{"own-call"},
	needs: []engine.EventType{engine.VoucherRedeemed},
	phase: receiver.Oddities,
	drive: func(l *receiver.Lane) {
		l.NeedClient()
		for _, eventFirst := range []bool{true, false} {
			l.OwnCall(known(l, l.SharedVoucher()), eventFirst)
		}
	},
})
