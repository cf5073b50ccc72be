//go:build browser

package panel_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/xquare/conformance/internal/browsertest"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/server/api"
	"github.com/xquare/conformance/mock/control"
)

func TestInABrowser(t *testing.T) {
	browser := browsertest.Start(t)
	for name, story := range map[string]func(*tab){
		"a delivery fails for good and is resent":  failAndResend,
		"a paused endpoint is resumed":             pauseAndResume,
		"requests show what became of their keys":  keysAndHints,
		"data and faults reach the API":            dataAndFaults,
		"text stays text":                          textStaysText,
		"a full journal is shown a page at a time": fullJournal,
		"the marked tab is the page that is shown": slowPage,
		"another site's page is kept out":          anotherSite,
	} {
		t.Run(name, func(t *testing.T) { story(newTab(t, browser, "")) })
	}
	t.Run("a token is asked for", func(t *testing.T) {
		p := newTab(t, browser, "sesame")
		p.open("")
		p.types("input[name=token]", "wrong\r")
		p.sees("h3", "That is not this mock’s token")
		p.open("#token=sesame")
		p.sees("h2", "Deliveries")
		p.until(`!location.href.includes("sesame")`)
	})
}

func failAndResend(p *tab) {
	url, answer := p.receiver(http.StatusInternalServerError, "the database is down")
	p.open("")
	p.click("button", "Add an endpoint")
	p.types("dialog [name=url]", "ftp://nowhere\r")
	p.sees("dialog [role=alert]", "needs an http or https URL")
	p.types("dialog [name=url]", url)
	p.submit()
	p.click("button", "Trigger an event")
	p.submit()
	p.sees(".detail [aria-label=Answer]", "the database is down")
	p.sees(".detail [aria-label=Request]", `"type": "voucher.issued"`)
	p.counts(".timeline li", 8)
	p.counts(".timeline .made", 1)

	p.click("button", "Jump to next attempt")
	p.counts(".timeline .made", 2)
	p.types(".clock input", "2d\r")
	p.counts(".timeline .made", 8)
	p.sees(".detail h2", "failed")
	p.sees(".endpoint", "failing")
	p.sees(".notices", "is now failing")

	answer.Store(http.StatusOK)
	p.click(".detail button", "Resend")
	p.sees(".detail h2", "delivered")
	p.sees(".endpoint", "active")
	if d := must(p.space.Deliveries(p.t.Context(), control.DeliveryFilter{})); len(d) != 1 || d[0].Status != "delivered" || len(d[0].Attempts) != 9 {
		p.t.Errorf("the mock has %+v", d)
	}
}

func pauseAndResume(p *tab) {
	url, answer := p.receiver(http.StatusGone, "")
	p.open("")
	p.sees(".empty", "No deliveries yet")
	must(p.space.CreateEndpoint(p.t.Context(), control.EndpointOptions{URL: url}))
	must(p.space.Trigger(p.t.Context(), control.Trigger{Event: "voucher.voided"}))
	p.sees(".endpoint", "paused") // with no reload
	p.counts("tbody tr", 2)
	answer.Store(http.StatusOK)
	p.click("button", "Resume")
	p.sees(".endpoint", "active")
	p.click(".filters a", "Failed")
	p.click("button", "Resend these")
	p.sees("[role=status]", "2 of 2 were delivered")
	p.click("a", "Clear the filters")
	p.counts("tbody tr", 2)
	p.types("[type=search]", "voided")
	p.counts("tbody tr", 1)

	p.choose("select.space", "+")
	p.sees(".empty", "Where should webhooks go?")
	p.choose("select.space", "default")
	p.sees(".endpoint", url)
	_ = p.server.Close()
	p.sees("[role=alert]", "The mock does not answer")
}

func keysAndHints(p *tab) {
	p.open("#/default/requests")
	p.sees(".empty", "No requests yet")
	p.call("/v1/vouchers", "a", `{"code":"V","amount":9007199254740993}`)
	p.sees("tbody", "first")
	p.types("[type=search]", "vouch")
	p.call("/v1/vouchers", "a", `{"code":"V","amount":9007199254740993}`)
	p.call("/v1/vouchers", "a", `{"code":"V","amount":9007199254740992}`)
	p.sees("tbody", "replayed")
	p.until(`document.activeElement.value === "vouch"`) // updates leave the typing alone
	p.click("tbody tr", "reused")
	p.sees(".diff del", `"amount": 9007199254740993`)
	p.sees(".diff ins", `"amount": 9007199254740992`)
	p.counts(".diff :is(del, ins)", 2)

	must(p.space.ArmFault(p.t.Context(), control.Fault{Action: control.Drop, When: control.After}))
	p.call("/v1/vouchers/V/redeem", "b", `{"amount":1}`)
	p.call("/v1/vouchers/V/redeem", "c", `{"amount":1}`)
	p.click("a", "With a hint")
	p.counts("tbody tr", 1)
	p.click("tbody tr", "")
	p.sees("[role=note]", "Both took effect")
	p.click("a", "See the earlier one")
	p.sees(".detail", "Answer, lost on the way")
}

