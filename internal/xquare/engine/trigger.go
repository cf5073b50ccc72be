package engine

import (
	"cmp"
	"context"
	"slices"
)

// Step is one action of the platform's own.
type Step struct {
	Action Action
	Input  Input
}

// Raised is what came of some Steps.
type Raised struct {
	Events     []Event  // in the order in which they happened
	Deliveries []string // ids, in the order in which they were sent
}

// Raise performs steps that raise events, and then delivers those newest first: each goes out when
// the one before has had its attempt. So a single step is a Perform that waits, and two arrive out
// of order. If a step is refused, those before it stand and are delivered.
func (s *Space) Raise(ctx context.Context, steps ...Step) (raised Raised, err error) {
	var st *state
	var rows []int
	var refused error
	if err := s.update(func() error {
		if err := s.engine.memory.admit(0); err != nil {
			return err
		}
		st = s.state
		for _, step := range steps {
			result, refusal := s.executeUnsent(step)
			if refusal != nil {
				refused = refusal
				break
			}
			e := *result.Event
			s.note(EventEntry, "The platform raised %s for %q, as %s.", e.Type, e.Subject(), e.ID)
			raised.Events, rows = append(raised.Events, e), append(rows, s.events.last)
		}
		return nil
	}); err != nil {
		return Raised{}, err
	}
	for i, e := range slices.Backward(raised.Events) {
		sendErr := s.update(func() error {
			if s.state != st {
				return s.interrupted()
			}
			first := s.deliveries.last + 1
			s.fanOut(rows[i], e.Type, e.Subject(), s.now())
			for n := first; n <= s.deliveries.last; n++ {
				raised.Deliveries = append(raised.Deliveries, s.deliveries.at(n).ID.text("dlv_"))
			}
			return nil
		})
		err = cmp.Or(err, sendErr, s.Advance(ctx, 0)) // when ctx has ended, the rest still go out
	}
	return raised, cmp.Or(refused, err)
}

// executeUnsent performs a step with no endpoint in sight, so that its event has no deliveries.
func (s *Space) executeUnsent(step Step) (Result, *Refusal) {
	inService, now := s.inService, s.now()
	s.inService = nil
	defer func() { s.inService = inService }()
	return s.execute(&order{action: step.Action, in: &step.Input, now: now, at: now})
}

// Stock gives the Space vouchers to begin with, now and after each reset. They count as issued
// before any endpoint was registered. A code that is in use is left as it is.
func (s *Space) Stock(vouchers []Input) error {
	return s.update(func() error {
		s.stock = vouchers
		s.restock()
		return nil
	})
}

func (s *Space) restock() {
	for _, in := range s.stock {
		_, _ = s.executeUnsent(Step{Action: IssueVoucher, Input: in}) // refused only if the code is in use
	}
}
