// Package config reads and checks xqconform.yaml.
package config

import (
	"context"
	"time"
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
}

// Vendor names what is being certified.
type Vendor struct {
	Name    string
	Version string
}

// Mock says how the vendor reaches the harness's API. An empty APIKey or WebhookSecret is generated.
type Mock struct {
	Listen        string
	PublicURL     string
	APIKey        string
	WebhookSecret string
	Unreachable   bool // "reachable: false"
}

// What the observe hook can report.
const (
	Redeemed = "redeemed"
	Status   = "status"
	Effects  = "effects"
)

// Endpoint describes the vendor's webhook receiver.
type Endpoint struct {
	URL          string
	Start        string
	Events       []string // empty is all
	Keeps        []string
	Sponsors     bool
	Settle       time.Duration
	Recovery     time.Duration
	Concurrency  int
	FillerEvents int
	Hooks        Hooks
}

// Client describes the vendor's API client.
type Client struct {
	Start    string
	Sponsors bool
	Timeout  time.Duration
	Patience time.Duration
	Hooks    Hooks
}

// Hooks are one side's hooks by name.
type Hooks map[string]Hook

// Hook is a shell command, a URL or, for a Go vendor's own suite, a function. Exactly one is set.
type Hook struct {
	Run     string
	URL     string
	Headers map[string]string
	// Func takes and gives the JSON that a URL would.
	Func func(ctx context.Context, input []byte) ([]byte, error)
}

// Waiver lists a known failure, so that it does not fail the vendor's CI.
type Waiver struct {
	Rule     string
	Scenario string // empty is every scenario of the rule
	Reason   string
}
