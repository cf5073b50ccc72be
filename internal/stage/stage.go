// Package stage is what the scenarios of one run share: one Space behind one API address, the
// vendor's processes and hooks, and a lane for each scenario that turns what happens into a history.
// Packages receiver and caller drive the two sides on it.
package stage

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/server/api"
)

// Stage is one run's XQUARE. The vendor reaches its API and nothing else.
type Stage struct {
	Config  *config.Config
	Profile *profile.Profile
	Seed    int64
	Space   *engine.Space
	API     *api.Handler
	// APIKey and Secret are what the vendor was given.
	APIKey, Secret string
	// EndpointService and ClientService are nil for a side that is not configured, and ClientService
	// also for a client that is only a command. One process may be both.
	EndpointService, ClientService *Service
	// Unsteady, if set, reports that the vendor is getting over an outage or a restart, so that its hooks may fail.
	Unsteady func() bool

	began   time.Time
	engine  *engine.Engine
	server  *http.Server
	hooks   *hooks.Runner
	env     []string
	used    sync.Map // names of the hooks that were called
	senders sync.Map // endpoint id → engine.Sender
	steps   atomic.Int64
	traffic
	issuing
}

// Open starts the API. The vendor's processes start when a side first needs them.
func Open(ctx context.Context, cfg *config.Config, p *profile.Profile, seed int64) (*Stage, error) {
	s := &Stage{Config: cfg, Profile: p, Seed: seed, began: time.Now(), APIKey: cfg.Mock.APIKey, Secret: cfg.Mock.WebhookSecret}
	if s.APIKey == "" {
		s.APIKey = "xq_test_" + strings.ToLower(rand.Text())
	}
	if s.Secret == "" {
		s.Secret = p.NewSecret()
	}
	if err := p.CheckSecret(s.Secret); err != nil {
		return nil, fmt.Errorf("mock.webhook_secret: %w", err)
	}
	if err := s.openSpace(); err != nil {
		return nil, err
	}
	baseURL, err := s.listen(ctx)
	if err != nil {
		s.engine.Close()
		return nil, err
	}
	s.env = []string{
		"XQ_BASE_URL=" + baseURL,
		"XQ_API_KEY=" + s.APIKey,
		"XQ_WEBHOOK_SECRET=" + s.Secret,
		"XQ_PORT=" + strconv.Itoa(cfg.Port),
		"XQ_CLIENT_PORT=" + strconv.Itoa(cfg.ClientPort),
	}
	s.hooks = hooks.NewRunner(hooks.Options{Dir: cfg.Dir, Env: s.env})
	s.findServices()
	return s, nil
}

func (s *Stage) openSpace() (err error) {
	settings := s.Profile.Settings()
	// The loose reading of "the same body" keeps client.same-bytes a warning.
	settings.SameBody = "json"
	s.engine = engine.New(engine.Options{Settings: settings, Seed: s.Seed, Sender: relay{s}, Delivers: s.Profile.Raises})
	if s.Space, err = s.engine.CreateSpace(engine.SpaceOptions{APIKey: s.APIKey, Speed: 1}); err != nil {
		s.engine.Close()
		return fmt.Errorf("mock.api_key: %w", err)
	}
	s.API = api.New(s.engine, s.Profile)
	s.openTraffic()
	return nil
}

func (s *Stage) listen(ctx context.Context) (baseURL string, err error) {
	address := s.Config.Mock.Listen
	if address == "" {
		address = "127.0.0.1:0"
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return "", fmt.Errorf("mock.listen: %w; stop what holds that address, or choose another", err)
	}
	s.server = &http.Server{
		Handler:           http.HandlerFunc(s.serve),
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          log.New(io.Discard, "", 0),
	}
	go s.server.Serve(listener) //nolint:errcheck // It ends only with Close.
	if public := s.Config.Mock.PublicURL; public != "" {
		return strings.TrimSuffix(public, "/"), nil
	}
	bound := listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		bound.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + bound.String(), nil
}

// Close ends every process of the run, and the API.
func (s *Stage) Close() {
	s.ClientService.stop()
	s.EndpointService.stop()
	s.hooks.Close()
	s.server.Close()
	s.engine.Close()
}

// Now is the real time since the run began.
func (s *Stage) Now() history.Millis { return s.Instant(time.Now()) }

// Instant converts a real time for a history.
func (s *Stage) Instant(t time.Time) history.Millis { return history.Of(t.Sub(s.began)) }

// Steps counts the entries recorded and the hooks called so far, to show that a long run is alive.
func (s *Stage) Steps() int64 { return s.steps.Load() }

// Trial is one thing that doctor tried.
type Trial struct {
	Name   string // "endpoint.url", "client.hooks.redeem"
	Detail string // what was seen, if it worked
	Err    error
}
