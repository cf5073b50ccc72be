package profile

import (
	"cmp"
	"encoding/json"
	"strconv"
	"time"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile/apispec"
	"github.com/xquare/conformance/internal/yamlfile"
)

// shapes are a profile's expressions, except for those of its actions.
type shapes struct {
	voucher, sponsor, redemption, scan *expression
	envelope, refusal                  *expression
	signs, signatureValue              *expression
	headers                            map[string]*expression
}

func compileShapes(doc *document, root *yamlfile.Node) (*shapes, error) {
	var problem error
	compile := func(source string, keys ...string) *expression {
		e, err := compileExpression(source, root.At(keys...))
		problem = cmp.Or(problem, err)
		return e
	}
	s := &shapes{
		voucher:        compile(doc.Records.Voucher, "records", "voucher"),
		sponsor:        compile(doc.Records.Sponsor, "records", "sponsor"),
		redemption:     compile(doc.Records.Redemption, "records", "redemption"),
		scan:           compile(doc.Records.Scan, "records", "scan"),
		refusal:        compile(doc.Errors.Body, "errors", "body"),
		signs:          compile(cmp.Or(doc.Signature.Signs, ".body"), "signature", "signs"),
		signatureValue: compile(cmp.Or(doc.Signature.Value, ".signature"), "signature", "value"),
		headers:        map[string]*expression{},
	}
	for _, name := range names(doc.Events.Headers) {
		s.headers[name] = compile(doc.Events.Headers[name], "events", "headers", name)
	}
	// $event is no field of the input, because an envelope may pass its whole input on.
	var err error
	s.envelope, err = compileExpression(doc.Events.Envelope, root.At("events", "envelope"), "$event")
	return s, cmp.Or(problem, err)
}

// shaper turns the ledger's records into one wire value, and keeps the first error.
type shaper struct {
	*Profile
	timeLayout string // overrides the profile's
	err        error
}

func (s *shaper) apply(e *expression, input any, variables ...any) any {
	value, err := e.value(input, variables...)
	s.err = cmp.Or(s.err, err)
	return value
}

func (s *shaper) time(t time.Time) any {
	switch s.doc.Times {
	case "unix_seconds":
		return json.Number(strconv.FormatInt(t.Unix(), 10))
	case "unix_milliseconds":
		return json.Number(strconv.FormatInt(t.UnixMilli(), 10))
	case "seconds":
		return t.UTC().Format(cmp.Or(s.timeLayout, time.RFC3339))
	case "microseconds":
		return t.UTC().Format(cmp.Or(s.timeLayout, "2006-01-02T15:04:05.000000Z07:00"))
	}
	return t.UTC().Format(cmp.Or(s.timeLayout, "2006-01-02T15:04:05.000Z07:00"))
}

// records shapes whichever records are there.
func (s *shaper) records(res engine.Result) map[string]any {
	shaped := map[string]any{}
	if res.Voucher != nil {
		shaped["voucher"] = s.apply(s.shapes.voucher, s.voucherFields(res.Voucher))
	}
	if res.Sponsor != nil {
		shaped["sponsor"] = s.apply(s.shapes.sponsor, s.sponsorFields(res.Sponsor))
	}
	if res.Redemption != nil {
		shaped["redemption"] = s.apply(s.shapes.redemption, s.redemptionFields(res.Redemption))
	}
	if res.Scan != nil {
		shaped["scan"] = s.apply(s.shapes.scan, s.scanFields(res.Scan))
	}
	return shaped
}

func (s *shaper) voucherFields(v *engine.Voucher) map[string]any {
	return map[string]any{
		"code": v.Code, "label": v.Label, "amount": s.doc.Amounts.write(v.Amount), "balance": s.doc.Amounts.write(v.Balance),
		"status": s.doc.Statuses[v.Status], "updated_at": s.time(v.UpdatedAt),
	}
}

func (s *shaper) sponsorFields(v *engine.Sponsor) map[string]any {
	return map[string]any{"id": v.ID, "allowance": s.doc.Amounts.write(v.Allowance)}
}

func (s *shaper) scanFields(v *engine.Scan) map[string]any {
	return map[string]any{"id": v.ID, "voucher_code": v.VoucherCode, "created_at": s.time(v.CreatedAt)}
}

func (s *shaper) redemptionFields(r *engine.Redemption) map[string]any {
	metadata, _ := apispec.ParseJSON(r.Metadata) // null if there is none
	fields := map[string]any{
		"id": r.ID, "amount": s.doc.Amounts.write(r.Amount), "reference": r.Reference,
		"metadata": metadata, "created_at": s.time(r.CreatedAt),
	}
	if r.SponsorID != "" {
		fields["sponsor_id"] = r.SponsorID
	} else {
		fields["voucher_code"] = r.VoucherCode
	}
	return fields
}

func (s *shaper) eventFields(e engine.Event, odd Oddity) map[string]any {
	return map[string]any{
		"id": e.ID, "type": cmp.Or(odd.Type, s.doc.Events.Types[e.Type], string(e.Type)), "created_at": s.time(e.CreatedAt),
		"data": s.records(engine.Result{Voucher: e.Voucher, Sponsor: e.Sponsor, Redemption: e.Redemption}),
	}
}

func refusalFields(status int, code, message string) map[string]any {
	return map[string]any{"status": status, "code": code, "message": message}
}

func (o *Operation) shapeAnswer(res engine.Result) (any, error) {
	s := shaper{Profile: o.profile}
	input := s.records(res)
	if o.Action == engine.GetVoucher {
		list := make([]any, len(res.Redemptions))
		for i, r := range res.Redemptions {
			list[i] = s.apply(s.shapes.redemption, s.redemptionFields(&r))
		}
		input["redemptions"] = list
	}
	value := s.apply(o.answer, input)
	return value, s.err
}

func (p *Profile) shapeEvent(e engine.Event, odd Oddity) (any, error) {
	s := shaper{Profile: p, timeLayout: odd.TimeLayout}
	value := s.apply(p.shapes.envelope, s.eventFields(e, odd), string(e.Type))
	return value, s.err
}

func (p *Profile) shapeRefusal(status int, code, message string) (any, error) {
	return p.shapes.refusal.value(refusalFields(status, code, message))
}
