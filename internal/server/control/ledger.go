package control

import (
	"time"

	"github.com/xquare/conformance/internal/engine"
	doc "github.com/xquare/conformance/mock/control"
)

func voucherDoc(v engine.Voucher) doc.Voucher {
	return doc.Voucher{Code: v.Code, Label: v.Label, Amount: v.Amount, Balance: v.Balance, Status: string(v.Status), UpdatedAt: timeDoc(v.UpdatedAt)}
}

func sponsorDoc(s engine.Sponsor) doc.Sponsor { return doc.Sponsor{ID: s.ID, Allowance: s.Allowance} }

func scanDoc(s engine.Scan) doc.Scan {
	return doc.Scan{ID: s.ID, VoucherCode: s.VoucherCode, CreatedAt: timeDoc(s.CreatedAt)}
}

func eventDoc(e engine.Event) doc.Event {
	d := doc.Event{ID: e.ID, Type: string(e.Type), CreatedAt: timeDoc(e.CreatedAt)}
	if e.Voucher != nil {
		d.Data.Voucher = new(voucherDoc(*e.Voucher))
	}
	if e.Sponsor != nil {
		d.Data.Sponsor = new(sponsorDoc(*e.Sponsor))
	}
	if r := e.Redemption; r != nil {
		d.Data.Redemption = &doc.Redemption{
			ID: r.ID, VoucherCode: r.VoucherCode, SponsorID: r.SponsorID, Amount: r.Amount,
			Reference: r.Reference, Metadata: r.Metadata, CreatedAt: timeDoc(r.CreatedAt),
		}
	}
	return d
}

func listVouchers(r *request) (any, error) { return list(r, r.space.Vouchers, voucherDoc) }
func listSponsors(r *request) (any, error) { return list(r, r.space.Sponsors, sponsorDoc) }
func listScans(r *request) (any, error)    { return list(r, r.space.Scans, scanDoc) }
func listEvents(r *request) (any, error)   { return list(r, r.space.Events, eventDoc) }

func getVoucher(r *request) (any, error) {
	v, err := r.space.Voucher(r.variable("code"))
	return voucherDoc(v), err
}

func perform(r *request) (any, error) {
	var a doc.Action
	if err := r.decode(&a, "action"); err != nil {
		return nil, err
	}
	err := oneOf("action", a.Action,
		doc.IssueVoucher, doc.RedeemVoucher, doc.SuspendVoucher, doc.ReactivateVoucher, doc.VoidVoucher, doc.RedeemSponsor)
	if err != nil {
		return nil, err
	}
	result, err := r.space.Perform(engine.Action(a.Action), engine.Input{
		VoucherCode: a.VoucherCode, SponsorID: a.SponsorID, Amount: a.Amount, Label: a.Label, Reference: a.Reference, Metadata: a.Metadata,
	}, time.Time{})
	if err != nil {
		return nil, err
	}
	return eventDoc(*result.Event), nil
}

func createSponsor(r *request) (any, error) {
	var in doc.Sponsor
	if err := r.decode(&in, "allowance"); err != nil {
		return nil, err
	}
	s, err := r.space.CreateSponsor(in.ID, in.Allowance, time.Time{})
	return sponsorDoc(s), err
}

func getSponsor(r *request) (any, error) {
	s, err := r.space.Sponsor(r.variable("id"))
	return sponsorDoc(s), err
}

func patchSponsor(r *request) (any, error) {
	var in struct {
		Allowance int64 `json:"allowance"`
	}
	if err := r.decode(&in, "allowance"); err != nil {
		return nil, err
	}
	s, err := r.space.SetAllowance(r.variable("id"), in.Allowance, time.Time{})
	return sponsorDoc(s), err
}
