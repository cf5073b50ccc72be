package drive

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/harness/history"
)

// pace knows what the run is waiting for, and where its time went.
type pace struct {
	paceMu sync.Mutex
	phases map[history.Side]*phaseNow
	waits  map[*wait]bool
	spent  []Spent
}

type phaseNow struct {
	name          string
	began         time.Time
	expect, later time.Duration // of it, and of those after it
}

type wait struct {
	side  history.Side
	what  string
	until time.Time
}

// Spent is the time that went on one cause in one phase.
type Spent struct {
	Phase, On string
	Time      time.Duration
}

// Waiting says what a side is waiting for, such as "settle", until the returned function is called.
func (r *Run) Waiting(side history.Side, what string, atMost time.Duration) (over func()) {
	w := &wait{side, what, time.Now().Add(atMost)}
	r.paceMu.Lock()
	defer r.paceMu.Unlock()
	if r.waits == nil {
		r.waits = map[*wait]bool{}
	}
	r.waits[w] = true
	return func() {
		r.paceMu.Lock()
		defer r.paceMu.Unlock()
		delete(r.waits, w)
	}
}

// Wait is Sleep, with a cause for the console.
func (l *Lane) Wait(what string, d time.Duration) {
	if d > 0 {
		defer l.Run.Waiting(l.Side, what, d)()
	}
	l.Sleep(d)
}

func (r *Run) enterPhase(side history.Side, plans map[Phase]Plan, jobs []Job, phase Phase) {
	if plans[phase].Name == "" {
		return
	}
	now := &phaseNow{name: string(side) + ": " + plans[phase].Name, began: time.Now(), expect: plans[phase].Expect}
	last := slices.Max(slices.Collect(maps.Keys(plans)))
	for later, plan := range plans {
		if later > phase && (later == last || slices.ContainsFunc(jobs, func(j Job) bool { return j.Phase == later })) {
			now.later += plan.Expect
		}
	}
	r.paceMu.Lock()
	defer r.paceMu.Unlock()
	if r.phases == nil {
		r.phases = map[history.Side]*phaseNow{}
	}
	// A solo phase begins once for each lane.
	if before := r.phases[side]; before != nil && before.name == now.name {
		now.began = before.began
	}
	r.phases[side] = now
}

func (r *Run) leavePhases(side history.Side) {
	r.paceMu.Lock()
	defer r.paceMu.Unlock()
	delete(r.phases, side)
}

// Status says what a side is doing and waiting for, and about how long it has left. Phase is empty
// for a side that is not playing.
func (r *Run) Status(side history.Side) (phase, waitsFor string, left time.Duration) {
	uses := r.Vendor.Uses()
	r.paceMu.Lock()
	defer r.paceMu.Unlock()
	now := r.phases[side]
	if now == nil {
		return "", "", 0
	}
	var longest wait
	for w := range r.waits {
		if w.side == side && w.until.After(longest.until) {
			longest = *w
		}
	}
	// The hook of an action runs for as long as the client does, so it says nothing of the hook.
	busiest := ""
	for name, use := range uses {
		if strings.HasPrefix(name, string(side)) && use.Running > uses[busiest].Running && (side == history.Endpoint || longest.what == "") {
			busiest = name
		}
	}
	if waitsFor = cmp.Or(longest.what, "the "+string(side)); busiest != "" && (longest.what == "" || uses[busiest].Quickest > SlowHook) {
		waitsFor = "the " + strings.TrimPrefix(busiest, string(side)+".") + " hook"
	}
	if side == history.Endpoint && r.Health.Is(Slowed) {
		waitsFor = "a rate limit"
	}
	// A phase that is overdue, with no wait to account for it, is unlikely to end this second.
	if left = now.expect - time.Since(now.began); left < 0 && time.Until(longest.until) < time.Second {
		left = -left / 2
	}
	return now.name, waitsFor, max(left, time.Until(longest.until)) + now.later
}

// SlowHook is the time from which a hook is worth calling as seldom as can be.
const SlowHook = 25 * time.Millisecond

// Spent lists where the time has gone, in the order of the phases.
func (r *Run) Spent() []Spent {
	r.paceMu.Lock()
	defer r.paceMu.Unlock()
	return slices.Clone(r.spent)
}

const (
	paceTick = 50 * time.Millisecond
	// starved is how late a tick may come before the machine counts as starved.
	starved = 200 * time.Millisecond
)

func (r *Run) watchPace(ctx context.Context) {
	for before := time.Now(); Sleep(ctx, paceTick); {
		took := time.Since(before)
		if took > paceTick+starved {
			r.recordStarved(before)
		}
		before = before.Add(took)
		for _, side := range []history.Side{history.Endpoint, history.Client} {
			if phase, waitsFor, _ := r.Status(side); phase != "" {
				r.spend(Spent{phase, waitsFor, took})
			}
		}
	}
}

func (r *Run) spend(s Spent) {
	r.paceMu.Lock()
	defer r.paceMu.Unlock()
	if i := slices.IndexFunc(r.spent, func(o Spent) bool { return o.Phase == s.Phase && o.On == s.On }); i >= 0 {
		r.spent[i].Time += s.Time
	} else {
		r.spent = append(r.spent, s)
	}
}

// recordStarved tells the client's open lanes, since their verdicts rest on its timeouts.
func (r *Run) recordStarved(since time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, plays := range r.plays {
		if l := plays[len(plays)-1]; l.Side == history.Client && l.ctx.Err() == nil {
			l.Record(history.Entry{At: r.Instant(since), Until: r.Now(), Mark: &history.Mark{Kind: history.Starved, Text: "The machine was starved."}})
		}
	}
}
