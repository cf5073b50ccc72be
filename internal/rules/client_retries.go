package rules

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/xquare/conformance/internal/history"
)

var (
	_ = defineClient("client.retries", eachAction(retries))
	_ = defineClient("client.in-progress", eachAction(retriesInProgress))
	_ = defineClient("client.retry-after", eachAction(waitsOutRetryAfter))
	_ = defineClient("client.no-retry", eachAction(noRetry))
)

const (
	// attemptsOwed is the first attempt and the two retries in a row that we may demand.
	attemptsOwed = 3
	// longestWaitOwed is the longest Retry-After, in seconds, that a client has to sit out. Asked for
	// more, it may give up instead: someone is waiting at the till.
	longestWaitOwed = 2
	// waitTolerance covers timers that fire a little early. A wait is measured from just before the
	// answer was written, so load only makes it look longer.
	waitTolerance history.Millis = 50
)

func retries(a *action, s *showing) {
	triesAgain(a, s, func(c *history.Call) bool { return transient(c) && !inProgress(c) })
}

func retriesInProgress(a *action, s *showing) {
	triesAgain(a, s, inProgress)
	for i, c := range a.attempts {
		if next, ok := a.retry(i); ok && inProgress(c.Call) && next.Call.Key != "" && next.Call.Key != c.Call.Key {
			got := "It followed the in-progress 409 with a new key, while the request under the old one could still succeed."
			s.breaches = append(s.breaches, a.finding(got, keyColumn, c, next))
			return
		}
	}
}

// triesAgain demands a retry of each attempt that met trouble, unless the client learned the result otherwise.
func triesAgain(a *action, s *showing, trouble func(*history.Call) bool) {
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

func waitsOutRetryAfter(a *action, s *showing) {
	// After a restart, the operator's repeat and the client's own recovery may both be at work.
	if len(a.marked(history.Restarted)) > 0 {
		return
	}
	for i, c := range a.attempts {
		asked := history.Millis(c.Call.RetryAfter * 1000)
		if asked == 0 || c.Call.Lost || c.Call.Odd || c.Call.Status != http.StatusTooManyRequests && !inProgress(c.Call) {
			continue
		}
		next, retried := a.retry(i)
		switch {
		case !retried:
			s.evidence = s.evidence || a.foundOut(c) || c.Call.RetryAfter > longestWaitOwed && isFinal(a.lastWord(c))
		case next.At < c.Until: // It was on its way before the answer.
		case a.waited(c, next) < asked-waitTolerance:
			got := fmt.Sprintf("Told to wait %d s by the %d, it sent %s after %s.", c.Call.RetryAfter, c.Call.Status, a.nameOf(next), secondsText(a.waited(c, next)))
			s.suspicions = append(s.suspicions, a.finding(got, timeColumn, c, next))
			return
		case a.alone || !a.heldBack(c, next):
			s.evidence = true
		default:
			s.lack = "The first poll came only after Retry-After had passed, so the client had no chance to be early."
		}
	}
}

// heldBack reports whether the wait may have been ours: the retry came with the very first poll,
// which a busy harness was late to make.
func (a *action) heldBack(answered, next placed) bool {
	i := slices.IndexFunc(a.triggers, func(t placed) bool { return t.index > answered.index })
	return i >= 0 && a.triggers[i].index < next.index && next.At <= a.triggers[i].Until
}

func noRetry(a *action, s *showing) {
	for i, c := range a.attempts {
		final := slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}, c.Call.Status)
		if c.Call.Lost || !closesKey(c.Call) || !final && !keyReused(c.Call) {
			continue
		}
		for _, next := range a.attempts[i+1:] {
			unchanged := next.Call.Content == c.Call.Content && (next.Call.Key == c.Call.Key || !keyReused(c.Call))
			if unchanged && next.At >= c.Until && !a.retriggered(c, next) {
				got := fmt.Sprintf("Refused with %s, it sent the same request as %s; it had to stop.", troubleText(c.Call), a.nameOf(next))
				f := a.finding(got, answerColumn, c, next)
				if keyReused(c.Call) {
					f.Fix = "Tell the two 409s apart by their code: only idempotency_request_in_progress is worth a retry."
				}
				s.suspicions = append(s.suspicions, f)
				return
			}
		}
		s.evidence = s.evidence || isFinal(a.lastWord(c))
	}
}
