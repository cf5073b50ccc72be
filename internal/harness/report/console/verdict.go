package console

import (
	"slices"

	"github.com/xquare/conformance/internal/harness/judge"
	"github.com/xquare/conformance/internal/harness/report"
)

// result is a scenario's verdict as the console tells it: a failed should is only a warning.
type result string

const (
	passed     result = "pass"
	failed     result = "FAIL"
	waived     result = "waived"
	warned     result = "warning"
	unverified result = "unverified"
	inapt      result = "n/a"
)

func resultOf(s report.Scenario) result {
	switch {
	case slices.ContainsFunc(s.Findings, func(f judge.Finding) bool { return resultOfFinding(s, f) == failed }):
		return failed
	case len(s.Waived) > 0:
		return waived
	case s.Verdict == judge.Unverified:
		return unverified
	case len(s.Findings) > 0:
		return warned
	case s.Verdict == judge.NotApplicable:
		return inapt
	}
	return passed
}

func resultOfFinding(s report.Scenario, f judge.Finding) result {
	switch {
	case slices.Contains(s.Waived, f.Rule):
		return waived
	case f.Level == judge.Must:
		return failed
	}
	return warned
}

func (c *Console) badge(r result) string {
	switch r {
	case passed:
		return c.good.Render(string(r))
	case failed:
		return c.bad.Render(string(r))
	case inapt:
		return c.weak.Render(string(r))
	}
	return c.odd.Render(string(r))
}
