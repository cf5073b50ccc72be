package receiver

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/xquare/conformance/internal/books"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage"
)

// Lane is what an endpoint scenario is written with. When its driver returns, what is still owed is
// retried, and the books of each of its subjects are read once the vendor has settled.
type Lane struct {
	*stage.Lane
	side  *Side
	phase *phase // nil in an aside

	mu       sync.Mutex
	subjects []*Subject
	owed     []*Delivery // attempted, and still to be retried
	trouble  history.Trouble
	latency  time.Duration // the quickest 2xx to a new event: the vendor's work, without the queueing
	unsure   *history.Gap  // why the last restart does not count

	// troubled gives the vendor recovery, not just settle, to put the books right.
	troubled atomic.Bool
	// settled is cleared by each attempt.
	settled atomic.Bool
}

func (s *Side) newLane(ctx context.Context, name string) *Lane {
	return &Lane{Lane: s.stage.NewLane(ctx, name, s.setup()), side: s}
}

// aside plays something that the side needs for itself, in a lane that is never judged.
func (s *Side) aside(ctx context.Context, drive func(*Lane)) error {
	l := s.newLane(ctx, "aside")
	// Asides are many, and must not look alike.
	l.Rand = rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	return l.Play(func() { drive(l) })
}

// Takes reports whether the vendor is sent events of that type.
func (l *Lane) Takes(t engine.EventType) bool { return slices.Contains(l.side.takes, t) }

// Skip ends a scenario that does not apply to this vendor.
func (l *Lane) Skip(reason string) { l.Stop(history.Gap{Reason: reason, NotApplicable: true}) }

// NeedBooks ends a scenario that would be long and, with no observe hook, could show nothing.
func (l *Lane) NeedBooks() {
	if len(l.side.keeps) == 0 {
		l.Stop(history.Gap{Reason: "Nothing reports the vendor's books.", Hook: "observe"})
	}
}

// NeedStatus ends a scenario about a voucher's status if the vendor keeps none.
func (l *Lane) NeedStatus() {
	if l.NeedBooks(); !l.side.keeps.Has(books.Status) {
		l.Skip("The vendor keeps no status.")
	}
}

// NeedMilliseconds ends a scenario that the profile's times are too coarse for.
func (l *Lane) NeedMilliseconds() {
	if step := l.Stage.Profile.EventTimeStep(); step == 0 || step > time.Millisecond {
		l.Stop(history.Gap{Reason: "The profile's events are not dated to the millisecond.", Hook: "profile"})
	}
}

// NeedSignatures ends a scenario about signatures if the profile has none.
func (l *Lane) NeedSignatures() {
	if !l.Stage.Profile.Signed() {
		l.Stop(history.Gap{Reason: "The profile's deliveries are not signed.", Hook: "profile"})
	}
}

// Settle retries what is owed, and waits with the other lanes until the vendor's books can be judged.
func (l *Lane) Settle() {
	l.Finish()
	if !l.settled.Load() && len(l.side.keeps) > 0 {
		l.meet(stepWatch)
	}
}

// judged are the subjects whose books matter.
func (l *Lane) judged() []*Subject {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.subjects), func(s *Subject) bool { return s.unjudged })
}

// Each plays a story for each of n fresh vouchers, all at once.
func (l *Lane) Each(n int, spec Spec, story func(i int, v *Subject)) {
	sources := make([]*rand.Rand, n)
	for i := range sources {
		sources[i] = l.fork()
	}
	l.Together(n, func(i int) { story(i, l.voucher(spec, sources[i])) })
}

// fork gives a subject choices of its own, which repeat with the seed however goroutines interleave.
func (l *Lane) fork() *rand.Rand {
	l.mu.Lock()
	defer l.mu.Unlock()
	return rand.New(rand.NewPCG(l.Rand.Uint64(), l.Rand.Uint64()))
}

// OnePerType raises one event of each type that the vendor takes, each for a subject of its own
// whose earlier events have taken effect. None is delivered yet.
func (l *Lane) OnePerType(spec Spec) []*Delivery {
	deliveries := make([]*Delivery, len(l.side.takes))
	sources := make([]*rand.Rand, len(deliveries))
	for i := range sources {
		sources[i] = l.fork()
	}
	l.Together(len(deliveries), func(i int) {
		t := l.side.takes[i]
		if t == engine.SponsorRedeemed {
			deliveries[i] = l.sponsor(spec, sources[i]).Redeem()
			return
		}
		v := l.voucher(spec, sources[i])
		if t == engine.VoucherIssued {
			deliveries[i] = v.Issued
			return
		}
		l.Deliver(v.Issued)
		if t == engine.VoucherReactivated {
			l.Deliver(v.Suspend())
		}
		l.Await(v)
		deliveries[i] = v.Raise(t)
	})
	return deliveries
}

// EachType plays a story for each of OnePerType's events, all at once.
func (l *Lane) EachType(story func(*Delivery)) { l.All(l.OnePerType(Spec{}), story) }

// All plays a story for each delivery, all at once.
func (l *Lane) All(deliveries []*Delivery, story func(*Delivery)) {
	l.Together(len(deliveries), func(i int) { story(deliveries[i]) })
}

// Processed delivers one event of each type, and a later event of the same subject where there can
// be one, and waits for their effects. A second effect of any would now show, in a total or a status.
func (l *Lane) Processed(spec Spec) []*Delivery {
	deliveries := l.OnePerType(spec)
	l.All(deliveries, func(d *Delivery) {
		l.Deliver(d, d.Subject.Follow())
		l.Await(d.Subject)
	})
	return deliveries
}
