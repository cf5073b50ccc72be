package control

import (
	"context"
	"net/http"
)

// Summary counts what in a Space may want attention.
type Summary struct {
	Pending     int `json:"pending"` // deliveries, as are the next two
	Delivered   int `json:"delivered"`
	Failed      int `json:"failed"`
	Hints       int `json:"hints"`
	ArmedFaults int `json:"armed_faults"` // with strikes left, or calls waiting in them
}

// Summary reads the Space's counts.
func (s *Space) Summary(ctx context.Context) (Summary, error) {
	return call[Summary](ctx, s, http.MethodGet, "/summary", nil)
}
