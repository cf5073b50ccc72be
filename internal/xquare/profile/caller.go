package profile

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"

	"github.com/itchyny/gojq"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile/apispec"
)

// This file runs a profile backwards, for programs that call the API.

// NewRequest builds a request for the operation, with no API key and no Idempotency-Key. What the
// spec requires beyond the Input comes from its examples. baseURL is the server's root, without the
// prefix that Path already has. It also returns the body.
func (o *Operation) NewRequest(baseURL string, in engine.Input) (*http.Request, []byte, error) {
	if o.profile.typed && o.Action == engine.RedeemVoucher && in.Metadata == nil {
		return typedRequest(baseURL, "/"+url.PathEscape(in.VoucherCode)+"/redeem", in)
	}
	if o.profile.typed && o.Action == engine.IssueVoucher && in.VoucherCode == "" && in.Label == "" {
		return typedRequest(baseURL, "", engine.Input{Amount: in.Amount})
	}
	r, _, body, err := o.general().newRequest(baseURL, in)
	return r, body, err
}

// newRequest starts from the first of the spec's examples and choices that suits the action. One
// that meets its conditions already is best, since it has no fields of another action.
func (o *Operation) newRequest(baseURL string, in engine.Input) (*http.Request, map[string]string, []byte, error) {
	const tries = 24
	var meeting, others []int
	for nth := range tries {
		if len(o.when) == 0 || o.met(o.route.SampleParts(nth)) {
			meeting = append(meeting, nth)
		} else {
			others = append(others, nth)
		}
	}
	for _, nth := range append(meeting, others...) {
		if parts, err := o.fill(in, nth); err == nil && o.accepts(parts) {
			return o.route.NewRequest(baseURL, parts)
		}
	}
	parts, err := o.fill(in, 0) // one that is refused, which a caller may well want
	if err != nil {
		return nil, nil, nil, err
	}
	if other := o.choose(parts); other != o {
		return nil, nil, nil, fmt.Errorf("no request for %s can be built that does not mean %s; give it a when too", o.Action, other.Action)
	}
	return o.route.NewRequest(baseURL, parts)
}

// fill puts the conditions and the inputs into the nth sample request.
func (o *Operation) fill(in engine.Input, nth int) (parts apispec.Parts, err error) {
	parts = o.route.SampleParts(nth)
	for _, c := range o.when {
		if parts, err = o.put(parts, c.path, c.value, nth); err != nil {
			return nil, fmt.Errorf("no request can be built: %w", err)
		}
	}
	var unset []input
	for _, i := range o.inputs {
		switch value := o.write(i, in); {
		case i.path == nil && value != nil:
			return nil, i.at.Errorf("no request can be built, since this computes its value and is not a plain path")
		case value != nil:
			if parts, err = o.put(parts, i.path, value, nth); err != nil {
				return nil, i.at.Errorf("no request can be built: %v", err)
			}
		case i.path != nil:
			unset = append(unset, i)
		}
	}
	// An input that was left empty loses its example value, unless the spec insists on it.
	for _, i := range unset {
		if without, err := deletePath(parts, i.path); err == nil && o.accepts(without.(apispec.Parts)) {
			parts = without.(apispec.Parts)
		}
	}
	for _, name := range o.profile.doc.Auth.ownHeaders() {
		delete(parts["header"].(map[string]any), name)
	}
	return parts, nil
}

// put sets a place. An object above it that the sample left out comes with its required fields,
// such as the currency beside an amount.
func (o *Operation) put(parts apispec.Parts, path []any, value any, nth int) (apispec.Parts, error) {
	var whole any = parts
	for n := 1; n < len(path); n++ {
		if above, err := o.route.Lookup(path[:n]); err == nil && valueAt(whole, path[:n]) == nil {
			if filled, err := setPath(whole, path[:n], above.Sample(nth)); err == nil {
				whole = filled
			}
		}
	}
	whole, err := setPath(whole, path, value)
	parts, _ = whole.(apispec.Parts)
	return parts, err
}

