package receiver

import (
	"context"
	"strconv"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/history"
)

// CanRestart reports whether the harness has a way to kill the vendor and start it again.
func (l *Lane) CanRestart() bool { return l.Stage.EndpointService.CanRestart(l.side.config.Hooks) }

// NeedRestart ends a scenario that cannot be played without a restart.
func (l *Lane) NeedRestart() {
	if l.NeedBooks(); !l.CanRestart() {
		l.Stop(history.Gap{Reason: "The harness has no way to restart the service: give endpoint.start, or a restart hook.", Hook: "restart"})
	}
}

// Restart kills the vendor and starts it again. If that cannot be shown, the scenario is unverified.
func (l *Lane) Restart() {
	if l.TryRestart(); l.unsure != nil {
		l.Stop(*l.unsure)
	}
}

// TryRestart is Restart for a scenario that is worth playing without one.
func (l *Lane) TryRestart() {
	if l.CanRestart() {
		l.meet(stepRestart)
	}
}

func (s *Side) restart(ctx context.Context, lanes []*Lane) error {
	s.shaken.Store(true)
	defer s.steady()
	// Only an instance that has never answered is news: another one may just be another worker.
	known := s.instancesSeen()
	restart, err := s.stage.EndpointService.Restart(ctx, s.config.Hooks, known, func() string {
		if subjects := lanes[0].judged(); len(subjects) > 0 {
			s.lookOnce(ctx, subjects[0]) //nolint:errcheck // Until it answers, the instance is the old one.
		}
		return s.instancesSeen()
	})
	recordIn(lanes, restart.Entries...)
	for _, l := range lanes {
		l.unsure = restart.Gap
		l.troubled.Store(true)
	}
	return err
}

// instancesSeen changes whenever observe names an instance for the first time. It is empty until one has.
func (s *Side) instancesSeen() string {
	if n := s.instanceCount.Load(); n > 0 {
		return strconv.FormatInt(n, 10)
	}
	return ""
}

// OfferAtRisk offers a delivery that the coming kill is meant to catch waiting in memory.
func (l *Lane) OfferAtRisk(d *Delivery) {
	l.setTrouble(history.InKill)
	l.Offer(d)
	l.setTrouble("")
}

// killStream is how many events each voucher may send before the kill takes hold. They thin out, so
// that they last some ten seconds against a slow hook.
const killStream = 40

// KillSpec describes a voucher with room in its past for that.
var KillSpec = Spec{Age: 2 * killStream * time.Second, Step: time.Second}

// KillUnderLoad streams events of fresh vouchers, out of step with one another, and kills the vendor on
// receipt of the first 2xx. Requests are then at every stage of their work. Retries are left owed,
// and it returns what each voucher sent.
func (l *Lane) KillUnderLoad(vouchers []*Subject) (sent [][]*Delivery) {
	sent = make([][]*Delivery, len(vouchers))
	firsts := make([]*Delivery, len(vouchers))
	l.Together(len(vouchers), func(i int) {
		events := Present(vouchers[i].Issued, vouchers[i].Change())
		l.Deliver(events[:len(events)-1]...)
		firsts[i] = events[len(events)-1]
	})
	// A queue should be idle, so that its worker is on these events when the kill comes.
	l.must(l.side.drain(l.Context()))
	l.meet(stepGather)
	latency := l.workTime()
	beat := latency
	if l.side.has("restart") {
		// A hook takes a while to strike, and the stream must last until it does.
		beat = max(latency, 40*time.Millisecond)
	}
	l.setTrouble(history.InKill)
	accepted, back := make(chan struct{}), make(chan struct{})
	strike := sync.OnceFunc(func() { close(accepted) })
	l.Together(len(vouchers)+1, func(i int) {
		if i == len(vouchers) {
			defer close(back)
			<-accepted
			l.meet(stepRestart)
			return
		}
		defer func() {
			if i == 0 {
				strike()
			}
		}()
		l.Sleep(beat * time.Duration(i) / time.Duration(len(vouchers)))
		sent[i] = l.stream(firsts[i], beat, strike, back)
	})
	l.setTrouble("")
	if l.unsure != nil {
		l.Stop(*l.unsure)
	}
	return sent
}

func (l *Lane) stream(d *Delivery, beat time.Duration, strike func(), back <-chan struct{}) (sent []*Delivery) {
	for ; d != nil; d = d.Subject.Change() {
		next := time.After(beat)
		beat += beat / 12
		sent = append(sent, d)
		if l.Offer(d); d.accepted.IsZero() {
			break
		}
		if strike(); len(sent) == killStream {
			break
		}
		select {
		case <-back:
			return sent
		case <-next:
		}
	}
	return sent
}
