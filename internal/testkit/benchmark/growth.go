package main

import (
	"cmp"
	"net/http"

	"github.com/xquare/conformance/mock/control"
)

// cost is what some work takes a new xqmock.
func (b *bench) cost(work func(*process, int) error, n int) (seconds, bytes float64, err error) {
	p, err := b.xqmock("--speed", "0")
	if err != nil {
		return 0, 0, err
	}
	defer p.stop()
	idle, idleErr := p.resident()
	seconds, workErr := timed(func() error { return work(p, n) })
	loaded, err := p.resident()
	return seconds, loaded - idle, cmp.Or(idleErr, workErr, err)
}

func (b *bench) growth() error {
	receiver, err := b.bare()
	if err != nil {
		return err
	}
	defer receiver.stop()
	for _, c := range []struct {
		what string
		n    int
		work func(*process, int) error
	}{
		{"keys", 10_000, func(p *process, n int) error {
			return repeat(n, func(int) error { return p.post(redeemPath, apiKey, redeemBody) })
		}},
		{"deliveries", 1000, func(p *process, n int) error { return b.deliver(p, receiver, n) }},
		{"Spaces", 999, b.fillSpaces},
	} {
		var seconds, bytes pairs
		for range rounds {
			shortSeconds, shortBytes, shortErr := b.cost(c.work, c.n)
			longSeconds, longBytes, err := b.cost(c.work, 10*c.n)
			if err := cmp.Or(shortErr, err); err != nil {
				return err
			}
			seconds.add(longSeconds, shortSeconds)
			bytes.add(longBytes/1e6, shortBytes/1e6)
		}
		b.compare("Ten times the "+c.what+", times the time", seconds, atMost(12), "%.2f s and %.2f s")
		b.compare("Ten times the "+c.what+", times the memory", bytes, atMost(12), "%.0f MB and %.0f MB")
	}
	return b.history()
}

// fillSpaces makes Spaces, each with a voucher and a redemption.
func (b *bench) fillSpaces(p *process, n int) error {
	return repeat(n, func(int) error {
		space, err := p.control().CreateSpace(b.ctx, control.SpaceOptions{})
		if err != nil {
			return err
		}
		return cmp.Or(p.post("/v1/vouchers", space.APIKey, issueBody), p.post(redeemPath, space.APIKey, redeemBody))
	})
}

// history compares two vouchers of one mock, call by call. The short one has the 100 redemptions
// that a read shows, so both answers are as long.
func (b *bench) history() error {
	const long, short, samples = 100_000, 100, 500
	p, err := b.xqmock()
	if err != nil {
		return err
	}
	defer p.stop()
	err = cmp.Or(
		p.post("/v1/vouchers", apiKey, `{"code":"SHORT","amount":1000000000}`),
		repeat(short, func(int) error { return p.post("/v1/vouchers/SHORT/redeem", apiKey, redeemBody) }),
		repeat(long, func(int) error { return p.post(redeemPath, apiKey, redeemBody) }))
	if err != nil {
		return err
	}
	for _, c := range [][4]string{{"A read", http.MethodGet, "", ""}, {"A redemption", http.MethodPost, "/redeem", redeemBody}} {
		took := map[string][]float64{}
		for range samples {
			for _, code := range []string{"BENCH", "SHORT"} {
				seconds, err := timed(func() error { return p.call(c[1], "/v1/vouchers/"+code+c[2], apiKey, c[3]) })
				if err != nil {
					return err
				}
				took[code] = append(took[code], seconds*1e6)
			}
		}
		x, y := median(took["BENCH"]), median(took["SHORT"])
		// A fifth is what two equal medians can differ by on a busy machine.
		b.report(c[0]+" after 100,000 redemptions, times one after 100", x/y, atMost(1.2), "%.0f µs and %.0f µs", x, y)
	}
	return nil
}
