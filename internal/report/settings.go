package report

import (
	"net/url"

	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
)

// Settings are the parts of the config that bear on the verdicts. A side that was not configured
// is nil. Commands, hook addresses and headers are left out, since people write secrets into them.
type Settings struct {
	// Reachable is false when the vendor could not call the API.
	Reachable bool              `json:"reachable"`
	Endpoint  *EndpointSettings `json:"endpoint,omitempty"`
	Client    *ClientSettings   `json:"client,omitempty"`
}

// EndpointSettings describe how the webhook receiver was driven.
type EndpointSettings struct {
	URL          string            `json:"url"` // without credentials or query
	Started      bool              `json:"started"`
	Events       []string          `json:"events,omitempty"` // empty is all
	Keeps        []string          `json:"keeps,omitempty"`
	Sponsors     bool              `json:"sponsors"`
	Settle       history.Millis    `json:"settle_ms"`
	Recovery     history.Millis    `json:"recovery_ms"`
	Concurrency  int               `json:"concurrency"`
	FillerEvents int               `json:"filler_events"`
	Hooks        map[string]string `json:"hooks"` // name to kind: command, url or function
}

// ClientSettings describe how the API client was driven.
type ClientSettings struct {
	Started  bool              `json:"started"`
	Sponsors bool              `json:"sponsors"`
	Timeout  history.Millis    `json:"timeout_ms"`
	Patience history.Millis    `json:"patience_ms"`
	Hooks    map[string]string `json:"hooks"`
}

func settingsOf(c *config.Config, redact func(string) string) Settings {
	s := Settings{Reachable: !c.Mock.Unreachable}
	if e := c.Endpoint; e != nil {
		s.Endpoint = &EndpointSettings{
			URL: redact(bareURL(e.URL)), Started: e.Start != "", Events: e.Events, Keeps: e.Keeps,
			Sponsors: e.Sponsors, Settle: history.Of(e.Settle), Recovery: history.Of(e.Recovery),
			Concurrency: e.Concurrency, FillerEvents: e.FillerEvents, Hooks: hookKinds(e.Hooks),
		}
	}
	if cl := c.Client; cl != nil {
		s.Client = &ClientSettings{
			Started: cl.Start != "", Sponsors: cl.Sponsors, Timeout: history.Of(cl.Timeout),
			Patience: history.Of(cl.Patience), Hooks: hookKinds(cl.Hooks),
		}
	}
	return s
}

func bareURL(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

func hookKinds(hooks config.Hooks) map[string]string {
	kinds := map[string]string{}
	for name, hook := range hooks {
		switch {
		case hook.Run != "":
			kinds[name] = "command"
		case hook.URL != "":
			kinds[name] = "url"
		default:
			kinds[name] = "function"
		}
	}
	return kinds
}
