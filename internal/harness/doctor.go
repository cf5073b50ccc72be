package harness

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/console"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/stage"
)

// Doctor tries the vendor and each hook once, and says which level is within reach. An error means
// that something did not work.
func Doctor(ctx context.Context, target Target, out *console.Console) error {
	v, err := target.load(out)
	if err != nil {
		return err
	}
	run, red, err := v.open(ctx, rand.Int64N(1e9))
	if err != nil {
		return err
	}
	defer run.Close()
	out.Trial(target.Config, "describes "+red.String(v.name())+", in profile "+v.profile.Info().Name, nil)
	var trials []stage.Trial
	done := make(chan struct{})
	go func() { trials = run.Diagnose(ctx); close(done) }()
	select {
	case <-done:
	case <-time.After(10 * time.Second):
		out.Warn("Still waiting. A service has a minute to open its port, and a hook 30 s to answer.")
		<-done
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	broken := map[catalog.Side][]string{}
	for _, trial := range trials {
		if trial.Err != nil {
			trial.Err = redacted(trial.Err, red)
			side := catalog.Endpoint
			if strings.HasPrefix(trial.Name, string(catalog.Client)) {
				side = catalog.Client
			}
			broken[side] = append(broken[side], trial.Name)
		}
		out.Trial(trial.Name, red.String(trial.Detail), trial.Err)
	}
	var reaches []console.Reach
	for _, side := range v.config.Sides() {
		r := reach(v.config, side)
		r.Broken = broken[side]
		reaches = append(reaches, r)
	}
	out.Reach(reaches)
	if len(broken) > 0 {
		return errors.New("the vendor is not ready for a run")
	}
	return nil
}

// reach is the level that a correct vendor earns with this config, if its hooks all work.
func reach(c *config.Config, side catalog.Side) console.Reach {
	r := console.Reach{Side: side, Level: report.Full}
	need := func(met bool, without report.Level, what string) {
		if met {
			return
		}
		r.Needs = append(r.Needs, what)
		if r.Level.Meets(without) {
			r.Level = without
		}
	}
	need(len(c.Waivers) == 0, report.None, "a config with no waivers")
	if e := c.Endpoint; side == catalog.Endpoint {
		need(has(e.Hooks, "observe"), report.None, "the observe hook, which alone is enough for level core")
		need(has(e.Hooks, "outage"), report.Core, "the outage hook")
		need(has(e.Hooks, "clock") || has(e.Hooks, "retention"), report.Core, "the clock hook or the retention hook")
		need(has(e.Hooks, "restart") || e.Start != "", report.Core, "endpoint.start or the restart hook")
		need(e.FillerEvents > 0, report.Core, "filler_events above 0")
		return r
	}
	redeem := c.Client.Hooks["redeem"]
	sharesStart := c.Endpoint != nil && c.Endpoint.Start != "" && stage.Address(c.Endpoint.URL) == stage.Address(redeem.URL)
	need(!c.Mock.Unreachable, report.None, "an API that it can reach (mock.reachable)")
	need(has(c.Client.Hooks, "restart") || c.Client.Start != "" || redeem.Run != "" || sharesStart, report.Core, "client.start or the restart hook")
	return r
}

func has(hooks config.Hooks, name string) bool {
	_, ok := hooks[name]
	return ok
}
