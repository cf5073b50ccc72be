package caller

import (
	"context"
	"strconv"
	"sync"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/server/api"
)

// Fate is how a request ends that was kept running.
type Fate string

// It redeems, or it fails with a 500 and leaves its key free.
const (
	Commits Fate = "commits"
	Fails   Fate = "fails"
)

// heldRequest is a request that has claimed its key and is kept from its commit, so that the API
// itself answers other attempts with the in-progress 409.
type heldRequest struct {
	release  func()
	finished chan struct{}
	waits    []int64 // the Retry-After of each 409 that is still to be given; guarded by lane.mu
}

// finish lets the request go on, and waits until it has ended.
func (h *heldRequest) finish() {
	h.release()
	<-h.finished
}

// RunsOn loses the connection while the request runs on, until a retry has met it and been told
// to wait that many seconds.
func RunsOn(loss Loss, fate Fate, wait int64) Fault {
	return Fault{name: string(loss) + ", while the request runs on and later " + string(fate), strike: func(x *exchange) {
		x.lose(loss, x.hold(fate, wait))
	}}
}

// AlreadyRunning has a copy of the request get there first, as when a gateway repeats it. The copy
// runs until one attempt for each of the waits has met it.
func AlreadyRunning(fate Fate, waits ...int64) Fault {
	return Fault{name: "a gateway's copy of the request, which is still running and later " + string(fate), strike: func(x *exchange) {
		if reply := x.hold(fate, waits...); reply != nil {
			x.send(*reply)
			return
		}
		x.send(x.run(nil))
	}}
}

// hold starts the request, and returns nil once it has claimed its key. A request that cannot claim
// it, such as a replay, is not held, and its answer is returned.
func (x *exchange) hold(fate Fate, waits ...int64) *api.Reply {
	a, l := x.action, x.action.lane
	released, claimed := make(chan struct{}), make(chan struct{})
	held := &heldRequest{release: sync.OnceFunc(func() { close(released) }), finished: make(chan struct{}), waits: waits}
	// The request has to outlive its connection.
	req := *x.req
	req.HTTP = req.HTTP.WithContext(context.WithoutCancel(req.HTTP.Context()))
	var reply api.Reply
	l.work.Go(func() {
		defer close(held.finished)
		reply = l.Stage.API.Run(&req, func() *engine.Fault {
			a.update(func(*progress) { a.held = held })
			close(claimed)
			select {
			case <-released:
			case <-l.Context().Done():
			}
			if fate == Fails {
				return failure(engine.Before)
			}
			return nil
		})
		if reply.Committed {
			l.Amend(x.index, func(e *history.Entry) {
				call := *e.Call
				call.Redeemed, e.Call = true, &call
			})
		}
	})
	select {
	case <-claimed:
		return nil
	case <-held.finished:
		return &reply
	}
}

// meetHeld sets the wait of an in-progress 409. With the last that is due, the held request ends
// before the client hears of it, so that the next retry is sure to get through.
func (x *exchange) meetHeld(reply *api.Reply) {
	var due *heldRequest
	x.action.update(func(*progress) {
		held := x.action.held
		if held == nil || len(held.waits) == 0 {
			return
		}
		reply.Header.Set("Retry-After", strconv.FormatInt(held.waits[0], 10))
		if held.waits = held.waits[1:]; len(held.waits) == 0 {
			due = held
		}
	})
	if due != nil {
		due.finish()
	}
}
