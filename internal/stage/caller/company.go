package caller

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
)

// advanceSteps are the seconds by which time is advanced, each when the one before brought nothing.
// They grow rather than add up, since a hook may run what is due without moving any clock.
var advanceSteps = []int64{60, 6 * 60, 60 * 60, 6 * 60 * 60, 24 * 60 * 60}

// company is the lanes that play side by side. An advance moves the whole client, so it is made
// only when every one of them is waiting for it.
type company struct {
	side     *Side
	ctx      context.Context
	lanes    []*Lane
	allOver  chan struct{} // closed when every story has ended
	advances sync.WaitGroup

	mu          sync.Mutex
	stories     int
	parts       int // goroutines that are playing a story
	waiting     map[*waiter]bool
	stopAdvance context.CancelFunc // nil unless an advance is running
}

// waiter is a part of a story that waits for an advance.
type waiter struct {
	wants int64
	moved int64 // set when it has come
	err   error
}

func (s *Side) newCompany(ctx context.Context, plays []*play) *company {
	c := &company{side: s, ctx: ctx, allOver: make(chan struct{}), stories: len(plays), parts: len(plays), waiting: map[*waiter]bool{}}
	for _, p := range plays {
		c.lanes = append(c.lanes, &Lane{
			Lane: s.stage.NewLane(ctx, p.Scenario.ID, s.setup()), side: s, company: c, script: p.Script,
			gentle: slices.ContainsFunc(slices.Concat(p.playings...), func(e history.Entry) bool { return e.Gap != nil }),
			byKey:  map[string]*Action{}, asides: map[string]int{},
		})
	}
	return c
}

func (c *company) join(parts int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parts += parts
}

func (c *company) storyOver() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parts--
	if c.stories--; c.stories == 0 {
		close(c.allOver)
	}
}

func (s *Side) canAdvance() bool {
	_, ok := s.config.Hooks["advance"]
	return ok
}

// awaitAdvance waits for the next advance and returns its seconds, which are the least that anyone
// wanted. It returns 0 if leave says so first.
func (l *Lane) awaitAdvance(seconds int64, leave func(advancing bool) bool) int64 {
	c, w := l.company, &waiter{wants: seconds}
	c.mu.Lock()
	c.waiting[w] = true
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.waiting, w)
	}()
	for {
		now, advancing := c.look(w)
		switch {
		case now.err != nil:
			l.Break(now.err)
		case now.moved > 0 || leave(advancing):
			return now.moved
		}
		l.Sleep(tick)
	}
}

// look reads a waiter, and begins the advance if it was the last to come.
func (c *company) look(w *waiter) (now waiter, advancing bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopAdvance == nil && c.waiting[w] && len(c.waiting) == c.parts {
		waiters := slices.Collect(maps.Keys(c.waiting))
		least := slices.MinFunc(waiters, func(x, y *waiter) int { return int(x.wants - y.wants) })
		var ctx context.Context
		ctx, c.stopAdvance = context.WithCancel(c.ctx)
		c.advances.Go(func() { c.advance(ctx, least.wants, waiters) })
	}
	return *w, c.stopAdvance != nil
}

func (c *company) advance(ctx context.Context, seconds int64, waiters []*waiter) {
	text := fmt.Sprintf("The advance hook ran the jobs due within %s.", time.Duration(seconds)*time.Second)
	marks := make([]int, len(c.lanes))
	for i, l := range c.lanes {
		marks[i] = l.Record(history.Entry{Mark: &history.Mark{Kind: history.Advanced, Text: text, Seconds: seconds}})
	}
	err := c.side.callAdvance(ctx, seconds)
	for i, l := range c.lanes {
		l.Amend(marks[i], func(e *history.Entry) { e.Until = l.Stage.Now() })
	}
	c.side.progressed(0)

	c.mu.Lock()
	defer c.mu.Unlock()
	for _, w := range waiters {
		if w.moved = seconds; ctx.Err() == nil {
			w.err = err
		}
		delete(c.waiting, w)
	}
	c.stopAdvance()
	c.stopAdvance = nil
}

// interruptAdvance kills an advance that is running, since it may be the very client that has to die.
func (c *company) interruptAdvance() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopAdvance != nil {
		c.stopAdvance()
	}
}

// callAdvance allows for a hook that runs every lane's job in turn, each up to its timeout.
func (s *Side) callAdvance(ctx context.Context, seconds int64) error {
	_, err := s.stage.AskHook(ctx, hooks.Call{
		Name: "advance", Hook: s.config.Hooks["advance"], Input: map[string]any{"seconds": seconds},
		Timeout: 2*s.config.Patience + 30*s.config.Timeout,
	}, nil)
	return err
}
