package judge

import (
	"fmt"
	"slices"

	"github.com/xquare/conformance/internal/harness/history"
)

var _ = define(Rule{
	ID: "client.retries", Level: Must, Source: Published,
	Obligation: "Network errors, timeouts, 429 and every 5xx are tried again. The suite never demands more than two retries in a row.",
	Cost:       "A moment's trouble fails a sale, and if only the answer was lost the voucher is spent as well.",
	Fixes: []string{
		"Make at least three attempts under the same key on any network error, timeout, 429 or status from 500 to 599. Most libraries leave POST out until told otherwise.",
		"Read the body inside the retry loop, and give each attempt a timeout of its own.",
		"Decide by the status before you parse the body: a gateway's error is not JSON.",
	},
}, since(1, eachAction(retries)), since(2, retriesRefused))

const (
	// attemptsOwed is the first attempt and the two retries in a row that we may demand.
	attemptsOwed = 3
	// longestWaitOwed is the longest Retry-After, in seconds, that a client has to sit out. Asked for
	// more, it may give up instead: someone is waiting at the till.
	longestWaitOwed = 2
)

func retries(a *action, s *result) {
	triesAgain(a, s, func(c *history.Call) bool { return transient(c) && !inProgress(c) })
}

// triesAgain demands a retry of each attempt that met trouble, unless the client learned the result otherwise.
func triesAgain(a *action, s *result, trouble func(*history.Call) bool) {
	if a.odd() {
		return
	}
	for i, c := range a.attempts {
		if !trouble(c.Call) {
			continue
		}
		if _, retried := a.retry(i); retried || a.foundOut(c) {
			s.evidence = true
			continue
		}
		word := a.lastWord(c)
		// Of two attempts in flight at once, the earlier may have brought the answer.
		answered := slices.ContainsFunc(a.attempts[:i], func(c placed) bool { return gotSuccess(c.Call) })
		if i+1 >= attemptsOwed || c.Call.RetryAfter > longestWaitOwed || answered || !isFinal(word) || a.retriggered(c, word) {
			continue
		}
		got := fmt.Sprintf("After %s to %s it reported %s; it had to try again.", troubleText(c.Call), a.nameOf(c), wordText(word.Trigger))
		f := a.finding(got, answerColumn, c, word)
		if c.Call.Cut {
			f.Fix = "Read the whole body inside the retry loop, and treat one that breaks off or stalls as a network error."
		}
		s.suspicions = append(s.suspicions, f)
	}
}

// refusedLosses is how many actions must fail at a closed port. The attempts that it refuses cannot be
// seen, and with jitter a client may now and then have made all three before it opens again.
const refusedLosses = 4

func retriesRefused(p *play) (r result) {
	var lost []Finding
	for _, a := range p.actions {
		word := a.triggers[len(a.triggers)-1]
		closed := slices.IndexFunc(p.marked(history.PortClosed), func(m placed) bool { return m.Subject == a.subject })
		if closed >= 0 && len(a.attempts) == 0 && isFinal(word) {
			f := a.finding(fmt.Sprintf("It reported %s, and no request came once the port was open again; it had to try again.", wordText(word.Trigger)), answerColumn, word)
			f.Sent += " Its connection was refused: we had closed the API's port, for less time than the client takes over two retries."
			f.Fix = "Retry a refused connection like a reset or a timeout. It is what a restart of the API, or of a proxy, looks like."
			lost = append(lost, f)
		}
	}
	if len(lost) >= refusedLosses {
		r.suspicions = lost[:1]
	}
	return r
}
