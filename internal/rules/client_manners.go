package rules

import (
	"fmt"
	"slices"

	"github.com/xquare/conformance/internal/history"
)

var (
	_ = defineClient("client.backoff", eachAction(backoff))
	_ = defineClient("client.no-hammering", eachAction(noHammering))
	_ = defineClient("client.tolerant", eachAction(tolerant))
)

const (
	// leastPause tells a pause from the time that it takes to make the next request.
	leastPause history.Millis = 20
	// Jitter can make one or two pauses very short, so outside an outage it takes longRun attempts
	// to show that there are none. A hook that has made that many and outlasts patience does not stop.
	longRun = 6
	// endlessRun attempts in a row are too many however they are spread over polls.
	endlessRun = 30
	// hammering is a loop. One retry is not: it may follow a refreshed token.
	hammering = 3
)

// streak is the action's first attempts, for as long as each met the trouble and the client went
// on of its own accord.
func (a *action) streak(trouble func(*history.Call) bool) []placed {
	for i, c := range a.attempts {
		if !trouble(c.Call) {
			return a.attempts[:i]
		}
		if _, retried := a.retry(i); !retried {
			return a.attempts[:i+1]
		}
	}
	return nil
}

// backoff takes pending as an end to the retries that keep someone waiting. How long a queue goes
// on after that is the vendor's choice.
func backoff(a *action, s *showing) {
	run := a.streak(transient)
	if len(run) == 0 || len(run) < longRun && len(a.marked(history.Down)) == 0 {
		return
	}
	first, last := run[0], run[len(run)-1]
	var pauses []history.Millis
	for i := 2; i < len(run); i++ { // The first retry may be immediate.
		pauses = append(pauses, a.waited(run[i-1], run[i]))
	}
	slices.Sort(pauses)
	outlasted := slices.ContainsFunc(a.marked(history.Lifted), func(m placed) bool {
		return m.Subject == a.subject && m.At < a.triggers[0].Until
	})
	span := fmt.Sprintf("It made %d attempts in %s", len(run), secondsText(last.At-first.At))
	switch {
	case len(pauses) > 0 && pauses[len(pauses)/2] < leastPause:
		s.suspicions = append(s.suspicions, a.finding(span+", with no pause between them.", timeColumn, run[2], last))
	case len(run) >= endlessRun || outlasted && len(run) >= longRun:
		s.breaches = append(s.breaches, a.finding(span+", and had not stopped when we ended the outage.", timeColumn, last))
	case !outlasted:
		s.evidence = true
	}
}

func noHammering(a *action, s *showing) {
	run := a.streak(func(c *history.Call) bool { return !c.Lost && needsFixing(c) })
	if len(run) < hammering {
		s.evidence = s.evidence || len(run) > 0
		return
	}
	last := run[len(run)-1]
	got := fmt.Sprintf("Refused with %s, it made %d attempts in %s while nothing was fixed.", troubleText(last.Call), len(run), secondsText(last.At-run[0].At))
	s.suspicions = append(s.suspicions, a.finding(got, answerColumn, run[0], last))
}

func tolerant(a *action, s *showing) {
	i := slices.IndexFunc(a.attempts, func(c placed) bool { return c.Call.Odd && !c.Call.Lost })
	if i < 0 {
		return
	}
	switch word := a.lastWord(a.attempts[i]); {
	case word.Trigger.Outcome == history.Succeeded:
		s.evidence = true
	case word.Trigger.Outcome == history.Failed || word.Trigger.Hung:
		got := fmt.Sprintf("It reported %s; the action should have succeeded.", wordText(word.Trigger))
		s.suspicions = append(s.suspicions, a.finding(got, answerColumn, a.attempts[i], word))
	}
}
