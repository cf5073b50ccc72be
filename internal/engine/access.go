package engine

import "cmp"

// KeyStatus says whether an API key is let in.
type KeyStatus string

// A revoked key gets Unauthorized, and a barred one Forbidden.
const (
	KeyActive  KeyStatus = "active"
	KeyRevoked KeyStatus = "revoked"
	KeyBarred  KeyStatus = "barred"
)

// APIKey lets a vendor call one Space.
type APIKey struct {
	Key    string
	Status KeyStatus
}

func (s *Space) indexAPIKey(n int, k *APIKey) {
	s.apiKeyRows[k.Key] = n
	s.engine.keys.Store(k.Key, s)
}

func (s *Space) unindexAPIKey(_ int, k *APIKey) {
	delete(s.apiKeyRows, k.Key)
	s.engine.keys.Delete(k.Key)
}

func (s *Space) keyList() (keys []string) {
	for n := 1; n <= s.apiKeys.last; n++ {
		keys = append(keys, s.apiKeys.at(n).Key)
	}
	return keys
}

// APIKey returns the key that the Space was made with.
func (s *Space) APIKey() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.apiKeys.only().Key
}

// APIKeys lists the Space's keys.
func (s *Space) APIKeys(p Page) List[APIKey] {
	return listed(s, p, func() *table[APIKey] { return &s.apiKeys })
}

// CreateAPIKey adds a key, which has idempotency keys of its own.
func (s *Space) CreateAPIKey() (APIKey, error) {
	return updated(s, func() (APIKey, error) {
		if s.apiKeys.len() >= MaxAPIKeys {
			return APIKey{}, refuse(LimitExceeded, "A Space has at most %d API keys.", MaxAPIKeys)
		}
		if err := s.engine.memory.admit(0); err != nil {
			return APIKey{}, err
		}
		key := APIKey{Key: newAPIKey(), Status: KeyActive}
		s.apiKeys.add(s, key)
		return key, nil
	})
}

// SetAPIKey revokes, bars or restores a key.
func (s *Space) SetAPIKey(key string, status KeyStatus) error {
	return s.update(func() error {
		n := s.apiKeyRows[key]
		if n == 0 {
			return missing("API key", key)
		}
		if status != KeyActive && status != KeyRevoked && status != KeyBarred {
			return refuse(InvalidRequest, "A key's status is active, revoked or barred, not %.80q.", status)
		}
		s.apiKeys.put(s, n, APIKey{Key: key, Status: status})
		s.note(ControlEntry, "API key number %d is now %s.", n, status)
		return nil
	})
}

func (s *Space) authorize(key string) *Refusal {
	n := s.apiKeyRows[key]
	if n == 0 || s.gone != nil {
		return unknownKey(key)
	}
	switch s.apiKeys.at(n).Status {
	case KeyRevoked:
		return refuse(Unauthorized, "This API key has been revoked.")
	case KeyBarred:
		return refuse(Forbidden, "This API key is barred.")
	}
	return nil
}

func unknownKey(key string) *Refusal {
	if key == "" {
		return refuse(Unauthorized, "The request has no API key.")
	}
	return refuse(Unauthorized, "This API key is not known.")
}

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
