package receiver

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/xquare/conformance/internal/history"
)

// progress tells a vendor that is busy from one that has stopped.
type progress struct {
	moved moment // when any subject's books were last seen to change
	// slipped is set once any books have shown too much, or gone from right to wrong.
	slipped atomic.Bool
}

// grace is added to a wait before an effect is called missing. It costs a correct vendor nothing.
func (s *Side) grace() time.Duration { return min(s.config.Recovery, 2*time.Second) }

// follow looks at a subject until done, or until no books have changed for quiet.
func (s *Side) follow(ctx context.Context, subject *Subject, quiet time.Duration, done func() bool) error {
	return s.followWhile(ctx, subject, func(*Subject) time.Duration { return quiet }, done)
}

func (s *Side) followWhile(ctx context.Context, subject *Subject, patience func(*Subject) time.Duration, done func() bool) error {
	since := time.Now()
	for pause := 5 * time.Millisecond; ; pause = min(pause*3/2, s.config.Settle/2, time.Second) {
		seen, err := s.look(ctx, subject)
		quiet := patience(subject)
		if err != nil || done() || s.pace.dead.Load() || seen.began.Sub(since) > quiet && seen.began.Sub(s.moved.get()) > quiet {
			return err
		}
		// A hook that is slow to run must not take the cores that the vendor needs to catch up.
		sleep(ctx, max(pause, min(seen.ended.Sub(seen.began), s.config.Settle/2)))
	}
}

func forAll(ctx context.Context, subjects []*Subject, do func(context.Context, *Subject) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, subject := range subjects {
		group.Go(func() error { return do(ctx, subject) })
	}
	return group.Wait()
}

// Await waits until the subjects' events so far have shown, or the vendor has stopped. It leads to no
// verdict: it only lets the story go on from a known state.
func (l *Lane) Await(subjects ...*Subject) {
	if len(l.side.keeps) == 0 {
		return
	}
	l.must(forAll(l.Context(), subjects, func(ctx context.Context, s *Subject) error {
		if !slices.ContainsFunc(s.events, l.side.keeps.Shows) {
			return nil
		}
		err := l.side.follow(ctx, s, l.side.config.Settle, func() bool { return !s.behind() })
		if err == nil {
			s.record(nil)
		}
		return err
	}))
}

// AwaitMove waits until the subject's books change, for a story that has yet to deliver some of its events.
// A vendor may rightly do nothing until they come.
func (l *Lane) AwaitMove(s *Subject, deliver func()) {
	if len(l.side.keeps) == 0 {
		deliver()
		return
	}
	before, err := l.side.look(l.Context(), s)
	l.must(err)
	deliver()
	l.must(l.side.follow(l.Context(), s, l.side.config.Settle, func() bool { return s.lastSight().Books != before.Books }))
	s.record(nil)
}

// watch waits until the vendor has stopped making progress, and then for a full settle in which a
// second effect could show. The books that it then reads are the ones that rules judge.
func (s *Side) watch(ctx context.Context, lanes []*Lane) error {
	if err := s.drain(ctx); err != nil {
		return err
	}
	var subjects []*Subject
	for _, l := range lanes {
		subjects = append(subjects, l.judged()...)
	}
	err := forAll(ctx, subjects, func(ctx context.Context, subject *Subject) error {
		if !subject.behind() && !subject.early {
			return nil
		}
		return s.followWhile(ctx, subject, s.patience, func() bool { return !subject.behind() })
	})
	if err != nil || !sleep(ctx, s.config.Settle) {
		return err
	}
	err = forAll(ctx, subjects, func(ctx context.Context, subject *Subject) error {
		// Books that were right and have slipped get the same patience: a late copy may be half done.
		was := subject.behind()
		err := s.followWhile(ctx, subject, s.patience, func() bool { return was || !subject.behind() })
		if err == nil {
			subject.record(func(o *history.Observation) { o.Settled = true })
		}
		return err
	})
	for _, l := range lanes {
		l.settled.Store(true)
	}
	return err
}

// lastLook reads a lane's books once more, for a second effect that came after its watch: a job
// that an outage or a kill interrupted runs again only when its lease has run out.
func (s *Side) lastLook(ctx context.Context, l *Lane) {
	if len(s.keeps) == 0 || !l.settled.Load() {
		return
	}
	//nolint:errcheck // The verdict of the watch stands unless this look shows more.
	forAll(ctx, l.judged(), func(ctx context.Context, subject *Subject) error {
		was := subject.diff().Right()
		if _, err := s.lookOnce(ctx, subject); err == nil && was && subject.diff().Excess {
			subject.record(func(o *history.Observation) { o.Settled = true })
		}
		return nil
	})
}

// patience is how long the vendor must have made no progress before an effect counts as missing.
//
// A queue may put an early event back for as long as its backoff, so that gets recovery too, unless
// the vendor has shown by then that it is not merely slow.
func (s *Side) patience(subject *Subject) time.Duration {
	if subject.lane.troubled.Load() || subject.early && !s.slipped.Load() {
		return s.config.Recovery + s.config.Settle + s.grace()/2
	}
	return s.config.Settle + s.grace()
}
