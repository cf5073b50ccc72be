// Package engine is XQUARE's behaviour: the ledger, idempotency, deliveries, faults and clocks.
// It knows no wire format. Paths, fields, envelopes and signatures belong to package profile.
package engine

import "time"

// Action is what an operation does to the ledger. An operation that is bound to nothing has
// the empty Action: it gets the idempotency rules and faults, and changes no record.
type Action string

// The ledger's actions, named after the built-in operations.
const (
	IssueVoucher      Action = "issueVoucher"
	GetVoucher        Action = "getVoucher"
	RedeemVoucher     Action = "redeemVoucher"
	SuspendVoucher    Action = "suspendVoucher"
	ReactivateVoucher Action = "reactivateVoucher"
	VoidVoucher       Action = "voidVoucher"
	RedeemSponsor     Action = "redeemSponsor"
	CreateScan        Action = "createScan"
)

// EventType is the engine's name for a kind of event. A profile may spell it otherwise.
type EventType string

// The events that the ledger raises.
const (
	VoucherIssued      EventType = "voucher.issued"
	VoucherRedeemed    EventType = "voucher.redeemed"
	VoucherSuspended   EventType = "voucher.suspended"
	VoucherReactivated EventType = "voucher.reactivated"
	VoucherVoided      EventType = "voucher.voided"
	SponsorRedeemed    EventType = "sponsor.redeemed"
)

// VoucherStatus is the engine's name for a voucher's state.
type VoucherStatus string

// A voucher moves between active and suspended, and never leaves voided.
const (
	Active    VoucherStatus = "active"
	Suspended VoucherStatus = "suspended"
	Voided    VoucherStatus = "voided"
)

// Voucher is a voucher as it stood at UpdatedAt. Amounts are in minor units.
type Voucher struct {
	Code      string
	Label     string
	Amount    int64
	Balance   int64
	Status    VoucherStatus
	UpdatedAt time.Time
}

// Sponsor pays for redemptions until its Allowance, which is what remains, runs out.
type Sponsor struct {
	ID        string
	Allowance int64
	UpdatedAt time.Time
}

// Redemption is money taken from one voucher or one sponsor.
type Redemption struct {
	ID          string
	VoucherCode string
	SponsorID   string
	Amount      int64
	Reference   string
	Metadata    []byte // a JSON value as the caller sent it, or nil
	CreatedAt   time.Time
}

// Scan records that a voucher was presented.
type Scan struct {
	ID          string
	VoucherCode string
	CreatedAt   time.Time
}

// Event carries the records as they stood just after it. It never changes.
type Event struct {
	ID         string
	Type       EventType
	CreatedAt  time.Time
	Voucher    *Voucher
	Sponsor    *Sponsor
	Redemption *Redemption
}

// Input is what a request asks of the ledger. Each Action reads the fields that it needs.
type Input struct {
	VoucherCode string // for IssueVoucher, empty lets the ledger choose
	SponsorID   string
	Amount      int64
	Label       string
	Reference   string
	Metadata    []byte // a JSON value, or nil
}

// Result is what an Action made or found.
type Result struct {
	Voucher     *Voucher
	Redemptions []Redemption // GetVoucher only: the newest 100, newest first
	Sponsor     *Sponsor
	Redemption  *Redemption
	Scan        *Scan
	Event       *Event // nil when nothing changed
}
