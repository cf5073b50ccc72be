package shop_test

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	shop "github.com/xquare/conformance/examples/ginkgo"
	"github.com/xquare/conformance/scenarios"
)

func TestShop(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Shop")
}

var _ = scenarios.Register(scenarios.Vendor{
	Name:    "Example shop",
	Require: scenarios.Core,
	Endpoint: func(api scenarios.API) scenarios.Endpoint {
		s, err := shop.New(api.WebhookSecret)
		Expect(err).NotTo(HaveOccurred())
		server := httptest.NewServer(s)
		DeferCleanup(server.Close)

		return scenarios.Endpoint{
			URL:      server.URL,
			Settle:   200 * time.Millisecond,
			Recovery: time.Second,
			Observe: func(_ context.Context, of scenarios.Subject) (scenarios.Books, error) {
				v := s.Voucher(of.VoucherCode)
				return scenarios.Books{Redeemed: v.Redeemed, Status: v.Status}, nil
			},
			Outage: func(_ context.Context, on bool) error {
				s.CloseBooks(on)
				return nil
			},
			Retention: func(context.Context, string, string) (time.Time, error) {
				return time.Time{}, nil // it never forgets an id
			},
		}
	},
})
