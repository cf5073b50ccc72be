package stage

import (
	"cmp"
	"net/http"
	"sync"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/server/api"
)

// Handler answers a request of the vendor that belongs to a lane, and records it.
type Handler func(http.ResponseWriter, *api.Request)

// maxPlainCalls bounds the requests recorded by a lane that has no Handler, and the strays.
// A receiver that fetches the voucher for each event makes thousands.
const maxPlainCalls = 60

// traffic finds the lane of each API request.
type traffic struct {
	mu        sync.Mutex
	bySubject map[string]*Lane
	byKey     map[string]*Lane
	strays    *Lane
}

func (s *Stage) openTraffic() {
	s.bySubject, s.byKey = map[string]*Lane{}, map[string]*Lane{}
	s.strays = &Lane{Stage: s}
}

// adopt gives a voucher or sponsor to a lane, unless one has it.
func (t *traffic) adopt(l *Lane, subject string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.bySubject[subject] != nil {
		return false
	}
	t.bySubject[subject] = l
	return true
}

// laneOf goes by the request's voucher or sponsor, else by the lane that first saw its key.
func (t *traffic) laneOf(subject, key string) *Lane {
	t.mu.Lock()
	defer t.mu.Unlock()
	l := t.bySubject[subject]
	if l == nil {
		return cmp.Or(t.byKey[key], t.strays)
	}
	if key != "" && t.byKey[key] == nil {
		t.byKey[key] = l
	}
	return l
}

// Strays are the requests that belonged to no lane.
func (t *traffic) Strays() history.History { return t.strays.History() }

// Subject is the voucher or sponsor that a request names.
func Subject(req *api.Request) string { return cmp.Or(req.Input.SponsorID, req.Input.VoucherCode) }

func (s *Stage) serve(w http.ResponseWriter, r *http.Request) {
	// Go and curl silently resend a request when a reused connection breaks, which would pass for a retry.
	w.Header().Set("Connection", "close")
	req := s.API.Read(w, r)
	if s.servePrepare(w, req) {
		return
	}
	l := s.laneOf(Subject(req), req.Key)
	l.mu.Lock()
	handler := l.handler
	l.mu.Unlock()
	if handler == nil {
		handler = l.servePlainly
	}
	handler(w, req)
}

// Handle gives the lane's requests to h. Without one they are answered as the mock would.
func (l *Lane) Handle(h Handler) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.handler = h
}

func (l *Lane) servePlainly(w http.ResponseWriter, req *api.Request) {
	at := l.Stage.Now()
	reply := l.Stage.API.Run(req, nil)
	l.mu.Lock()
	l.calls++
	calls := l.calls
	l.mu.Unlock()
	switch {
	case calls <= maxPlainCalls:
		call := DescribeCall(req, reply)
		if req.Action == engine.GetVoucher && reply.Status == http.StatusOK {
			call.Request, call.Response = nil, nil
		}
		l.Record(history.Entry{At: at, Until: l.Stage.Now(), Subject: Subject(req), Call: &call})
	case calls == maxPlainCalls+1:
		l.Note("Further requests to the API were answered and are not listed.")
	}
	api.Write(w, reply)
}

// DescribeCall is the history's view of a request and its answer.
func DescribeCall(req *api.Request, reply api.Reply) history.Call {
	return history.Call{
		Operation: cmp.Or(string(req.Action), req.Operation),
		Key:       req.Key,
		Status:    reply.Status,
		Code:      string(reply.Code),
		Replayed:  reply.Header.Get("Idempotent-Replayed") != "",
		Request:   RequestMessage(req.HTTP, req.Body),
		Response:  ResponseMessage(reply.Status, reply.Header, reply.Body),
	}
}
