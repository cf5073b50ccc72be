package main

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/xquare/conformance/mock/control"
)

const attempts = 8

// deliver raises n events, and plays each through all its attempts.
func (b *bench) deliver(mock, receiver *process, n int) error {
	if err := b.raise(mock, receiver, n); err != nil {
		return err
	}
	return b.retry(mock)
}

// raise returns when n events have had their first attempts.
func (b *bench) raise(mock, receiver *process, n int) error {
	space, err := mock.control().Space(b.ctx, "default")
	if err != nil {
		return err
	}
	if _, err := space.CreateEndpoint(b.ctx, control.EndpointOptions{URL: receiver.url + "/webhooks"}); err != nil {
		return err
	}
	if err := repeat(n, func(int) error { return mock.post(redeemPath, apiKey, redeemBody) }); err != nil {
		return err
	}
	_, err = space.Advance(b.ctx, 0)
	return err
}

func (b *bench) retry(mock *process) error {
	space, err := mock.control().Space(b.ctx, "default")
	if err == nil {
		_, err = space.Advance(b.ctx, 45*time.Hour)
	}
	return err
}

func (b *bench) checkDelivered(mock *process, n int) error {
	space, err := mock.control().Space(b.ctx, "default")
	if err != nil {
		return err
	}
	all, err := space.Deliveries(b.ctx, control.DeliveryFilter{Status: "delivered"})
	made := 0
	for _, d := range all {
		made += len(d.Attempts)
	}
	if err == nil && (len(all) != n || made != n*attempts) {
		return fmt.Errorf("%d were delivered in %d attempts, and not %d in %d", len(all), made, n, n*attempts)
	}
	return err
}

// headers are as many and as long as a delivery's, so the receiver has the same work from both senders.
func headers(id string) http.Header {
	return http.Header{
		"Content-Type": {"application/json"}, "X-Xq-Delivery": {id}, "Webhook-Id": {id}, "Webhook-Timestamp": {"1767225600"},
		"Webhook-Signature": {"v1,AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="},
	}
}

func (b *bench) deliveries() error {
	var rates pairs
	for range rounds {
		ours, bare, err := b.deliveryRates(10_000)
		if err != nil {
			return err
		}
		rates.add(ours, bare)
	}
	b.compare("10,000 deliveries of 8 attempts, share of a bare client's rate", rates, atLeast(0.5), "%.0f and %.0f attempts a second")
	return nil
}

// deliveryRates are the attempts a second of the mock and of a bare client.
func (b *bench) deliveryRates(n int) (ours, bare float64, err error) {
	receiver, err := b.bare()
	if err != nil {
		return 0, 0, err
	}
	defer receiver.stop()
	mock, err := b.xqmock("--speed", "0")
	if err != nil {
		return 0, 0, err
	}
	defer mock.stop()

	event := strings.Repeat("x", 400) // about as long as a voucher.redeemed
	attempt := func(i int) error {
		_, err := receiver.send(http.MethodPost, "/webhooks", event, headers(fmt.Sprintf("dlv_%024d", i%n)))
		return err
	}
	bareTime, bareErr := timed(func() error { // as the mock does it: first attempts side by side, and retries in turn
		err := repeat(n, attempt)
		for i := n; i < n*attempts && err == nil; i++ {
			err = attempt(i)
		}
		return err
	})
	ourTime, err := timed(func() error { return b.deliver(mock, receiver, n) })
	total := float64(n * attempts)
	return total / ourTime, total / bareTime, cmp.Or(bareErr, err, b.checkDelivered(mock, n))
}
