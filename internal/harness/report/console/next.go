package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/judge"
	"github.com/xquare/conformance/internal/harness/report"
)

func nextSteps(r *report.Report, failures []report.Failure) []string {
	switch {
	case len(failures) > 0:
		return []string{fmt.Sprintf("Fix %s; `xqconform explain %[1]s` lists the usual ways.", failures[0].ID)}
	case r.Interrupted:
		return []string{"Run again, to the end, for a verdict."}
	case len(r.StaleWaivers()) > 0:
		return []string{"Remove from the config each waiver that no longer covers a failure."}
	case len(r.Waivers) > 0:
		return []string{"A run with waivers earns no level. Fix what they cover, then remove them."}
	case r.Filtered:
		return []string{"A filtered run earns no level. Run without --side, --rule, --scenario and --label for one."}
	}
	// Every side is led to full before any is led on to exhaustive.
	var steps []string
	for _, goal := range []report.Level{report.Full, report.Exhaustive} {
		for _, side := range r.Sides() {
			if !r.Certification.Of(side).Meets(goal) {
				steps = append(steps, towards(goal, r, side))
			}
		}
		if len(steps) > 0 && (goal == report.Full || r.Required == report.Exhaustive) {
			return steps
		}
	}
	earned := report.Exhaustive
	if len(steps) > 0 {
		earned = report.Full
	}
	return append([]string{"Send report.json to XQUARE's partner onboarding, and keep the level in CI with --require " + string(earned) + "."}, steps...)
}

// towards says what stands between a side and a level.
func towards(goal report.Level, r *report.Report, side history.Side) string {
	var needs []string
	if goal == report.Exhaustive && len(r.Settings.Stores) == 0 {
		needs = []string{"stores"}
	}
	for _, s := range r.Scenarios {
		if s.Side() != side || s.OnlyExhaustive && goal != report.Exhaustive {
			continue
		}
		for _, check := range s.Checks {
			rule, _ := judge.FindRule(check.Rule)
			if rule.Level == judge.Must && check.Verdict == judge.Unverified && check.Hook != "" && !slices.Contains(needs, check.Hook) {
				needs = append(needs, check.Hook)
			}
		}
	}
	if len(needs) == 0 {
		return fmt.Sprintf("For level %s, each must scenario of the %s needs evidence; the report says which has none, and why.", goal, side)
	}
	return fmt.Sprintf("For level %s, the %s needs these hooks or settings: %s. `xqconform doctor` tries them.", goal, side, strings.Join(needs, ", "))
}
