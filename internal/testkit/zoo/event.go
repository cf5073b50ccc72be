package zoo

import (
	"cmp"
	"encoding/json"
	"net/http"
	"time"
)

const (
	issued          = "voucher.issued"
	redeemed        = "voucher.redeemed"
	suspended       = "voucher.suspended"
	reactivated     = "voucher.reactivated"
	voided          = "voucher.voided"
	sponsorRedeemed = "sponsor.redeemed"
)

var eventTypes = []string{issued, redeemed, suspended, reactivated, voided, sponsorRedeemed}

type event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Data      struct {
		Voucher voucher `json:"voucher"`
		Sponsor struct {
			ID string `json:"id"`
		} `json:"sponsor"`
		Redemption redemption `json:"redemption"`
	} `json:"data"`
}

type voucher struct {
	Code        string       `json:"code"`
	Label       string       `json:"label"`
	Amount      int64        `json:"amount"`
	Balance     int64        `json:"balance"`
	Status      string       `json:"status"`
	UpdatedAt   time.Time    `json:"updated_at"`
	Redemptions []redemption `json:"redemptions,omitempty"`
}

type redemption struct {
	ID        string `json:"id"`
	Amount    int64  `json:"amount"`
	Reference string `json:"reference"`
}

func (e event) subject() string { return cmp.Or(e.Data.Voucher.Code, e.Data.Sponsor.ID) }
func (e event) status() string  { return e.Data.Voucher.Status }
func (e event) amount() int64   { return e.Data.Redemption.Amount }

// delivery is one request to a receiver.
type delivery struct {
	event
	body     []byte
	request  *http.Request
	response http.ResponseWriter
}

func (d *delivery) header(name string) string { return d.request.Header.Get(name) }

// fields returns the envelope as it was sent.
func (d *delivery) fields() (all map[string]json.RawMessage) {
	_ = json.Unmarshal(d.body, &all) // it has been parsed once already
	return all
}

// later is a retryable answer that names a wait.
func (d *delivery) later(status int, retryAfter string) int {
	d.response.Header().Set("Retry-After", retryAfter)
	return status
}

// account is what a receiver holds about one voucher or sponsor.
type account struct {
	Redeemed int64
	Effects  int64
	Status   string
	AsOf     time.Time // of the status
	Amount   int64     // as issued
	Issued   bool      // voucher.issued has been processed
}

// add does all that an event asks, but for the status.
func (a *account) add(e event) {
	a.Redeemed += e.amount()
	a.Effects++
	a.Amount = e.Data.Voucher.Amount
	a.Issued = a.Issued || e.Type == issued
}

func (a *account) setStatus(e event) { a.Status, a.AsOf = e.status(), e.CreatedAt }

// apply is the right way to take an event in, whatever came before it.
func (a *account) apply(e event) {
	a.add(e)
	if e.CreatedAt.After(a.AsOf) {
		a.setStatus(e)
	}
}
