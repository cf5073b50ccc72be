package receiver

import (
	"context"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/history"
)

// Take is one try at reproducing a failure, on a fresh voucher, away from the scenario's own history.
type Take struct {
	// Before is played ahead of the restart, if there is one, and After behind it.
	Before, After func(*Lane, *Subject)
	Restart       bool
}

// Outcome is what came of a Take.
type Outcome struct {
	// Wrong means that the voucher's books settled wrong.
	Wrong   bool
	subject string
	history history.History
}

// Rehearse plays the takes side by side, sharing one restart and one watch. It gives up at the
// deadline, and then returns nil. Call it only after Settle, when the other lanes have ended.
func (l *Lane) Rehearse(deadline time.Time, takes []Take) []Outcome {
	s := l.side
	if len(takes) == 0 || time.Now().After(deadline) {
		return nil
	}
	l.meet(stepGather)
	ctx, cancel := context.WithDeadline(l.Context(), deadline)
	defer cancel()
	lanes, vouchers := make([]*Lane, len(takes)), make([]*Subject, len(takes))
	var restarting []*Lane
	for i, take := range takes {
		lanes[i] = s.newLane(ctx, "take")
		lanes[i].Rand = l.fork()
		if take.Restart {
			restarting = append(restarting, lanes[i])
		}
	}
	begin := func(i int) {
		vouchers[i] = lanes[i].Voucher(Spec{})
		takes[i].Before(lanes[i], vouchers[i])
	}
	l.Together(len(takes), func(i int) {
		if takes[i].Restart {
			lanes[i].Try(func() { begin(i) })
		}
	})
	if len(restarting) > 0 && ctx.Err() == nil {
		// The deadline must not leave the vendor down.
		l.must(s.restart(l.Context(), restarting))
	}
	l.Together(len(takes), func(i int) {
		lanes[i].Try(func() {
			if lanes[i].Check(); !takes[i].Restart {
				begin(i)
			}
			takes[i].After(lanes[i], vouchers[i])
			lanes[i].Finish()
		})
	})
	if err := s.watch(ctx, lanes); ctx.Err() != nil {
		return nil
	} else if err != nil {
		l.Break(err)
	}
	outcomes := make([]Outcome, len(takes))
	for i, lane := range lanes {
		if lane.Context().Err() == nil {
			outcomes[i] = Outcome{Wrong: vouchers[i].Wrong(), subject: vouchers[i].ID, history: lane.History()}
		}
	}
	return outcomes
}

// Played is the outcome of a voucher that is in the scenario's own history.
func (l *Lane) Played(v *Subject) Outcome { return Outcome{Wrong: v.Wrong(), subject: v.ID} }

// Keep adds a take to the scenario's history, as the shortest form of its failure.
func (l *Lane) Keep(o Outcome, description string) {
	for _, e := range slices.DeleteFunc(o.history, func(e history.Entry) bool { return e.Setup != nil }) {
		l.Record(e)
	}
	l.Record(history.Entry{Subject: o.subject, Mark: &history.Mark{Kind: history.Shrunk, Text: description}})
}
