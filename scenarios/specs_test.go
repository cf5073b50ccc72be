package scenarios

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/report/render"
	"github.com/xquare/conformance/internal/rules"
	"github.com/xquare/conformance/internal/suite"
)

// carelessVendor books whatever arrives, signed or not, as often as it arrives, and keeps no status.
func carelessVendor(t *testing.T) Vendor {
	var mu sync.Mutex
	redeemed := map[string]int64{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Data struct {
				Voucher    struct{ Code string }
				Redemption struct{ Amount int64 }
			}
		}
		_ = json.NewDecoder(r.Body).Decode(&event)
		mu.Lock()
		defer mu.Unlock()
		redeemed[event.Data.Voucher.Code] += event.Data.Redemption.Amount
	}))
	t.Cleanup(server.Close)
	return Vendor{Endpoint: func(API) Endpoint {
		return Endpoint{
			URL: server.URL, Keeps: []string{config.Redeemed}, Settle: 50 * time.Millisecond, Recovery: 200 * time.Millisecond, FillerEvents: -1,
			Observe: func(_ context.Context, of Subject) (Books, error) {
				mu.Lock()
				defer mu.Unlock()
				return Books{Redeemed: redeemed[of.VoucherCode]}, nil
			},
		}
	}}
}

func verdictOfSpec(spec types.SpecReport) rules.Verdict {
	switch {
	case spec.State == types.SpecStateSkipped:
		verdict, _, _ := strings.Cut(spec.Failure.Message, ":")
		return rules.Verdict(verdict)
	case spec.State == types.SpecStateFailed || len(spec.ReportEntries) > 0:
		return rules.Fail
	case spec.State == types.SpecStatePassed:
		return rules.Pass
	}
	return rules.Verdict(spec.State.String())
}

func TestGinkgoAgreesWithReportJSON(t *testing.T) {
	g := gomega.NewWithT(t)
	run, err := carelessVendor(t).open()
	g.Expect(err).NotTo(gomega.HaveOccurred())
	defer run.Close()
	facts := report.Run{Config: &config.Config{Endpoint: config.DefaultEndpoint()}, Suite: suite.Scenarios(), Histories: map[string]history.History{}}
	selected := slices.DeleteFunc(slices.Clone(facts.Suite), func(s catalog.Scenario) bool {
		return s.Side() != catalog.Endpoint || slices.Contains(s.Labels, "generative") // which would spend its time shrinking
	})
	var mu sync.Mutex
	g.Expect(run.Play(t.Context(), selected, func(id string, h history.History) {
		mu.Lock()
		defer mu.Unlock()
		facts.Histories[id] = h
	})).To(gomega.Succeed())
	built, dir := report.Build(facts), t.TempDir()
	g.Expect(render.Write(dir, built)).To(gomega.Succeed())
	var written report.Report
	data, _ := os.ReadFile(filepath.Join(dir, report.FileName))
	g.Expect(json.Unmarshal(data, &written)).To(gomega.Succeed())

	want, got := map[string]rules.Verdict{}, map[string]rules.Verdict{}
	for _, s := range written.Scenarios {
		for _, check := range s.Checks {
			want[s.ID+" "+check.Rule] = check.Verdict
		}
	}
	passed, results := runSpecs(built)
	for _, spec := range results.SpecReports.WithLeafNodeType(types.NodeTypeIt) {
		got[spec.FullText()] = verdictOfSpec(spec)
		if spec.Failed() {
			g.Expect(spec.Labels()).To(gomega.ContainElements("endpoint", "must", spec.LeafNodeText))
			g.Expect(spec.Failure.Message).To(gomega.MatchRegexp(`(?s)Sent .*Got .*Cost .*Fix `))
		}
	}
	g.Expect(got).To(gomega.Equal(want))
	g.Expect(got).To(gomega.ContainElements(rules.Pass, rules.Fail, rules.Unverified, rules.NotApplicable))
	g.Expect(passed).To(gomega.BeFalse())

	// With every failed must waived, only warnings are left, and they fail nothing.
	for _, rule := range written.Rules {
		if rule.Verdict == rules.Fail && rule.Level == catalog.Must {
			facts.Config.Waivers = append(facts.Config.Waivers, config.Waiver{Rule: rule.ID, Reason: "known"})
		}
	}
	g.Expect(written.Rules).To(gomega.ContainElement(gomega.And(gomega.HaveField("Level", catalog.Should), gomega.HaveField("Verdict", rules.Fail))))
	g.Expect(RunSpecs(report.Build(facts))).To(gomega.BeTrue())
}
