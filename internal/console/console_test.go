package console

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/charmbracelet/lipgloss"
	. "github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

func plain(out io.Writer) *Console { return styled(out, lipgloss.NewRenderer(io.Discard)) }

func endpointReport(level report.Level, scenarios ...report.Scenario) *report.Report {
	r := report.Build(report.Run{Config: &config.Config{Endpoint: config.DefaultEndpoint()}, Seed: 42})
	r.Scenarios, r.Certification.Endpoint = scenarios, level
	return r
}

func judged(id string, check rules.Check, findings ...rules.Finding) report.Scenario {
	return report.Scenario{ID: id, Title: "A story.", Judgement: rules.Judgement{Verdict: check.Verdict, Checks: []rules.Check{check}, Findings: findings}}
}

func failing(id, got string) report.Scenario {
	return judged(id, rules.Check{Rule: "endpoint.dedupe", Verdict: rules.Fail}, rules.Finding{
		Rule: "endpoint.dedupe", Level: catalog.Must, Sent: "One event, twice.", Got: got, Cost: "Booked twice.", Fix: "Keep its id.",
		Table: &rules.Table{Columns: []string{"Copy", "Answer"}, Rows: [][]rules.Cell{{{Text: "1"}, {Text: "200"}}, {{Text: "2"}, {Text: got, Marked: true}}}},
	})
}

func results(r *report.Report, end Ending, tune func(*Console)) string {
	var out strings.Builder
	c := plain(&out)
	tune(c)
	c.Results(r, end)
	return out.String()
}

func TestAFailureIsToldWholeAndTheRunEndsWithWhatToDo(t *testing.T) {
	r := endpointReport(report.None, failing("endpoint/twice", "200 too"))
	rule, _ := catalog.FindRule("endpoint.dedupe")
	NewWithT(t).Expect(results(r, Ending{Page: "out/report.html", Command: "xqconform run"}, func(*Console) {})).To(Equal(`
FAIL endpoint.dedupe (must, in 1 scenario)
  ` + rule.Obligation + `

  endpoint/twice: A story.
    Sent  One event, twice.
    Got   200 too
          Copy  Answer
          1     200
          2     »200 too«
    Cost  Booked twice.
    Fix   Keep its id.

endpoint  level none  1 failed

FAILED  1 must rule failed: endpoint.dedupe. (0s, seed 42)
Report  out/report.html
Next    Fix endpoint.dedupe; ` + "`xqconform explain endpoint.dedupe`" + ` lists the usual ways.
Rerun   xqconform run --seed 42 --scenario endpoint/twice
`))
}

func TestManyFailuresStayShortAndEachCanBeRerun(t *testing.T) {
	g, r := NewWithT(t), endpointReport(report.None)
	for i := range 20 {
		r.Scenarios = append(r.Scenarios, failing(fmt.Sprintf("endpoint/s%02d", i), "twice"))
	}
	text := results(r, Ending{}, func(*Console) {})
	g.Expect(strings.Count(text, "Sent")).To(Equal(shownScenarios))
	_, reruns, _ := strings.Cut(text, "Rerun")
	for _, s := range r.Scenarios {
		g.Expect(reruns).To(ContainSubstring(s.ID))
	}
	g.Expect(strings.Count(results(r, Ending{}, func(c *Console) { c.Verbose = true }), "Sent")).To(Equal(20))
}

func TestCoreNamesTheHooksThatFullNeeds(t *testing.T) {
	gap := func(id, rule, hook string) report.Scenario {
		return judged(id, rules.Check{Rule: rule, Verdict: rules.Unverified, Reason: "No way to see.", Hook: hook})
	}
	r := endpointReport(report.Core,
		gap("endpoint/a", "endpoint.no-loss", "outage"), gap("endpoint/b", "endpoint.no-loss", "outage"),
		gap("endpoint/c", "endpoint.retention", "restart"), gap("endpoint/d", "endpoint.own-call", "redeem"))
	NewWithT(t).Expect(results(r, Ending{Required: report.Full}, func(*Console) {})).To(And(
		ContainSubstring("No way to see. (needs: outage)\n      endpoint/a, endpoint/b\n"),
		ContainSubstring("FAILED  The endpoint is at level core, and --require asks for full."),
		ContainSubstring("needs these hooks or settings: outage, restart."),
	))
}

func TestAVendorsTextStaysText(t *testing.T) {
	g := NewWithT(t)
	r := endpointReport(report.None, failing("endpoint/twice", "\x1b[2J\u009b1m\r\u202e 100%\n  ::add-mask::x ##[error]y"))
	text := results(r, Ending{}, func(c *Console) { c.annotate = true })
	g.Expect(text).To(ContainSubstring(`\u001b[2J\u009b1m\u000d\u202e`))
	g.Expect(text).NotTo(MatchRegexp(`[\x1b\x{9b}\r\x{202e}]|##\[|(?m)^\s*::add`))
	g.Expect(text).To(MatchRegexp(`(?m)^::error title=endpoint.dedupe::Scenario: endpoint/twice%0A.* 100%25%0A.*Fix: Keep its id.$`))
}

func TestTheLiveLineIsForTerminalsAndLeavesNothingBehind(t *testing.T) {
	g := NewWithT(t)
	play := func(width int) string {
		var out strings.Builder
		c := plain(&out)
		c.width = width
		p := c.Begin("Acme", "provisional-1", 42, []catalog.Scenario{{ID: "endpoint/a"}, {ID: "endpoint/b"}}, func() int64 { return 9 })
		p.Done(failing("endpoint/a", ""))
		p.End()
		return out.String()
	}
	g.Expect(play(0)).To(Equal("Judging Acme: 2 scenarios, profile provisional-1, seed 42\n\n  FAIL       endpoint/a  0.0s  endpoint.dedupe\n"))
	g.Expect(play(100)).To(MatchRegexp(`1 of 2 done after \w+ and 9 steps; waiting for endpoint/b *\r +\r$`))
}
