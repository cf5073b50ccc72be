package engine

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Hint points out a likely mistake of the vendor's. It is a guess: the mock cannot see intentions.
type Hint struct {
	Rule    string // of the contract
	Message string
	Earlier int // the journal entry that makes it a mistake, or 0
}

const (
	// hintMemory is how long, in real time, a look-alike request is taken for a retry.
	hintMemory = 10 * time.Minute
	// maxSetbacks bounds the memory of hints. Past it they start afresh.
	maxSetbacks = 4096
	// lookBack bounds the search for a retry that overtook its first request.
	lookBack = 256
	// timerSlack allows for a client's timer that fires a little early.
	timerSlack = 50 * time.Millisecond
)

// hints remember only the calls that went badly, so a healthy load pays for no look-up.
type hints struct {
	setbacks map[digest]setback // by request
	given    int
}

// setback is the latest answer to a request, if it invites or forbids a retry.
type setback struct {
	key        digest
	call       *CallRecord
	seq        int
	answered   time.Time
	advancedTo instant
	lost       bool // the client cannot know whether the action happened
}

func (h *hints) give(rule string, earlier int, format string, args ...any) *Hint {
	h.given++
	return &Hint{Rule: rule, Earlier: earlier, Message: fmt.Sprintf(format, args...)}
}

// hintOnCall is called once for each call, just before the journal gets it.
func (s *Space) hintOnCall(x *exchange, c *CallRecord) (hint *Hint) {
	if !x.keyed || c.Disposition == Rejected {
		return nil
	}
	h, hungUp := &s.hints, x.ctx.Err() != nil
	// A call that began before the earlier one was answered is no reaction to that answer.
	if was, ok := h.setbacks[x.own.Request]; ok && was.call.APIKey == c.APIKey && x.began.After(was.answered) {
		delete(h.setbacks, x.own.Request)
		hint = s.hintOnRetry(x, c, was)
	}
	if hint == nil && hungUp && c.Committed {
		hint = s.hintOnOvertaking(x, c)
	}
	lost := hungUp || x.out.Break != "" || c.Status >= http.StatusInternalServerError
	if lost || asksToWait(c) || refusedForGood(c) {
		if h.setbacks == nil || len(h.setbacks) >= maxSetbacks {
			h.setbacks = map[digest]setback{}
		}
		h.setbacks[x.own.Request] = setback{
			key: x.key, seq: s.journal.last + 1, answered: time.Now(), advancedTo: s.advancedTo, lost: lost,
			call: &CallRecord{APIKey: c.APIKey, Key: c.Key, Status: c.Status, Code: c.Code, RetryAfter: c.RetryAfter, Committed: c.Committed},
		}
	}
	return hint
}

func asksToWait(c *CallRecord) bool {
	return c.RetryAfter != "" && (c.Status == http.StatusTooManyRequests || c.Code == InProgress)
}

func refusedForGood(c *CallRecord) bool {
	return c.Code == KeyReused || c.Status >= http.StatusBadRequest && keeps(c.Status, c.Code)
}

const stableKeyAdvice = "Make the key from the action, such as its receipt number, and send it with every attempt."

func (s *Space) hintOnRetry(x *exchange, c *CallRecord, was setback) *Hint {
	waited, sameKey := x.began.Sub(was.answered), was.key == x.key
	switch {
	case waited > hintMemory:
	case !sameKey && (was.lost || was.call.Code == InProgress):
		cost := "The first could have taken effect."
		if was.call.Committed && c.Committed {
			cost = "Both took effect."
		}
		return s.hints.give("client.key-stable", was.seq,
			"This request was sent before under the key %q, whose outcome the client never learned. %s %s", was.call.Key, cost, stableKeyAdvice)
	case was.lost:
	case sameKey && asksToWait(was.call):
		// A test that advances the clock has waited in its own way.
		if asked, ok := ParseRetryAfter(was.call.RetryAfter, false, x.began); ok && waited < asked-timerSlack && was.advancedTo == s.advancedTo {
			return s.hints.give("client.retry-after", was.seq,
				"This retry came %v after a %d with Retry-After: %s. Wait at least that many seconds.", waited.Round(time.Millisecond), was.call.Status, was.call.RetryAfter)
		}
	case refusedForGood(was.call) && c.Code == was.call.Code && c.Status == was.call.Status:
		return s.hints.give("client.no-retry", was.seq,
			"This request was refused with %d before, and was sent again unchanged. That refusal is final: report it, and do not retry.", c.Status)
	}
	return nil
}

// hintOnOvertaking looks for the retry of a client that gave up waiting. Being quicker than the
// call that it repeats, it is in the journal first.
func (s *Space) hintOnOvertaking(x *exchange, c *CallRecord) *Hint {
	j := &s.journal
	for n := j.last; n > max(j.dropped, j.last-lookBack); n-- {
		e := j.at(n)
		if o := e.Call; o != nil && o.Committed && e.RealAt.After(x.began) && !o.Clipped &&
			o.APIKey == c.APIKey && o.Key != c.Key && o.Target == c.Target && bytes.Equal(o.Body, c.Body) {
			return s.hints.give("client.key-stable", n,
				"The client hung up on this request, and sent it again under the key %q. Both took effect. %s", o.Key, stableKeyAdvice)
		}
	}
	return nil
}

// hintOnAttempt judges the newest of a delivery's attempts.
func (s *Space) hintOnAttempt(attempts []Attempt, t Transcript) *Hint {
	a, before := attempts[len(attempts)-1], attempts[:len(attempts)-1]
	if a.Status/100 == 3 {
		return s.hints.give("endpoint.accepts", 0,
			"The endpoint answered with a redirect%s. XQUARE follows none, and does not retry. Register the final URL, and exempt it from login and trailing-slash redirects.",
			redirectTarget(t.AnswerHeader))
	}
	if a.Verdict != Final && a.Verdict != Gone {
		return nil
	}
	if i := slices.IndexFunc(before, func(b Attempt) bool { return b.Verdict == Accepted || b.Mishap == Duplicated }); i >= 0 {
		return s.hints.give("endpoint.accepts", before[i].Entry,
			"The endpoint had accepted this event, and answered its duplicate with %d. XQUARE counts that as a failure. Answer 2xx, and do nothing.", a.Status)
	}
	if i := slices.IndexFunc(before, func(b Attempt) bool { return strings.HasPrefix(b.Error, "timeout") }); i >= 0 {
		return s.hints.give("endpoint.accepts", before[i].Entry,
			"An earlier attempt timed out, so the endpoint may have taken this one for a duplicate. Its %d fails the delivery. Answer a duplicate with 2xx.", a.Status)
	}
	if a.Status == http.StatusUnauthorized || a.Status == http.StatusForbidden {
		return s.hints.give("endpoint.accepts", 0,
			"The endpoint refused a genuine delivery. Check its secret, that it verifies the body's bytes as they came, and that no login or CSRF layer is in front.")
	}
	return nil
}

func redirectTarget(header string) string {
	for line := range strings.Lines(header) {
		if location, ok := strings.CutPrefix(line, "Location: "); ok {
			return fmt.Sprintf(" to %.200q", strings.TrimSpace(location))
		}
	}
	return ""
}
