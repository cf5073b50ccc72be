//go:build browser

// Package browsertest drives headless Chromium and Firefox for the tests behind the build tag "browser".
package browsertest

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"
)

// patience ends a test whose page never gets there. It is far above what a starved machine needs.
const patience = 5 * time.Minute

// The keys that Press takes besides characters, "\t" and "\r".
const (
	Escape    = kb.Escape
	ArrowDown = kb.ArrowDown
)

// Browser is a tab of either browser.
type Browser interface {
	Open(t testing.TB, url string, width, height int)
	Resize(t testing.TB, width, height int)
	Eval(t testing.TB, expression string) json.RawMessage
	Press(t testing.TB, key string)
	PDF(t testing.TB, width, height float64) []byte
}

// Each runs a test in Chromium and in Firefox, side by side.
func Each(t *testing.T, test func(*testing.T, Browser)) {
	t.Run("Chromium", func(t *testing.T) {
		t.Parallel()
		test(t, startChromium(t))
	})
	t.Run("Firefox", func(t *testing.T) {
		t.Parallel()
		test(t, startFirefox(t))
	})
}
