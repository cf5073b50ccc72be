package suite

import (
	"context"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/stage"
	"github.com/xquare/conformance/internal/stage/caller"
	"github.com/xquare/conformance/internal/stage/receiver"
)

// Run is one vendor on one stage.
type Run struct {
	stage    *stage.Stage
	endpoint *receiver.Side // nil if not configured
	client   *caller.Side
}

// Open starts the API that the vendor will call. The Run must be closed.
func Open(ctx context.Context, cfg *config.Config, p *profile.Profile, seed int64) (*Run, error) {
	s, err := stage.Open(ctx, cfg, p, seed)
	if err != nil {
		return nil, err
	}
	r := &Run{stage: s}
	if cfg.Client != nil {
		r.client = caller.New(s)
	}
	if cfg.Endpoint != nil {
		if r.endpoint, err = receiver.New(s); err != nil {
			s.Close()
			return nil, err
		}
	}
	return r, nil
}

// Play plays scenarios, starting the vendor when it is first needed, and calls done once for each,
// also for those that are cut short. The sides take turns, since one service may be both.
// An error means that the run cannot be made; an interrupt is not one.
func (r *Run) Play(ctx context.Context, selected []catalog.Scenario, done func(id string, h history.History)) error {
	var endpointJobs []receiver.Job
	var clientJobs []caller.Job
	for _, s := range selected {
		switch {
		case s.Side() == catalog.Endpoint && r.endpoint != nil:
			endpointJobs = append(endpointJobs, receiver.Job{Scenario: s, Script: endpointScripts[s.ID]})
		case s.Side() == catalog.Client && r.client != nil:
			clientJobs = append(clientJobs, caller.Job{Scenario: s, Script: clientScripts[s.ID]})
		default:
			done(s.ID, r.unplayed("The config has no "+string(s.Side())+"."))
		}
	}
	if len(endpointJobs) > 0 {
		if err := r.endpoint.Play(ctx, endpointJobs, done); err != nil {
			for _, job := range clientJobs {
				done(job.Scenario.ID, r.unplayed("The run ended before this scenario."))
			}
			return err
		}
	}
	if len(clientJobs) == 0 {
		return nil
	}
	return r.client.Play(ctx, clientJobs, done)
}

func (r *Run) unplayed(reason string) history.History {
	return history.History{{At: r.stage.Now(), Gap: &history.Gap{Reason: reason}}}
}

// Diagnose tries each side's target and hooks once.
func (r *Run) Diagnose(ctx context.Context) (trials []stage.Trial) {
	if r.endpoint != nil {
		trials = r.endpoint.Diagnose(ctx)
	}
	if r.client != nil {
		trials = append(trials, r.client.Diagnose(ctx)...)
	}
	return trials
}

// Steps counts what the run has done so far.
func (r *Run) Steps() int64 { return r.stage.Steps() }

// Strays are the vendor's requests that belonged to no scenario.
func (r *Run) Strays() history.History { return r.stage.Strays() }

// Secrets are the API key and the webhook secret that the vendor was given.
func (r *Run) Secrets() []string { return []string{r.stage.APIKey, r.stage.Secret} }

// HooksUsed names the hooks that were called, as in "endpoint.observe".
func (r *Run) HooksUsed() []string { return r.stage.HooksUsed() }

// Close ends every process that the run started.
func (r *Run) Close() { r.stage.Close() }
