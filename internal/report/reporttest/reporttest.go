// Package reporttest gives tests a small run with real histories, taken from the passing sample.
package reporttest

import (
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/redact"
	"github.com/xquare/conformance/internal/rules"
)

// ToolVersion is the release that the runs claim.
const ToolVersion = "1.2.3"

// Gone is the scenario that fails in Failing, under the rule endpoint.not-gone alone.
const Gone = "endpoint/one-delivery"

var sample = sync.OnceValues(func() (*report.Report, error) {
	goMod, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return nil, err
	}
	return report.Load(filepath.Join(filepath.Dir(string(goMod)), "reports/samples/passing"))
})

// Passing is a run of an endpoint that earns full. Its suite is the shortest scenario for each of
// the endpoint's rules, Gone, and one scenario of the client, which is not configured.
func Passing(t testing.TB) report.Run {
	t.Helper()
	r, err := sample()
	if err != nil {
		t.Fatal(err)
	}
	run := report.Run{
		Config: &config.Config{
			Vendor:   config.Vendor{Name: "Acme POS", Version: "1.4.2"},
			Endpoint: &config.Endpoint{URL: "http://127.0.0.1:8080/webhooks", Keeps: r.Settings.Endpoint.Keeps},
		},
		ToolVersion: ToolVersion, StartedAt: time.Date(2030, 1, 10, 12, 0, 0, 0, time.UTC), Duration: 9 * time.Second, Seed: 7,
		Profile: report.Profile{Name: "provisional-1", Hash: "sha256:00ff", Provisional: true}, Assumptions: r.Assumptions,
		Suite: []catalog.Scenario{
			{ID: Gone, Title: "One event is delivered.", Suite: 1, Rules: []string{"endpoint.not-gone"}},
			{ID: "client/any", Suite: 1, Rules: []string{"client.key-sent"}},
		},
		Histories: map[string]history.History{Gone: Delivery(history.Attempt{Status: 200})},
	}
	shortest := slices.SortedStableFunc(slices.Values(r.Scenarios), func(a, b report.Scenario) int { return len(a.History) - len(b.History) })
	var covered []string
	for _, s := range shortest {
		described := catalog.Scenario{ID: s.ID, Title: s.Title, Suite: s.Suite}
		for _, c := range s.Checks {
			if !c.Watched {
				described.Rules = append(described.Rules, c.Rule)
			}
		}
		adds := slices.ContainsFunc(described.Rules, func(rule string) bool { return !slices.Contains(covered, rule) })
		if adds && s.Side() == catalog.Endpoint && s.Verdict == rules.Pass {
			covered, run.Suite = append(covered, described.Rules...), append(run.Suite, described)
			run.Histories[s.ID] = redact.New().History(s.History, nil) // a copy that the test may change
		}
	}
	return run
}

// Failing is Passing with a 410 in Gone.
func Failing(t testing.TB) report.Run {
	t.Helper()
	run := Passing(t)
	run.Histories[Gone] = Delivery(history.Attempt{Status: 410})
	return run
}

// Delivery is a whole history of 1.5 s, in which one event gets one attempt.
func Delivery(attempt history.Attempt) history.History {
	attempt.EventID, attempt.DeliveryID = "evt_1", "dlv_1"
	return history.History{
		{At: 100, Setup: &history.Setup{Keeps: []string{config.Status}}},
		{At: 110, Subject: "V-1", Event: &history.Event{ID: "evt_1", Type: "voucher.issued", Status: "active"}},
		{At: 120, Until: 125, Subject: "V-1", Attempt: &attempt},
		{At: 1600, Mark: &history.Mark{Kind: history.Finished, Text: "The scenario ran to its end."}},
	}
}
