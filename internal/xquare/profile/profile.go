// Package profile is the only place that knows a wire format: paths, fields, errors, event
// envelopes and signatures. It binds an OpenAPI document to the engine's ledger.
package profile

import (
	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile/apispec"
)

// Profile is a wire format, ready to serve. It is safe for concurrent use.
type Profile struct {
	doc            document
	hash, textHash string
	operations     []*Operation
	bound          map[engine.Action]*Operation
	warnings       []string

	// typed is set for the built-in wire format, whose usual traffic takes a fast path.
	typed bool
	// spec and shapes are nil in Builtin, which starts without them. Reach them through general.
	spec   *apispec.Document
	shapes *shapes
}

// Info names a profile in reports. Both hashes are of the spec and the profile together.
type Info struct {
	Name        string
	Hash        string // of what the files say, however they are laid out
	TextHash    string // of their text, which is all that the first release's reports and pins have
	Provisional bool
}

// Info names the profile.
func (p *Profile) Info() Info {
	return Info{Name: p.doc.Name, Hash: p.hash, TextHash: p.textHash, Provisional: p.doc.Provisional}
}

// Settings returns the profile's choices where the contract is silent.
func (p *Profile) Settings() engine.Settings { return p.doc.Settings.engine() }

// Warnings names what was left out or looks wrong, such as an operation that cannot be served.
// Those about the profile come first; a large spec may add hundreds.
func (p *Profile) Warnings() []string { return p.warnings }

// Operations lists what is served, in the order in which a router should try it.
func (p *Profile) Operations() []*Operation { return p.operations }

// Operation returns the operation that is bound to the action, or nil.
func (p *Profile) Operation(a engine.Action) *Operation { return p.bound[a] }

// Can reports whether an operation is bound to the action.
func (p *Profile) Can(a engine.Action) bool { return p.Operation(a) != nil }

// Raises reports whether the format has events of this type. Others must not be delivered.
func (p *Profile) Raises(t engine.EventType) bool { return p.doc.Events.Types[t] != "" }

// EventsNamed returns the event types that have this name on the wire, or else the one that has
// it built in.
func (p *Profile) EventsNamed(name string) (types []engine.EventType) {
	for _, t := range EventTypes {
		if p.Raises(t) && p.eventName(t) == name {
			types = append(types, t)
		}
	}
	if t := engine.EventType(name); types == nil && p.Raises(t) {
		return []engine.EventType{t}
	}
	return types
}

// EventType finds the one event type that a name means. A wire name that several share means none.
func (p *Profile) EventType(name string) (engine.EventType, bool) {
	if types := p.EventsNamed(name); len(types) == 1 {
		return types[0], true
	}
	return engine.EventType(name), p.Raises(engine.EventType(name))
}

// eventName returns an event type's name on the wire, or "" if the format lacks the type.
func (p *Profile) eventName(t engine.EventType) string { return p.doc.Events.Types[t] }

// Status finds a voucher status by its name on the wire, or else by its built-in name.
func (p *Profile) Status(name string) (engine.VoucherStatus, bool) {
	for status, wire := range p.doc.Statuses {
		if wire == name {
			return status, true
		}
	}
	if _, ok := p.doc.Statuses[engine.VoucherStatus(name)]; ok {
		return engine.VoucherStatus(name), true
	}
	return "", false
}
