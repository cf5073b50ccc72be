// Package api serves the vendor API over HTTP. A request is read, run and written, and the
// harness composes those three steps itself.
package api

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/mux"

	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile"
	"github.com/xquare/conformance/internal/xquare/profile/apispec"
)

// Handler is the vendor API of all an Engine's Spaces. A request's API key picks the Space.
type Handler struct {
	engine  *engine.Engine
	profile *profile.Profile
	router  *mux.Router
	wires   map[*mux.Route]*wire
	noRoute *wire
}

// New routes the profile's operations to the engine.
func New(e *engine.Engine, p *profile.Profile) *Handler {
	h := &Handler{engine: e, profile: p, router: mux.NewRouter(), wires: map[*mux.Route]*wire{}, noRoute: &wire{profile: p}}
	for _, op := range p.Operations() {
		h.wires[h.router.MatcherFunc(endsLike(op.Path)).Methods(op.Method).Path(op.Path)] = &wire{Operation: op, profile: p}
	}
	return h
}

// Methods are those that a route of this method takes: HEAD goes with GET.
func Methods(method string) []string {
	if method == http.MethodGet {
		return []string{http.MethodGet, http.MethodHead}
	}
	return []string{method}
}

// endsLike spares most routes their regular expression, which mux would try on every request.
func endsLike(path string) mux.MatcherFunc {
	tail := path[strings.LastIndexByte(path, '}')+1:]
	return func(r *http.Request, _ *mux.RouteMatch) bool { return strings.HasSuffix(r.URL.Path, tail) }
}

// wire is the engine's view of one operation of the profile.
type wire struct {
	*profile.Operation
	profile *profile.Profile
}

func (w *wire) Refuse(r engine.Refusal, status int) (int, []byte) {
	if status == 0 && r.Code == engine.UnsupportedEncoding {
		status = http.StatusUnsupportedMediaType
	} else if status == 0 {
		return w.profile.Refuse(r)
	}
	return status, w.profile.RefuseWith(status, r)
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := h.run(h.Read(w, r), nil, w.Header()) // which saves making a map and copying it
	reply.Header = nil
	Write(w, reply)
}

// Request is a request that has been read and routed, and has had no effect yet.
type Request struct {
	HTTP      *http.Request
	Body      []byte
	Operation string // empty if no route matches
	Action    engine.Action
	Input     engine.Input // as much as could be read, even of an invalid request
	APIKey    string
	Key       string    // the Idempotency-Key
	OtherKeys []string  // of further Idempotency-Key lines, for which Run refuses a POST
	At        time.Time // set it to date the action; zero is the Space's clock

	wire            *wire
	allow           string
	unread, invalid *engine.Refusal
}

// Read takes in the body, finds the operation and validates the request. It answers nothing:
// whatever is wrong comes out of Run.
func (h *Handler) Read(_ http.ResponseWriter, r *http.Request) *Request {
	req := &Request{HTTP: r, APIKey: h.profile.APIKey(r.Header), wire: h.noRoute}
	if keys := r.Header["Idempotency-Key"]; len(keys) > 0 {
		req.Key, req.OtherKeys = keys[0], keys[1:]
	}
	req.Body, req.unread = ReadBody(r)
	var match mux.RouteMatch
	switch {
	case apispec.Match(h.router, r, &match) || h.matchesAsGet(r, &match):
		req.wire = h.wires[match.Route]
		if op := req.wire.Select(r, match.Vars, req.Body); op != req.wire.Operation {
			req.wire = &wire{Operation: op, profile: h.profile}
		}
		req.Operation, req.Action = req.wire.ID, req.wire.Action
		req.Input, req.invalid = req.wire.Decode(r, match.Vars, req.Body)
	case req.unread == nil:
		req.unread, req.allow = Unrouted(h.router, r)
	}
	return req
}

// matchesAsGet routes a HEAD that has no operation of its own. net/http leaves out the answer's body.
func (h *Handler) matchesAsGet(r *http.Request, match *mux.RouteMatch) bool {
	if r.Method != http.MethodHead {
		return false
	}
	get := *r
	get.Method, *match = http.MethodGet, mux.RouteMatch{}
	return apispec.Match(h.router, &get, match)
}

