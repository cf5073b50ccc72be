//go:build browser

package panel_test

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	. "github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/testkit/browsertest"
	"github.com/xquare/conformance/internal/xquare/server"
	"github.com/xquare/conformance/mock/control"
)

var pictures = flag.String("pictures", "", "folder for a screenshot of each page, wide and narrow, in light and dark")

// morning gives every page something to show, and returns the delivery that is still being retried.
func (p *tab) morning() (waiting string) {
	ctx, s := p.t.Context(), p.space
	url, answer := p.receiver(http.StatusOK, "")
	if p.server.Default.Stock(server.Samples) != nil || p.server.Default.Pin([]string{url}, server.DefaultSecret) != nil {
		p.t.Fatal("the mock could not be furnished")
	}
	trigger := func(status int32, t control.Trigger) string {
		answer.Store(status)
		return must(s.Trigger(ctx, t)).Deliveries[0].ID
	}
	trigger(200, control.Trigger{Event: "sponsor.redeemed", SponsorID: "city-library"})
	p.call("/v1/vouchers/WELCOME-50/redeem", "receipt-1041", `{"amount":1250,"reference":"till 2"}`)
	p.call("/v1/vouchers/WELCOME-50/redeem", "receipt-1041", `{"amount":1250,"reference":"till 2"}`)
	p.call("/v1/vouchers/COFFEE-5/redeem", "receipt-1042", `{"amount":900}`)
	p.call("/v1/vouchers/COFFEE-5/redeem", "receipt-1042", `{"amount":900}`)
	must(s.ArmFault(ctx, control.Fault{Action: control.Drop, When: control.After}))
	p.call("/v1/vouchers/COFFEE-5/redeem", "7c1d9a52-0b6e", `{"amount":120}`)
	p.call("/v1/vouchers/COFFEE-5/redeem", "e40f77b3-95ac", `{"amount":120}`)
	must(s.Advance(ctx, 0))
	trigger(500, control.Trigger{Event: "voucher.issued", VoucherCode: "BIRTHDAY-20", Amount: 2000})
	must(s.Advance(ctx, 2*time.Minute))
	answer.Store(200)
	must(s.Advance(ctx, time.Hour))
	trigger(422, control.Trigger{Event: "voucher.suspended", VoucherCode: "BIRTHDAY-20"})
	waiting = trigger(503, control.Trigger{Event: "voucher.redeemed", VoucherCode: "WELCOME-50"})
	must(s.Advance(ctx, 100*time.Minute))
	p.call("/v1/vouchers/WELCOME-50/redeem", "receipt-1041", `{"amount":1300,"reference":"till 2"}`)
	must(s.ArmFault(ctx, control.Fault{Action: control.Respond, Status: 429, RetryAfter: "2", Times: 3, Operation: control.RedeemVoucher}))
	return waiting
}

func everyPageFits(p *tab) {
	waiting := p.morning()
	p.open("")
	for _, page := range []struct{ name, tab, click, shows string }{
		{"connections", "Connections", "", "Deliveries"},
		{"delivery", "Connections", "pending", waiting},
		{"requests", "Requests", "", "receipt-1041"},
		{"request", "Requests", "reused", "Difference"},
		{"data", "Data", "", "API keys"},
		{"faults", "Faults", "", "Chaos"},
		{"journal", "Journal", "", "What happened"},
		{"hint", "Requests", "e40f77b3", "Likely mistake"},
		{"dialog", "Connections", "", "Deliveries"},
	} {
		p.click("nav a", page.tab)
		if p.sees("nav [aria-current]", page.tab); page.click != "" {
			p.click("tbody tr", page.click)
		}
		if p.sees("main", page.shows); page.name == "dialog" {
			p.click("button", "Trigger an event")
		}
		for _, width := range []int{phone, desktop} {
			p.fits(page.name, width)
		}
	}

	p.does(`location.hash = "#/` + p.spaceWith("V") + `/data"`)
	p.sees(ready("button"), "Delete")
	for _, width := range []int{phone, desktop} {
		p.fits("space", width)
		p.sees("tbody .pill", "active")
		p.Expect(p.holds(`(e => {
			const pen = Object.assign(document.createElement("canvas").getContext("2d"), {font: getComputedStyle(e).font});
			return pen.measureText(e.value).width + 20 < e.clientWidth;
		})(document.querySelector("select.space"))`)).To(BeTrue(), "the Space's id is whole")
	}
}

func (p *tab) fits(page string, width int) {
	p.Resize(p.t, width, height)
	if wide := p.Eval(p.t, `[...document.querySelectorAll("html, .card, .table")]
		.filter(e => e.scrollWidth > e.clientWidth).map(e => e.className || e.localName)`); string(wide) != "[]" {
		p.t.Errorf("%s, %d wide: these scroll sideways: %s", page, width, wide)
	}
	p.photograph(fmt.Sprint(page, "-", width))
}

func (p *tab) photograph(name string) {
	c, ok := p.Browser.(*browsertest.Chromium)
	if !ok || *pictures == "" {
		return
	}
	for _, scheme := range []string{"dark", "light"} {
		c.Prefer(p.t, scheme)
		if err := os.WriteFile(filepath.Join(*pictures, name+"-"+scheme+".png"), c.Screenshot(p.t), 0o644); err != nil {
			p.t.Fatal(err)
		}
	}
}
