package harness

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/console"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/render"
	"github.com/xquare/conformance/internal/suite"
	"github.com/xquare/conformance/internal/version"
	"github.com/xquare/conformance/scenarios"
)

// Options describe a run.
type Options struct {
	Target
	Selection Selection
	Seed      int64
	Require   report.Level
	Out       string // the report's folder
	SignWith  string // the path of a private key, or empty
	// Command repeats the run, but for its seed and selection.
	Command string
}

var errInterrupted = errors.New("interrupted")

// Run judges a vendor and writes the report. It reports whether the vendor passed. An error means
// that the run could not be made, and then Out holds no report, unless ctx ended it: an interrupted
// run writes what it has.
func Run(ctx context.Context, opts Options, out *console.Console) (passed bool, err error) {
	if _, err := os.Stat(opts.Out); err != nil {
		defer os.Remove(opts.Out) // takes the folder back if it is still empty
	}
	if err := render.Prepare(opts.Out); err != nil {
		return false, err
	}
	v, err := opts.load(out)
	if err != nil {
		return false, err
	}
	selected, err := v.selected(opts.Selection)
	if err != nil {
		return false, err
	}
	var key ed25519.PrivateKey
	if opts.SignWith != "" {
		if key, err = report.LoadPrivateKey(opts.SignWith); err != nil {
			return false, err
		}
	}

	facts, err := v.play(ctx, selected, opts.Seed, out)
	if err != nil {
		return false, err
	}
	facts.Remote = opts.Trust.Remote
	r := report.Build(facts)
	if key != nil {
		if err := r.Sign(key); err != nil {
			return false, err
		}
	}
	passed = passes(ctx, r, opts.Require)
	if err := render.Write(opts.Out, r); err != nil {
		return false, err
	}
	out.Results(r, console.Ending{Passed: passed, Required: opts.Require, Page: filepath.Join(opts.Out, render.HTMLFile), Command: opts.Command})
	if r.Interrupted {
		return false, errInterrupted
	}
	return passed, nil
}

// passes is Ginkgo's verdict on the histories, and then what the waivers and the required level add.
func passes(ctx context.Context, r *report.Report, required report.Level) bool {
	passed := scenarios.RunSpecs(r)
	if ctx.Err() != nil { // Ginkgo abandons its specs at Ctrl-C
		passed = !r.Failed() && !r.Interrupted
	}
	return passed && len(r.StaleWaivers()) == 0 &&
		!slices.ContainsFunc(r.Sides(), func(side catalog.Side) bool { return !r.Certification.Of(side).Meets(required) })
}

// selected keeps to the sides that the config describes.
func (v vendor) selected(selection Selection) ([]catalog.Scenario, error) {
	selected, err := selection.Of(suite.Scenarios())
	if err != nil {
		return nil, err
	}
	side := selected[0].Side()
	selected = slices.DeleteFunc(selected, func(s catalog.Scenario) bool { return !slices.Contains(v.config.Sides(), s.Side()) })
	if len(selected) == 0 {
		return nil, fmt.Errorf("nothing is selected: the filters leave only %s scenarios, and the config has no %[1]s section", side)
	}
	return selected, nil
}

// play drives the scenarios, and has stopped all that it started by the time it returns.
func (v vendor) play(ctx context.Context, selected []catalog.Scenario, seed int64, out *console.Console) (report.Run, error) {
	info := v.profile.Info()
	facts := report.Run{
		Config: v.config, ToolVersion: version.Number, StartedAt: time.Now(), Seed: seed,
		Profile: report.Profile{Name: info.Name, Hash: info.Hash, Provisional: info.Provisional},
		Suite:   suite.Scenarios(), Histories: map[string]history.History{},
	}
	for _, a := range v.profile.Assumptions() {
		facts.Assumptions = append(facts.Assumptions, report.Assumption{Topic: a.Topic, Choice: a.Value})
	}
	run, red, err := v.open(ctx, seed)
	if err != nil {
		return facts, err
	}
	defer run.Close()

	progress := out.Begin(red.String(v.name()), info.Name, seed, selected, run.Steps)
	defer progress.End()
	defer context.AfterFunc(ctx, func() { progress.Say("Interrupted: tidying up. A second Ctrl-C quits with no report.") })()
	var mu sync.Mutex
	err = run.Play(ctx, selected, func(id string, h history.History) {
		mu.Lock()
		facts.Histories[id] = h
		mu.Unlock()
		// A run that breaks or is interrupted cuts every scenario short, which is no news about any of them.
		if h.Marked(history.Finished) || slices.ContainsFunc(h, func(e history.Entry) bool { return e.Gap != nil }) && ctx.Err() == nil {
			s := selected[slices.IndexFunc(selected, func(s catalog.Scenario) bool { return s.ID == id })]
			progress.Done(report.Judge(s, h, red))
		}
	})
	if facts.Interrupted = ctx.Err() != nil; err != nil && !facts.Interrupted {
		return facts, redacted(err, red)
	}
	facts.Duration, facts.Stray = time.Since(facts.StartedAt), run.Strays()
	facts.HooksUsed, facts.Secrets = run.HooksUsed(), run.Secrets()
	return facts, nil
}
