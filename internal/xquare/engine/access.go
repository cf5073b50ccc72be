package engine

import (
	"cmp"
	"strings"
)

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

// CreateAPIKey adds a key, which has idempotency keys of its own. With no name it is a random one.
func (s *Space) CreateAPIKey(name string) (APIKey, error) {
	s.engine.roster.Lock()
	defer s.engine.roster.Unlock()
	key := APIKey{Key: cmp.Or(name, newAPIKey()), Status: KeyActive}
	return updated(s, func() (APIKey, error) {
		if s.apiKeys.len() >= MaxAPIKeys {
			return APIKey{}, refuse(LimitExceeded, "A Space has at most %d API keys.", MaxAPIKeys)
		}
		if err := cmp.Or(s.engine.admitKey(key.Key), s.engine.memory.admit(0)); err != nil {
			return APIKey{}, err
		}
		s.apiKeys.add(s, key)
		return key, nil
	})
}

// admitKey is called under the roster's lock.
func (e *Engine) admitKey(key string) error {
	if len(key) > MaxIDLength || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return refuse(InvalidRequest, "An API key goes in a header, so it is at most %d characters of ASCII, with no spaces.", MaxIDLength)
	}
	if owner, taken := e.keys.Load(key); taken {
		return refuse(CodeInUse, "That API key belongs to the Space %s. A key is free again when its Space is deleted.", owner.(*Space).id)
	}
	return nil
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
