// Package config reads and checks xqconform.yaml.
package config

import (
	"context"
	"io"
	"time"

	"github.com/xquare/conformance/internal/catalog"
)

// Config is a run's configuration, with defaults applied and variables expanded.
type Config struct {
	Vendor   Vendor
	Mock     Mock
	Spec     string // path of an OpenAPI document; empty for the built-in one
	Profile  string // path of a profile; empty for the built-in one
	Endpoint *Endpoint
	Client   *Client
	Waivers  []Waiver

	// Dir is where commands run.
	Dir string
	// Port and ClientPort are the free ports behind XQ_PORT and XQ_CLIENT_PORT.
	Port, ClientPort int
	// Secrets are the values that must reach no report: hook headers and expanded variables.
	Secrets []string

	claims []io.Closer // on the ports, for as long as the Config is in use
}

// Sides lists the sides that are configured.
func (c *Config) Sides() []catalog.Side {
	var sides []catalog.Side
	if c.Endpoint != nil {
		sides = append(sides, catalog.Endpoint)
	}
	if c.Client != nil {
		sides = append(sides, catalog.Client)
	}
	return sides
}

// Vendor names what is being certified.
type Vendor struct {
	Name    string `yaml:"name"`
	Version string `yaml:"version"`
}

// Mock says how the vendor reaches the harness's API. An empty APIKey or WebhookSecret is generated.
type Mock struct {
	Listen        string `yaml:"listen"`
	PublicURL     string `yaml:"public_url"`
	APIKey        string `yaml:"api_key"`
	WebhookSecret string `yaml:"webhook_secret"`
	Unreachable   bool   // "reachable: false"
}

// What the observe hook can report.
const (
	Redeemed = "redeemed"
	Status   = "status"
	Effects  = "effects"
)

// Endpoint describes the vendor's webhook receiver.
type Endpoint struct {
	URL          string        `yaml:"url"`
	Start        string        `yaml:"start"`
	Events       []string      `yaml:"events"` // empty is all
	Keeps        []string      `yaml:"keeps"`
	Sponsors     bool          `yaml:"sponsors"`
	Settle       time.Duration `yaml:"settle"`
	Recovery     time.Duration `yaml:"recovery"`
	Concurrency  int           `yaml:"concurrency"`
	FillerEvents int           `yaml:"filler_events"`
	Hooks        Hooks         `yaml:"hooks"`
}

// DefaultEndpoint has the default of every setting.
func DefaultEndpoint() *Endpoint {
	return &Endpoint{
		Keeps:  []string{Redeemed, Status},
		Settle: 5 * time.Second, Recovery: 2 * time.Minute,
		Concurrency: 16, FillerEvents: 2000,
		Hooks: Hooks{},
	}
}

// Client describes the vendor's API client.
type Client struct {
	Start    string        `yaml:"start"`
	Sponsors bool          `yaml:"sponsors"`
	Timeout  time.Duration `yaml:"timeout"`
	Patience time.Duration `yaml:"patience"`
	Hooks    Hooks         `yaml:"hooks"`
}

// DefaultClient has the default of every setting.
func DefaultClient() *Client {
	return &Client{Timeout: 2 * time.Second, Patience: 30 * time.Second, Hooks: Hooks{}}
}

// The hooks that each side can have.
var (
	EndpointHooks = []string{"observe", "prepare", "outage", "clock", "retention", "restart"}
	ClientHooks   = []string{"redeem", "prepare", "restart", "advance"}
)

// Hooks are one side's hooks by name.
type Hooks map[string]Hook

// Hook is a shell command, a URL or, for a Go vendor's own suite, a function. Exactly one is set.
type Hook struct {
	Run     string            `yaml:"run"`
	URL     string            `yaml:"url"`
	Headers map[string]string `yaml:"headers"`
	// Func takes and gives the JSON that a URL would.
	Func func(ctx context.Context, input []byte) ([]byte, error)
}

// Waiver lists a known failure, so that it does not fail the vendor's CI.
type Waiver struct {
	Rule     string `yaml:"rule"`
	Scenario string `yaml:"scenario"` // empty is every scenario of the rule
	Reason   string `yaml:"reason"`
}
