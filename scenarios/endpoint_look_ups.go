package scenarios

import (
	"net/http"
	"time"

	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/endpoint"
	"github.com/xquare/conformance/internal/xquare/engine"
)

var _ = addEndpoint(endpointStory{
	name:     "look-up-fails",
	title:    "Each look-up that an event causes gets a 500, a gateway's page, a 429, a broken connection, or no answer.",
	suite:    2,
	rules:    []string{"no-loss"},
	optional: true,
	phase:    endpoint.LookUps,
	story: func(l *endpoint.Lane) {
		l.FailLookUps(l.LookUps(), drive.Status(http.StatusInternalServerError), drive.Page(http.StatusBadGateway), drive.RateLimit(1),
			drive.LostRequest(drive.Reset), drive.LostAnswer(drive.Cut), drive.LostRequest(drive.Withhold))
	},
})

var _ = addEndpoint(endpointStory{
	name:     "look-up-overtaken",
	title:    "The answer to a look-up is held back while a newer event of the voucher arrives and is handled.",
	suite:    2,
	rules:    []string{"order"},
	optional: true,
	phase:    endpoint.LookUps,
	story:    func(l *endpoint.Lane) { l.Overtake(l.LookUps()) },
})

var _ = addEndpoint(endpointStory{
	name:     "look-up-long-list",
	title:    "A voucher has more redemptions than one answer of the API lists.",
	suite:    2,
	rules:    []string{"distinct"},
	exposes:  []string{"no-loss"},
	events:   []engine.EventType{engine.VoucherRedeemed},
	optional: true,
	phase:    endpoint.LookUps,
	story: func(l *endpoint.Lane) {
		l.LookUps()
		const listed, more = 100, 4
		const about = "a voucher with more redemptions than the API lists"
		spec := endpoint.Spec{Age: 4 * listed * time.Second, Step: time.Second}
		// One voucher's events come as they happen. The other's have all happened before the first comes.
		asTheyHappen, late := l.Voucher(spec), l.Voucher(spec)
		l.Deliver(asTheyHappen.Issued)
		l.Pile(asTheyHappen, listed+more)
		l.Deliver(asTheyHappen.Change().Bearing(about))
		backlog := append([]*endpoint.Delivery{late.Issued}, changes(late, listed+more)...)
		backlog[len(backlog)-1].Bearing(about)
		l.Deliver(backlog...)
	},
})
