package report

import (
	"github.com/xquare/conformance/internal/harness/config"
	"github.com/xquare/conformance/internal/harness/history"
)

func settingsOf(c *config.Config, redact func(string) string) history.Settings {
	s := c.Settings()
	if s.Endpoint != nil {
		s.Endpoint.URL = redact(s.Endpoint.URL)
	}
	return s
}
