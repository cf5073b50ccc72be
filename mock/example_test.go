package mock_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/xquare/conformance/mock"
	"github.com/xquare/conformance/mock/control"
)

// A test would call mock.New(t), which closes the mock by itself.
func Example() {
	xq, err := mock.Start(mock.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer xq.Close()

	for range 2 {
		req, _ := http.NewRequest(http.MethodPost, xq.URL+"/v1/vouchers", strings.NewReader(`{"amount": 5000}`))
		req.Header.Set("Authorization", "Bearer "+xq.APIKey)
		req.Header.Set("Idempotency-Key", "order-1")
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			log.Fatal(err)
		}
		res.Body.Close()
		fmt.Printf("%d, replayed: %q\n", res.StatusCode, res.Header.Get("Idempotent-Replayed"))
	}
	// Output:
	// 201, replayed: ""
	// 201, replayed: "true"
}

// One advance plays two days of retries.
func Example_retrySchedule() {
	ctx := context.Background()
	xq := must(mock.Start(mock.Options{}))
	defer xq.Close()
	vendor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
	}))
	defer vendor.Close()

	endpoint := must(xq.CreateEndpoint(ctx, control.EndpointOptions{URL: vendor.URL}))
	must(xq.Perform(ctx, control.Action{Action: control.IssueVoucher, Amount: 5000}))
	must(xq.Advance(ctx, 45*time.Hour))

	delivery := must(xq.Deliveries(ctx, control.DeliveryFilter{}))[0]
	fmt.Println(delivery.Status, "after", len(delivery.Attempts), "attempts")
	fmt.Println("the endpoint is", must(xq.Endpoint(ctx, endpoint.ID)).Status)
	// Output:
	// failed after 8 attempts
	// the endpoint is failing
}

// The redemption commits and its answer is a 500. A retry under the same key does not redeem again.
func Example_faultAfterTheCommit() {
	ctx := context.Background()
	xq := must(mock.Start(mock.Options{}))
	defer xq.Close()
	must(xq.Perform(ctx, control.Action{Action: control.IssueVoucher, VoucherCode: "GIFT-1", Amount: 5000}))
	must(xq.ArmFault(ctx, control.Fault{Operation: control.RedeemVoucher, When: control.After, Action: control.Respond, Status: 500}))

	for range 2 {
		req := must(http.NewRequest(http.MethodPost, xq.URL+"/v1/vouchers/GIFT-1/redeem", strings.NewReader(`{"amount": 1200}`)))
		req.Header.Set("Authorization", "Bearer "+xq.APIKey)
		req.Header.Set("Idempotency-Key", "receipt-7")
		must(http.DefaultClient.Do(req)).Body.Close()
	}

	for _, entry := range must(xq.Journal(ctx, control.JournalFilter{Kind: "call"})) {
		fmt.Println(entry.Call.Status, entry.Call.Disposition)
	}
	fmt.Println("balance:", must(xq.Voucher(ctx, "GIFT-1")).Balance)
	// Output:
	// 500 not_stored
	// 201 guarded
	// balance: 3800
}

// Parallel tests share one mock, each in a Space of its own.
func Example_spaces() {
	ctx := context.Background()
	xq := must(mock.Start(mock.Options{}))
	defer xq.Close()

	space := must(xq.Control.CreateSpace(ctx, control.SpaceOptions{}))
	must(space.Perform(ctx, control.Action{Action: control.IssueVoucher, Amount: 5000}))
	fmt.Println(len(must(space.Vouchers(ctx))), len(must(xq.Vouchers(ctx))))
	// Output: 1 0
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
