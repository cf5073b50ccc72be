package caller

import (
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage"
)

const (
	// funds is what each voucher and sponsor starts with: enough that a doubled redemption goes through.
	funds = 100_000
	// linger is how long a lane goes on listening after its story, for as long as others are playing anyway.
	linger = 3 * time.Second
	// Watch waits for a background job's retry for lateRetry, and advances by lateRetryAdvance seconds.
	lateRetry        = 2 * time.Second
	lateRetryAdvance = 60 * 60
)

// Lane is one playing of a scenario. Its methods, and those of its actions, end the story where it
// cannot go on, so a script checks no errors.
type Lane struct {
	*stage.Lane
	side    *Side
	company *company
	script  Script
	// gentle is set after a playing that showed nothing: lasting faults then end as early as they can.
	gentle bool
	// work counts the hook calls, requests and held requests that may still write to the history.
	work sync.WaitGroup

	mu      sync.Mutex // also guards the lane's actions
	closed  bool
	actions []*Action
	byKey   map[string]*Action
	asides  map[string]int // by subject: the calls that are not attempts, since the last that was
}

// play runs the script and returns the whole history.
func (l *Lane) play() (history.History, error) {
	l.Handle(l.serve)
	storyOver := sync.OnceFunc(l.company.storyOver)
	err := l.Play(func() {
		l.script.Drive(l)
		storyOver()
		select {
		case <-l.company.allOver:
		case <-time.After(linger):
		case <-l.Context().Done():
		}
	})
	storyOver()
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.work.Wait()
	l.sortOutLookAlikes()
	l.audit()
	return withoutIdlePolls(l.History()), err
}

// Action makes an action on a fresh voucher or sponsor. Its attempts will meet the faults, one each.
func (l *Lane) Action(faults ...Fault) *Action {
	return l.add(l.subject(funds), l.amount(), faults)
}

// SpendAll makes an action that takes the whole balance of a fresh voucher or sponsor.
func (l *Lane) SpendAll(faults ...Fault) *Action {
	if l.side.ownAmounts.Load() {
		return l.Action(faults...)
	}
	amount := l.amount()
	return l.add(l.subject(amount), amount, faults)
}

func (l *Lane) amount() int64 { return 100 * (1 + l.Rand.Int64N(50)) }

// Redeem makes an action and runs it.
func (l *Lane) Redeem(faults ...Fault) *Action { return l.Action(faults...).Run() }

// RunAll runs actions at the same time.
func (l *Lane) RunAll(actions ...*Action) {
	// The story goes on in the place of whichever part ends last.
	l.company.join(len(actions) - 1)
	running := len(actions)
	l.Together(len(actions), func(i int) {
		defer func() {
			l.mu.Lock()
			running--
			last := running == 0
			l.mu.Unlock()
			if !last {
				l.company.join(-1)
			}
		}()
		actions[i].Run()
	})
}

// Watch gives a client that has had its last word the time to send something all the same.
func (l *Lane) Watch() {
	l.Sleep(lateRetry)
	for moved := int64(0); l.side.canAdvance() && moved < lateRetryAdvance; {
		moved = l.awaitAdvance(lateRetryAdvance, func(bool) bool { return false })
	}
}

// LongWait is a Retry-After, in seconds, above any usual backoff, and long enough that a client
// which is slow to start could still come back too early.
func (l *Lane) LongWait() int64 {
	wait := max(5*time.Second, 2*l.side.cleaned[l.script.Sponsor].startUp+time.Second)
	return max(2, int64(math.Ceil(min(wait, l.side.config.Patience/2).Seconds())))
}

func (l *Lane) subject(balance int64) string {
	defer l.side.progressed(0)
	if l.script.Sponsor {
		return l.Sponsor(l.side.config.Hooks, balance, 0)
	}
	return l.Voucher(l.side.config.Hooks, stage.VoucherSpec{Amount: balance})
}

// add gives the action an id like a receipt number: alike within a run, and never seen before it.
func (l *Lane) add(subject string, amount int64, faults []Fault) *Action {
	id := fmt.Sprintf("r-%s-%04d", l.side.prefix, l.side.actions.Add(1))
	a := &Action{lane: l, id: id, subject: subject, amount: amount, faults: faults, lifted: make(chan struct{})}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.actions = append(l.actions, a)
	return a
}
