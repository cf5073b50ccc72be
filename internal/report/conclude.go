package report

import (
	"fmt"
	"slices"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/rules"
)

// conclude fills in all that follows from the judged scenarios: which did not run, what the
// waivers cover, each rule's verdict and each side's level. Building and verifying share it.
func (r *Report) conclude(suite []catalog.Scenario) {
	ran := map[string]*Scenario{}
	for i := range r.Scenarios {
		ran[r.Scenarios[i].ID] = &r.Scenarios[i]
	}
	for _, s := range suite {
		switch {
		case ran[s.ID] != nil:
		case !r.Configured(s.Side()):
			r.NotRun = append(r.NotRun, NotRun{s.ID, NotConfigured})
		case r.Interrupted:
			r.NotRun = append(r.NotRun, NotRun{s.ID, Interrupted})
		default:
			r.Filtered = true
			r.NotRun = append(r.NotRun, NotRun{s.ID, FilteredOut})
		}
	}
	r.applyWaivers(suite, ran)
	for _, rule := range catalog.Rules() {
		if rule.Suite > r.Suite {
			continue
		}
		verdict, reason := r.ruleVerdict(rule, suite, ran)
		r.Rules = append(r.Rules, Rule{
			ID: rule.ID, Level: rule.Level, Source: rule.Source, Suite: rule.Suite,
			Obligation: rule.Obligation, Verdict: verdict, Reason: reason,
		})
	}
	r.Certification = Certification{r.level(catalog.Endpoint, suite, ran), r.level(catalog.Client, suite, ran)}
}

// ruleVerdict lets a breach anywhere fail a rule, and passes it only if none of its own scenarios
// is in doubt.
func (r *Report) ruleVerdict(rule catalog.Rule, suite []catalog.Scenario, ran map[string]*Scenario) (rules.Verdict, string) {
	var own, missing int
	for _, s := range suite {
		if slices.Contains(s.Rules, rule.ID) {
			own++
			if ran[s.ID] == nil {
				missing++
			}
		}
	}
	// A watched check speaks only if it passed or failed.
	first := map[rules.Verdict]*rules.Check{}
	for _, s := range r.Scenarios {
		for _, c := range s.Checks {
			speaks := !c.Watched || c.Verdict == rules.Pass || c.Verdict == rules.Fail
			if c.Rule == rule.ID && speaks && first[c.Verdict] == nil {
				first[c.Verdict] = &c
			}
		}
	}
	switch {
	case first[rules.Fail] != nil:
		return rules.Fail, ""
	case !r.Configured(rule.Side()):
		return rules.Unverified, fmt.Sprintf("The %s was not part of this run.", rule.Side())
	case first[rules.Unverified] != nil:
		return rules.Unverified, first[rules.Unverified].Reason
	case own == 0:
		return rules.Unverified, "No scenario tests it."
	case missing > 0:
		return rules.Unverified, fmt.Sprintf("%d of its %d scenarios did not run.", missing, own)
	case first[rules.Pass] != nil:
		return rules.Pass, ""
	default:
		return rules.NotApplicable, first[rules.NotApplicable].Reason
	}
}

// level counts the checks of must rules alone, so that a should never costs a certificate, even
// inside a must scenario.
func (r *Report) level(side catalog.Side, suite []catalog.Scenario, ran map[string]*Scenario) Level {
	if !r.Configured(side) || r.Filtered || r.Interrupted || len(r.Waivers) > 0 {
		return None
	}
	for _, rule := range r.Rules {
		tested := slices.ContainsFunc(suite, func(s catalog.Scenario) bool { return slices.Contains(s.Rules, rule.ID) })
		if rule.Side() == side && rule.Level == catalog.Must && (rule.Verdict == rules.Fail || !tested) {
			return None
		}
	}
	level, passed := Full, false
	for _, s := range suite {
		if s.Side() != side {
			continue
		}
		switch ran[s.ID].mustVerdict() {
		case rules.Fail:
			return None
		case rules.Unverified:
			if s.Core() {
				return None
			}
			level = Core
		case rules.Pass:
			passed = true
		}
	}
	if !passed {
		return None
	}
	return level
}

// mustVerdict is the scenario's verdict with its should rules left aside.
func (s *Scenario) mustVerdict() rules.Verdict {
	for _, v := range []rules.Verdict{rules.Fail, rules.Unverified, rules.Pass} {
		for _, c := range s.Checks {
			rule, _ := catalog.FindRule(c.Rule)
			if rule.Level == catalog.Must && c.Verdict == v && (v == rules.Fail || !c.Watched) {
				return v
			}
		}
	}
	return rules.NotApplicable
}
