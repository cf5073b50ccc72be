package platform

import (
	"bytes"
	"context"
	"fmt"
	"reflect"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile/apispec"
)

// probe plays one check. Once it has stopped it sends nothing and finds nothing more, so a check
// reads as a story with no error handling.
type probe struct {
	*account
	ctx         context.Context
	differences []string
	stopped     string // why the check cannot be finished
}

func (p *probe) stop(format string, args ...any) {
	if p.stopped == "" {
		p.stopped = fmt.Sprintf(format, args...)
	}
}

func (p *probe) differ(format string, args ...any) {
	if p.stopped == "" {
		p.differences = append(p.differences, fmt.Sprintf(format, args...))
	}
}

func (p *probe) request(action engine.Action, in engine.Input) request {
	r, err := p.build(action, in)
	if err != nil {
		p.stop("%v", err)
		return request{header: map[string][]string{}}
	}
	return r
}

func (p *probe) redemption(amount int64) request {
	return p.request(engine.RedeemVoucher, engine.Input{VoucherCode: p.Voucher, Amount: amount})
}

// provoke sends a request that is meant to meet trouble.
func (p *probe) provoke(r request, status int) {
	if p.stopped != "" {
		return
	}
	if got := p.exchange(p.ctx, r); got.status != status {
		p.stop("a %d could not be brought about: the server gave %s", status, p.describe(got))
	}
}

// retry sends a request whose answer may be the replay of trouble that we provoked.
func (p *probe) retry(r request, provoked int) answer {
	if p.stopped != "" {
		return answer{}
	}
	got := p.exchange(p.ctx, r)
	if got.troubled() && (got.err != nil || got.status != provoked) {
		p.stop("the server was in trouble: %s", p.describe(got))
	}
	return got
}

func (p *probe) send(r request) answer { return p.retry(r, 0) }

// succeed sends a request that the check builds on.
func (p *probe) succeed(r request) answer {
	got := p.send(r)
	if !got.ok() {
		p.stop("%s %s, which the check builds on, got %s", r.method, r.url, p.describe(got))
	}
	return got
}

func (p *probe) expect(holds bool, what, wanted string, got answer) {
	if !holds {
		p.differ("%s: the mock gives %s; the server gave %s", what, wanted, p.describe(got))
	}
}

func (p *probe) refused(got answer, code engine.Code) bool {
	return p.Profile.IsRefusal(code, got.status, got.body)
}

func (p *probe) expectRefusal(what string, got answer, code engine.Code) {
	p.expect(p.refused(got, code), what, p.Profile.DescribeRefusal(code), got)
}

func (p *probe) expectReplay(what string, first, got answer) {
	same := got.status == first.status && sameBody(first.body, got.body)
	p.expect(same && got.replayed(), what, fmt.Sprintf("the first %d again, with Idempotent-Replayed: true", first.status), got)
}

func (p *probe) expectFresh(what string, got answer) {
	p.expect(got.ok() && !got.replayed(), what, "a success that is no replay", got)
}

// sameBody lets a server store an answer as parsed JSON.
func sameBody(a, b []byte) bool {
	valueA, errA := apispec.ParseJSON(a)
	valueB, errB := apispec.ParseJSON(b)
	return bytes.Equal(a, b) || errA == nil && errB == nil && reflect.DeepEqual(valueA, valueB)
}

// spends plays the steps, and expects them to take the amount from the voucher. If the balance
// cannot be read, the steps are still judged, and the check cannot end as the same.
func (p *probe) spends(amount int64, what string, steps func()) {
	before := p.balance()
	steps()
	if after := p.balance(); before == nil || after == nil {
		p.stop("the effect cannot be seen: the profile needs getVoucher, and its answer the balance")
	} else if *before-*after != amount {
		p.differ("%s: the mock takes %d from the voucher; the server took %d", what, amount, *before-*after)
	}
}

func (p *probe) balance() *int64 {
	op := p.Profile.Operation(engine.GetVoucher)
	if op == nil {
		return nil
	}
	return op.Read(p.succeed(p.request(engine.GetVoucher, engine.Input{VoucherCode: p.Voucher})).body).Balance
}
