package judge

var _ = define(Rule{
	ID: "endpoint.distinct", Level: Must, Source: Derived,
	Obligation: "Different events all take effect, however alike they look and however they overlap.",
	Cost:       "A real redemption is mistaken for a copy, or overwritten by its neighbour, and never reaches your books.",
	Fixes: []string{
		"Deduplicate on the whole event id alone, not on the voucher, type, amount, reference or time.",
		"Add to a total in one statement, or lock the voucher's row: reading, changing and writing back loses updates.",
	},
}, since(1, distinct))

func distinct(p *play) result {
	return byBooks(p, "endpoint.distinct", func(a *account) bool { return len(a.arrivals) > 0 }, (*account).visible)
}
