// Package receiver drives a vendor's webhook endpoint. It raises events in the ledger, delivers them
// as retries would, puts the vendor through outages and restarts, and reads its books.
package receiver

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xquare/conformance/internal/books"
	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/stage"
)

// Phase says in whose company a scenario plays. Phases follow one another in this order.
type Phase int

const (
	// Crowd is for scenarios that concern only their own vouchers.
	Crowd Phase = iota
	// Filler, Outage, Restart and Clock touch the whole vendor.
	Filler
	Outage
	Restart
	Clock
	// Oddities is for requests that a vendor need not survive, and so comes last.
	Oddities
)

// Script is how a scenario is played. The one with no Drive is the clean event, which the side plays itself.
type Script struct {
	Phase Phase
	Drive func(*Lane)
}

// Job is a scenario to play.
type Job struct {
	Scenario catalog.Scenario
	Script   Script
}

// Side is the endpoint side of a run.
type Side struct {
	stage  *stage.Stage
	config *config.Endpoint
	url    *url.URL
	keeps  books.Keeps        // empty without an observe hook
	takes  []engine.EventType // the events that it is sent
	pace   *pace
	looks  chan struct{} // observe calls under way

	playing sync.Mutex // admits one Play at a time, and guards clean
	clean   *cleanResult

	vendorClock
	progress
	backlog
	bursts atomic.Int64
	// shaken is set during an outage or a restart. Then, and until steadyAt, observe may fail.
	shaken        atomic.Bool
	steadyAt      moment
	instances     sync.Map // that observe has named
	instanceCount atomic.Int64
	// issuedLast is set for a vendor whose books move only if a voucher's first event is the telling one.
	issuedLast atomic.Bool
}

// New prepares the endpoint side. The vendor is left alone until the first Play.
func New(s *stage.Stage) (*Side, error) {
	cfg := s.Config.Endpoint
	target, err := url.Parse(cfg.URL)
	if err != nil {
		return nil, fmt.Errorf("endpoint.url: %w", err)
	}
	side := &Side{stage: s, config: cfg, url: target, pace: newPace(cfg), looks: make(chan struct{}, min(cfg.Concurrency, 8))}
	s.Unsteady = func() bool { return time.Now().Before(side.steadyAt.get()) }
	if side.has("observe") {
		side.keeps = cfg.Keeps
	}
	var named []engine.EventType
	for _, name := range cfg.Events {
		t, known := s.Profile.EventType(name)
		if !known || !s.Profile.Raises(t) {
			return nil, fmt.Errorf("endpoint.events: profile %s has no event %q; remove it, or bind it in the profile", s.Profile.Info().Name, name)
		}
		named = append(named, t)
	}
	for _, t := range profile.EventTypes {
		wanted := len(named) == 0 || slices.Contains(named, t)
		if t == engine.SponsorRedeemed {
			wanted = cfg.Sponsors
		}
		if wanted && s.Profile.Raises(t) {
			side.takes = append(side.takes, t)
		}
	}
	if !slices.ContainsFunc(side.takes, func(t engine.EventType) bool { return t != engine.SponsorRedeemed }) {
		return nil, fmt.Errorf("endpoint.events: the endpoint takes no voucher event that profile %s has, so there is nothing to send", s.Profile.Info().Name)
	}
	return side, nil
}

func (s *Side) has(hook string) bool {
	_, ok := s.config.Hooks[hook]
	return ok
}

// Play plays the jobs, and calls done once for each, also when it is cut short.
// An error means that the run cannot be made.
func (s *Side) Play(ctx context.Context, jobs []Job, done func(id string, h history.History)) error {
	s.playing.Lock()
	defer s.playing.Unlock()
	clean := s.cleanEvent(ctx)
	err := clean.err
	// A breach in the clean event is a verdict even if that scenario was not selected.
	var prologue history.History
	if clean.breach && !slices.ContainsFunc(jobs, isClean) {
		prologue = slices.DeleteFunc(slices.Clone(clean.history[1:]), func(e history.Entry) bool { return e.Mark != nil })
	}
	var mu sync.Mutex
	hand := func(job Job, h history.History) {
		mu.Lock()
		defer mu.Unlock()
		if len(prologue) > 0 && slices.Contains(job.Scenario.Judged(), "endpoint.accepts") {
			h, prologue = append(h, prologue...), nil
		}
		done(job.Scenario.ID, h)
	}
	for _, job := range jobs {
		if isClean(job) {
			hand(job, clean.history)
		}
	}
	// The scenarios of an outage or a kill stay open until the run ends, for one last look.
	var open []func()
	ended := func(job Job, l *Lane) {
		if job.Script.Phase != Outage && job.Script.Phase != Restart {
			hand(job, l.History())
			return
		}
		mu.Lock()
		defer mu.Unlock()
		open = append(open, func() {
			s.lastLook(ctx, l)
			hand(job, l.History())
		})
	}
	for phase := Crowd; phase <= Oddities; phase++ {
		var company []Job
		for _, job := range jobs {
			if isClean(job) || job.Script.Phase != phase {
				continue
			}
			if gap := s.obstacle(ctx, job.Scenario, clean.gap, err); gap != nil {
				hand(job, history.History{{At: s.stage.Now(), Setup: new(s.setup())}, {At: s.stage.Now(), Gap: gap}})
				continue
			}
			company = append(company, job)
		}
		if len(company) > 0 {
			err = s.playPhase(ctx, company, ended)
		}
	}
	for _, finish := range open {
		finish()
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

func isClean(job Job) bool { return job.Script.Drive == nil }

// obstacle says why a scenario is not to be played at all.
func (s *Side) obstacle(ctx context.Context, scenario catalog.Scenario, unclean *history.Gap, err error) *history.Gap {
	for _, need := range scenario.Needs {
		t, isEvent := s.stage.Profile.EventType(need)
		switch {
		case !slices.Contains(profile.EventTypes, engine.EventType(need)):
			if !s.stage.Profile.Can(engine.Action(need)) {
				return &history.Gap{Reason: "The profile binds no operation to " + need + ".", Hook: "profile"}
			}
		case isEvent && slices.Contains(s.takes, t):
		case need == string(engine.SponsorRedeemed) && !s.config.Sponsors:
			return &history.Gap{Reason: "The endpoint does not book sponsor redemptions.", Hook: "endpoint.sponsors", NotApplicable: true}
		case need != string(engine.SponsorRedeemed) && len(s.config.Events) > 0:
			return &history.Gap{Reason: "The endpoint does not subscribe to " + need + ".", NotApplicable: true}
		default:
			return &history.Gap{Reason: "The profile has no event " + need + ". If XQUARE has none either, list the others in endpoint.events.", Hook: "profile"}
		}
	}
	switch {
	case ctx.Err() != nil || err != nil:
		return &history.Gap{Reason: "The run ended before this scenario."}
	case unclean != nil:
		return unclean
	case s.stalled.Load() || s.pace.dead.Load():
		return &history.Gap{Reason: "The endpoint had stopped working: before this scenario, a clean event was not accepted or had no effect."}
	}
	return nil
}

func (s *Side) setup() history.Setup {
	return history.Setup{Seed: s.stage.Seed, Keeps: s.keeps, Settle: history.Of(s.config.Settle), Recovery: history.Of(s.config.Recovery)}
}
