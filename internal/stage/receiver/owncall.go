package receiver

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/xquare/conformance/internal/books"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/hooks"
	"github.com/xquare/conformance/internal/server/api"
	"github.com/xquare/conformance/internal/stage"
	"github.com/xquare/conformance/internal/stage/caller"
)

// NeedClient ends a scenario that needs the vendor's client as well, and starts the client otherwise.
func (l *Lane) NeedClient() {
	switch l.NeedBooks(); {
	case l.Stage.Config.Client == nil:
		l.Skip("No client is configured.")
	case !l.side.keeps.Has(books.Redeemed):
		l.Skip("The vendor keeps no sum of redemptions.")
	case l.Stage.Config.Mock.Unreachable:
		l.Stop(history.Gap{Reason: "The client cannot reach the harness's API.", Hook: "mock.reachable"})
	}
	l.must(l.Stage.ClientService.Start(l.Context()))
}

// SharedVoucher is a voucher that both of the vendor's sides know of.
func (l *Lane) SharedVoucher() *Subject {
	ours, theirs := l.side.config.Hooks, l.Stage.Config.Client.Hooks
	first, hooked := theirs["prepare"]
	if !hooked {
		return l.Voucher(Spec{})
	}
	v := l.adopt(l.Lane.Voucher(theirs, l.voucherSpec(Spec{})), Spec{}, l.fork())
	if second, ok := ours["prepare"]; ok && (second.Run != first.Run || second.URL != first.URL || second.Func != nil) {
		// It may balk at a voucher that exists. Then the books stay empty, which costs a warning at most.
		entry, _ := l.Stage.AskHook(l.Context(), hooks.Call{Name: "prepare", Hook: second, Input: map[string]any{"voucher_code": v.ID, "amount": faceValue}}, nil)
		l.Record(entry)
	}
	return v
}

// OwnCall has the vendor's client redeem the voucher, and delivers the event of that redemption:
// before the client gets its answer, or after it has finished.
func (l *Lane) OwnCall(v *Subject, eventFirst bool) {
	committed, answer := make(chan struct{}), make(chan struct{})
	commit, release := sync.OnceFunc(func() { close(committed) }), sync.OnceFunc(func() { close(answer) })
	defer release()
	l.Handle(func(w http.ResponseWriter, req *api.Request) {
		at, reply := l.Stage.Now(), l.Stage.API.Run(req, nil)
		l.Record(history.Entry{At: at, Subject: stage.Subject(req), Call: new(stage.DescribeCall(req, reply))})
		if eventFirst && req.Action == engine.RedeemVoucher && stage.Subject(req) == v.ID {
			commit()
			select {
			case <-answer:
			case <-time.After(l.Stage.Config.Client.Timeout / 2):
			}
		}
		api.Write(w, reply)
	})
	known := len(v.events)
	deliver := func() {
		for _, e := range l.Stage.Space.EventsOf(v.ID)[len(v.events):] {
			l.Offer(v.note(e, true))
		}
	}
	finished := make(chan struct{})
	l.Together(2, func(part int) {
		if part == 0 {
			defer close(finished)
			l.redeem(v)
			return
		}
		select {
		case <-committed:
			deliver()
			release()
		case <-finished:
		}
	})
	if deliver(); len(v.events) == known {
		l.Stop(history.Gap{Reason: "The client made no redemption.", Hook: "redeem"})
	}
}

// redeem triggers one action, and polls it for as long as it is pending.
func (l *Lane) redeem(v *Subject) {
	client := l.Stage.Config.Client
	ctx, cancel := context.WithTimeout(l.Context(), client.Patience)
	defer cancel()
	trigger := history.Trigger{ActionID: newID("own-"), Amount: 101 + v.Rand.Int64N(850), Reason: history.Start, Outcome: history.Pending}
	for ; trigger.Outcome == history.Pending && sleep(ctx, 50*time.Millisecond); trigger.Reason = history.Poll {
		at := l.Stage.Now()
		trigger.Outcome = caller.Trigger(ctx, l.Stage, v.ID, trigger)
		l.Record(history.Entry{At: at, Until: l.Stage.Now(), Subject: v.ID, Trigger: new(trigger)})
	}
	if trigger.Outcome != history.Succeeded {
		l.Stop(history.Gap{Reason: "The client did not report a clean redemption as succeeded.", Hook: "redeem"})
	}
}
