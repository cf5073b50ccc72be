package main

import (
	"cmp"
	"fmt"
	"path/filepath"
)

// advance times the one advance that plays the retries of 2,000 deliveries.
func (b *bench) advance() error {
	const n = 2000
	receiver, err := b.bare()
	if err != nil {
		return err
	}
	defer receiver.stop()
	play := func(program string, args ...string) (float64, error) {
		mock, err := b.serve(program, append(args, "--speed", "0")...)
		if err != nil {
			return 0, err
		}
		defer mock.stop()
		if err := b.raise(mock, receiver, n); err != nil {
			return 0, err
		}
		seconds, err := timed(func() error { return b.retry(mock) })
		return seconds, cmp.Or(err, b.checkDelivered(mock, n))
	}
	var toBaseline, durableToPlain pairs
	for round := range rounds {
		durable, durableErr := play(b.ours(), "--data", filepath.Join(b.dir, fmt.Sprint("advance-", round, ".db")))
		plain, err := play(b.ours())
		if err := cmp.Or(durableErr, err); err != nil {
			return err
		}
		durableToPlain.add(durable, plain)
		if b.baseline != "" {
			baseline, err := play(b.baseline)
			if err != nil {
				return err
			}
			toBaseline.add(plain, baseline)
		}
	}
	const times = "%.2f s and %.2f s"
	b.compare("An advance over 2,000 deliveries with --data, times one without", durableToPlain, atMost(3), times)
	if b.baseline != "" {
		b.compare("An advance over 2,000 deliveries, times the baseline's", toBaseline, atMost(3), times)
	}
	return nil
}
