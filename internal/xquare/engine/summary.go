package engine

// Summary counts what in a Space may want a developer's attention.
type Summary struct {
	Deliveries  map[DeliveryStatus]int
	Hints       int // given since the last reset
	ArmedFaults int // with strikes left, or calls waiting in them
}

// Summary takes time in proportion to the deliveries.
func (s *Space) Summary() Summary {
	s.mu.Lock()
	defer s.mu.Unlock()
	var pending, delivered, armed int
	for n := 1; n <= s.deliveries.last; n++ {
		switch s.deliveries.at(n).Status {
		case Pending:
			pending++
		case Delivered:
			delivered++
		}
	}
	for _, f := range s.faults.all {
		if f.Remaining > 0 || f.Holding > 0 {
			armed++
		}
	}
	return Summary{
		Deliveries: map[DeliveryStatus]int{Pending: pending, Delivered: delivered, Failed: s.deliveries.last - pending - delivered},
		Hints:      s.hints.given, ArmedFaults: armed,
	}
}
