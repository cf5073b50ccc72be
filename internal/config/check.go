package config

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/yamlfile"
)

// Limits on settings, each far above what a vendor needs.
const (
	maxWait        = 24 * time.Hour
	maxConcurrency = 1000
	maxFiller      = 1_000_000
)

// check returns the first mistake that decoding cannot see.
func (c *Config) check(root *yamlfile.Node, opts Options) error {
	if c.Endpoint == nil && c.Client == nil {
		return root.Errorf("nothing to judge; add an endpoint section with its url, or a client section with a redeem hook")
	}
	err := cmp.Or(
		c.Mock.check(root.At("mock")),
		c.Endpoint.check(root.At("endpoint")),
		c.Client.check(root.At("client")),
	)
	for _, hook := range c.hooks(root) {
		err = cmp.Or(err, hook.check())
	}
	for i, waiver := range c.Waivers {
		err = cmp.Or(err, waiver.check(root.At("waivers", strconv.Itoa(i)), opts.Scenarios))
	}
	if err == nil && opts.Remote {
		return c.checkRemote(root, opts.AllowedHosts)
	}
	return err
}

func (m Mock) check(at *yamlfile.Node) error {
	if m.Listen != "" {
		_, port, _ := net.SplitHostPort(m.Listen)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil {
			return at.At("listen").Errorf("found %s; write a host and a port, such as 127.0.0.1:4680", at.At("listen").Shown())
		}
	}
	if !httpguts.ValidHeaderFieldValue(m.APIKey) {
		return at.At("api_key").Errorf("a header cannot carry this key; remove its line break or control character")
	}
	if m.PublicURL != "" {
		return checkURL(at.At("public_url"))
	}
	return nil
}

func (e *Endpoint) check(at *yamlfile.Node) error {
	if e == nil {
		return nil
	}
	if len(e.Keeps) == 0 {
		return at.At("keeps").Errorf("the list is empty; name what observe reports, from redeemed, status and effects")
	}
	for _, kept := range e.Keeps {
		if known := []string{Redeemed, Status, Effects}; !slices.Contains(known, kept) {
			return at.At("keeps").Errorf("observe cannot report %q; %s", kept, yamlfile.Suggest(kept, known))
		}
	}
	return cmp.Or(
		checkHookNames(at.At("hooks"), EndpointHooks),
		checkURL(at.At("url")),
		checkRange(at.At("settle"), e.Settle, time.Millisecond, maxWait),
		checkRange(at.At("recovery"), e.Recovery, time.Millisecond, maxWait),
		checkRange(at.At("concurrency"), e.Concurrency, 1, maxConcurrency),
		checkRange(at.At("filler_events"), e.FillerEvents, 0, maxFiller),
	)
}

func (c *Client) check(at *yamlfile.Node) error {
	if c == nil {
		return nil
	}
	if err := checkHookNames(at.At("hooks"), ClientHooks); err != nil {
		return err
	}
	if _, ok := c.Hooks["redeem"]; !ok {
		return at.At("hooks", "redeem").Errorf("a client needs this hook; add redeem: {run: COMMAND} or redeem: {url: URL}")
	}
	return cmp.Or(
		checkRange(at.At("timeout"), c.Timeout, time.Millisecond, maxWait),
		checkRange(at.At("patience"), c.Patience, time.Millisecond, maxWait),
	)
}

// checkHookShapes comes before decoding, which would not know the fix for these two slips.
func checkHookShapes(side *yamlfile.Node, known []string) error {
	for _, kid := range side.Kids {
		if slices.Contains(known, kid.Key) {
			return kid.Errorf("this is a hook, and belongs under %s.hooks", side.Key)
		}
	}
	for _, hook := range side.At("hooks").Kids {
		if hook.Kind == yamlfile.Scalar {
			return hook.Errorf("found %s; write {run: COMMAND} or {url: URL}", hook.Shown())
		}
	}
	return nil
}

func checkHookNames(at *yamlfile.Node, known []string) error {
	for _, hook := range at.Kids {
		if !slices.Contains(known, hook.Key) {
			return hook.Errorf("this side has no such hook; %s", yamlfile.Suggest(hook.Key, known))
		}
	}
	return nil
}

// placedHook is a hook with its place in the file.
type placedHook struct {
	Hook
	at *yamlfile.Node
}

// hooks lists the hooks of both sides in the file's order.
func (c *Config) hooks(root *yamlfile.Node) []placedHook {
	var placed []placedHook
	add := func(side string, hooks Hooks) {
		for _, at := range root.At(side, "hooks").Kids {
			if hook, ok := hooks[at.Key]; ok {
				placed = append(placed, placedHook{hook, at})
			}
		}
	}
	if c.Endpoint != nil {
		add("endpoint", c.Endpoint.Hooks)
	}
	if c.Client != nil {
		add("client", c.Client.Hooks)
	}
	return placed
}

func (h placedHook) check() error {
	switch {
	case h.Run != "" && h.URL != "":
		return h.at.Errorf("a hook is a command or a URL; remove either run or url")
	case h.Run != "" && len(h.Headers) > 0:
		return h.at.At("headers").Errorf("only a url hook sends headers; remove them")
	case strings.TrimSpace(h.Run) != "":
		return nil
	case h.URL == "":
		return h.at.Errorf("the hook is empty; give it run: COMMAND or url: URL")
	}
	for _, header := range h.at.At("headers").Kids {
		if !httpguts.ValidHeaderFieldName(header.Key) || !httpguts.ValidHeaderFieldValue(header.Text) {
			return header.Errorf("not a valid HTTP header; remove spaces from its name and line breaks from its value")
		}
	}
	return checkURL(h.at.At("url"))
}

func (w Waiver) check(at *yamlfile.Node, scenarios []string) error {
	var rules []string
	for _, rule := range catalog.Rules() {
		rules = append(rules, rule.ID)
	}
	switch {
	case !slices.Contains(rules, w.Rule):
		return at.At("rule").Errorf("found %s, which is no rule; %s", at.At("rule").Shown(), yamlfile.Suggest(w.Rule, rules))
	case w.Scenario != "" && scenarios != nil && !slices.Contains(scenarios, w.Scenario):
		return at.At("scenario").Errorf("found %s, which is no scenario; %s", at.At("scenario").Shown(), cmp.Or(yamlfile.DidYouMean(w.Scenario, scenarios), "`xqconform list` shows them"))
	case strings.TrimSpace(w.Reason) == "":
		return at.At("reason").Errorf("a waiver needs a reason, which the report shows; add one")
	}
	return nil
}

func checkURL(at *yamlfile.Node) error {
	u, err := url.Parse(at.Text)
	if err == nil && u.Port() != "" {
		_, err = strconv.ParseUint(u.Port(), 10, 16)
	}
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return at.Errorf("found %s; write an http or https URL, such as http://127.0.0.1:${XQ_PORT}/path", at.Shown())
	}
	return nil
}

func checkRange[T int | time.Duration](at *yamlfile.Node, value, least, most T) error {
	if value < least || value > most {
		return at.Errorf("found %s; write a value from %v to %v", at.Shown(), least, most)
	}
	return nil
}
