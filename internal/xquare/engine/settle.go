package engine

import (
	"context"
	"slices"
)

// settler waits until no attempt that is due by a certain time is left.
type settler struct {
	by   instant
	only *outbox // nil for all endpoints
	done chan error
}

// Settle is an Advance by 0 that waits for one endpoint alone.
func (s *Space) Settle(ctx context.Context, endpointID string) error {
	waiting, err := updated(s, func() (*settler, error) {
		o, err := s.outbox(endpointID)
		if err != nil {
			return nil, err
		}
		return s.newSettler(s.now(), o), nil
	})
	if err != nil {
		return err
	}
	return s.await(ctx, waiting)
}

func (s *Space) newSettler(by instant, only *outbox) *settler {
	w := &settler{by: by, only: only, done: make(chan error, 1)}
	s.settlers = append(s.settlers, w)
	s.dispatchAll()
	return w
}

func (s *Space) await(ctx context.Context, w *settler) error {
	select {
	case err := <-w.done:
		if err != nil {
			return err
		}
		return s.update(func() error { return nil }) // the attempts' records are durable too
	case <-ctx.Done():
		s.mu.Lock()
		defer s.mu.Unlock()
		s.settlers = slices.DeleteFunc(s.settlers, func(other *settler) bool { return other == w })
		return ctx.Err()
	}
}

// releaseSettlers ends the waits that are over.
func (s *Space) releaseSettlers() {
	s.settlers = slices.DeleteFunc(s.settlers, func(w *settler) bool {
		for _, o := range s.inService {
			if (w.only == nil || w.only == o) && s.busy(o, w.by) {
				return false
			}
		}
		w.done <- nil
		return true
	})
}

func (st *state) endSettlers(err error) {
	for _, w := range st.settlers {
		w.done <- err
	}
	st.settlers = nil
}

func (s *Space) busy(o *outbox, by instant) bool {
	if slices.ContainsFunc(o.flying, func(f *flight) bool { return f.due <= by }) {
		return true
	}
	next, ok := s.nextDue(o)
	return ok && next.due <= by
}
