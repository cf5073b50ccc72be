package profile

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile/apispec"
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

func (o *Operation) newRequest(baseURL string, in engine.Input) (*http.Request, map[string]string, []byte, error) {
	var parts any = o.route.SampleParts()
	var unset []input
	for _, i := range o.inputs {
		value := o.write(i, in)
		var err error
		switch {
		case i.path == nil && value != nil:
			return nil, nil, nil, i.at.Errorf("no request can be built, since this computes its value and is not a plain path")
		case value != nil:
			if parts, err = setPath(parts, i.path, value); err != nil {
				return nil, nil, nil, i.at.Errorf("no request can be built: %v", err)
			}
		case i.path != nil:
			unset = append(unset, i)
		}
	}
	// An input that was left empty loses its example value, unless the spec insists on it.
	for _, i := range unset {
		if without, err := deletePath(parts, i.path); err == nil && o.accepts(without.(apispec.Parts)) {
			parts = without
		}
	}
	for _, name := range []string{"idempotency-key", strings.ToLower(o.profile.doc.Auth.Header)} {
		parts, _ = deletePath(parts, []any{"header", name}) // "header" is always an object
	}
	return o.route.NewRequest(baseURL, parts.(apispec.Parts))
}

func (o *Operation) accepts(parts apispec.Parts) bool {
	r, vars, body, err := o.route.NewRequest("", parts)
	if err == nil {
		_, err = o.decode(r, vars, body)
	}
	return err == nil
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
