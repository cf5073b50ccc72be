package scenarios

import (
	"fmt"
	"io"
	"slices"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/console"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
	"github.com/xquare/conformance/internal/suite"
)

// describeScenario adds a scenario's container. Its first spec to run calls played for the history.
// A breach of a rule that is tolerated is a warning, and leaves its spec green.
func describeScenario(s catalog.Scenario, played func(ginkgo.SpecContext) history.History, tolerated func(catalog.Rule) bool) {
	ginkgo.Describe(s.ID, ginkgo.Label(string(s.Side())), ginkgo.Label(s.Labels...), func() {
		var judgement *rules.Judgement
		for i, id := range s.Judged() {
			rule, _ := catalog.FindRule(id)
			ginkgo.It(id, specLabels(rule), func(ctx ginkgo.SpecContext) {
				if judgement == nil {
					judgement = new(rules.Judge(s, played(ctx)))
				}
				if check := judgement.Checks[i]; check.Verdict == rules.Unverified || check.Verdict == rules.NotApplicable {
					ginkgo.Skip(skipMessage(check))
				}
				onBreach := ginkgo.Fail
				if tolerated(rule) {
					onBreach = func(message string, _ ...int) { ginkgo.AddReportEntry("warning", message) }
				}
				gomega.NewGomega(onBreach).Expect(*judgement).To(upholdRule{rule}, s.Title)
			})
		}
	})
}

func specLabels(rule catalog.Rule) ginkgo.Labels { return ginkgo.Label(rule.ID, string(rule.Level)) }

func skipMessage(check rules.Check) string {
	message := fmt.Sprintf("%s: %s", check.Verdict, console.Safe(check.Reason))
	if check.Hook != "" {
		message += " (needs: " + check.Hook + ")"
	}
	return message
}

// upholdRule matches a rules.Judgement that holds evidence for a rule, and no breach of it.
type upholdRule struct{ rule catalog.Rule }

func (m upholdRule) Match(actual any) (bool, error) {
	judgement, ok := actual.(rules.Judgement)
	if !ok {
		return false, fmt.Errorf("upholdRule matches a rules.Judgement, not a %T", actual)
	}
	return slices.ContainsFunc(judgement.Checks, func(c rules.Check) bool { return c.Rule == m.rule.ID && c.Verdict == rules.Pass }), nil
}

func (m upholdRule) FailureMessage(actual any) string {
	findings := slices.DeleteFunc(slices.Clone(actual.(rules.Judgement).Findings), func(f rules.Finding) bool { return f.Rule != m.rule.ID })
	return fmt.Sprintf("%s (%s): %s\n%s", m.rule.ID, m.rule.Level, m.rule.Obligation, console.Findings(findings...))
}

func (m upholdRule) NegatedFailureMessage(any) string { return m.rule.ID + " was upheld" }

// RunSpecs is the xqconform program's way in; a vendor's own suite uses [Register]. It runs the specs,
// silently, over the histories of a run, and reports whether they passed. It replaces any other Ginkgo
// suite of the process.
func RunSpecs(r *report.Report) bool {
	passed, _ := runSpecs(r)
	return passed
}

// runSpecs is called once every scenario has ended, since Ginkgo takes over SIGINT for good and
// would abandon its specs at Ctrl-C, when a run has yet to tidy up and write its report.
func runSpecs(r *report.Report) (passed bool, results ginkgo.Report) {
	globals.Reset()
	defer func(stdout io.Writer) { formatter.ColorableStdOut = stdout }(formatter.ColorableStdOut)
	formatter.ColorableStdOut = io.Discard

	for _, s := range suite.Scenarios() {
		i := slices.IndexFunc(r.Scenarios, func(ran report.Scenario) bool { return ran.ID == s.ID })
		if i < 0 {
			continue
		}
		ran := r.Scenarios[i]
		describeScenario(s,
			func(ginkgo.SpecContext) history.History { return ran.History },
			func(rule catalog.Rule) bool {
				return rule.Level == catalog.Should || slices.Contains(ran.Waived, rule.ID)
			})
	}
	ginkgo.ReportAfterSuite("results", func(all ginkgo.Report) { results = all })
	settings := types.NewDefaultSuiteConfig()
	settings.FailOnEmpty = true
	passed = ginkgo.RunSpecs(noTest{}, "XQUARE conformance", settings, types.NewDefaultReporterConfig())
	return passed, results
}

// noTest stands where Ginkgo expects a *testing.T.
type noTest struct{}

func (noTest) Fail() {}
