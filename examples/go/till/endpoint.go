package till

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"slices"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxBody = 8 << 20

var handled = []string{
	"voucher.issued", "voucher.redeemed", "voucher.suspended", "voucher.reactivated", "voucher.voided",
	"sponsor.redeemed",
}

type event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	CreatedAt time.Time `json:"created_at"`
	Data      struct {
		Voucher *struct {
			Code   string `json:"code"`
			Status string `json:"status"`
		} `json:"voucher"`
		Sponsor struct {
			ID string `json:"id"`
		} `json:"sponsor"`
		Redemption *redemption `json:"redemption"`
	} `json:"data"`
}

type redemption struct {
	ID     string `json:"id"`
	Amount int64  `json:"amount"`
}

func (e event) subject() string {
	if e.Data.Voucher != nil {
		return e.Data.Voucher.Code
	}
	return e.Data.Sponsor.ID
}

// Endpoint receives XQUARE's webhooks. It answers 2xx only for an event that is in the books or
// of no interest, and 4xx only for a request that XQUARE did not send, since a 4xx is never retried.
type Endpoint struct {
	books    *Books
	verifier *standardwebhooks.Webhook
}

// NewEndpoint returns an endpoint that accepts deliveries signed with secret.
func NewEndpoint(books *Books, secret string) (*Endpoint, error) {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, err
	}
	return &Endpoint{books, verifier}, nil
}

func (p *Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if err != nil {
		http.Error(w, "could not read the body", http.StatusServiceUnavailable)
		return
	}
	// The signature covers the bytes as they were sent, so it is checked before any parsing.
	if err := p.verifier.Verify(body, r.Header); err != nil {
		http.Error(w, "bad signature", http.StatusUnauthorized)
		return
	}

	var e event
	err = json.Unmarshal(body, &e)
	if e.Type != "" && !slices.Contains(handled, e.Type) {
		w.WriteHeader(http.StatusNoContent) // a new type, whatever its data looks like
		return
	}
	if err == nil {
		err = p.books.apply(e)
	}
	if err != nil {
		log.Printf("event %q: %v", e.ID, err)
		http.Error(w, "try again", http.StatusServiceUnavailable)
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
