package engine

// An advance skips over time, so retries that lay hours apart all fall due at once. They are sent
// side by side, yet must end as if each had been made at its own time: then one long advance equals
// many short ones. Only the endpoint's state links them. So their answers are recorded in the order
// of their due times, and a retry is not sent while those ahead of it could disable the endpoint.
//
// What cannot be foreseen is a 410: retries that are in flight beside it have been sent all the same.

// largeBacklog is the number of waiting deliveries above which an advance favours speed, and takes
// only a last attempt for one that may fail for good.
const largeBacklog = 256

// skipped tells whether an attempt is a retry whose time an advance has passed over.
func (s *Space) skipped(attempt slot) bool {
	return attempt.due <= s.advancedTo && len(s.deliveries.at(attempt.row).Attempts) > 0
}

// roomFor tells whether an attempt may join those in flight.
func (s *Space) roomFor(o *outbox, next slot) bool {
	if full := s.full(o); full || !s.skipped(next) {
		return !full
	}
	failures := s.endpoints.at(o.row).Failures
	for _, f := range o.flying {
		switch last := f.attempt == maxAttempts; {
		case f.resent != nil || !f.before(next):
		case o.heardIn != s.advancedTo:
			return false // the first retry goes alone, in case the receiver has turned to 410 meanwhile
		case !last && f.at.add(s.waitAfter(f.row, f.attempt)) < next.due:
			return false // its own retry would come first
		case last || len(o.queue) <= largeBacklog:
			if failures++; failures >= s.engine.options.Settings.DisabledAfter {
				return false
			}
		}
	}
	return true
}

func (s *Space) full(o *outbox) bool { return len(o.flying) >= s.engine.options.Concurrency }

// landInTurn records the answered retries that no earlier attempt is left ahead of.
func (s *Space) landInTurn(o *outbox) {
	for {
		var first *flight
		for _, f := range o.flying {
			if f.resent == nil && (first == nil || f.before(first.slot)) {
				first = f
			}
		}
		if first == nil || first.land == nil {
			return
		}
		// A Retry-After may have put a retry ahead of it. That is waited for, if it has room to start.
		if next, ok := s.nextDue(o); ok && next.before(first.slot) && !s.full(o) {
			return
		}
		o.heardIn = s.advancedTo
		first.land()
	}
}
