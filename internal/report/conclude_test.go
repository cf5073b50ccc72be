package report

import (
	"slices"
	"testing"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/rules"
)

// outcome is a run in which each rule has one scenario, named after it, and all of them passed.
// A test changes it, and then concludes.
type outcome struct {
	*Report
	suite []catalog.Scenario
}

func allPassed() *outcome {
	o := &outcome{Report: &Report{Suite: catalog.Suite, Settings: Settings{Endpoint: &EndpointSettings{}, Client: &ClientSettings{}}}}
	for _, rule := range catalog.Rules() {
		o.add(string(rule.Side())+"/"+rule.ID, nil, rules.Check{Rule: rule.ID, Verdict: rules.Pass})
	}
	return o
}

func (o *outcome) add(id string, labels []string, checks ...rules.Check) {
	described, ran := catalog.Scenario{ID: id, Labels: labels}, Scenario{ID: id}
	for _, c := range checks {
		if c.Watched {
			described.Watches = append(described.Watches, c.Rule)
		} else {
			described.Rules = append(described.Rules, c.Rule)
		}
		if rule, _ := catalog.FindRule(c.Rule); c.Verdict == rules.Fail {
			ran.Findings = append(ran.Findings, rules.Finding{Rule: c.Rule, Level: rule.Level})
		}
	}
	ran.Checks = checks
	o.suite, o.Scenarios = append(o.suite, described), append(o.Scenarios, ran)
}

func (o *outcome) skip(which func(Scenario) bool) {
	o.Scenarios = slices.DeleteFunc(o.Scenarios, which)
}

func own(rule string, v rules.Verdict) rules.Check { return rules.Check{Rule: rule, Verdict: v} }

func watched(rule string, v rules.Verdict) rules.Check {
	return rules.Check{Rule: rule, Verdict: v, Watched: true}
}

func TestLevelsAndRuleVerdicts(t *testing.T) {
	const dedupe, order, fast = "endpoint.dedupe", "endpoint.order", "endpoint.fast"
	with := func(label string, checks ...rules.Check) func(*outcome) {
		return func(o *outcome) { o.add("endpoint/more", []string{label}, checks...) }
	}
	isDedupe := func(s Scenario) bool { return s.ID == "endpoint/"+dedupe }
	for name, c := range map[string]struct {
		change           func(*outcome)
		endpoint, client Level
		rule             string
		verdict          rules.Verdict
	}{
		"all passed":                         {func(*outcome) {}, Full, Full, dedupe, rules.Pass},
		"a must fails":                       {with("", own(dedupe, rules.Fail)), None, Full, dedupe, rules.Fail},
		"a must fails in an outage":          {with(catalog.Outage, own(dedupe, rules.Fail)), None, Full, dedupe, rules.Fail},
		"a must fails in a should scenario":  {with("", own(fast, rules.Pass), watched(dedupe, rules.Fail)), None, Full, dedupe, rules.Fail},
		"a should fails in a must scenario":  {with("", own(dedupe, rules.Pass), own(fast, rules.Fail)), Full, Full, fast, rules.Fail},
		"a should is open in a must one":     {with("", own(dedupe, rules.Pass), own(fast, rules.Unverified)), Full, Full, fast, rules.Unverified},
		"a should's failure hides no doubt":  {with("", own(dedupe, rules.Unverified), own(fast, rules.Fail)), None, Full, dedupe, rules.Unverified},
		"a core scenario is unverified":      {with("", own(dedupe, rules.Unverified)), None, Full, dedupe, rules.Unverified},
		"a restart scenario is unverified":   {with(catalog.Restart, own(dedupe, rules.Unverified)), Core, Full, dedupe, rules.Unverified},
		"a scenario does not apply":          {with("", own(dedupe, rules.NotApplicable)), Full, Full, dedupe, rules.Pass},
		"a watched rule is not put to test":  {with("", own(order, rules.Pass), watched(dedupe, rules.NotApplicable)), Full, Full, dedupe, rules.Pass},
		"the client's must fails in passing": {with("", own(fast, rules.Pass), watched("client.key-sent", rules.Fail)), None, None, "client.key-sent", rules.Fail},
		"filtered":                           {func(o *outcome) { o.Filtered = true }, None, None, dedupe, rules.Pass},
		"interrupted":                        {func(o *outcome) { o.Interrupted = true }, None, None, dedupe, rules.Pass},
		"waived":                             {func(o *outcome) { o.Waivers = []Waiver{{Rule: fast}} }, None, None, dedupe, rules.Pass},
		"a scenario is left out unannounced": {func(o *outcome) { o.skip(isDedupe) }, None, None, dedupe, rules.Unverified},
		"a must rule has no scenario": {func(o *outcome) {
			o.skip(isDedupe)
			o.suite = slices.DeleteFunc(o.suite, func(s catalog.Scenario) bool { return s.ID == "endpoint/"+dedupe })
		}, None, Full, dedupe, rules.Unverified},
		"no client is configured": {func(o *outcome) {
			o.Settings.Client = nil
			o.skip(func(s Scenario) bool { return s.Side() == catalog.Client })
		}, Full, None, "client.key-sent", rules.Unverified},
		"nothing applies": {func(o *outcome) {
			for _, s := range o.Scenarios {
				s.Checks[0].Verdict = rules.NotApplicable
			}
		}, None, None, dedupe, rules.NotApplicable},
	} {
		t.Run(name, func(t *testing.T) {
			o := allPassed()
			c.change(o)
			o.conclude(o.suite)
			if want := (Certification{c.endpoint, c.client}); o.Certification != want {
				t.Errorf("levels are %v, want %v", o.Certification, want)
			}
			if got := o.Rules[slices.IndexFunc(o.Rules, func(r Rule) bool { return r.ID == c.rule })]; got.Verdict != c.verdict {
				t.Errorf("%s is %s, want %s", c.rule, got.Verdict, c.verdict)
			}
		})
	}
}

func TestWaivers(t *testing.T) {
	const dedupe, order = "endpoint.dedupe", "endpoint.order"
	for name, c := range map[string]struct {
		waiver Waiver
		skip   string
		state  WaiverState
		failed bool
	}{
		"of the rule":                {Waiver{Rule: dedupe}, "", Used, false},
		"of one of its two failures": {Waiver{Rule: dedupe, Scenario: "endpoint/one"}, "", Used, true},
		"of the only failure":        {Waiver{Rule: dedupe, Scenario: "endpoint/one"}, "endpoint/two", Used, false},
		"of a rule that passes":      {Waiver{Rule: order}, "", Stale, true},
		"of a scenario that passes":  {Waiver{Rule: dedupe, Scenario: "endpoint/" + dedupe}, "", Stale, true},
		"of a scenario left out":     {Waiver{Rule: dedupe, Scenario: "endpoint/two"}, "endpoint/two", Untried, true},
	} {
		t.Run(name, func(t *testing.T) {
			o := allPassed()
			o.add("endpoint/one", nil, own(dedupe, rules.Fail))
			o.add("endpoint/two", nil, own(dedupe, rules.Fail))
			o.skip(func(s Scenario) bool { return s.ID == c.skip })
			o.Waivers = []Waiver{c.waiver}
			o.conclude(o.suite)
			if got := o.Waivers[0].State; got != c.state || o.Failed() != c.failed || (len(o.StaleWaivers()) == 1) != (c.state == Stale) {
				t.Errorf("state %s, failed %t, stale %v; want %s, %t", got, o.Failed(), o.StaleWaivers(), c.state, c.failed)
			}
		})
	}
}
