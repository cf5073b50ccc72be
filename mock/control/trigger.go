package control

import (
	"context"
	"net/http"
)

// Trigger asks for an event of a certain type. The mock performs whatever it takes to make it true.
type Trigger struct {
	Event       string `json:"event"`
	VoucherCode string `json:"voucher_code,omitempty"` // empty, or not in use, for a new voucher
	SponsorID   string `json:"sponsor_id,omitempty"`   // likewise
	Amount      int64  `json:"amount,omitempty"`       // to issue or redeem; 0 lets the mock choose
	// Duplicate delivers the event a second time, if its first attempt has ended its delivery.
	Duplicate bool `json:"duplicate,omitempty"`
	// OutOfOrder raises a neighbouring event of the same voucher or sponsor, and delivers the newer of the two first.
	OutOfOrder bool `json:"out_of_order,omitempty"`
}

// Triggered is what came of a Trigger.
type Triggered struct {
	Events     []Event    `json:"events"`     // in the order in which they happened
	Deliveries []Delivery `json:"deliveries"` // in the order in which they were sent
}

// Trigger raises an event, and returns when its deliveries have had their first attempts.
func (s *Space) Trigger(ctx context.Context, t Trigger) (Triggered, error) {
	return call[Triggered](ctx, s, http.MethodPost, "/triggers", t)
}
