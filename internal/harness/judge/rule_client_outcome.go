package judge

import (
	"fmt"
	"slices"

	"github.com/xquare/conformance/internal/harness/history"
)

var _ = define(Rule{
	ID: "client.outcome", Level: Must, Source: Derived,
	Obligation: "The client reports success only if the action happened, and does report success when it got a 2xx, replayed or not.",
	Cost:       "Goods leave without payment, or a customer is charged and turned away.",
	Fixes: []string{
		"Report success for a 2xx and for nothing else. A 409, a queued job and the last of your retries are not success.",
		"Treat an answer with Idempotent-Replayed: true like the first one.",
	},
}, since(1, eachAction(outcome)))

// outcome holds the client's word against the ledger and the wire. A failure is truthful for as
// long as no 2xx reached the client, even if the action happened.
func outcome(a *action, s *result) {
	ledger, audited := a.ledgers[a.subject]
	for _, t := range a.triggers {
		switch {
		case t.Trigger.Outcome == history.Succeeded && !a.happened(t.Until):
			got := "It reported success, but no request of this action had changed the ledger."
			if audited && t.Trigger.Hook == "" {
				got += fmt.Sprintf(" In the end the ledger held %d redemption(s) of %s, for %d action(s).", ledger.Redemptions, a.subject, a.siblings())
			}
			s.findings = append(s.findings, a.finding(got, answerColumn, t))
			return
		case t.Trigger.Outcome == history.Failed || t.Trigger.Hung:
			if c, told := a.toldOfSuccess(t); told && !a.odd() {
				got := fmt.Sprintf("It got %s to %s, and reported %s; it had to report success.", answerText(c.Call), a.nameOf(c), wordText(t.Trigger))
				f := a.finding(got, answerColumn, c, t)
				f.Fix = "Report success for any 2xx, with or without Idempotent-Replayed, and for a repeat of an action that has succeeded."
				if t.Trigger.Hung {
					f.Fix = "Make the hook end once the action has: close its timers and connections, or exit explicitly."
				}
				s.suspicions = append(s.suspicions, f)
				return
			}
		}
	}
	s.evidence = s.evidence || audited && len(a.attempts) > 0 && slices.ContainsFunc(a.triggers, isFinal)
}

// toldOfSuccess finds a 2xx that reached the client before a call of the hook ended. One that went
// to a process which was then killed may have died with it.
func (a *action) toldOfSuccess(t placed) (placed, bool) {
	for _, c := range a.attempts {
		if gotSuccess(c.Call) && c.Until <= t.Until && c.Call.KeyOf == "" && !a.broken(c.At, t.Until) {
			return c, true
		}
	}
	return placed{}, false
}

// siblings counts the actions on this one's voucher or sponsor, itself included.
func (a *action) siblings() (n int) {
	for _, other := range a.actions {
		if other.subject == a.subject {
			n++
		}
	}
	return n
}
