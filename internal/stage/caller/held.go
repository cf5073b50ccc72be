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

// inProgressWait is the Retry-After of the last in-progress 409, in seconds. The mock's usual 1 is
// within many a default backoff, and would hide a client that never reads the header.
const inProgressWait = 2

// heldRequest is a request that has claimed its key and is kept from its commit, so that the API
// itself answers other attempts with the in-progress 409.
type heldRequest struct {
	release   func()
	finished  chan struct{}
	conflicts int // 409s still to be given; guarded by lane.mu
}

// finish lets the request go on, and waits until it has ended.
func (h *heldRequest) finish() {
	h.release()
	<-h.finished
}

// RunsOn loses the connection while the request runs on, until a retry has met it.
func RunsOn(loss Loss, fate Fate) Fault {
	return Fault{name: string(loss) + ", while the request runs on and later " + string(fate), strike: func(x *exchange) {
		x.lose(loss, x.hold(1, fate))
	}}
}

// AlreadyRunning has a copy of the request get there first, as when a gateway repeats it. The copy
// runs until that many attempts have met it.
func AlreadyRunning(conflicts int, fate Fate) Fault {
	return Fault{name: "a gateway's copy of the request, which is still running and later " + string(fate), strike: func(x *exchange) {
		if reply := x.hold(conflicts, fate); reply != nil {
			x.send(*reply)
			return
		}
		x.send(x.run(nil))
	}}
}

// hold starts the request, and returns nil once it has claimed its key. A request that cannot claim
// it, such as a replay, is not held, and its answer is returned.
func (x *exchange) hold(conflicts int, fate Fate) *api.Reply {
	a, l := x.action, x.action.lane
	released, claimed := make(chan struct{}), make(chan struct{})
	held := &heldRequest{release: sync.OnceFunc(func() { close(released) }), finished: make(chan struct{}), conflicts: conflicts}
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
	var held *heldRequest
	var last bool
	x.action.update(func(*progress) {
		if held = x.action.held; held != nil {
			held.conflicts--
			last = held.conflicts <= 0
		}
	})
	if last {
		held.finish()
		if !x.action.progress().crashed {
			reply.Header.Set("Retry-After", strconv.Itoa(inProgressWait))
		}
	}
}
