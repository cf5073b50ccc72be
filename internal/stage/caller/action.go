package caller

import (
	"context"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
)

const (
	// againAfter is the least time from an action's first attempt to its repeat, so that a key or a
	// body made from the clock's seconds differs.
	againAfter = 1100 * time.Millisecond
	// enduring is how long a fault lasts for a client that is pending, or that waits on a refusal.
	enduring = 3 * time.Second
	// enduringAdvances is the same for a client whose time can be advanced.
	enduringAdvances = 8
	// enoughRefusals shows a loop.
	enoughRefusals = 3
)

// Action is one business action of the vendor: to redeem an amount once.
type Action struct {
	lane        *Lane
	id, subject string
	amount      int64
	like        *Action // the earlier action that nothing on the wire tells it from

	lifted chan struct{}
	lift   sync.Once

	// For the story's goroutine alone.
	step     int // of advanceSteps
	advances int
	holdTime bool // no advance once it has made an attempt

	// Guarded by lane.mu.
	state      progress
	faults     []Fault
	held       *heldRequest
	stopHook   context.CancelCauseFunc
	underway   func()
	abandon    func() // ends the wait of an attempt that is being left unanswered
	killed     bool
	refusedKey *string  // the first that a final fault refused
	refusals   []string // the content of each attempt refused for good since the last trigger
}

// progress is how far an action has got.
type progress struct {
	triggered  bool
	calling    bool
	calledAt   time.Time // zero while the hook waits for its turn
	returnedAt time.Time
	outcome    string
	result     hooks.Result
	crash      error // why the hook's last call gave no proper answer

	attempts, handled, open int // those that arrived, were dealt with, and are not yet answered
	firstAt, answeredAt     time.Time
	notBefore               time.Time // the end of the last Retry-After
	metInProgress           bool

	// Either of these ends the story.
	gap    *history.Gap
	broken error
}

func (a *Action) progress() progress {
	a.lane.mu.Lock()
	defer a.lane.mu.Unlock()
	return a.state
}

func (a *Action) update(change func(*progress)) {
	a.lane.mu.Lock()
	defer a.lane.mu.Unlock()
	change(&a.state)
}

// String is the action's id.
func (a *Action) String() string { return a.id }

// LookAlike makes another action with the same voucher or sponsor and the same amount. Run it only
// once this one is over.
func (a *Action) LookAlike(faults ...Fault) *Action {
	b := a.lane.add(a.subject, a.amount, faults)
	b.like = a
	return b
}

// SameAmount makes another action with the same amount, on a fresh voucher or sponsor.
func (a *Action) SameAmount(faults ...Fault) *Action {
	return a.lane.add(a.lane.subject(funds), a.amount, faults)
}

// SameSubject makes another action on the same voucher or sponsor, with an amount that tells their
// requests apart. For a client that chooses its own amounts it takes a fresh one.
func (a *Action) SameSubject(faults ...Fault) *Action {
	if a.lane.side.ownAmounts.Load() {
		return a.SameAmount(faults...)
	}
	return a.lane.add(a.subject, a.amount+100, faults)
}

// Run triggers the action and follows it until the client reports success or failure.
func (a *Action) Run() *Action { return a.begin(nil) }

// RunUntil triggers the action and returns once that many attempts have met their faults, or the
// client has left the rest for later.
func (a *Action) RunUntil(attempts int) *Action {
	return a.begin(func(p progress) bool { return p.handled >= attempts || p.handled > 0 && p.outcome == history.Pending })
}

// Endure triggers the action and leaves its lasting fault on until the client gives up. One that
// does not is left to Finish or Again: after patience if it blocks, and sooner if it is pending.
func (a *Action) Endure() *Action {
	side := a.lane.side
	return a.begin(func(p progress) bool {
		switch {
		case p.handled == 0:
			return false
		case a.isLifted() || time.Since(p.firstAt) > side.config.Patience && p.outcome != history.Pending:
			return true
		case p.outcome != history.Pending:
			return false
		case a.lane.gentle:
			return true
		case side.canAdvance():
			return a.advances >= enduringAdvances || a.step == len(advanceSteps)
		}
		// A backoff that grows for longer than this could put the next attempt beyond patience.
		return time.Since(p.firstAt) > min(enduring, side.config.Patience/8)
	})
}

// Stall triggers an action that is refused until something is fixed, and watches in real time
// whether the client stops.
func (a *Action) Stall() *Action {
	a.holdTime = true
	defer func() { a.holdTime = false }()
	return a.begin(func(p progress) bool {
		return p.handled >= enoughRefusals || p.handled > 0 && time.Since(p.firstAt) > enduring
	})
}

// Finish lifts what faults remain, and follows the action to its end.
func (a *Action) Finish() *Action {
	a.liftFaults()
	a.follow(nil)
	return a
}

// Again lifts what faults remain, and has an operator repeat the action, whatever came of it.
func (a *Action) Again() *Action {
	if a.progress().calling {
		a.liftFaults()
		a.follow(func(p progress) bool { return !p.calling })
	}
	a.lane.Sleep(time.Until(a.progress().firstAt.Add(againAfter)))
	a.liftFaults()
	a.trigger(history.Again)
	a.follow(nil)
	return a
}

// MetInProgress reports whether an attempt was told that its key was in progress.
func (a *Action) MetInProgress() bool { return a.progress().metInProgress }

// begin triggers the action. A client that fails it without a request may have a circuit breaker
// open, from faults that other actions met, so it is asked again for as long as patience lasts.
func (a *Action) begin(enough func(progress) bool) *Action {
	a.trigger(history.Start)
	for pause := time.Second; ; pause *= 2 {
		a.follow(enough)
		p := a.progress()
		if p.attempts > 0 {
			return a
		}
		if p.crash != nil {
			a.lane.Stop(history.Gap{Reason: "The redeem hook gave no outcome, and sent no redemption. Its service may have died."})
		}
		if p.outcome != history.Failed || pause > a.lane.side.config.Patience {
			a.lane.Stop(history.Gap{Reason: "The client reported an outcome without having sent the redemption."})
		}
		a.lane.Sleep(pause)
		a.trigger(history.Again)
	}
}

func (a *Action) liftFaults() {
	a.step = 0
	a.endFaults()
}

// endFaults is safe on any goroutine.
func (a *Action) endFaults() {
	a.lift.Do(func() {
		a.lane.mu.Lock()
		remaining := a.faults
		if len(remaining) > 0 && !remaining[0].final {
			a.faults = nil
		}
		a.lane.mu.Unlock()
		close(a.lifted)
		a.lane.side.progressed(0)
		if len(remaining) > 0 && remaining[0].lasting {
			mark := &history.Mark{Kind: history.Lifted, Text: "The trouble is over: " + remaining[0].name + "."}
			a.lane.Record(history.Entry{Subject: a.subject, Mark: mark})
		}
	})
}

func (a *Action) isLifted() bool {
	select {
	case <-a.lifted:
		return true
	default:
		return false
	}
}
