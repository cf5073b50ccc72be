package render

import (
	"cmp"
	"slices"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

// failure is a broken rule, with all the evidence against it.
type failure struct {
	report.Rule
	Cost     string
	Fixes    []string
	Breaches []breach
}

type breach struct {
	rules.Finding
	Scenario *report.Scenario
	Waived   bool
}

// failuresOf lists the broken must rules, then the warnings.
func failuresOf(r *report.Report) []failure {
	var all []failure
	for _, rule := range r.Rules {
		known, _ := catalog.FindRule(rule.ID)
		f := failure{Rule: rule, Cost: known.Cost, Fixes: known.Fixes}
		for i := range r.Scenarios {
			s := &r.Scenarios[i]
			for _, finding := range s.Findings {
				if finding.Rule == rule.ID {
					f.Breaches = append(f.Breaches, breach{finding, s, slices.Contains(s.Waived, rule.ID)})
				}
			}
		}
		// The shortest history is the easiest to learn from.
		slices.SortStableFunc(f.Breaches, func(a, b breach) int {
			return cmp.Compare(len(a.Scenario.History), len(b.Scenario.History))
		})
		if len(f.Breaches) > 0 {
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b failure) int { return cmp.Compare(a.Level, b.Level) }) // must, then should
	return all
}

// Scenarios returns the ids of the scenarios in which the rule broke.
func (f failure) Scenarios() []string {
	var ids []string
	for _, b := range f.Breaches {
		if !slices.Contains(ids, b.Scenario.ID) {
			ids = append(ids, b.Scenario.ID)
		}
	}
	return ids
}

// OtherFixes are the usual ones that the first breach does not name.
func (f failure) OtherFixes() []string {
	return slices.DeleteFunc(slices.Clone(f.Fixes), func(fix string) bool { return fix == f.Breaches[0].Fix })
}
