package caller

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage"
)

// Side is the client side of a run.
type Side struct {
	stage  *stage.Stage
	config *config.Client

	// playing admits one Play at a time, and guards the fields up to the next blank line.
	playing sync.Mutex
	cleaned map[bool]*cleanResult // by Script.Sponsor

	prefix   string
	actions  atomic.Int64
	keys     sync.Map // idempotency key → id of the action that sent it first
	starting chan struct{}
	// progress is when the run last got anywhere, in Unix nanoseconds. Patience counts from it, so
	// that a client that starts slowly, or does one action at a time, is never late for waiting its turn.
	progress atomic.Int64
	// ownAmounts is set for a client that does not redeem the amount that it is given.
	ownAmounts atomic.Bool
}

// startsAtOnce bounds the triggers that have yet to get going, so that polls never queue behind
// all of a phase's commands, and a small server's backlog holds.
const startsAtOnce = 4

// New prepares the client side. The vendor is left alone until the first Play.
func New(s *stage.Stage) *Side {
	return &Side{
		stage:    s,
		config:   s.Config.Client,
		cleaned:  map[bool]*cleanResult{},
		prefix:   strings.ToLower(rand.Text()[:10]),
		starting: make(chan struct{}, startsAtOnce),
	}
}

// Play plays the jobs, and calls done once for each, one call at a time, also when it is cut short.
// An error means that the run cannot be made.
func (s *Side) Play(ctx context.Context, jobs []Job, done func(id string, h history.History)) error {
	s.playing.Lock()
	defer s.playing.Unlock()
	b := &bill{Side: s, done: done, failed: map[string]bool{}}
	for _, job := range jobs {
		// The first play inherits whatever was wrong with the clean action.
		if job.Scenario.ID == cleanScenario.ID {
			b.plays = slices.Insert(b.plays, 0, &play{Job: job})
		} else {
			b.plays = append(b.plays, &play{Job: job})
		}
	}
	err := b.playAll(ctx)
	for _, p := range b.plays {
		b.hand(p)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// bill is the state of one Play.
type bill struct {
	*Side
	plays []*play
	done  func(string, history.History)

	mu     sync.Mutex
	failed map[string]bool // rules with a finding that counts
	// spoiled means that some must scenario has ended without a pass, so repeats cannot save the level.
	spoiled bool
	spared  time.Duration // spent on confirming more than one finding of a rule
}

func (b *bill) playAll(ctx context.Context) error {
	phases := map[Phase][]*play{}
	for _, p := range b.plays {
		p.gap = b.obstacle(p.Script)
		if p.gap == nil {
			if err := b.prelude(ctx, p); err != nil {
				return err
			}
		}
		if p.gap != nil {
			b.hand(p)
			continue
		}
		phases[p.Script.Phase] = append(phases[p.Script.Phase], p)
	}
	for phase := Crowd; phase <= Oddities; phase++ {
		size := max(1, len(phases[phase]))
		// Killing a command spares the others. Killing a service does not.
		if _, hooked := b.config.Hooks["restart"]; phase == Crashes && (hooked || b.stage.ClientService != nil) {
			size = 1
		}
		for company := range slices.Chunk(phases[phase], size) {
			if err := b.playPhase(ctx, company); err != nil {
				return err
			}
		}
	}
	return nil
}

// obstacle says why a script cannot be played against this vendor at all.
func (s *Side) obstacle(script Script) *history.Gap {
	switch {
	case script.Sponsor && !s.config.Sponsors:
		return &history.Gap{Reason: "The client does not redeem from sponsors.", Hook: "client.sponsors", NotApplicable: true}
	case s.stage.Config.Mock.Unreachable:
		return &history.Gap{Reason: "The client cannot reach the harness's API.", Hook: "mock.reachable"}
	case !s.stage.Profile.Can(script.Redemption()):
		return &history.Gap{Reason: fmt.Sprintf("The profile binds no operation to %s.", script.Redemption()), Hook: "profile"}
	case script.Phase == Crashes && s.config.Hooks["redeem"].Run == "" && !s.stage.ClientService.CanRestart(s.config.Hooks):
		return &history.Gap{Reason: "The harness has no way to kill the client: give client.start, or a restart hook for a redeem URL.", Hook: "restart"}
	}
	return nil
}

// playPhase plays scenarios side by side, and then alone each that this left in doubt.
func (b *bill) playPhase(ctx context.Context, plays []*play) error {
	together := slices.DeleteFunc(slices.Clone(plays), func(p *play) bool { return p.afterClean })
	err := b.playTogether(ctx, together, func(p *play) {
		if b.weigh(p).settled() {
			b.hand(p)
		}
	})
	if err != nil {
		return err
	}
	return b.confirm(ctx, plays)
}

// playTogether adds one playing to each play, and calls ended as each is over.
func (s *Side) playTogether(ctx context.Context, plays []*play, ended func(*play)) error {
	if len(plays) == 0 {
		return nil
	}
	if err := s.revive(ctx); err != nil {
		return err
	}
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	company := s.newCompany(ctx, plays)
	defer company.advances.Wait()
	s.progressed(0)
	var lanes sync.WaitGroup
	for i, p := range plays {
		lanes.Go(func() {
			h, err := company.lanes[i].play()
			p.playings = append(p.playings, h)
			if err != nil {
				abort(err)
			}
			ended(p)
		})
	}
	lanes.Wait()
	err := context.Cause(ctx)
	abort(nil)
	return err
}

// revive brings back a service that an earlier scenario made crash.
func (s *Side) revive(ctx context.Context) error {
	service := s.stage.ClientService
	if s.config.Hooks["redeem"].URL == "" || !service.CanRestart(s.config.Hooks) || service.Up(ctx) {
		return ctx.Err()
	}
	_, err := service.Restart(ctx, s.config.Hooks, "", nil)
	return err
}

// progressed renews patience, from after a wait that the harness itself asked for.
func (s *Side) progressed(wait time.Duration) {
	at := time.Now().Add(wait).UnixNano()
	for old := s.progress.Load(); old < at && !s.progress.CompareAndSwap(old, at); {
		old = s.progress.Load()
	}
}

func (s *Side) outOfPatience() bool {
	return time.Since(time.Unix(0, s.progress.Load())) > s.config.Patience
}

func (s *Side) setup() history.Setup {
	return history.Setup{Seed: s.stage.Seed, Timeout: history.Of(s.config.Timeout), Patience: history.Of(s.config.Patience)}
}
