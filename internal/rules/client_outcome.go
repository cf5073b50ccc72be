package rules

import (
	"fmt"
	"slices"

	"github.com/xquare/conformance/internal/history"
)

var _ = defineClient("client.outcome", eachAction(outcome))

func gotSuccess(c *history.Call) bool { return !c.Lost && c.Status/100 == 2 }

// outcome holds the client's word against the ledger and the wire. A failure is truthful for as
// long as no 2xx reached the client, even if the action happened.
func outcome(a *action, s *showing) {
	ledger, audited := a.ledgers[a.subject]
	for _, t := range a.triggers {
		switch {
		case t.Trigger.Outcome == history.Succeeded && !a.happened(t.Until):
			got := "It reported success, but this action had redeemed nothing."
			if audited {
				got += fmt.Sprintf(" In the end the ledger held %d redemption(s) of %s, for %d action(s).", ledger.Redemptions, a.subject, a.siblings())
			}
			s.breaches = append(s.breaches, a.finding(got, answerColumn, t))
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
		killed := slices.ContainsFunc(a.marked(history.Restarted), func(m placed) bool { return c.At <= m.Until && m.At <= t.Until })
		if gotSuccess(c.Call) && c.Until <= t.Until && c.Call.KeyOf == "" && !killed {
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
