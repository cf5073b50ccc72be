package caller

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/server/api"
	"github.com/xquare/conformance/internal/stage"
)

// maxRefusals stops a client that answers each final refusal with yet another request.
const maxRefusals = 4

// exchange is one attempt on its way to an answer, or to the lack of one.
type exchange struct {
	action *Action
	w      http.ResponseWriter
	req    *api.Request
	number int // among the action's attempts, from 1
	index  int // in the history
	call   history.Call
	// counted is set once the attempt has met its fault, which for a silence is long before it ends.
	counted bool
}

// run lets the API answer. steer may be nil.
func (x *exchange) run(steer func() *engine.Fault) api.Reply {
	reply := x.action.lane.Stage.API.Run(x.req, steer)
	x.call.Redeemed = reply.Committed
	if reply.Code == engine.InProgress {
		x.meetHeld(&reply)
	}
	return reply
}

// refusal is an answer in the API's own form, given before the request reaches the ledger.
// A status of 0 is the usual one for the code.
func (x *exchange) refusal(status int, code engine.Code, message string) api.Reply {
	p, refusal := x.action.lane.Stage.Profile, engine.Refusal{Code: code, Message: message}
	if status == 0 {
		status, _ = p.Refuse(refusal)
	}
	reply := foreign(status, "application/json", string(p.RefuseWith(status, refusal)))
	reply.Code = code
	return reply
}

// foreign is an answer that does not come from the API.
func foreign(status int, contentType, body string) api.Reply {
	reply := api.Reply{Outcome: engine.Outcome{Status: status, Body: []byte(body)}, Header: http.Header{}}
	if contentType != "" {
		reply.Header.Set("Content-Type", contentType)
	}
	return reply
}

// send answers whole. The history is written first, so that a wait is never measured short.
func (x *exchange) send(reply api.Reply) {
	x.record(&reply)
	x.watchRefusals()
	api.Write(x.w, reply)
}

// record brings the history up to date. reply is nil when the API never answered.
func (x *exchange) record(reply *api.Reply) {
	l := x.action.lane
	if reply != nil {
		told := stage.DescribeCall(x.req, *reply)
		x.call.Status, x.call.Code, x.call.Replayed = told.Status, told.Code, told.Replayed
		if x.number <= fullyRecorded {
			x.call.Response = told.Response
		}
		if !x.call.Lost && !x.call.Odd {
			x.call.RetryAfter = retryAfterOf(reply.Header)
		}
	}
	if x.number <= fullyRecorded {
		x.call.Request = stage.RequestMessage(x.req.HTTP, x.req.Body)
	}
	call := x.call
	l.Amend(x.index, func(e *history.Entry) {
		// A held request may have redeemed meanwhile.
		call.Redeemed = call.Redeemed || e.Call.Redeemed
		e.Until, e.Call = l.Stage.Now(), &call
	})
	wait := time.Duration(call.RetryAfter) * time.Second
	if call.Fault != "" || wait > 0 {
		l.side.progressed(wait)
	}
	x.action.update(func(p *progress) {
		if !x.counted {
			p.handled++
		}
		x.counted = true
		p.answeredAt, p.notBefore = time.Now(), time.Now().Add(wait)
		p.metInProgress = p.metInProgress || !call.Lost && call.Code == string(engine.InProgress)
	})
}

func retryAfterOf(header http.Header) int64 {
	for name, values := range header {
		if strings.EqualFold(name, "Retry-After") {
			seconds, _ := strconv.ParseInt(values[0], 10, 64) // Anything else asks for no wait.
			return seconds
		}
	}
	return 0
}

// watchRefusals stops an action that is going round in circles. The history already shows it.
func (x *exchange) watchRefusals() {
	request := x.call.Content
	switch {
	case x.call.Code == string(engine.KeyReused):
		request += x.call.Key
	case !slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}, x.call.Status):
		return
	}
	a := x.action
	a.update(func(p *progress) {
		if slices.Contains(a.refusals, request) || len(a.refusals) == maxRefusals {
			p.gap = &history.Gap{Reason: "The client went on sending a request that had been refused for good, and was stopped."}
		}
		a.refusals = append(a.refusals, request)
	})
}

func (x *exchange) end() {
	x.action.update(func(p *progress) { p.open-- })
}
