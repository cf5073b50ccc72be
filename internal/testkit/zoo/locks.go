package zoo

import "sync"

// locks are mutexes by name, in one process's memory.
type locks struct{ all sync.Map }

func (l *locks) named(name string) *sync.Mutex {
	mu, _ := l.all.LoadOrStore(name, new(sync.Mutex))
	return mu.(*sync.Mutex)
}

// oneAtATime makes deliveries that share a name wait for each other.
func (r *receiver) oneAtATime(name func(*delivery) string) {
	var held locks
	r.around(func(d *delivery, next func() int) int {
		mu := held.named(name(d))
		mu.Lock()
		defer mu.Unlock()
		return next()
	})
}

// whenBusy answers at once while another delivery that shares the name is being processed.
func (r *receiver) whenBusy(name func(*delivery) string, status int) {
	var held locks
	r.around(func(d *delivery, next func() int) int {
		mu := held.named(name(d))
		if !mu.TryLock() {
			return status
		}
		defer mu.Unlock()
		roundTrip()
		return next()
	})
}

func byEvent(d *delivery) string   { return d.ID }
func bySubject(d *delivery) string { return d.subject() }
