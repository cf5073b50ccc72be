package engine

import "cmp"

// Billing is what a Space pays for redemptions with. Each costs one credit.
type Billing struct {
	Limited   bool  // false is unlimited credits
	Credits   int64 // what remains, if Limited
	Suspended bool
	Payer     bool
	Charged   int64 // credits used so far
}

// BillingPatch changes the fields that are not nil.
type BillingPatch struct {
	Credits   *int64
	Unlimited bool // lifts the limit on credits
	Suspended *bool
	Payer     *bool
}

// Billing returns the Space's billing.
func (s *Space) Billing() Billing {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.billing.only()
}

// PatchBilling changes the Space's billing.
func (s *Space) PatchBilling(p BillingPatch) (Billing, error) {
	return updated(s, func() (Billing, error) {
		b := s.billing.only()
		switch {
		case p.Unlimited:
			b.Limited, b.Credits = false, 0
		case p.Credits != nil && *p.Credits < 0:
			return b, refuse(InvalidRequest, "Credits cannot be negative.")
		case p.Credits != nil:
			b.Limited, b.Credits = true, *p.Credits
		}
		b.Suspended, b.Payer = *cmp.Or(p.Suspended, &b.Suspended), *cmp.Or(p.Payer, &b.Payer)
		s.billing.put(s, 1, b)
		if refusal := b.refusal(); refusal != nil {
			s.note(ControlEntry, "Billing was changed: redemptions now get %s.", refusal.Code)
		} else {
			s.note(ControlEntry, "Billing was changed: redemptions can be paid for.")
		}
		return b, nil
	})
}

func (b Billing) refusal() *Refusal {
	switch {
	case !b.Payer:
		return refuse(NoPayer, "The Space has no payer.")
	case b.Suspended:
		return refuse(CreditsSuspended, "The Space's credits are suspended.")
	case b.Limited && b.Credits == 0:
		return refuse(CreditsExhausted, "The Space has no credits left.")
	}
	return nil
}

func (s *Space) charge() {
	b := s.billing.only()
	b.Charged++
	if b.Limited {
		b.Credits--
	}
	s.billing.put(s, 1, b)
}
