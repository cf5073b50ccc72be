package scenarios

import (
	"context"
	"io"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/xquare/conformance/examples/go/till"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/rules"
)

// runRegistered runs a vendor's own suite with a focus, and gives the verdict of each spec in focus.
func runRegistered(v Vendor, focus ...string) (passed bool, verdicts map[string]rules.Verdict) {
	globals.Reset()
	defer func(stdout io.Writer) { formatter.ColorableStdOut = stdout }(formatter.ColorableStdOut)
	formatter.ColorableStdOut = io.Discard
	verdicts = map[string]rules.Verdict{}
	Register(v)
	ginkgo.ReportAfterEach(func(spec ginkgo.SpecReport) {
		if verdict := verdictOfSpec(spec); verdict != "" {
			verdicts[spec.ContainerHierarchyTexts[1]+" "+spec.LeafNodeText] = verdict
		}
	})
	settings := types.NewDefaultSuiteConfig()
	settings.FocusStrings = focus
	return ginkgo.RunSpecs(noTest{}, "vendor", settings, types.NewDefaultReporterConfig()), verdicts
}

func TestOnlyTheScenariosInFocusArePlayed(t *testing.T) {
	g := gomega.NewWithT(t)
	books, err := till.Open(filepath.Join(t.TempDir(), "till.db"))
	g.Expect(err).NotTo(gomega.HaveOccurred())
	defer books.Close()
	var mu sync.Mutex
	actions := map[string]bool{}
	vendor := Vendor{Client: func(api API) Client {
		client := till.Client{BaseURL: api.BaseURL, APIKey: api.Key, Timeout: 10 * time.Second, Books: books}
		return Client{Timeout: client.Timeout, Redeem: func(ctx context.Context, a Action) (Outcome, error) {
			mu.Lock()
			actions[a.ID] = true
			mu.Unlock()
			if client.Redeem(ctx, till.Sale{Receipt: a.ID, Voucher: a.VoucherCode, Amount: a.Amount}) != nil {
				return Failed, nil
			}
			return Succeeded, nil
		}}
	}}
	passed, verdicts := runRegistered(vendor, "client/retry-503 client.retries", "client/drop-after-commit client.key-stable")
	g.Expect(verdicts).To(gomega.Equal(map[string]rules.Verdict{
		"client/retry-503 client.retries": rules.Pass, "client/drop-after-commit client.key-stable": rules.Pass,
	}))
	g.Expect(passed).To(gomega.BeTrue())
	g.Expect(actions).To(gomega.HaveLen(3), "one for each scenario, after the clean one")
}

func TestABrokenShouldFailsAVendorsSuiteOnlyIfStrict(t *testing.T) {
	for _, strict := range []bool{false, true} {
		vendor := carelessVendor(t)
		vendor.Strict = strict
		passed, verdicts := runRegistered(vendor, "endpoint/signature endpoint.signature")
		g := gomega.NewWithT(t)
		g.Expect(verdicts).To(gomega.HaveKeyWithValue("endpoint/signature endpoint.signature", rules.Fail))
		g.Expect(passed).To(gomega.Equal(!strict))
	}
}

func TestGoFunctionsSpeakTheJSONOfURLHooks(t *testing.T) {
	g := gomega.NewWithT(t)
	noon := time.Date(2030, 1, 2, 12, 0, 0, 0, time.UTC)
	endpoint := Endpoint{
		Observe: func(_ context.Context, of Subject) (Books, error) {
			return Books{Redeemed: 5, Instance: of.SponsorID}, nil
		},
		Prepare: func(_ context.Context, of Subject, _ int64) (string, error) { return "own-" + of.VoucherCode, nil },
		Clock: func(_ context.Context, offset time.Duration) (time.Time, bool, error) {
			return noon.Add(offset), true, nil
		},
		Retention: func(_ context.Context, event, delivery string) (time.Time, error) {
			return map[string]time.Time{"e1 d1": noon}[event+" "+delivery], nil
		},
	}.config()
	var advanced time.Duration
	client := Client{Advance: func(_ context.Context, by time.Duration) error { advanced = by; return nil }}.config()
	for _, c := range []struct {
		hook        config.Hook
		input, want string
	}{
		{endpoint.Hooks["observe"], `{"sponsor_id":"s1"}`, `{"redeemed":5,"status":null,"effects":0,"instance":"s1"}`},
		{endpoint.Hooks["prepare"], `{"voucher_code":"V","amount":9}`, `{"voucher_code":"own-V"}`},
		{endpoint.Hooks["clock"], `{"offset_seconds":3600}`, `{"now":"2030-01-02T13:00:00Z","store_aged":true}`},
		{endpoint.Hooks["retention"], `{"event_id":"e1","delivery_id":"d1"}`, `{"expires_at":"2030-01-02T12:00:00Z"}`},
		{endpoint.Hooks["retention"], `{"event_id":"e2"}`, `{"expires_at":null}`},
		{client.Hooks["advance"], `{"seconds":300}`, `{}`},
	} {
		g.Expect(c.hook.Func(t.Context(), []byte(c.input))).To(gomega.MatchJSON(c.want))
	}
	g.Expect(advanced).To(gomega.Equal(5 * time.Minute))
	g.Expect(endpoint.Hooks).To(gomega.HaveLen(4), "a nil function is no hook")
}
