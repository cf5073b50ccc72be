// Package shop is a small vendor, here to show how a Go service adds the conformance scenarios to its
// own Ginkgo suite: see conformance_test.go. It keeps its books in memory, so it is no model for
// production; examples/go is.
package shop

import (
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Voucher is what the shop holds about one.
type Voucher struct {
	Redeemed int64
	Status   string
	asOf     time.Time
}

// Shop receives XQUARE's webhooks.
type Shop struct {
	verifier *webhooks.Webhook

	mu       sync.Mutex
	closed   bool
	seen     map[string]bool
	vouchers map[string]Voucher
}

// New returns a shop that accepts deliveries signed with secret.
func New(secret string) (*Shop, error) {
	verifier, err := webhooks.NewWebhook(secret)
	return &Shop{verifier: verifier, seen: map[string]bool{}, vouchers: map[string]Voucher{}}, err
}

type event struct {
	ID        string
	CreatedAt time.Time `json:"created_at"`
	Data      struct {
		Voucher    struct{ Code, Status string }
		Redemption struct{ Amount int64 }
	}
}

func (s *Shop) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var e event
	switch body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 2<<20)); {
	case err != nil || s.verifier.Verify(body, r.Header) != nil || json.Unmarshal(body, &e) != nil:
		w.WriteHeader(http.StatusBadRequest)
	case !s.book(e):
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func (s *Shop) book(e event) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed || s.seen[e.ID] {
		return !s.closed
	}
	v := s.vouchers[e.Data.Voucher.Code]
	v.Redeemed += e.Data.Redemption.Amount
	if e.CreatedAt.After(v.asOf) {
		v.Status, v.asOf = e.Data.Voucher.Status, e.CreatedAt
	}
	s.seen[e.ID], s.vouchers[e.Data.Voucher.Code] = true, v
	return true
}

// Voucher gives the zero Voucher for a code that the shop does not know.
func (s *Shop) Voucher(code string) Voucher {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.vouchers[code]
}

// CloseBooks makes booking fail, or work again.
func (s *Shop) CloseBooks(closed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = closed
}
