// Package profile is the only place that knows a wire format: paths, fields, errors, event
// envelopes and signatures. It binds an OpenAPI document to the engine's ledger.
package profile

import (
	"net/http"
	"strings"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile/apispec"
)

// Profile is a wire format, ready to serve. It is safe for concurrent use.
type Profile struct {
	doc        document
	hash       string
	operations []*Operation
	warnings   []string

	// typed is set for the built-in wire format, whose usual traffic takes a fast path.
	typed bool
	// spec and shapes are nil in Builtin, which starts without them. Reach them through general.
	spec   *apispec.Document
	shapes *shapes
}

// Info names a profile in reports.
type Info struct {
	Name        string
	Hash        string // of the spec and the profile together
	Provisional bool
}

// Info names the profile.
func (p *Profile) Info() Info {
	return Info{Name: p.doc.Name, Hash: p.hash, Provisional: p.doc.Provisional}
}

// Settings returns the profile's choices where the contract is silent.
func (p *Profile) Settings() engine.Settings { return p.doc.Settings.engine() }

// Warnings names what was left out or looks wrong, such as an operation that cannot be served.
func (p *Profile) Warnings() []string { return p.warnings }

// Operations lists what is served, in the order in which a router should try it.
func (p *Profile) Operations() []*Operation { return p.operations }

// Operation returns the operation that is bound to the action, or nil.
func (p *Profile) Operation(a engine.Action) *Operation {
	for _, op := range p.operations {
		if a != "" && op.Action == a {
			return op
		}
	}
	return nil
}

// Can reports whether an operation is bound to the action.
func (p *Profile) Can(a engine.Action) bool { return p.Operation(a) != nil }

// Raises reports whether the format has events of this type. Others must not be delivered.
func (p *Profile) Raises(t engine.EventType) bool { return p.doc.Events.Types[t] != "" }

// EventType finds an event type by its name on the wire, or else by its built-in name.
func (p *Profile) EventType(name string) (engine.EventType, bool) {
	return lookUp(p.doc.Events.Types, name)
}

// eventName returns an event type's name on the wire, or "" if the format lacks the type.
func (p *Profile) eventName(t engine.EventType) string { return p.doc.Events.Types[t] }

// Status finds a voucher status by its name on the wire, or else by its built-in name.
func (p *Profile) Status(name string) (engine.VoucherStatus, bool) {
	return lookUp(p.doc.Statuses, name)
}

func lookUp[K ~string](wireNames map[K]string, name string) (K, bool) {
	for k, wire := range wireNames {
		if wire == name {
			return k, true
		}
	}
	if _, ok := wireNames[K(name)]; ok {
		return K(name), true
	}
	return "", false
}

// APIKey returns the key that a request presents, or "".
func (p *Profile) APIKey(h http.Header) string {
	value := h.Get(p.doc.Auth.Header)
	if p.doc.Auth.Scheme == "" {
		return value
	}
	scheme, key, _ := strings.Cut(value, " ")
	if !strings.EqualFold(scheme, p.doc.Auth.Scheme) {
		return ""
	}
	return strings.TrimSpace(key)
}

// Authorize makes a request present the key.
func (p *Profile) Authorize(h http.Header, key string) {
	h.Set(p.doc.Auth.Header, strings.TrimSpace(p.doc.Auth.Scheme+" "+key))
}
