package report

import (
	"slices"

	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/judge"
)

// settings holds the histories to the recorded config. What did not apply has to follow from it, since
// the certificate states the config as what the level covers.
func (d *differences) settings(r *Report, suite []judge.Scenario) {
	settings := r.settings()
	for _, described := range suite {
		if s := r.scenario(described.ID); s != nil && s.Played() && r.Configured(s.Side()) {
			d.setup(s, settings)
		}
	}
	if e := settings.Endpoint; e != nil && len(e.Takes) == 0 && r.Suite > 1 {
		d.add("the settings do not say which events the endpoint takes")
	}
	for _, described := range suite {
		s := r.scenario(described.ID)
		if s == nil || !r.Configured(s.Side()) || !slices.ContainsFunc(s.History, saysNotApplicable) {
			continue
		}
		if shown := described.Optional && slices.ContainsFunc(s.History, reachedVendor); !shown && described.Unmet(settings) == nil {
			d.add("scenario %s is said not to apply, yet under the recorded settings it does", s.ID)
		}
	}
}

func saysNotApplicable(e history.Entry) bool { return e.Gap != nil && e.Gap.NotApplicable }

func reachedVendor(e history.Entry) bool {
	return e.Attempt != nil && e.Attempt.Accepted() && !e.Attempt.Injected || e.Trigger != nil && e.Trigger.Outcome != ""
}

// setup checks what else the judge takes from a history to decide what applies, and how long to wait.
func (d *differences) setup(s *Scenario, settings history.Settings) {
	got := s.History.Setup()
	if c := settings.Client; s.Side() == history.Client {
		if got.Timeout != c.Timeout || got.Patience != c.Patience {
			d.add("scenario %s has another timeout or patience than the recorded settings", s.ID)
		}
		return
	}
	e := settings.Endpoint
	if !slices.Equal(got.Keeps, observed(e)) || got.Settle != e.Settle || got.Recovery != e.Recovery {
		d.add("scenario %s has another keeps, settle or recovery than the recorded settings", s.ID)
	}
	for _, entry := range s.History {
		if event := entry.Event; event != nil && len(e.Takes) > 0 && event.Unsubscribed == slices.Contains(e.Takes, event.Type) {
			d.add("scenario %s and the recorded settings disagree on whether the endpoint takes %s", s.ID, event.Type)
			return
		}
	}
}
