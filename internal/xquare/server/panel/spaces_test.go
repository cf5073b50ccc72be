//go:build browser

package panel_test

import (
	. "github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/testkit/browsertest"
	"github.com/xquare/conformance/mock/control"
)

// spaceWith makes a Space that has one voucher.
func (m *mock) spaceWith(code string) (id string) {
	s := must(m.control.CreateSpace(m.t.Context(), control.SpaceOptions{}))
	must(s.Perform(m.t.Context(), control.Action{Action: control.IssueVoucher, VoucherCode: code, Amount: 1}))
	return s.ID
}

func (m *mock) vouchersOf(id string) []control.Voucher {
	return must(must(m.control.Space(m.t.Context(), id)).Vouchers(m.t.Context()))
}

func oneSpaceOrNone(p *tab) {
	kept := p.keepData()
	a, b := p.spaceWith("OF-A"), p.spaceWith("OF-B")
	p.open("#/" + a + "/data")
	p.sees("tbody", "OF-A")
	p.stop()
	p.sees("[role=alert]", "The mock does not answer")
	p.choose("select.space", b)
	p.counts("tbody", 0)
	p.restart(kept)
	p.click("button", "Reset")
	p.sees("dialog", b)
	p.submit()
	p.sees(".empty", "No vouchers yet")
	p.Expect(p.vouchersOf(a)).To(HaveLen(1))

	goOn := p.hang()
	p.choose("select.space", a)
	p.counts(".card, .clock, .tools :enabled:is(.reset, .delete)", 0)
	goOn()
	p.sees("tbody", "OF-A")
}

func dialogEndsWithItsPage(p *tab) {
	a, b := p.spaceWith("OF-A"), p.spaceWith("OF-B")
	p.open("#/" + a + "/data")
	for _, action := range []string{"Reset", "Delete", "Redeem"} {
		p.sees("tbody", "OF-A")
		p.choose("select.space", b)
		p.sees("tbody", "OF-B")
		p.click("button", action)
		p.does("history.back()")
		p.counts("dialog", 0)
	}

	// What was confirmed in one Space ends there, and takes nobody away from another.
	p.sees("tbody", "OF-A")
	p.choose("select.space", b)
	p.sees("tbody", "OF-B")
	p.click("button", "Delete")
	p.sees("dialog", b)
	goOn := p.hang()
	p.click("dialog button", "Delete")
	p.does("history.back()")
	p.counts("dialog", 0)
	goOn()
	p.sees("[role=status]", b)
	p.sees("tbody", "OF-A")
	p.Expect(p.control.Spaces(p.t.Context())).To(HaveLen(2))

	// The keyboard goes through the Spaces, and past the last of them makes none.
	p.choose("select.space", "default")
	p.sees(".empty", "No vouchers yet")
	p.does(`document.querySelector("select.space").focus()`)
	for range 3 {
		p.Press(p.t, browsertest.ArrowDown)
		p.sees("tbody", "OF-A")
	}
	p.click("button", "New")
	p.sees(".empty", "No vouchers yet")
	p.Expect(p.control.Spaces(p.t.Context())).To(HaveLen(3))
}
