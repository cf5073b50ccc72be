package control

import (
	"context"
	"net/http"
)

// Chaos is seeded trouble in both directions, of the kinds that the contract allows.
type Chaos struct {
	Rate float64 `json:"rate"` // the share of calls and deliveries that it strikes, from 0 to 1
}

// Chaos reads the Space's chaos.
func (s *Space) Chaos(ctx context.Context) (Chaos, error) {
	return call[Chaos](ctx, s, http.MethodGet, "/chaos", nil)
}

// SetChaos sets the share of calls and deliveries that meet trouble. 0 ends it.
func (s *Space) SetChaos(ctx context.Context, rate float64) (Chaos, error) {
	return call[Chaos](ctx, s, http.MethodPatch, "/chaos", Chaos{Rate: rate})
}
