package caller

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/server/api"
	"github.com/xquare/conformance/internal/stage"
)

const (
	// A lasting fault ends by itself after outlastingAttempts, and an action is stopped after maxAttempts.
	outlastingAttempts = 30
	maxAttempts        = 60
	// fullyRecorded attempts of an action keep their raw request and answer.
	fullyRecorded = 6
	// maxAsides bounds the lookups and other calls that are recorded between two attempts.
	maxAsides = 6
	// patientLookups is how often a client may look for the result of a held request before it gets it.
	patientLookups = 3
	// throttle slows a client that goes on after its scenario, so that it cannot starve the others.
	throttle = 250 * time.Millisecond
)

// serve answers each request on a connection of its own: many HTTP libraries silently resend a
// request that fails on a reused one, which would pass for the client's retry.
func (l *Lane) serve(w http.ResponseWriter, req *api.Request) {
	w.Header().Set("Connection", "close")
	l.mu.Lock()
	a := l.attribute(req)
	if l.closed || a != nil && a.state.attempts >= maxAttempts {
		l.mu.Unlock()
		time.Sleep(throttle)
		api.Write(w, l.Stage.API.Run(req, nil))
		return
	}
	l.work.Add(1)
	defer l.work.Done()
	if a == nil {
		l.mu.Unlock()
		l.serveAside(w, req)
		return
	}
	x, fault := a.arrive(w, req)
	l.mu.Unlock()

	defer x.end()
	if fault.lasting && x.number == outlastingAttempts {
		defer a.endFaults()
	}
	switch {
	case x.call.Content == "":
		x.lose(Drop, nil)
	case fault.strike == nil:
		x.send(x.run(nil))
	default:
		x.call.Fault = fault.name
		fault.strike(x)
	}
}

// attribute finds the action that a request is an attempt of: by its voucher or sponsor, then its
// amount, then its key. The caller holds l.mu.
func (l *Lane) attribute(req *api.Request) *Action {
	if req.HTTP.Method != http.MethodPost {
		return nil
	}
	owner := l.byKey[req.Key]
	if req.Action != engine.RedeemVoucher && req.Action != engine.RedeemSponsor {
		return owner
	}
	var latest *Action
	for _, a := range slices.Backward(l.actions) {
		if !a.state.triggered || a.subject != stage.Subject(req) {
			continue
		}
		if a.amount == req.Input.Amount {
			return a
		}
		latest = cmp.Or(latest, a)
	}
	if owner != nil && latest != nil && owner.subject == latest.subject && !latest.looksLike(owner.id) {
		return owner
	}
	return cmp.Or(latest, owner)
}

// arrive records an attempt and takes its fault. The caller holds lane.mu.
func (a *Action) arrive(w http.ResponseWriter, req *api.Request) (*exchange, Fault) {
	l, p := a.lane, &a.state
	p.attempts++
	p.open++
	if p.attempts == 1 {
		p.firstAt = time.Now()
		l.side.progressed(0)
	}
	if p.attempts == maxAttempts {
		p.gap = &history.Gap{Reason: fmt.Sprintf("The client sent one action %d times, and was stopped.", maxAttempts)}
	}
	a.underway()
	if a.abandon != nil {
		a.abandon()
	}
	l.asides[a.subject] = 0

	x := &exchange{action: a, w: w, req: req, number: p.attempts, call: describeRequest(req)}
	x.call.ActionID = a.id
	if req.Key != "" {
		l.byKey[req.Key] = cmp.Or(l.byKey[req.Key], a)
		if first, _ := l.side.keys.LoadOrStore(req.Key, a.id); first != a.id {
			x.call.KeyOf = first.(string)
		}
	}
	unanswered := x.call
	unanswered.Lost = true
	x.index = l.Record(history.Entry{Subject: a.subject, Call: &unanswered})

	var fault Fault
	if len(a.faults) > 0 && x.call.Content != "" {
		if fault = a.faults[0]; !fault.lasting && !fault.final {
			a.faults = a.faults[1:]
		}
	}
	return x, fault
}

// serveAside answers, with no fault, a call that only accompanies an action: a lookup or a scan.
func (l *Lane) serveAside(w http.ResponseWriter, req *api.Request) {
	at, subject := l.Stage.Now(), stage.Subject(req)
	var awaited []*heldRequest
	l.mu.Lock()
	l.asides[subject]++
	n := l.asides[subject]
	for _, a := range l.actions {
		if a.subject == subject && a.held != nil && n >= patientLookups {
			awaited = append(awaited, a.held)
		}
	}
	l.mu.Unlock()
	for _, held := range awaited {
		held.finish()
	}

	reply := l.Stage.API.Run(req, nil)
	call := stage.DescribeCall(req, reply)
	call.Method, call.Target = req.HTTP.Method, head(req.HTTP.URL.RequestURI())
	if call.Method == http.MethodPost && req.Key != "" {
		call.Body = head(string(req.Body))
		l.side.keys.LoadOrStore(req.Key, call.Operation)
	}
	if n <= maxAsides {
		l.Record(history.Entry{At: at, Until: l.Stage.Now(), Subject: subject, Call: &call})
	}
	api.Write(w, reply)
}
