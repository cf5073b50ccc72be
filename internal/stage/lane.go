package stage

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/history"
)

// Lane is one scenario's part of the Space: its own vouchers, its own random choices, its own history.
//
// A driver reads as a story, so it checks no errors: Stop, Break and an interrupted Sleep unwind it
// to Play. Call them only on the goroutine of Play or of Together.
type Lane struct {
	Stage *Stage
	// Rand repeats with the run's seed. It is for the driver's own goroutine.
	Rand *rand.Rand

	ctx    context.Context
	cancel context.CancelCauseFunc

	mu      sync.Mutex
	entries history.History
	handler Handler
	calls   int
	broken  error
}

// unwind is the panic that ends a driver early.
type unwind struct{}

// NewLane opens a lane whose choices depend on the run's seed and the name alone.
func (s *Stage) NewLane(ctx context.Context, name string, setup history.Setup) *Lane {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	l := &Lane{Stage: s, Rand: rand.New(rand.NewPCG(uint64(s.Seed), hash.Sum64()))}
	l.ctx, l.cancel = context.WithCancelCause(ctx)
	setup.Seed = s.Seed
	l.Record(history.Entry{Setup: &setup})
	return l
}

// Context ends when the lane's driver does, or the run is interrupted.
func (l *Lane) Context() context.Context { return l.ctx }

// Play runs a driver, and marks the history as finished if it reached its end.
// The error is that of Break: the run cannot be made.
func (l *Lane) Play(drive func()) error {
	defer l.cancel(nil)
	if survives(drive) && l.ctx.Err() == nil {
		l.Mark(history.Finished, "The scenario ran to its end.")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.broken
}

func survives(drive func()) (ok bool) {
	defer func() {
		if r := recover(); r != nil && r != (unwind{}) {
			panic(r)
		}
	}()
	drive()
	return true
}

// Try plays a part of a driver, and reports whether it reached its end. The lane stays open.
func (l *Lane) Try(part func()) bool { return survives(part) }

// Together runs n parts of a driver at once and waits for them. If one unwinds, all do.
func (l *Lane) Together(n int, part func(i int)) {
	var parts sync.WaitGroup
	for i := range n {
		parts.Go(func() { survives(func() { part(i) }) })
	}
	parts.Wait()
	l.Check()
}

// Check unwinds the driver if the lane has ended.
func (l *Lane) Check() {
	if l.ctx.Err() != nil {
		panic(unwind{})
	}
}

// Sleep waits in real time.
func (l *Lane) Sleep(d time.Duration) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-l.ctx.Done():
	}
	l.Check()
}

// Stop ends the scenario without a pass. Breaches already in its history still count.
func (l *Lane) Stop(gap history.Gap) {
	l.Check()
	l.Record(history.Entry{Gap: &gap})
	l.Halt()
}

// Halt ends the scenario because its history already holds a breach, and going on would add nothing.
func (l *Lane) Halt() {
	l.cancel(nil)
	panic(unwind{})
}

// Break ends the scenario with an error that ends the run, such as a broken hook.
func (l *Lane) Break(err error) {
	l.Check()
	l.mu.Lock()
	l.broken = err
	l.mu.Unlock()
	l.Halt()
}

// Record adds an entry, dated now unless it has a time, and returns its index.
func (l *Lane) Record(e history.Entry) int {
	l.Stage.steps.Add(1)
	l.mu.Lock()
	defer l.mu.Unlock()
	if e.At == 0 {
		e.At = l.Stage.Now()
	}
	l.entries = append(l.entries, e)
	return len(l.entries) - 1
}

// Amend changes an entry that was recorded when it began. So that a history already handed out
// stays as it was, change must replace the entry's pointer and not write through it.
func (l *Lane) Amend(index int, change func(*history.Entry)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change(&l.entries[index])
}

// Mark records something that the harness did.
func (l *Lane) Mark(kind history.MarkKind, format string, args ...any) {
	l.Record(history.Entry{Mark: &history.Mark{Kind: kind, Text: fmt.Sprintf(format, args...)}})
}

// Note narrates a step.
func (l *Lane) Note(format string, args ...any) { l.Mark(history.Note, format, args...) }

// History is what has been recorded so far.
func (l *Lane) History() history.History {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append(history.History(nil), l.entries...)
}
