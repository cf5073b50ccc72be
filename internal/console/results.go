package console

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

// Ending is what the console needs beyond the report to close a run.
type Ending struct {
	// Passed is the verdict behind the exit code.
	Passed   bool
	Required report.Level
	// Page is the path of report.html.
	Page string
	// Command repeats the run, but for its seed and selection.
	Command string
}

// Results tells what a run found, the worst last, and ends with the verdict, the next step and the
// commands that rerun its failures.
func (c *Console) Results(r *report.Report, end Ending) {
	c.gaps(r, rules.NotApplicable, "Not applicable")
	c.gaps(r, rules.Unverified, "Unverified")
	if len(r.Stray) > 0 {
		c.printf("\n")
		c.hang("", fmt.Sprintf("Your service made %s that belonged to no scenario. The report lists them; no rule judges them.", count(len(r.Stray), "request")))
	}
	for _, of := range []result{warned, waived, failed} {
		for _, b := range breaches(r, of) {
			c.breach(b)
		}
	}
	c.verdict(r, end)
	c.reruns(r, end.Command)
}

// gaps groups the scenarios that showed nothing by their reason.
func (c *Console) gaps(r *report.Report, verdict rules.Verdict, heading string) {
	var reasons []string
	scenarios := map[string][]string{}
	for _, s := range r.Scenarios {
		i := slices.IndexFunc(s.Checks, func(check rules.Check) bool { return !check.Watched && check.Verdict == verdict })
		if i < 0 || s.Verdict != verdict {
			continue
		}
		reason := s.Checks[i].Reason
		if hook := s.Checks[i].Hook; hook != "" && verdict == rules.Unverified {
			reason += " (needs: " + hook + ")"
		}
		if scenarios[reason] == nil {
			reasons = append(reasons, reason)
		}
		scenarios[reason] = append(scenarios[reason], s.ID)
	}
	if len(reasons) > 0 {
		c.heading(heading)
	}
	for _, reason := range reasons {
		c.hang("  ", reason)
		c.hang("      ", c.some(scenarios[reason]))
	}
}

func (c *Console) verdict(r *report.Report, end Ending) {
	c.printf("\n")
	for _, side := range r.Sides() {
		level := r.Certification.Of(side)
		style := c.good
		if level == report.None {
			style = c.odd
		}
		c.printf("%s %s  %s\n", pad(c.strong.Render(string(side)), 9), style.Render("level "+string(level)), tally(r, side))
	}
	word := c.bad.Render("FAILED")
	if r.Interrupted {
		word = c.odd.Render("STOPPED")
	} else if end.Passed {
		word = c.good.Render("PASSED")
	}
	c.printf("\n")
	c.hang(pad(word, 8), fmt.Sprintf("%s (%v, seed %d)", grounds(r, end.Required), r.Duration.Duration().Round(100*time.Millisecond), r.Seed))
	c.printf("%s%s\n", pad(c.strong.Render("Report"), 8), oneLine(end.Page))
	lead := pad(c.strong.Render("Next"), 8)
	for _, step := range nextSteps(r) {
		c.hang(lead, step)
		lead = pad("", 8)
	}
}

func tally(r *report.Report, side catalog.Side) string {
	counts := map[result]int{}
	for _, s := range r.Scenarios {
		if s.Side() == side {
			counts[resultOf(s)]++
		}
	}
	var parts []string
	add := func(n int, words string) {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", words))
		}
	}
	add(counts[failed], "failed")
	add(counts[passed], "passed")
	add(counts[warned], "with a warning")
	add(counts[waived], "waived")
	add(counts[unverified], "unverified")
	add(counts[inapt], "not applicable")
	add(len(slices.DeleteFunc(slices.Clone(r.NotRun), func(s report.NotRun) bool { return catalog.Scenario{ID: s.ID}.Side() != side })), "not run")
	return strings.Join(parts, ", ")
}

// grounds gives every reason for the exit code.
func grounds(r *report.Report, required report.Level) string {
	var reasons, ids []string
	if r.Interrupted {
		reasons = append(reasons, "The run was interrupted, and the report holds what it had.")
	}
	for _, b := range breaches(r, failed) {
		ids = append(ids, b.rule.ID)
	}
	if len(ids) > 0 {
		reasons = append(reasons, count(len(ids), "must rule")+" failed: "+strings.Join(ids, ", ")+".")
	}
	for _, w := range r.StaleWaivers() {
		reasons = append(reasons, "The waiver of "+strings.TrimSuffix(w.Rule+" in "+w.Scenario, " in ")+" no longer covers a failure.")
	}
	for _, side := range r.Sides() {
		if level := r.Certification.Of(side); !level.Meets(required) {
			reasons = append(reasons, fmt.Sprintf("The %s is at level %s, and --require asks for %s.", side, level, required))
		}
	}
	switch {
	case len(reasons) > 0:
		return strings.Join(reasons, " ")
	case len(breaches(r, waived)) > 0:
		return "Every failure of a must rule is waived."
	}
	return "No must rule failed."
}

func nextSteps(r *report.Report) []string {
	switch failures := breaches(r, failed); {
	case len(failures) > 0:
		return []string{fmt.Sprintf("Fix %s; `xqconform explain %[1]s` lists the usual ways.", failures[0].rule.ID)}
	case r.Interrupted:
		return []string{"Run again, to the end, for a verdict."}
	case len(r.StaleWaivers()) > 0:
		return []string{"Remove from the config each waiver that no longer covers a failure."}
	case len(r.Waivers) > 0:
		return []string{"A run with waivers earns no level. Fix what they cover, then remove them."}
	case r.Filtered:
		return []string{"A filtered run earns no level. Run without --side, --rule, --scenario and --label for one."}
	}
	var steps []string
	for _, side := range r.Sides() {
		if step := climb(r, side); step != "" {
			steps = append(steps, step)
		}
	}
	if len(steps) == 0 {
		return []string{"Send report.json to XQUARE's partner onboarding, and keep the level in CI with --require full."}
	}
	return steps
}

// climb says what stands between a side and level full.
func climb(r *report.Report, side catalog.Side) string {
	if r.Certification.Of(side) == report.Full {
		return ""
	}
	var needs []string
	for _, s := range r.Scenarios {
		for _, check := range s.Checks {
			rule, _ := catalog.FindRule(check.Rule)
			if s.Side() == side && rule.Level == catalog.Must && check.Verdict == rules.Unverified && check.Hook != "" && !slices.Contains(needs, check.Hook) {
				needs = append(needs, check.Hook)
			}
		}
	}
	if len(needs) == 0 {
		return fmt.Sprintf("For level full, each must rule of the %s needs evidence; the report says which has none, and why.", side)
	}
	return fmt.Sprintf("For level full, the %s needs these hooks or settings: %s. `xqconform doctor` tries them.", side, strings.Join(needs, ", "))
}

// reruns gives a command for each failed scenario, and one for all of those that would fill the screen.
func (c *Console) reruns(r *report.Report, command string) {
	const mostLines = 6
	var ids []string
	for _, b := range breaches(r, failed) {
		for _, one := range b.cases {
			if !slices.Contains(ids, one.scenario.ID) {
				ids = append(ids, one.scenario.ID)
			}
		}
	}
	if len(ids) > mostLines {
		ids = append(ids[:mostLines-1:mostLines-1], strings.Join(ids[mostLines-1:], ","))
	}
	lead := c.strong.Render("Rerun")
	for _, id := range ids {
		c.printf("%s%s --seed %d --scenario %s\n", pad(lead, 8), Safe(command), r.Seed, id)
		lead = ""
	}
}
