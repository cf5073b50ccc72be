package engine

import (
	"sync"
	"time"
)

// courierRest is how long a courier with no attempt to make waits for one.
const courierRest = time.Second

// couriers are the goroutines that make attempts. One is used again if it is free, because growing
// a new stack through net/http costs about a fifteenth of an attempt.
type couriers struct {
	jobs chan func()
	stop <-chan struct{}
	work *sync.WaitGroup
}

// do starts a job at once.
func (c *couriers) do(job func()) {
	select {
	case c.jobs <- job:
	default:
		c.work.Go(func() { c.serve(job) })
	}
}

func (c *couriers) serve(job func()) {
	rest := time.NewTimer(courierRest)
	defer rest.Stop()
	for {
		job()
		rest.Reset(courierRest)
		select {
		case job = <-c.jobs:
		case <-rest.C:
			return
		case <-c.stop:
			return
		}
	}
}
