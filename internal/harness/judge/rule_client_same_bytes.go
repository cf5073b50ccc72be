package judge

import (
	"fmt"

	"github.com/xquare/conformance/internal/harness/history"
)

var _ = define(Rule{
	ID: "client.same-bytes", Level: Should, Source: Ours,
	Obligation: "Attempts are byte-identical, since \"the same body\" may mean bytes.",
	Cost:       "If XQUARE compares bytes, a retry with its fields in another order gets idempotency_key_reused.",
	Fixes:      []string{"Serialise the body once and resend those bytes, or serialise with sorted keys."},
}, since(1, eachAction(sameBytes)))

func sameBytes(a *action, s *result) {
	first, later, changed := a.firstChange(func(x, y *history.Call) bool { return x.Content == y.Content && x.Bytes != y.Bytes })
	if !changed {
		s.evidence = s.evidence || a.repeated()
		return
	}
	got := fmt.Sprintf("It sent %s with the content of %s, but in other bytes.", a.nameOf(later), a.nameOf(first))
	s.findings = append(s.findings, a.finding(got, bodyColumn, first, later))
}
