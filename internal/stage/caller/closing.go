package caller

import (
	"slices"

	"github.com/xquare/conformance/internal/history"
)

// sortOutLookAlikes hands a late attempt back to the earlier of two look-alike actions. Only their
// keys tell them apart, so this has to wait until the later one has shown that it has its own.
func (l *Lane) sortOutLookAlikes() {
	h := l.History()
	for _, a := range l.actions {
		ownKey := func(e history.Entry) bool {
			return e.Call != nil && e.Call.ActionID == a.id && e.Call.Key != "" && e.Call.KeyOf == ""
		}
		if a.like == nil || !slices.ContainsFunc(h, ownKey) {
			continue
		}
		for i, e := range h {
			if e.Call != nil && e.Call.ActionID == a.id && a.looksLike(e.Call.KeyOf) {
				call := *e.Call
				call.ActionID, call.KeyOf = call.KeyOf, ""
				l.Amend(i, func(e *history.Entry) { e.Call = &call })
			}
		}
	}
}

func (a *Action) looksLike(id string) bool {
	return a.like != nil && (a.like.id == id || a.like.looksLike(id))
}

// withoutIdlePolls keeps, of the polls between two other steps of an action, the first and the last.
func withoutIdlePolls(h history.History) history.History {
	idle := map[string][]int{} // by action: its latest polls that said pending
	dropped := map[int]bool{}
	for i, e := range h {
		switch {
		case e.Call != nil:
			delete(idle, e.Call.ActionID)
		case e.Trigger == nil:
		case e.Trigger.Reason != history.Poll || e.Trigger.Outcome != history.Pending:
			delete(idle, e.Trigger.ActionID)
		default:
			polls := append(idle[e.Trigger.ActionID], i)
			if idle[e.Trigger.ActionID] = polls; len(polls) > 2 {
				dropped[polls[len(polls)-2]] = true
			}
		}
	}
	var kept history.History
	for i, e := range h {
		if !dropped[i] {
			kept = append(kept, e)
		}
	}
	return kept
}

// audit records the ledger's truth about each voucher or sponsor.
func (l *Lane) audit() {
	seen := map[string]bool{}
	for _, a := range l.actions {
		if seen[a.subject] {
			continue
		}
		seen[a.subject] = true
		var ledger history.Ledger
		for _, r := range l.Stage.Space.RedemptionsOf(a.subject) {
			ledger.Redemptions++
			ledger.Redeemed += r.Amount
		}
		l.Record(history.Entry{Subject: a.subject, Ledger: &ledger})
	}
}
