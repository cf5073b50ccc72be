package server

import (
	"slices"

	"github.com/xquare/conformance/internal/engine"
)

// DefaultSecret signs what is forwarded. Like the default API key it is the same everywhere, so a
// handler is configured once, and it protects nothing. It is "xqmock-default-secret-01" in base64.
const DefaultSecret = "whsec_eHFtb2NrLWRlZmF1bHQtc2VjcmV0LTAx"

// Samples are vouchers to try things on.
var Samples = []engine.Input{
	{VoucherCode: "WELCOME-50", Amount: 5_000, Label: "Welcome gift"},
	{VoucherCode: "COFFEE-5", Amount: 500, Label: "Café au lait"},
	{VoucherCode: "PLENTY", Amount: 1_000_000_000_000, Label: "For load tests"},
}

// Forward makes the URLs the default Space's pinned endpoints. One that a data file brought back
// keeps its id, its status and its waiting retries; a pinned one that is no longer named is removed.
func (s *Server) Forward(urls []string, secret string) error {
	var have []string
	for _, e := range s.Default.Endpoints(engine.Page{}).Items {
		switch {
		case !e.Pinned:
		case e.Secret == secret && slices.Contains(urls, e.URL):
			have = append(have, e.URL)
		default:
			if err := s.Default.RemoveEndpoint(e.ID); err != nil {
				return err
			}
		}
	}
	for _, url := range urls {
		if slices.Contains(have, url) {
			continue
		}
		if _, err := s.Default.CreateEndpoint(engine.Endpoint{URL: url, Secret: secret, Pinned: true}); err != nil {
			return err
		}
		have = append(have, url)
	}
	return nil
}