func dataAndFaults(p *tab) {
	p.open("#/default/data")
	p.click("button", "Issue a voucher")
	p.types("dialog [name=voucher_code]", "V")
	p.submit()
	p.click("button", "Redeem")
	p.submit()
	p.sees("tbody", "4,750")
	p.click("tbody button", "Suspend")
	p.click("button", "Reactivate")
	p.click("button", "Set credits")
	p.types("dialog [name=credits]", "0")
	p.submit()
	p.sees(".callout", "credits_exhausted")
	if events := must(p.space.Events(p.t.Context())); len(events) != 4 {
		p.t.Errorf("the actions raised %+v", events)
	}

	p.click("nav a", "Faults")
	p.click("button", "Hold the request")
	p.sees("tbody", "armed")
	answered := make(chan struct{})
	go func() { p.call("/v1/scans", "held", `{"voucher_code":"V"}`); close(answered) }()
	p.sees("tbody", "holding 1")
	p.click("button", "Release")
	<-answered
	p.click("button", "25%")
	p.sees(".clock", "chaos 25%")
	p.click("button", "3600×")
	p.sees(".reading", "ahead")
}

func textStaysText(p *tab) {
	const markup = `<img src=x onerror=alert(1)><script>alert(2)</script>`
	url, _ := p.receiver(http.StatusBadRequest, markup)
	must(p.space.CreateEndpoint(p.t.Context(), control.EndpointOptions{URL: url}))
	p.call("/v1/vouchers", markup, `{"amount":5,"label":"`+markup+`\u202e"}`)
	must(p.space.Advance(p.t.Context(), 0))
	p.open("")
	for page, row := range map[string]string{"Data": "", "Requests": "", "Connections": "", "Journal": "Attempt 1"} {
		p.click("nav a", page)
		p.sees("nav [aria-current]", page)
		if p.click("tbody tr", row); page == "Data" {
			p.sees("main", markup+`\u202e`)
		}
		p.sees("main", markup)
		p.counts("main :is(img, script)", 0)
		p.until(`performance.getEntriesByType("resource").every(r => r.name.startsWith(location.origin + "/_mock/"))`)
	}
}

func slowPage(p *tab) {
	p.open("#/default/requests")
	p.click("button", "3600×")
	p.sees(".reading", "ahead")
	p.until(`window.fetch = () => new Promise(() => {})`)
	p.click("nav a", "Data")
	// The running clock redraws the page, whose successor never loads.
	p.until(`location.hash.endsWith("data") && (window.before = document.querySelector(".reading").textContent)`)
	p.until(`document.querySelector(".reading").textContent !== window.before`)
	p.sees(".empty", "No requests yet")
	if tab := browsertest.Get(p.t, p.ctx, chromedp.Evaluate[string](`document.querySelector("nav [aria-current]").textContent`)); tab != "Requests" {
		p.t.Errorf("%q is marked above the requests", tab)
	}
}

// fill writes calls to the journal without the cost of connections.
func fill(e *engine.Engine, calls int) {
	vendor := api.New(e, profile.Builtin())
	for i := range calls {
		req := must(http.NewRequest(http.MethodPost, "/v1/vouchers", strings.NewReader(`{"amount":1}`)))
		req.Header = http.Header{"Authorization": {"Bearer " + engine.DefaultAPIKey}, "Idempotency-Key": {fmt.Sprintf("key-%d.", i)}}
		vendor.ServeHTTP(httptest.NewRecorder(), req)
	}
}

func fullJournal(p *tab) {
	fill(p.server.Engine, engine.MaxJournalEntries+10)
	p.open("#/default/requests")
	p.counts("tbody tr", 50)
	p.sees("footer", "10 older ones have made room")
	p.click("a", "Older")
	p.sees("tbody", "key-99959.")
	p.types("[type=search]", "key-10.")
	p.counts("tbody tr", 1)
	p.until(`performance.getEntriesByType("resource").every(r => r.decodedBodySize < 100000)`)
}

func anotherSite(p *tab) {
	p.call("/v1/vouchers", "a", `{"code":"V","amount":5}`)
	other, _ := p.receiver(http.StatusOK, "<html></html>")
	browsertest.Do(p.t, p.ctx, chromedp.Navigate(other))
	browsertest.Get(p.t, p.ctx, chromedp.Evaluate[string](
		fmt.Sprintf(`fetch(%q, {method: "POST", mode: "no-cors"}).then(r => r.type)`, p.server.URL+"/_mock/spaces/default/reset"), chromedp.EvalAwaitPromise))
	if _, err := p.space.Voucher(p.t.Context(), "V"); err != nil {
		p.t.Errorf("the page reset the Space: %v", err)
	}
}
