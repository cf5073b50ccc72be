package engine

import (
	"fmt"
	"slices"
)

// A Store may have been written under other flags. What today's flags cannot deliver is held:
// it gets no attempt, and stays as it is until a start whose flags can.

// Pin makes these URLs the Space's pinned endpoints, signed with this secret. A URL that was pinned
// before is the same endpoint. A pinned endpoint that is not among them is held.
func (s *Space) Pin(urls []string, secret string) error {
	return s.update(func() error {
		var pinned []string
		for n := 1; n <= s.endpoints.last; n++ {
			switch e := *s.endpoints.at(n); {
			case !e.Pinned || e.Status == EndpointRemoved:
			case slices.Contains(urls, e.URL):
				pinned = append(pinned, e.URL)
				s.setHeld(n, "", secret)
			default:
				s.setHeld(n, "--forward-to does not name "+e.URL, e.Secret)
			}
		}
		for _, url := range urls {
			if !slices.Contains(pinned, url) {
				pinned = append(pinned, url)
				s.addEndpoint(Endpoint{URL: url, Secret: secret, Pinned: true})
			}
		}
		return nil
	})
}

// Start lets the deliveries that Open has loaded go on. An endpoint whose secret checkSecret
// refuses is held.
func (e *Engine) Start(checkSecret func(string) error) error {
	for _, s := range e.all() {
		err := s.update(func() error {
			for n := 1; n <= s.endpoints.last; n++ {
				if endpoint, why := s.endpoints.at(n), ""; !endpoint.Pinned && endpoint.Status != EndpointRemoved {
					if checkSecret(endpoint.Secret) != nil {
						why = "the profile cannot sign with the secret of " + endpoint.URL
					}
					s.setHeld(n, why, endpoint.Secret)
				}
			}
			s.advancedTo = s.now()         // the time for which the mock was down is played as an advance is
			for _, o := range s.outboxes { // a removed one too, if an attempt was in flight at the crash
				s.startDue(o)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Space) setHeld(n int, why, secret string) {
	e := *s.endpoints.at(n)
	if e.Held == why && e.Secret == secret {
		return
	}
	if e.Held != "" && why == "" {
		e.ResumedAt = s.now().time()
	}
	e.Held, e.Secret = why, secret
	s.endpoints.put(s, n, e)
}

// whyHeld is empty for a delivery that can be attempted.
func (s *Space) whyHeld(d *deliveryRow) string {
	e := s.endpoints.at(s.outboxes[d.Endpoint].row)
	if t := s.events.at(d.Event).Type; e.Held == "" && e.Status != EndpointRemoved && !s.engine.delivers(t) {
		return fmt.Sprintf("the profile has no event %s", t)
	}
	return e.Held
}

func (e *Engine) delivers(t EventType) bool {
	return e.options.Delivers == nil || e.options.Delivers(t)
}

// Held counts the pending deliveries of all Spaces that are held, by the reason.
func (e *Engine) Held() map[string]int {
	held := map[string]int{}
	for _, s := range e.all() {
		s.mu.Lock()
		for n := 1; n <= s.deliveries.last; n++ {
			if d := s.deliveries.at(n); d.Status == Pending {
				held[s.whyHeld(d)]++
			}
		}
		s.mu.Unlock()
	}
	delete(held, "")
	return held
}
