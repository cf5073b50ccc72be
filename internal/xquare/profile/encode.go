package profile

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"
	"time"

	"github.com/itchyny/gojq"

	"github.com/xquare/conformance/internal/xquare/engine"
)

const jsonType = "application/json"

// Refuse returns the answer for a refusal. A code that the profile does not know keeps its
// spelling, and gets status 500.
func (p *Profile) Refuse(r engine.Refusal) (status int, body []byte) {
	status = cmp.Or(p.doc.Errors.Refusals[r.Code].Status, http.StatusInternalServerError)
	return status, p.RefuseWith(status, r)
}

// RefuseWith returns the body for a refusal whose status is given, as that of a fault is.
func (p *Profile) RefuseWith(status int, r engine.Refusal) []byte {
	if r.Code == engine.Unauthorized {
		r.Message += p.doc.Auth.reminder()
	}
	if p.typed {
		return typedError(p.spell(r.Code), r.Message)
	}
	return encode(p.shapeRefusal(status, p.spell(r.Code), r.Message))
}

func (p *Profile) spell(code engine.Code) string {
	return cmp.Or(p.doc.Errors.Refusals[code].Code, string(code))
}

// EncodeEvent returns the body of an event's deliveries.
func (p *Profile) EncodeEvent(e engine.Event) []byte {
	if p.typed {
		return typedEvent(e)
	}
	return encode(p.shapeEvent(e, Oddity{}))
}

// Oddity is something unusual in an event that a tolerant receiver accepts.
type Oddity struct {
	Type       string // replaces the type's name
	TimeLayout string // replaces the layout of every time; some precision of RFC 3339
}

// EncodeOddEvent is EncodeEvent with an oddity. It reports false if the format cannot show it.
func (p *Profile) EncodeOddEvent(e engine.Event, odd Oddity) ([]byte, bool) {
	p = p.general()
	value, err := p.shapeEvent(e, odd)
	if err != nil || odd.TimeLayout != "" && (strings.HasPrefix(p.doc.Times, "unix") || p.EventTimeStep() == 0) {
		return nil, false
	}
	body := encode(value, nil)
	if odd.Type != "" && bytes.Equal(body, encode(p.shapeEvent(e, Oddity{TimeLayout: odd.TimeLayout}))) {
		return nil, false
	}
	return body, true
}

// EventTimeStep is how far apart two events must be for their bodies to tell which came first:
// a millisecond, a second, or 0 if the bodies show no time.
func (p *Profile) EventTimeStep() time.Duration {
	before := p.EncodeEvent(sampleEvent(engine.VoucherVoided, sampleTime))
	for _, step := range []time.Duration{time.Millisecond, time.Second} {
		if !bytes.Equal(before, p.EncodeEvent(sampleEvent(engine.VoucherVoided, sampleTime.Add(step)))) {
			return step
		}
	}
	return 0
}

// encode writes a shaped value. Every shape was rehearsed when the profile was loaded; one that
// fails all the same, on a particular value, shows its line and cause in place of the body.
func encode(value any, err error) []byte {
	if err != nil {
		return typedError("profile_error", err.Error())
	}
	body, _ := gojq.Marshal(value) // never fails
	return bytes.Clone(body)       // without spare capacity, because the engine keeps it
}
