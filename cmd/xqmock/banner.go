package main

import (
	"fmt"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/logbook"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/server"
	"github.com/xquare/conformance/internal/server/panel"
)

// banner is what serve prints first. Scripts read the URL from its first line.
type banner struct {
	Kind      string   `json:"kind"`
	URL       string   `json:"url"`
	APIKey    string   `json:"api_key"`
	Panel     string   `json:"panel"`
	Token     string   `json:"token,omitempty"`
	ForwardTo []string `json:"forward_to,omitempty"`
	Secret    string   `json:"secret,omitempty"`
	Vouchers  []string `json:"vouchers,omitempty"`
	Chaos     float64  `json:"chaos"`
	Seed      int64    `json:"seed"`
	Try       string   `json:"try,omitempty"`
}

func newBanner(s *server.Server, f *serveFlags) banner {
	b := banner{
		Kind: "start", URL: s.URL, APIKey: s.Default.APIKey(), Panel: s.URL + panel.Path,
		Token: s.Token, ForwardTo: f.forwardTo, Chaos: f.Chaos, Seed: s.Default.Seed(),
	}
	if s.Token != "" {
		b.Panel += "#token=" + url.QueryEscape(s.Token) // a fragment is sent to no server
	}
	if len(f.forwardTo) > 0 {
		b.Secret = f.secret
	}
	action, in := engine.IssueVoucher, engine.Input{Amount: 5000}
	if f.samples {
		action, in = engine.RedeemVoucher, engine.Input{VoucherCode: server.Samples[0].VoucherCode, Amount: 250}
		for _, sample := range server.Samples {
			b.Vouchers = append(b.Vouchers, sample.VoucherCode)
		}
	}
	b.Try = curl(f.Profile, action, in, s)
	return b
}

// curl is a command that asks for the action in the profile's format, or "" if that has none.
func curl(p *profile.Profile, action engine.Action, in engine.Input, s *server.Server) string {
	op := p.Operation(action)
	if op == nil {
		return ""
	}
	req, body, err := op.NewRequest(s.URL, in)
	if err != nil {
		return ""
	}
	p.Authorize(req.Header, s.Default.APIKey())
	req.Header.Set("Idempotency-Key", "try-1")
	quoted := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	words := []string{"curl -i -X", req.Method, quoted(req.URL.String())}
	for _, name := range slices.Sorted(maps.Keys(req.Header)) {
		words = append(words, "-H", quoted(name+": "+req.Header.Get(name)))
	}
	if len(body) > 0 {
		words = append(words, "-d", quoted(strings.TrimSpace(string(body))))
	}
	return strings.Join(words, " ")
}

func (b banner) write(out io.Writer, style logbook.Style) {
	if style.JSON {
		_, _ = out.Write(logbook.AppendJSON(nil, b))
		return
	}
	text := "xqmock is listening on " + b.URL + "\n\n"
	row := func(name, value string) {
		if value != "" {
			text += "  " + style.Paint(logbook.Faint, fmt.Sprintf("%-16s", name)) + style.Paint(logbook.Plain, value) + "\n"
		}
	}
	row("Panel", b.Panel)
	row("API key", b.APIKey)
	row("Control token", b.Token)
	row("Webhooks go to", strings.Join(b.ForwardTo, ", "))
	row("Webhook secret", b.Secret)
	row("Vouchers", strings.Join(b.Vouchers, ", "))
	if b.Chaos > 0 {
		row("Chaos", fmt.Sprintf("%.4g%% of calls and deliveries; --seed %d repeats it", 100*b.Chaos, b.Seed))
	}
	if b.Try != "" {
		text += "\nTry this twice. The second answer is a replay:\n  " + style.Paint(logbook.Bold, b.Try) + "\n"
	}
	if len(b.ForwardTo) == 0 {
		text += "\nTo receive webhooks, start with --forward-to URL, or add an endpoint in the panel.\n"
	}
	_, _ = io.WriteString(out, text+"\n")
}
