package scenarios

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/onsi/ginkgo/v2"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/console"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/suite"
)

// Vendor is what a Go vendor registers: an endpoint, a client or both.
type Vendor struct {
	// Endpoint and Client start one side and describe it. They are called once, in a BeforeAll node, so
	// they can use Gomega, DeferCleanup and whatever BeforeSuite made. The API answers only after they return.
	Endpoint func(API) Endpoint
	Client   func(API) Client

	// Spec and Profile are the paths of an OpenAPI document and a profile. Empty is the built-in one.
	Spec, Profile string
	// Overlap plays, side by side and before the first spec, every scenario that Ginkgo's label filter
	// admits. That is far quicker for the whole suite. Otherwise each is played when its first spec
	// runs, which suits --focus.
	Overlap bool
	// Strict fails the spec of a broken should rule too.
	Strict bool
}

// Register adds the scenarios of the vendor's sides to the Ginkgo suite being built, in one ordered
// container labelled "xquare". Ginkgo's seed repeats their choices. Call it at the top level, as in
//
//	var _ = scenarios.Register(scenarios.Vendor{...})
//
// It writes no report: a certificate comes from xqconform run.
func Register(v Vendor) bool {
	return ginkgo.Describe("XQUARE conformance", ginkgo.Ordered, ginkgo.ContinueOnFailure, ginkgo.Label(suiteLabel), func() {
		if v.Endpoint == nil && v.Client == nil {
			ginkgo.Fail("scenarios.Vendor needs an Endpoint, a Client or both")
		}
		own := slices.DeleteFunc(slices.Clone(suite.Scenarios()), func(s catalog.Scenario) bool {
			return s.Side() == catalog.Endpoint && v.Endpoint == nil || s.Side() == catalog.Client && v.Client == nil
		})
		var player *onDemand
		ginkgo.BeforeAll(func() {
			run, err := v.open()
			if err != nil {
				ginkgo.Fail(err.Error())
			}
			ginkgo.DeferCleanup(func() { run.Close() })
			player = &onDemand{run: run, histories: map[string]history.History{}}
			if v.Overlap {
				player.ahead = slices.DeleteFunc(slices.Clone(own), func(s catalog.Scenario) bool { return !admittedByLabels(s) })
			}
		})
		for _, s := range own {
			describeScenario(s,
				func(ctx ginkgo.SpecContext) history.History { return player.history(ctx, s) },
				func(rule catalog.Rule) bool { return rule.Level == catalog.Should && !v.Strict })
		}
	})
}

const suiteLabel = "xquare"

// admittedByLabels reports whether Ginkgo's label filter leaves any spec of the scenario.
func admittedByLabels(s catalog.Scenario) bool {
	return slices.ContainsFunc(s.Judged(), func(id string) bool {
		rule, _ := catalog.FindRule(id)
		labels := slices.Concat(specLabels(rule), s.Labels, ginkgo.Labels{suiteLabel, string(s.Side())})
		return labels.MatchesLabelFilter(ginkgo.GinkgoLabelFilter())
	})
}

// open settles the API's address and secrets first, because the vendor needs them to start, and the
// run needs the started vendor.
func (v Vendor) open() (*suite.Run, error) {
	p, err := profile.Load(v.Spec, v.Profile)
	if err != nil {
		return nil, err
	}
	cfg := &config.Config{}
	if err := cfg.PickPorts(); err != nil {
		return nil, err
	}
	cfg.Mock = config.Mock{Listen: fmt.Sprintf("127.0.0.1:%d", cfg.Port), APIKey: "xq_test_" + rand.Text(), WebhookSecret: p.NewSecret()}
	api := API{BaseURL: "http://" + cfg.Mock.Listen, Key: cfg.Mock.APIKey, WebhookSecret: cfg.Mock.WebhookSecret}
	if v.Endpoint != nil {
		if cfg.Endpoint = v.Endpoint(api).config(); cfg.Endpoint.URL == "" {
			return nil, errors.New("scenarios.Endpoint needs a URL")
		}
	}
	if v.Client != nil {
		client := v.Client(api)
		if cfg.Client = client.config(); client.Redeem == nil {
			return nil, errors.New("scenarios.Client needs a Redeem function")
		}
	}
	return suite.Open(context.Background(), cfg, p, ginkgo.GinkgoRandomSeed())
}

// onDemand plays each scenario once, when a spec first asks for its history.
type onDemand struct {
	run    *suite.Run
	ahead  []catalog.Scenario // to be played with the first one asked for
	broken bool

	mu        sync.Mutex
	histories map[string]history.History
}

func (o *onDemand) history(ctx context.Context, s catalog.Scenario) history.History {
	if o.broken {
		ginkgo.Skip("the run broke in an earlier spec")
	}
	if h, played := o.histories[s.ID]; played {
		return h
	}
	scenarios := o.ahead
	o.ahead = nil
	if !slices.ContainsFunc(scenarios, func(other catalog.Scenario) bool { return other.ID == s.ID }) {
		scenarios = append(scenarios, s)
	}
	ginkgo.By(s.Title)
	err := o.run.Play(ctx, scenarios, func(id string, h history.History) {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.histories[id] = h
	})
	if o.broken = err != nil; o.broken {
		ginkgo.Fail("The run could not be made: " + console.Safe(err.Error()))
	}
	return o.histories[s.ID]
}
