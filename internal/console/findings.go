package console

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

// shownScenarios is how many of a rule's failed scenarios are told in full. One fault often fails dozens.
const shownScenarios = 2

// breach is one rule's findings over a run.
type breach struct {
	rule   catalog.Rule
	result result
	cases  []breachCase // those of scenarios written for the rule come first
}

type breachCase struct {
	scenario report.Scenario
	findings []rules.Finding
}

// breaches lists the run's findings of one result, by rule.
func breaches(r *report.Report, of result) []breach {
	var all []breach
	for _, rule := range catalog.Rules() {
		var own, watching []breachCase
		for _, s := range r.Scenarios {
			found := slices.DeleteFunc(slices.Clone(s.Findings), func(f rules.Finding) bool {
				return f.Rule != rule.ID || resultOfFinding(s, f) != of
			})
			switch {
			case len(found) == 0:
			case slices.ContainsFunc(s.Checks, func(c rules.Check) bool { return c.Rule == rule.ID && c.Watched }):
				watching = append(watching, breachCase{s, found})
			default:
				own = append(own, breachCase{s, found})
			}
		}
		if cases := slices.Concat(own, watching); len(cases) > 0 {
			all = append(all, breach{rule, of, cases})
		}
	}
	return all
}

func (c *Console) breach(b breach) {
	c.printf("\n%s %s %s\n", c.badge(b.result), c.strong.Render(b.rule.ID),
		c.weak.Render("("+string(b.rule.Level)+", in "+count(len(b.cases), "scenario")+")"))
	c.hang("  ", b.rule.Obligation)
	var rest []string
	for i, one := range b.cases {
		if !c.Verbose && i >= shownScenarios {
			rest = append(rest, one.scenario.ID)
			continue
		}
		c.printf("\n")
		c.hang("  ", one.scenario.ID+": "+one.scenario.Title)
		for j, f := range one.findings {
			if j == 0 || c.Verbose {
				c.finding(f)
			}
		}
	}
	if len(rest) > 0 {
		c.printf("\n")
		c.hang("  ", "Also in "+c.some(rest)+". The report has every finding, and so has --verbose.")
	}
	if c.annotate {
		c.annotation(b)
	}
}

func (c *Console) finding(f rules.Finding) {
	c.field("Sent", f.Sent)
	c.field("Got", f.Got)
	if f.Table != nil {
		c.table(*f.Table)
	}
	c.field("Cost", f.Cost)
	c.field("Fix", f.Fix)
}

// Findings words findings as plain text.
func Findings(findings ...rules.Finding) string {
	var text strings.Builder
	c := styled(&text, lipgloss.NewRenderer(&text))
	for _, f := range findings {
		c.printf("\n")
		c.finding(f)
	}
	return text.String()
}

// annotation writes a workflow command, which GitHub shows on the run and on its pull request.
func (c *Console) annotation(b breach) {
	kind := "warning"
	if b.result == failed {
		kind = "error"
	}
	first := b.cases[0]
	f := first.findings[0]
	text := Safe("Scenario: " + first.scenario.ID + "\nSent: " + f.Sent + "\nGot: " + f.Got + "\nCost: " + f.Cost + "\nFix: " + f.Fix)
	c.printf("::%s title=%s::%s\n", kind, b.rule.ID, strings.NewReplacer("%", "%25", "\n", "%0A").Replace(text))
}
