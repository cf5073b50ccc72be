package endpoint

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/xquare/engine"
)

// Connection is an endpoint in the engine itself, for one voucher: it is the mock's own rules that
// pause it, fail its deliveries, and resend them.
type Connection struct {
	lane *Lane
	id   string
	// attempt is what the engine's next attempt does. With none, the answer is an injected 410.
	attempt atomic.Pointer[func() answer]
}

// Connect puts the voucher's further events through an endpoint of the engine, which answers 410
// on the vendor's behalf.
func (l *Lane) Connect(v *Subject) *Connection {
	c := &Connection{lane: l}
	var err error
	c.id, err = l.Run.AddEndpoint(v.ID, l.side.takes, engine.SenderFunc(c.send))
	l.Must(err)
	return c
}

func (c *Connection) send(_ context.Context, p engine.Parcel) engine.Receipt {
	if attempt := c.attempt.Load(); attempt != nil {
		got := (*attempt)()
		return engine.Receipt{Status: got.status, Err: got.err}
	}
	c.lane.Record(history.Entry{Subject: p.Event.Subject(), Attempt: &history.Attempt{
		EventID: p.Event.ID, DeliveryID: p.DeliveryID, Status: http.StatusGone, Injected: true,
	}})
	return engine.Receipt{Status: http.StatusGone}
}

// ExpectPaused lets the engine do what is due, and confirms that the 410 has paused the endpoint.
func (c *Connection) ExpectPaused() {
	l := c.lane
	l.Must(l.Run.Space.Settle(l.Context(), c.id))
	endpoint, err := l.Run.Space.Endpoint(c.id)
	l.Must(err)
	attempts, waiting := 0, c.deliveries()
	for _, d := range waiting {
		attempts += len(d.Attempts)
	}
	if endpoint.Status != engine.EndpointPaused || attempts != 1 {
		l.Must(errors.New("the mock did not pause an endpoint at its first 410; this is a bug in xqconform"))
	}
	l.Note("The endpoint is paused by the injected 410. Deliveries not made: %d.", len(waiting))
}

func (c *Connection) deliveries() []engine.Delivery {
	return c.lane.Run.Space.Deliveries(engine.DeliveryFilter{EndpointID: c.id}, engine.Page{}).Items
}

// Resume puts the endpoint back in service. From now on each attempt at one of these deliveries
// is the engine's resend of it, under the id that the engine gave it.
func (c *Connection) Resume(deliveries ...*Delivery) {
	l := c.lane
	// An engine that holds a paused endpoint's deliveries tries them at once. They are left to the resends.
	c.attempt.Store(new(func() answer { return answer{status: http.StatusBadRequest} }))
	_, err := l.Run.Space.ResumeEndpoint(c.id)
	l.Must(errors.Join(err, l.Run.Space.Settle(l.Context(), c.id)))
	l.Note("The endpoint is resumed, and its failed deliveries are resent.")
	failed := c.deliveries()
	for _, d := range Present(deliveries...) {
		d.id = failed[slices.IndexFunc(failed, func(f engine.Delivery) bool { return f.Event.ID == d.event.ID })].ID
		d.through = func(attempt func() answer) answer {
			answers := make(chan answer, 1)
			c.attempt.Store(new(func() answer {
				got := attempt()
				answers <- got
				return got
			}))
			if _, err := l.Run.Space.Resend(l.Context(), d.id); err != nil {
				l.Stop(history.Gap{Reason: "A delivery could not be resent: " + err.Error()})
			}
			return <-answers
		}
	}
}
