package rules

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/history"
)

var (
	_ = define("endpoint.accepts", accepts)
	_ = define("endpoint.not-gone", notGone)
	_ = define("endpoint.tolerant", endpointTolerant)
	_ = define("endpoint.fast", fast)
	_ = define("endpoint.retry-after", endpointRetryAfter)
)

// byAnswers judges each attempt that a rule applies to. The first breach of an account speaks for the rest.
func byAnswers(h history.History, applies, breach func(*account, arrival) bool, word func(*account, arrival) Finding) reading {
	var r reading
	for _, a := range accounts(h) {
		for _, got := range a.arrivals {
			if !applies(a, got) {
				continue
			}
			if breach(a, got) {
				r.findings = append(r.findings, word(a, got))
				break
			}
			r.evidence = r.evidence || got.Status != 0
		}
	}
	return r
}

func genuine(_ *account, r arrival) bool { return r.Odd == "" }

// refused reports an attempt that ended its delivery without a 2xx.
func refused(_ *account, r arrival) bool { return !r.Accepted() && (r.Last || !r.Retryable()) }

func accepts(h history.History) reading {
	// A wrong answer during an outage is endpoint.no-loss's to report.
	r := byAnswers(h, func(a *account, r arrival) bool { return genuine(a, r) && r.Trouble != history.InOutage }, refused, (*account).refusal)
	r.evidence = slices.ContainsFunc(h, func(e history.Entry) bool { return e.Attempt != nil && e.Attempt.Accepted() })
	return r
}

func notGone(h history.History) reading {
	return byAnswers(h, genuine, func(_ *account, r arrival) bool { return r.Status == http.StatusGone },
		func(a *account, r arrival) Finding {
			f := a.refusal(r)
			f.Got, f.Fix = "It answered 410, which tells XQUARE that the endpoint itself is gone.", ""
			return f
		})
}

func endpointTolerant(h history.History) reading {
	wire := byAnswers(h, func(_ *account, r arrival) bool { return r.Odd == history.Unusual }, refused,
		func(a *account, r arrival) Finding {
			f := a.refusal(r)
			f.Fix = fixUnusual
			return f
		})
	// The books must not be wrong, but the rule asks for acceptance, and the wire shows that.
	never := func(*account) bool { return false }
	wire.findings = append(wire.findings, byBooks(h, "endpoint.tolerant", never, never).findings...)
	return wire
}

const promptly = 5 * time.Second

func fast(h history.History) reading {
	took := func(r arrival) time.Duration { return (h[r.index].Until - h[r.index].At).Duration() }
	return byAnswers(h,
		func(a *account, r arrival) bool { return genuine(a, r) && r.Alone && r.Trouble == "" },
		func(_ *account, r arrival) bool { return took(r) > promptly },
		func(a *account, r arrival) Finding {
			return Finding{
				Sent:    "With nothing else in flight, we sent " + a.describe(r) + ".",
				Got:     fmt.Sprintf("After %s: %s.", span(took(r)), answerOf(r.Attempt)),
				Entries: []int{r.index},
			}
		})
}

var wholeSeconds = regexp.MustCompile(`^[0-9]+$`)

func endpointRetryAfter(h history.History) reading {
	r := byAnswers(h,
		func(_ *account, r arrival) bool { return r.RetryAfter != "" && r.Retryable() },
		func(_ *account, r arrival) bool { return !wholeSeconds.MatchString(r.RetryAfter) },
		func(a *account, r arrival) Finding {
			return Finding{
				Sent:    "We sent " + a.describe(r) + ".",
				Got:     fmt.Sprintf("It answered %d with Retry-After %q.", r.Status, r.RetryAfter),
				Entries: []int{r.index},
			}
		})
	if accepts(h).evidence {
		r.gap = history.Gap{Reason: "The endpoint sent no Retry-After.", NotApplicable: true}
	}
	return r
}
