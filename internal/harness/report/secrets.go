package report

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/xquare/conformance/internal/harness/config"
	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/judge"
	"github.com/xquare/conformance/internal/harness/report/redact"
)

// Redactor hides every secret of a config, and those given besides.
func Redactor(c *config.Config, more ...string) *redact.Redactor {
	secrets, perhaps := secretsOf(c)
	return redact.New(slices.Concat(secrets, perhaps, more)...)
}

// secretsOf lists apart the user names and query values of URLs. Any of them may be a token, but may as well be the vendor's name.
func secretsOf(c *config.Config) (secrets, perhaps []string) {
	secrets = append(slices.Clone(c.Secrets), c.Mock.APIKey, c.Mock.WebhookSecret)
	addresses := []string{c.Mock.PublicURL}
	if c.Endpoint != nil {
		addresses = append(addresses, c.Endpoint.URL)
	}
	for _, side := range c.Sides() {
		for _, hook := range c.Hooks(side) {
			addresses = append(addresses, hook.URL)
			for _, value := range hook.Headers {
				// The token of "Bearer TOKEN" may be echoed alone.
				secrets = append(secrets, value, value[strings.LastIndexByte(value, ' ')+1:])
			}
		}
	}
	for _, address := range addresses {
		u, err := url.Parse(address)
		if err != nil {
			continue
		}
		if password, _ := u.User.Password(); u.User != nil {
			secrets = append(secrets, password, base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password)))
			perhaps = append(perhaps, u.User.Username())
		}
		// Servers differ on semicolons and on bad escapes, which url.ParseQuery would drop.
		for _, pair := range slices.Concat(strings.Split(u.RawQuery, "&"), strings.FieldsFunc(u.RawQuery, func(r rune) bool { return r == '&' || r == ';' })) {
			name, value, _ := strings.Cut(pair, "=")
			if strings.Trim(value, "=") == "" {
				value = name // a token on its own
			}
			decoded, _ := url.QueryUnescape(value)
			perhaps = append(perhaps, value, decoded)
		}
	}
	return secrets, perhaps
}

// Redacted takes the secrets out of a run's histories, and changes no verdict on any.
func Redacted(suite []judge.Scenario, histories map[string]history.History, red *redact.Redactor, interrupted bool) map[string]history.History {
	judgeOf := sync.OnceValue(func() judge.Judge { return judge.New(judge.Suite, suite, histories) })
	redacted := map[string]history.History{}
	for _, s := range suite {
		h, ran := histories[s.ID]
		if !ran {
			continue
		}
		if interrupted && !h.Marked(history.Finished) {
			h = cutShort(h)
		}
		outline := func(h history.History) []string {
			j := judgeOf().Of(s, h)
			return append(checkOutlines(j), findingOutlines(j)...)
		}
		want := sync.OnceValue(func() []string { return outline(h) })
		redacted[s.ID] = red.History(h, func(masked history.History) bool { return slices.Equal(outline(masked), want()) })
	}
	return redacted
}
