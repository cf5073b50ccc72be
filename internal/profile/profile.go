// Package profile is the only place that knows a wire format: paths, fields, errors, event
// envelopes and signatures. It binds an OpenAPI document to the engine's ledger.
package profile

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/goccy/go-yaml"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/spec"
)

// Profile is a wire format, ready to serve. It is safe for concurrent use.
type Profile struct {
	doc        document
	hash       string
	operations []*Operation
	warnings   []string
}

// Info names a profile in reports.
type Info struct {
	Name        string
	Hash        string // of the spec and the profile together
	Provisional bool
}

// Builtin returns the provisional format of spec/openapi.yaml.
func Builtin() *Profile { return builtin() }

var builtin = sync.OnceValue(func() *Profile {
	sum := sha256.Sum256(slices.Concat(spec.OpenAPI, spec.Profile))
	p := &Profile{hash: "sha256:" + hex.EncodeToString(sum[:])}
	if err := yaml.Unmarshal(spec.Profile, &p.doc); err != nil {
		panic(err)
	}
	for _, op := range typedRoutes {
		p.operations = append(p.operations, &op)
	}
	return p
})

// Load reads an OpenAPI document and a profile. An empty path stands for the built-in one.
func Load(specPath, profilePath string) (*Profile, error) {
	if specPath == "" && profilePath == "" {
		return Builtin(), nil
	}
	return nil, errors.New("only the built-in spec and profile can be loaded")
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

// Refuse returns the answer for a refusal. A code that the profile does not know keeps its
// spelling, and gets status 500.
func (p *Profile) Refuse(r engine.Refusal) (status int, body []byte) {
	status = p.doc.Errors.Refusals[r.Code].Status
	if status == 0 {
		status = http.StatusInternalServerError
	}
	return status, typedError(string(r.Code), r.Message)
}

// EncodeEvent returns the body of an event's deliveries.
func (p *Profile) EncodeEvent(e engine.Event) []byte { return typedEvent(e) }

// Oddity is something unusual in an event that a tolerant receiver accepts.
type Oddity struct {
	Type       string // replaces the type's name
	TimeLayout string // replaces the layout of every time; some precision of RFC 3339
}

// EncodeOddEvent is EncodeEvent with an oddity. It reports false if the format cannot show it.
func (p *Profile) EncodeOddEvent(e engine.Event, odd Oddity) ([]byte, bool) {
	if odd.Type != "" {
		e.Type = engine.EventType(odd.Type)
	}
	body := string(typedEvent(e))
	if odd.TimeLayout != "" {
		body = strings.ReplaceAll(body, e.CreatedAt.UTC().Format(millisecondLayout), e.CreatedAt.In(time.UTC).Format(odd.TimeLayout))
	}
	return []byte(body), true
}
