package receiver

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// backlog is what the vendor has accepted since it was last known to be idle.
type backlog struct {
	// unseen counts the deliveries that change no total: copies, mostly. A queue can work through
	// these for a long time with nothing to show.
	unseen atomic.Int64
	// touched holds the subjects of the others, whose books show how far the queue has got.
	touched sync.Map

	draining  sync.Mutex
	drainedAt time.Time // when the last drain began
	// stalled means that the last drain found the endpoint out of order.
	stalled atomic.Bool
}

// Allowances for the work that a queue does unseen: for each job, and in all.
const (
	unseenJob   = 100 * time.Millisecond
	unseenLimit = 5 * time.Minute
)

// drain sends a clean event and waits for its effect. A queue has then worked off what came before,
// even the jobs that leave no trace. If the event is lost, a second and a third get their chance.
func (s *Side) drain(ctx context.Context) error {
	asked := time.Now()
	s.draining.Lock()
	defer s.draining.Unlock()
	if len(s.keeps) == 0 || s.drainedAt.After(asked) || s.stalled.Load() {
		return nil
	}
	s.drainedAt = time.Now()
	allowance := min(time.Duration(s.unseen.Swap(0))*unseenJob, unseenLimit) + max(0, time.Until(s.steadyAt.get()))
	var ahead []*Subject
	for subject := range s.touched.Range {
		s.touched.Delete(subject)
		ahead = append(ahead, subject.(*Subject))
	}
	shown := false
	err := s.aside(ctx, func(l *Lane) {
		var probes []probe
		for !shown && (len(probes) < 3 || time.Since(s.drainedAt) < allowance || time.Since(s.moved.get()) < allowance+s.config.Settle) {
			if len(probes) < 3 {
				probes = append(probes, l.probe())
			}
			last := probes[len(probes)-1]
			if last.refused {
				return
			}
			l.must(s.follow(l.Context(), last.Subject, s.config.Settle+s.grace(), last.moved))
			if shown = slices.ContainsFunc(probes, l.lookAgain); !shown {
				ahead = slices.DeleteFunc(ahead, func(subject *Subject) bool { return !subject.behind() })
				l.must(s.lookAtAll(l.Context(), ahead))
			}
		}
	})
	s.stalled.Store(!shown && ctx.Err() == nil)
	return err
}

func (s *Side) lookAtAll(ctx context.Context, subjects []*Subject) error {
	return forAll(ctx, subjects, func(ctx context.Context, subject *Subject) error {
		_, err := s.look(ctx, subject)
		return err
	})
}
