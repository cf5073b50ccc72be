package harness

import (
	"fmt"
	"runtime"
	"time"

	"github.com/xquare/conformance/internal/harness/config"
	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/report/console"
)

// hookCalls is about how often a whole run calls observe, and prepare.
const hookCalls = 450

// shortRecovery is what the advice on recovery reckons with.
const shortRecovery = 10 * time.Second

// change is advice that would shorten a run.
type change struct {
	advice string
	saving time.Duration
}

// estimate says how long a run will take a correct vendor, and what would shorten it most.
func (s *Session) estimate() string {
	endpoint, changes := s.estimateEndpoint()
	client, clientChanges := s.estimateClient()
	total, changes := endpoint+client, append(changes, clientChanges...)
	if cfg := s.run.Config; cfg.Client != nil && cfg.Client.Independent {
		total = max(endpoint, client)
	} else if len(cfg.Stores) == 0 && s.run.Vendor.Client != s.run.Vendor.Endpoint {
		changes = append(changes, change{"If the client works while the endpoint is down or in an outage, set client.independent, so that both sides run at once", min(endpoint, client)})
	}
	advice, most := "No one change would shorten it much.", max(2*time.Second, total/10)
	for _, c := range changes {
		if c.saving > most {
			advice, most = fmt.Sprintf("%s: that would save about %s.", c.advice, console.Roughly(c.saving)), c.saving
		}
	}
	return fmt.Sprintf("A run that passes will take about %s.\n%s", console.Roughly(total), advice)
}

func (s *Session) estimateEndpoint() (total time.Duration, changes []change) {
	e := s.run.Config.Endpoint
	if e == nil {
		return 0, nil
	}
	waits := s.endpoint.Expect(e.Settle, e.Recovery)
	total = waits
	for _, name := range []string{"observe", "prepare"} {
		took := hookCalls * s.run.Vendor.UseOf(history.Endpoint, name).Quickest / time.Duration(runtime.NumCPU())
		if total += took; e.Hooks[name].Kind() == config.Command {
			changes = append(changes, change{"Make " + name + " a serve hook, which starts once", took})
		}
	}
	lag := max(s.endpoint.Lag().Round(time.Millisecond), time.Millisecond)
	enough := max(4*lag, 500*time.Millisecond).Round(100 * time.Millisecond)
	return total, append(changes,
		change{fmt.Sprintf("Effects showed within %v. If they always do when the service is idle, set endpoint.settle to %v", lag, enough), waits - s.endpoint.Expect(enough, e.Recovery)},
		change{fmt.Sprintf("The step sweep waits out recovery. If your leases and backoffs can be under %v in tests, set endpoint.recovery to %[1]v", shortRecovery), waits - s.endpoint.Expect(e.Settle, shortRecovery)})
}

func (s *Session) estimateClient() (total time.Duration, changes []change) {
	c := s.run.Config.Client
	if c == nil {
		return 0, nil
	}
	total = s.client.Expect(false)
	return total, []change{{"Make " + c.Hooks.Actions()[0] + " a serve hook, which starts once", total - s.client.Expect(true)}}
}
