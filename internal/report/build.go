package report

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/config"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/report/redact"
	"github.com/xquare/conformance/internal/rules"
)

// Run is all that a report is made from.
type Run struct {
	Config      *config.Config
	ToolVersion string
	StartedAt   time.Time
	Duration    time.Duration
	Seed        int64 // below 2^53, so that any JSON tool keeps it whole
	Profile     Profile
	Assumptions []Assumption
	HooksUsed   []string // as "endpoint.observe"
	// Secrets are those that the config does not hold: a generated API key and webhook secret.
	Secrets []string

	Interrupted, Remote bool

	// Suite is every scenario of the suite, whether or not it ran.
	Suite []catalog.Scenario
	// Histories are those of the scenarios that ran, by ID and not yet redacted.
	Histories map[string]history.History
	Stray     history.History
}

// Build redacts a run and judges it. A run that left out a scenario of a configured side, and was
// not interrupted, counts as filtered.
func Build(run Run) *Report {
	red := Redactor(run.Config, run.Secrets...)
	r := &Report{
		Format:      Format,
		Suite:       catalog.Suite,
		Vendor:      Product{red.String(run.Config.Vendor.Name), red.String(run.Config.Vendor.Version)},
		Tool:        Product{"xqconform", run.ToolVersion},
		StartedAt:   run.StartedAt.UTC().Truncate(time.Millisecond),
		Duration:    history.Of(run.Duration),
		Seed:        run.Seed,
		Interrupted: run.Interrupted,
		Remote:      run.Remote,
		Profile:     run.Profile,
		Settings:    settingsOf(run.Config, red.String),
		HooksUsed:   slices.Compact(slices.Sorted(slices.Values(run.HooksUsed))),
		Assumptions: run.Assumptions,
		Stray:       red.History(run.Stray, func(history.History) bool { return true }),
	}
	for _, w := range run.Config.Waivers {
		r.Waivers = append(r.Waivers, Waiver{Rule: w.Rule, Scenario: w.Scenario, Reason: red.String(w.Reason)})
	}
	for _, s := range run.Suite {
		if h, ran := run.Histories[s.ID]; ran {
			if run.Interrupted && !h.Marked(history.Finished) {
				h = cutShort(h)
			}
			r.Scenarios = append(r.Scenarios, Judge(s, h, red))
		}
	}
	r.conclude(run.Suite)
	return r
}

// interruptMark ends each unfinished history of an interrupted run, so that verifying can tell when
// the report's own flag was taken off.
const interruptMark history.MarkKind = "interrupted"

func cutShort(h history.History) history.History {
	end := history.Entry{Mark: &history.Mark{Kind: interruptMark, Text: "The run was interrupted."}}
	for _, e := range h {
		end.At = max(end.At, e.At, e.Until)
	}
	return append(slices.Clip(h), end)
}

// Judge redacts one history and judges what is left, which is what verifying will see. The
// verdicts are those of the history as it came.
func Judge(s catalog.Scenario, h history.History, red *redact.Redactor) Scenario {
	want := rules.Judge(s, h)
	return judged(s, red.History(h, func(redacted history.History) bool {
		got := rules.Judge(s, redacted)
		return slices.Equal(checkOutlines(got), checkOutlines(want)) &&
			slices.Equal(findingOutlines(got), findingOutlines(want))
	}))
}

func judged(s catalog.Scenario, h history.History) Scenario {
	return Scenario{
		ID: s.ID, Title: s.Title, Level: s.Level(), Suite: s.Suite,
		Duration: history.Of(h.Duration()), Judgement: rules.Judge(s, h), History: h,
	}
}

// Redactor hides every secret of a config, and those given besides.
func Redactor(c *config.Config, more ...string) *redact.Redactor {
	secrets := slices.Concat(c.Secrets, more, []string{c.Mock.APIKey, c.Mock.WebhookSecret})
	var sides []config.Hooks
	if c.Endpoint != nil {
		secrets = append(secrets, credentials(c.Endpoint.URL)...)
		sides = append(sides, c.Endpoint.Hooks)
	}
	if c.Client != nil {
		sides = append(sides, c.Client.Hooks)
	}
	for _, hooks := range sides {
		for _, hook := range hooks {
			secrets = append(secrets, credentials(hook.URL)...)
			for _, value := range hook.Headers {
				// The token of "Bearer TOKEN" may be echoed alone.
				secrets = append(secrets, value, value[strings.LastIndexByte(value, ' ')+1:])
			}
		}
	}
	return redact.New(secrets...)
}

// credentials returns the password of a URL, and the Basic credentials that it turns into.
func credentials(address string) []string {
	u, err := url.Parse(address)
	if err != nil || u.User == nil {
		return nil
	}
	password, _ := u.User.Password()
	return []string{password, base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))}
}
