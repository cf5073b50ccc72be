package rules

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/history"
)

var (
	_ = define("endpoint.dedupe", dedupe)
	_ = define("endpoint.distinct", distinct)
	_ = define("endpoint.order", order)
	_ = define("endpoint.retention", retention)
	_ = define("endpoint.no-loss", noLoss)
	_ = define("endpoint.sub-second", subSecond)
	_ = define("endpoint.event-id", eventID)
	_ = define("endpoint.own-call", ownCall)
	_ = define("endpoint.signature", signature)
)

// byCopies judges a rule that is about the copies which pass the test.
func byCopies(h history.History, rule string, test func(*account, arrival) bool) reading {
	// A copy counts once the vendor has answered it. In a burst, any answer to it is a fair one.
	seen := func(a *account, r arrival) bool {
		return test(a, r) && (r.Accepted() || r.Burst != 0 && a.any(func(other arrival) bool {
			return other.Burst == r.Burst && other.event == r.event && other.Status != 0 && other.Status != http.StatusTooManyRequests
		}))
	}
	return byBooks(h, rule,
		func(a *account) bool { return a.any(func(r arrival) bool { return seen(a, r) }) },
		func(a *account) bool { return a.any(func(r arrival) bool { return seen(a, r) && a.telling(r) }) })
}

func dedupe(h history.History) reading { return byCopies(h, "endpoint.dedupe", (*account).isCopy) }

func eventID(h history.History) reading {
	return byCopies(h, "endpoint.event-id", func(a *account, r arrival) bool { return r.Odd == history.SecondID && a.isCopy(r) })
}

func distinct(h history.History) reading {
	return byBooks(h, "endpoint.distinct", func(a *account) bool { return len(a.arrivals) > 0 }, (*account).visible)
}

func order(h history.History) reading {
	return byBooks(h, "endpoint.order", func(a *account) bool { return a.overtaken() || a.raced() }, (*account).visible)
}

func subSecond(h history.History) reading {
	return byBooks(h, "endpoint.sub-second", (*account).crowded, (*account).visible)
}

func ownCall(h history.History) reading {
	return byBooks(h, "endpoint.own-call", (*account).own, (*account).visible)
}

func signature(h history.History) reading {
	answered := func(r arrival) bool {
		return r.Odd == history.Forged && r.Status != 0 && r.Status != http.StatusTooManyRequests
	}
	return byBooks(h, "endpoint.signature", func(a *account) bool { return a.any(answered) }, (*account).visible)
}

// kept is how long an id must be remembered, less an allowance for two clocks that disagree.
const kept = 72*time.Hour - 2*time.Minute

func retention(h history.History) reading {
	r := byCopies(h, "endpoint.retention", (*account).isLateCopy)
	for i, e := range h {
		if e.Mark == nil || e.Mark.Kind != history.Expires && e.Mark.Kind != history.NeverExpires {
			continue
		}
		if life := time.Duration(e.Mark.Seconds) * time.Second; e.Mark.Kind == history.Expires && life < kept {
			r.findings = append(r.findings, Finding{
				Sent:    "We delivered an event and asked the retention hook when its id expires.",
				Got:     fmt.Sprintf("It expires %s after the event arrived; 72h are needed.", span(life)),
				Fix:     fixExpiry,
				Entries: []int{i},
			})
		}
		// An id that will be kept is worth something only if a copy is seen to be ignored.
		r.evidence = r.evidence || dedupe(h).evidence
		if !r.evidence {
			r.gap = dedupe(h).gap
		}
	}
	return r
}

func noLoss(h history.History) reading {
	outage := h.Marked(history.OutageOn)
	r := byBooks(h, "endpoint.no-loss",
		func(a *account) bool { return a.troubled() || a.old() },
		func(a *account) bool {
			killed := a.any(func(r arrival) bool { return r.Trouble == history.InKill })
			return a.visible() && (!outage || a.outageHeld()) && (!killed || a.livedThrough(history.Restarted))
		})
	all := accounts(h)
	if r.gap.NotApplicable && slices.ContainsFunc(all, (*account).visible) {
		r.gap = history.Gap{Reason: "The service was never seen to go down.", Hook: "restart"}
		if outage {
			r.gap = history.Gap{Reason: "The outage broke nothing: every effect showed while it was on.", Hook: "outage"}
		}
	}
	for _, a := range all {
		for _, got := range a.arrivals {
			inOutage := got.Trouble == history.InOutage && !got.Accepted() && !got.Retryable()
			if inOutage || got.Last && a.troubled() {
				f := a.refusal(got)
				f.Cost, f.Fix = "", fixTrouble
				r.findings = append(r.findings, f)
			}
		}
	}
	return r
}
