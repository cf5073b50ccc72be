package control

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
)

// Voucher is a voucher's state. Amounts are in minor units.
type Voucher struct {
	Code      string `json:"code"`
	Label     string `json:"label"`
	Amount    int64  `json:"amount"`
	Balance   int64  `json:"balance"`
	Status    string `json:"status"` // active, suspended or voided
	UpdatedAt Time   `json:"updated_at"`
}

// Sponsor pays for redemptions until its Allowance, which is what remains, runs out.
type Sponsor struct {
	ID        string `json:"id"`
	Allowance int64  `json:"allowance"`
}

// Redemption is money taken from one voucher or one sponsor.
type Redemption struct {
	ID          string          `json:"id"`
	VoucherCode string          `json:"voucher_code,omitempty"`
	SponsorID   string          `json:"sponsor_id,omitempty"`
	Amount      int64           `json:"amount"`
	Reference   string          `json:"reference"`
	Metadata    json.RawMessage `json:"metadata"`
	CreatedAt   Time            `json:"created_at"`
}

// Scan records that a voucher was presented.
type Scan struct {
	ID          string `json:"id"`
	VoucherCode string `json:"voucher_code"`
	CreatedAt   Time   `json:"created_at"`
}

// Event is a change to the ledger, in the built-in format whatever the mock's profile.
type Event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt Time      `json:"created_at"`
	Data      EventData `json:"data"`
}

// EventData holds the records as they stood just after an event.
type EventData struct {
	Voucher    *Voucher    `json:"voucher,omitempty"`
	Sponsor    *Sponsor    `json:"sponsor,omitempty"`
	Redemption *Redemption `json:"redemption,omitempty"`
}

// The actions that raise events. They are also the ids of the built-in operations, for a Fault.
const (
	IssueVoucher      = "issueVoucher"
	RedeemVoucher     = "redeemVoucher"
	SuspendVoucher    = "suspendVoucher"
	ReactivateVoucher = "reactivateVoucher"
	VoidVoucher       = "voidVoucher"
	RedeemSponsor     = "redeemSponsor"
)

// Action is something that XQUARE does by itself, as when a voucher is spent at another shop.
type Action struct {
	Action      string          `json:"action"`
	VoucherCode string          `json:"voucher_code,omitempty"` // for IssueVoucher, empty lets the mock choose
	SponsorID   string          `json:"sponsor_id,omitempty"`
	Amount      int64           `json:"amount,omitempty"`
	Label       string          `json:"label,omitempty"`
	Reference   string          `json:"reference,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
}

// Perform changes the ledger with no API key and no billing, and returns the event, which is delivered like any other.
func (s *Space) Perform(ctx context.Context, a Action) (Event, error) {
	return call[Event](ctx, s, http.MethodPost, "/actions", a)
}

// Voucher finds a voucher by its code.
func (s *Space) Voucher(ctx context.Context, code string) (Voucher, error) {
	return call[Voucher](ctx, s, http.MethodGet, "/vouchers/"+url.PathEscape(code), nil)
}

// Vouchers lists all vouchers, oldest first.
func (s *Space) Vouchers(ctx context.Context) ([]Voucher, error) {
	return all[Voucher](ctx, s.client, s.path("/vouchers"), url.Values{})
}

// Events lists all events, oldest first.
func (s *Space) Events(ctx context.Context) ([]Event, error) {
	return all[Event](ctx, s.client, s.path("/events"), url.Values{})
}

// Scans lists all scans, oldest first.
func (s *Space) Scans(ctx context.Context) ([]Scan, error) {
	return all[Scan](ctx, s.client, s.path("/scans"), url.Values{})
}

// CreateSponsor adds a sponsor.
func (s *Space) CreateSponsor(ctx context.Context, allowance int64) (Sponsor, error) {
	return call[Sponsor](ctx, s, http.MethodPost, "/sponsors", object{"allowance": allowance})
}

// SetAllowance sets what remains to a sponsor.
func (s *Space) SetAllowance(ctx context.Context, id string, allowance int64) (Sponsor, error) {
	return call[Sponsor](ctx, s, http.MethodPatch, "/sponsors/"+url.PathEscape(id), object{"allowance": allowance})
}

// Sponsor finds a sponsor by its id.
func (s *Space) Sponsor(ctx context.Context, id string) (Sponsor, error) {
	return call[Sponsor](ctx, s, http.MethodGet, "/sponsors/"+url.PathEscape(id), nil)
}

// Sponsors lists all sponsors, oldest first.
func (s *Space) Sponsors(ctx context.Context) ([]Sponsor, error) {
	return all[Sponsor](ctx, s.client, s.path("/sponsors"), url.Values{})
}
