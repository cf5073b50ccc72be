package control

import (
	"context"
	"net/http"
	"net/url"
)

// APIKey lets a vendor call one Space.
type APIKey struct {
	Key    string `json:"api_key"`
	Status string `json:"status"` // active, revoked or barred
}

// CreateAPIKey adds a key, which has idempotency keys of its own.
func (s *Space) CreateAPIKey(ctx context.Context) (APIKey, error) {
	return call[APIKey](ctx, s, http.MethodPost, "/api-keys", nil)
}

// APIKeys lists the Space's keys, oldest first.
func (s *Space) APIKeys(ctx context.Context) ([]APIKey, error) {
	return all[APIKey](ctx, s.client, s.path("/api-keys"), url.Values{})
}

// RevokeAPIKey makes a key's calls get 401.
func (s *Space) RevokeAPIKey(ctx context.Context, key string) error {
	return s.setKey(ctx, key, "revoke")
}

// BarAPIKey makes a key's calls get 403.
func (s *Space) BarAPIKey(ctx context.Context, key string) error { return s.setKey(ctx, key, "bar") }

// RestoreAPIKey lets a revoked or barred key in again.
func (s *Space) RestoreAPIKey(ctx context.Context, key string) error {
	return s.setKey(ctx, key, "restore")
}

func (s *Space) setKey(ctx context.Context, key, verb string) error {
	return s.Do(ctx, http.MethodPost, "/api-keys/"+url.PathEscape(key)+"/"+verb, nil, nil)
}

// Billing is what a Space pays for redemptions with. Each costs one credit.
type Billing struct {
	Credits   *int64 `json:"credits"` // what remains; nil is unlimited
	Suspended bool   `json:"suspended"`
	Payer     bool   `json:"payer"`
	Charged   int64  `json:"charged"` // credits used so far
}

// Billing reads the Space's billing.
func (s *Space) Billing(ctx context.Context) (Billing, error) {
	return call[Billing](ctx, s, http.MethodGet, "/billing", nil)
}

// SetCredits sets the credits that remain, as in SetCredits(ctx, new(int64(5))). nil is unlimited.
// With none left, redemptions get credits_exhausted.
func (s *Space) SetCredits(ctx context.Context, credits *int64) (Billing, error) {
	return call[Billing](ctx, s, http.MethodPatch, "/billing", object{"credits": credits})
}

// SetCreditsSuspended says whether redemptions get credits_suspended.
func (s *Space) SetCreditsSuspended(ctx context.Context, suspended bool) (Billing, error) {
	return call[Billing](ctx, s, http.MethodPatch, "/billing", object{"suspended": suspended})
}

// SetPayer says whether the Space has a payer. Without one, redemptions get no_payer.
func (s *Space) SetPayer(ctx context.Context, payer bool) (Billing, error) {
	return call[Billing](ctx, s, http.MethodPatch, "/billing", object{"payer": payer})
}