func (o *Operation) accepts(parts apispec.Parts) bool {
	r, vars, body, err := o.route.NewRequest("", parts)
	if err == nil {
		_, err = o.decode(r, vars, body)
	}
	return err == nil && o.choose(parts) == o
}

// write returns an input's value on the wire, or nil if it is empty.
func (o *Operation) write(i input, in engine.Input) any {
	switch {
	case i.name == "amount":
		return o.profile.doc.Amounts.write(in.Amount)
	case i.name == "metadata":
		value, _ := apispec.ParseJSON(in.Metadata)
		return value
	case *textOf(&in, i.name) == "":
		return nil
	}
	return *textOf(&in, i.name)
}

// Reading is what a caller learns from a success. What the format does not show stays empty.
type Reading struct {
	VoucherCode  string
	RedemptionID string
	Balance      *int64
}

// Read finds the ledger's facts in an answer to the operation. It learns where each one is by
// shaping two sample answers that differ in it alone.
func (o *Operation) Read(body []byte) (found Reading) {
	o = o.general()
	answer, err := apispec.ParseJSON(body)
	if err != nil || o.Action == "" {
		return found
	}
	find := func(change func(*engine.Result)) any {
		res := sampleResult(o.Action, sampleInput(o.Action), sampleTime)
		res.Voucher, res.Redemption = cmp.Or(res.Voucher, new(engine.Voucher)), cmp.Or(res.Redemption, new(engine.Redemption))
		before, _ := o.shapeAnswer(res)
		change(&res)
		after, _ := o.shapeAnswer(res)
		return valueAt(answer, difference(before, after))
	}
	if code := find(func(r *engine.Result) { r.Voucher.Code += "2" }); code != nil {
		found.VoucherCode = fmt.Sprint(code)
	}
	if id := find(func(r *engine.Result) { r.Redemption.ID += "2" }); id != nil {
		found.RedemptionID = fmt.Sprint(id)
	}
	if balance, err := o.profile.doc.Amounts.read(find(func(r *engine.Result) { r.Voucher.Balance++ })); err == nil {
		found.Balance = &balance
	}
	return found
}

// IsRefusal reports whether an answer has the status and the code of that refusal. In a format
// whose errors show no code, the status decides.
func (p *Profile) IsRefusal(code engine.Code, status int, body []byte) bool {
	p = p.general()
	if status != p.doc.Errors.Refusals[code].Status {
		return false
	}
	want, path := p.refusalCodePlace(code)
	answer, _ := apispec.ParseJSON(body)
	return gojq.Compare(valueAt(answer, path), valueAt(want, path)) == 0
}

// refusalCodePlace returns a body of the refusal, and the path at which it shows its code.
func (p *Profile) refusalCodePlace(code engine.Code) (body any, path []any) {
	status := p.doc.Errors.Refusals[code].Status
	body, _ = p.shapeRefusal(status, p.spell(code), "")
	other, _ := p.shapeRefusal(status, "another", "")
	return body, difference(body, other)
}

// DescribeRefusal words a refusal as the wire shows it, as in "409 idempotency_key_reused".
func (p *Profile) DescribeRefusal(code engine.Code) string {
	return fmt.Sprintf("%d %s", p.doc.Errors.Refusals[code].Status, p.spell(code))
}

func valueAt(document any, path []any) any {
	if path == nil {
		return nil
	}
	value, _ := getPath(document, path)
	return value
}

// difference returns the path of the first place where two values differ, or nil if they are equal.
func difference(a, b any) []any {
	if reflect.DeepEqual(a, b) {
		return nil
	}
	objectA, _ := a.(map[string]any)
	objectB, _ := b.(map[string]any)
	for _, key := range names(objectA) {
		if below := difference(objectA[key], objectB[key]); below != nil {
			return slices.Concat([]any{key}, below)
		}
	}
	listA, _ := a.([]any)
	listB, _ := b.([]any)
	for i := range min(len(listA), len(listB)) {
		if below := difference(listA[i], listB[i]); below != nil {
			return slices.Concat([]any{i}, below)
		}
	}
	return []any{}
}
