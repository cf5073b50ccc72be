package judge

import "github.com/xquare/conformance/internal/harness/history"

var _ = define(Rule{
	ID: "endpoint.event-id", Level: Should, Source: Ours,
	Obligation: "One event under two delivery ids takes effect once.",
	Cost:       "If your URL is ever registered twice, every event is booked twice.",
	Fixes:      []string{"Deduplicate on the id in the body rather than on X-XQ-Delivery."},
}, since(1, eventID))

func eventID(p *play) result {
	return byCopies(p, "endpoint.event-id", func(a *account, r arrival) bool { return r.Odd == history.SecondID && a.isCopy(r) })
}
