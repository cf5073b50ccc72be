package control

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile"
	doc "github.com/xquare/conformance/mock/control"
)

func faultDoc(f engine.Fault) doc.ArmedFault {
	d := doc.ArmedFault{ID: f.ID, Remaining: f.Remaining, Holding: f.Holding, Fault: doc.Fault{
		Operation: f.Operation, Times: f.Times, When: string(f.When), Action: string(f.Action), Status: f.Status,
		Code: string(f.Code), RetryAfter: doc.RetryAfter(f.RetryAfter), Duration: doc.Duration(f.Duration), Body: f.Body,
	}}
	if f.ContentType != "" {
		d.Body, _ = json.Marshal(string(f.Body)) // any string can be encoded
	}
	return d
}

func listFaults(r *request) (any, error) { return list(r, r.space.Faults, faultDoc) }

func armFault(r *request) (any, error) {
	in := doc.Fault{Times: 1}
	if err := r.decode(&in, "action"); err != nil {
		return nil, err
	}
	if in.Times < 1 {
		return nil, invalid("A fault strikes at least once.")
	}
	if in.Operation != "" {
		ids := each(r.profile.Operations(), func(o *profile.Operation) string { return o.ID })
		if err := oneOf("operation", in.Operation, ids...); err != nil {
			return nil, err
		}
	}
	f := engine.Fault{
		Operation: in.Operation, Times: in.Times, When: engine.Moment(in.When), Action: engine.FaultAction(in.Action),
		Status: in.Status, Code: engine.Code(in.Code), RetryAfter: string(in.RetryAfter), Duration: time.Duration(in.Duration),
	}
	var text *string
	if json.Unmarshal(in.Body, &text) != nil {
		f.Body = in.Body
	} else if text != nil {
		if f.Body = []byte(*text); !json.Valid(f.Body) {
			f.ContentType = http.DetectContentType(f.Body)
		}
	}
	f, err := r.space.ArmFault(f)
	return faultDoc(f), err
}

func getFault(r *request) (any, error) {
	f, err := r.space.Fault(r.variable("id"))
	return faultDoc(f), err
}

func releaseFault(r *request) (any, error) {
	f, err := r.space.ReleaseFault(r.variable("id"))
	return faultDoc(f), err
}

func getChaos(r *request) (any, error) { return doc.Chaos{Rate: r.space.Chaos()}, nil }

func setChaos(r *request) (any, error) {
	var in doc.Chaos
	if err := r.decode(&in, "rate"); err != nil {
		return nil, err
	}
	return in, r.space.SetChaos(in.Rate)
}
