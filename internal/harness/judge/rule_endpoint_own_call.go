package judge

var _ = define(Rule{
	ID: "endpoint.own-call", Level: Should, Source: Ours,
	Obligation: "The answer to its own call and the matching event are booked once.",
	Cost:       "Each redemption that you make yourself is counted twice.",
	Fixes:      []string{"Book redemptions under a unique constraint on the redemption's id, from both the answer and the event."},
}, since(1, ownCall))

func ownCall(p *play) result {
	return byBooks(p, "endpoint.own-call", (*account).own, (*account).visible)
}
