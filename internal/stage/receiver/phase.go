package receiver

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/xquare/conformance/internal/history"
)

// step is something that concerns the whole vendor, and so is done once for all the lanes that ask.
// When lanes wait for different steps, the earliest in this list is taken first.
type step int

const (
	stepGather step = iota
	stepOutageOn
	stepOutageOff
	stepRestart
	stepWatch
)

// phase is a company of lanes that play side by side. A step is taken only when every lane is
// waiting for one or has ended, so no scenario meets an outage or a kill that it did not ask for.
type phase struct {
	side     *Side
	waits    chan wait
	exits    chan struct{}
	inOutage bool
}

type wait struct {
	lane  *Lane
	step  step
	taken chan struct{}
}

func (s *Side) playPhase(ctx context.Context, jobs []Job, ended func(Job, *Lane)) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	p := &phase{side: s, waits: make(chan wait), exits: make(chan struct{})}
	var lanes sync.WaitGroup
	for _, job := range jobs {
		l := s.newLane(ctx, job.Scenario.ID)
		l.phase = p
		lanes.Go(func() {
			if err := l.Play(func() { job.Script.Drive(l); l.Settle() }); err != nil {
				abort(err)
			}
			p.exits <- struct{}{}
			ended(job, l)
		})
	}
	p.conduct(ctx, len(jobs), abort)
	lanes.Wait()
	// The vendor is put right even after an interrupt.
	var outageErr error
	if p.inOutage {
		_, outageErr = s.setOutage(context.WithoutCancel(ctx), false)
	}
	return errors.Join(context.Cause(ctx), outageErr, s.resetClock(context.WithoutCancel(ctx)))
}

func (p *phase) conduct(ctx context.Context, playing int, abort func(error)) {
	var waiting []wait
	for playing > 0 {
		select {
		case w := <-p.waits:
			waiting = append(waiting, w)
		case <-p.exits:
			playing--
		}
		if len(waiting) == 0 || len(waiting) < playing {
			continue
		}
		next := slices.MinFunc(waiting, func(a, b wait) int { return int(a.step - b.step) }).step
		var lanes []*Lane
		for _, w := range waiting {
			if w.step == next {
				lanes = append(lanes, w.lane)
			}
		}
		if err := p.take(ctx, next, lanes); err != nil {
			abort(err)
		}
		waiting = slices.DeleteFunc(waiting, func(w wait) bool {
			if w.step == next {
				close(w.taken)
			}
			return w.step == next
		})
	}
}

func (p *phase) take(ctx context.Context, next step, lanes []*Lane) error {
	switch {
	case ctx.Err() != nil:
		return nil
	case next == stepOutageOn:
		return p.beginOutage(ctx, lanes)
	case next == stepOutageOff:
		return p.endOutage(ctx, lanes)
	case p.inOutage:
		// Every lane that asked for the outage ended during it.
		if err := p.endOutage(ctx, nil); err != nil {
			return err
		}
		return p.take(ctx, next, lanes)
	case next == stepRestart:
		return p.side.restart(ctx, lanes)
	case next == stepWatch:
		return p.side.watch(ctx, lanes)
	}
	return nil
}

// meet waits until the step has been taken.
func (l *Lane) meet(s step) {
	w := wait{lane: l, step: s, taken: make(chan struct{})}
	l.phase.waits <- w
	<-w.taken
	l.Check()
}

func recordIn(lanes []*Lane, entries ...history.Entry) {
	for _, l := range lanes {
		for _, e := range entries {
			l.Record(e)
		}
	}
}
