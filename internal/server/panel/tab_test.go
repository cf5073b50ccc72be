//go:build browser

package panel_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/xquare/conformance/internal/browsertest"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/server"
	"github.com/xquare/conformance/mock/control"
)

// tab is a person at the panel of one mock.
type tab struct {
	t      *testing.T
	ctx    context.Context
	server *server.Server
	space  *control.Space
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newTab(t *testing.T, browser context.Context, token string) *tab {
	s := must(server.Start(server.Options{Profile: profile.Builtin(), Seed: 1, Token: token}))
	t.Cleanup(func() { _ = s.Close() })
	browsertest.Do(t, browser, chromedp.EmulateViewport(1440, 900), browsertest.ColorScheme("light"))
	return &tab{t, browser, s, must((&control.Client{URL: s.URL, Token: token}).Space(t.Context(), "default"))}
}

// receiver answers deliveries with the status that the test has set.
func (p *tab) receiver(status int32, body string) (url string, answer *atomic.Int32) {
	answer = new(atomic.Int32)
	answer.Store(status)
	r := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(int(answer.Load()))
		_, _ = io.WriteString(w, body)
	}))
	p.t.Cleanup(r.Close)
	return r.URL + "/webhooks", answer
}

// call is a vendor's POST, whatever comes of it.
func (p *tab) call(path, key, body string) {
	req := must(http.NewRequest(http.MethodPost, p.server.URL+path, strings.NewReader(body)))
	req.Header = http.Header{"Authorization": {"Bearer " + p.space.APIKey}, "Idempotency-Key": {key}}
	// On a reused connection, Go would send it again by itself.
	if res, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req); err == nil {
		_, _ = io.Copy(io.Discard, res.Body)
		res.Body.Close()
	}
}

func (p *tab) open(fragment string) {
	p.t.Helper()
	browsertest.Do(p.t, p.ctx, chromedp.Navigate("about:blank"), chromedp.Navigate(p.server.URL+"/"+fragment))
}

func (p *tab) until(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if held, _ := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+condition+")")); held { // an error is a page in mid-load
			return
		} else if time.Now().After(deadline) || p.ctx.Err() != nil {
			p.t.Fatalf("never true: %s\nThe page reads:\n%s", condition, browsertest.Get(p.t, p.ctx, chromedp.Evaluate[string]("document.body.innerText")))
		}
	}
}

func reading(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].find(e => e.checkVisibility() && !e.ariaBusy && e.textContent.includes(%q))", selector, text)
}

func (p *tab) sees(selector, text string) {
	p.t.Helper()
	p.until(reading(selector, text))
}

func (p *tab) counts(selector string, n int) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.querySelectorAll(%q).length === %d", selector, n))
}

// click finds and clicks in one step, since a live page may move between two.
func (p *tab) click(selector, text string) {
	p.t.Helper()
	p.until("(e => e && (e.click(), true))(" + reading(selector, text) + ")")
}

func (p *tab) types(selector, text string) {
	p.t.Helper()
	p.until(fmt.Sprintf("(e => e && (e.focus(), e.select(), true))(document.querySelector(%q))", selector))
	browsertest.Do(p.t, p.ctx, chromedp.KeyEvent(text))
}

func (p *tab) choose(selector, value string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`(e => e && (e.value = %q) === e.value && e.dispatchEvent(new Event("change", {bubbles: true})))(document.querySelector(%q))`, value, selector))
}

func (p *tab) submit() {
	p.t.Helper()
	p.click("dialog button:not([type])", "")
	p.counts("dialog", 0)
}
