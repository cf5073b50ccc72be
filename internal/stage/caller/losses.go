package caller

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/server/api"
)

// Loss is a way for an answer not to arrive.
type Loss string

// The losses.
const (
	Drop     Loss = "a closed connection"
	Reset    Loss = "a TCP reset"
	Cut      Loss = "an answer cut off half way"
	Silence  Loss = "no answer within its timeout"
	Stall    Loss = "an answer that stalls half way"
	Withhold Loss = "no answer" // until the action's faults are lifted
)

// Unheard loses the request before anything happens.
func Unheard(loss Loss) Fault {
	return Fault{name: string(loss) + ", before the commit", strike: func(x *exchange) {
		if loss != Cut && loss != Stall {
			x.lose(loss, nil)
			return
		}
		// The client sees the status line, which must not speak of success.
		x.lose(loss, new(x.refusal(http.StatusServiceUnavailable, engine.Unavailable, "The request could not be handled just now.")))
	}}
}

// Unanswered lets the API handle the request, and loses its answer.
func Unanswered(loss Loss) Fault {
	return Fault{name: string(loss) + ", after the commit", strike: func(x *exchange) { x.lose(loss, new(x.run(nil))) }}
}

// lose ends the exchange without a whole answer. reply is nil if there never was one.
func (x *exchange) lose(loss Loss, reply *api.Reply) {
	x.call.Lost, x.call.Cut = true, loss == Cut || loss == Stall
	x.record(reply)
	broken := foreign(http.StatusInternalServerError, "", "")
	broken.Break = engine.Drop
	switch loss {
	case Reset:
		broken.Break = engine.Reset
	case Cut:
		broken = *reply
		broken.Break = engine.Truncate
	case Stall, Silence, Withhold:
		x.keepWaiting(loss, reply)
		x.record(reply)
	}
	api.Write(x.w, broken)
}

// keepWaiting returns when the client has given up on the attempt: it hung up, or sent the next.
func (x *exchange) keepWaiting(loss Loss, reply *api.Reply) {
	a, config := x.action, x.action.lane.side.config
	waiting, abandon := context.WithCancel(x.req.HTTP.Context())
	defer abandon()
	a.update(func(p *progress) {
		if a.abandon = abandon; p.attempts > x.number {
			abandon()
		}
	})
	// Twice the timeout leaves room for a starved client. Some libraries time only the wait for
	// the headers, which the contract does not forbid, so a stalled body is cut in the end.
	limit := 2*config.Timeout + time.Second
	var lifted <-chan struct{}
	switch loss {
	case Stall:
		x.writeHalf(*reply)
	case Silence:
		limit = max(limit, config.Patience/2)
	case Withhold:
		limit, lifted = noLimit, a.lifted
	}
	select {
	case <-waiting.Done():
	case <-lifted:
	case <-a.lane.Context().Done():
	case <-time.After(limit):
		if loss == Silence {
			reason := fmt.Sprintf("The client was still waiting for an answer after %s, though its timeout is given as %s.", limit, config.Timeout)
			a.update(func(p *progress) { p.gap = &history.Gap{Reason: reason, Hook: "client.timeout"} })
		}
	}
}

func (x *exchange) writeHalf(reply api.Reply) {
	maps.Copy(x.w.Header(), reply.Header)
	x.w.Header().Set("Content-Length", strconv.Itoa(len(reply.Body)))
	x.w.WriteHeader(reply.Status)
	// A client that has gone away shows in the request's context.
	_, _ = x.w.Write(reply.Body[:len(reply.Body)/2])
	_ = http.NewResponseController(x.w).Flush()
}