// Unrouted is the refusal for a request that matches no route, with the Allow header of a 405.
func Unrouted(router *mux.Router, r *http.Request) (refusal *engine.Refusal, allow string) {
	probe := *r
	methods := slices.DeleteFunc([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		func(method string) bool {
			probe.Method = method
			var match mux.RouteMatch
			return !apispec.Match(router, &probe, &match) || match.MatchErr != nil
		})
	if len(methods) > 0 {
		methods = append(Methods(methods[0]), methods[1:]...)
	}
	if allow = strings.Join(methods, ", "); allow == "" {
		return &engine.Refusal{Code: engine.NotFound, Message: fmt.Sprintf("There is no route %.200q.", r.URL.Path)}, ""
	}
	return &engine.Refusal{Code: engine.MethodNotAllowed, Message: fmt.Sprintf("This route takes %s, not %.20s.", allow, r.Method)}, allow
}

// Reply is an answer that has not been written yet. Of the Outcome, Write uses Status, Body and
// Break. The rest of the answer is in Header.
type Reply struct {
	engine.Outcome
	Header http.Header

	leftover io.Reader // of a body that was too large
}

// Run gives a request its effect and its answer, and touches no connection.
//
// With a steer, the Space's armed faults are ignored. steer is called at most once: after the key
// is claimed and before validation, so not for a replay, a reused key, a key in progress or a
// refused API key. While it blocks, the key is in progress. It returns nil, or a fault to apply.
func (h *Handler) Run(req *Request, steer func() *engine.Fault) Reply {
	return h.run(req, steer, http.Header{})
}

func (h *Handler) run(req *Request, steer func() *engine.Fault, header http.Header) Reply {
	r := req.HTTP
	out := h.engine.Serve(r.Context(), &engine.Call{
		APIKey: req.APIKey, Key: req.Key, OtherKeys: req.OtherKeys, Method: r.Method, Target: r.URL.RequestURI(), Body: req.Body,
		Operation: req.Operation, Action: req.Action, Input: req.Input, At: req.At,
		Unread: req.unread, Invalid: req.invalid, Wire: req.wire, Steer: steer,
	})
	reply := Reply{Outcome: out, Header: header}
	switch {
	case len(out.Body) == 0:
	case out.ContentType != "":
		reply.Header["Content-Type"] = []string{out.ContentType}
	case out.Code == "" && req.wire.ContentType() != "":
		reply.Header["Content-Type"] = []string{req.wire.ContentType()}
	default:
		reply.Header["Content-Type"] = []string{"application/json"}
	}
	if out.Disposition == engine.Replayed {
		reply.Header["Idempotent-Replayed"] = []string{"true"}
	}
	if out.RetryAfter != "" {
		reply.Header["Retry-After"] = []string{out.RetryAfter}
	}
	if req.allow != "" {
		reply.Header["Allow"] = []string{req.allow}
	}
	reply.complete(h.profile, r, req.unread)
	return reply
}

// complete adds what HTTP itself asks of some refusals.
func (reply *Reply) complete(p *profile.Profile, r *http.Request, unread *engine.Refusal) {
	switch {
	case reply.Status == http.StatusUnauthorized:
		reply.Header.Set("WWW-Authenticate", p.Challenge())
	case unread == nil:
	case unread.Code == engine.UnsupportedEncoding:
		reply.Header.Set("Accept-Encoding", "gzip")
	case unread.Code == engine.BodyTooLarge:
		reply.leftover = r.Body
	}
}

// Refusal is the reply that refuses a request without the engine's hearing of it.
func Refusal(p *profile.Profile, r *http.Request, refusal *engine.Refusal) Reply {
	reply := Reply{Header: http.Header{"Content-Type": {"application/json"}}}
	reply.Status, reply.Body = (&wire{profile: p}).Refuse(*refusal, 0)
	reply.Code, reply.Disposition = refusal.Code, engine.Rejected
	reply.complete(p, r, refusal)
	return reply
}
