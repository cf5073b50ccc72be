package client

import (
	"time"

	"github.com/xquare/conformance/internal/harness/history"
)

// A refused attempt cannot be seen, so the port is closed by the clock: from a trigger until half way
// between the client's first attempt and its third. A client that retries then still has one to make.
// Jitter and a starved machine can each mislead once, so it is done until one outcome has a clear lead.
const (
	enoughArrivals = 3
	enoughLosses   = 4
	// The port stays closed for at least leastMargin past the first attempt, or else nothing could be
	// told, and for at most mostMargin.
	leastMargin = 30 * time.Millisecond
	mostMargin  = 300 * time.Millisecond
)

// RefuseConnections has actions find the API's port closed. The others show how soon the client makes its third attempt.
func (l *Lane) RefuseConnections(paced ...*Action) {
	margin := mostMargin
	for _, a := range paced {
		p := a.progress()
		margin = min(margin, p.lastAt.Sub(p.firstAt)/2)
	}
	if margin < leastMargin {
		l.Skip("The client's retries follow one another too quickly for the port to open between them.")
	}
	l.Reach(Refused)
	for arrivals, losses := 0, 0; arrivals < enoughArrivals && losses < enoughLosses; {
		plain, a := l.Action(), l.Action()
		plain.Run()
		p := plain.progress()
		if plain.advances > 0 {
			l.Skip("The client sends nothing until time is advanced, so its first attempt cannot be timed.")
		}
		startUp, at := p.firstAt.Sub(p.startedAt), l.Run.Now()
		a.holdTime = true
		l.Must(l.Run.Refuse(func() {
			a.trigger(history.Start)
			a.follow(func(p progress) bool { return !p.startedAt.IsZero() && time.Since(p.startedAt) > startUp+margin })
		}))
		l.Record(history.Entry{At: at, Until: l.Run.Now(), Subject: a.subject, Mark: &history.Mark{
			Kind: history.PortClosed, Text: "The API's port was closed, so that each connection was refused.",
		}})
		a.holdTime = false
		if a.follow(func(p progress) bool { return p.attempts > 0 }); a.progress().attempts > 0 {
			a.follow(nil)
			arrivals++
		} else {
			losses++
		}
	}
}

// Twice triggers the action twice at once, and follows it to its end.
func (a *Action) Twice() {
	a.retriggered = true
	a.trigger(history.Start)
	second := a.twin()
	a.follow(nil)
	a.lane.Join(second)
}
