package control

import (
	"cmp"
	"time"

	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/profile"
	"github.com/xquare/conformance/internal/version"
	doc "github.com/xquare/conformance/mock/control"
	"github.com/xquare/conformance/spec"
)

func health(*request) (any, error) { return map[string]string{"status": "ok"}, nil }

type yamlText []byte

func description(*request) (any, error) { return yamlText(spec.Control), nil }

func info(r *request) (any, error) {
	p := r.profile
	return doc.Info{
		Version: version.Number, Profile: p.Info().Name, Provisional: p.Info().Provisional, EventTypes: r.eventTypes(),
		Operations: each(p.Operations(), func(o *profile.Operation) doc.Operation {
			return doc.Operation{ID: o.ID, Method: o.Method, Path: o.Path}
		}),
		Assumptions: each(p.Assumptions(), func(a profile.Assumption) doc.Assumption {
			return doc.Assumption{Topic: a.Topic, Value: a.Value}
		}),
	}, nil
}

func spaceDoc(s *engine.Space) doc.Space {
	return doc.Space{ID: s.ID(), APIKey: s.APIKey(), Speed: s.Clock().Speed, Seed: s.Seed()}
}

func listSpaces(r *request) (any, error) { return list(r, r.engine.Spaces, spaceDoc) }
func getSpace(r *request) (any, error)   { return spaceDoc(r.space), nil }

func createSpace(r *request) (any, error) {
	var o doc.SpaceOptions
	if err := r.decode(&o); err != nil {
		return nil, err
	}
	s, err := r.engine.CreateSpace(engine.SpaceOptions{Speed: *cmp.Or(o.Speed, &r.speed), Seed: o.Seed})
	if err != nil {
		return nil, err
	}
	return spaceDoc(s), nil
}

func deleteSpace(r *request) (any, error) {
	if r.space.ID() == engine.DefaultSpace {
		return nil, &engine.Refusal{Code: engine.InvalidStatus, Message: "The default Space cannot be deleted. Reset it instead."}
	}
	return nil, r.engine.DeleteSpace(r.space.ID())
}

func resetSpace(r *request) (any, error) {
	err := r.space.Reset()
	return spaceDoc(r.space), err
}

func timeDoc(t time.Time) doc.Time { return doc.Time{Time: t} }

func getClock(r *request) (any, error) {
	c := r.space.Clock()
	return doc.Clock{Now: timeDoc(c.Now), Speed: c.Speed, NextAttemptAt: timeDoc(c.NextAttempt)}, nil
}

func setSpeed(r *request) (any, error) {
	var in struct {
		Speed float64 `json:"speed"`
	}
	if err := r.decode(&in, "speed"); err != nil {
		return nil, err
	}
	if err := r.space.SetSpeed(in.Speed); err != nil {
		return nil, err
	}
	return getClock(r)
}

func advance(r *request) (any, error) {
	var in struct {
		By doc.Duration `json:"by"`
	}
	if err := r.decode(&in, "by"); err != nil {
		return nil, err
	}
	return advanceBy(r, time.Duration(in.By))
}

func advanceBy(r *request, by time.Duration) (any, error) {
	if err := r.space.Advance(r.http.Context(), by); err != nil {
		return nil, err
	}
	return getClock(r)
}

// advanceToNextAttempt settles first, since an attempt in flight decides when the next is due.
func advanceToNextAttempt(r *request) (any, error) {
	if err := r.space.Advance(r.http.Context(), 0); err != nil {
		return nil, err
	}
	c := r.space.Clock()
	return advanceBy(r, max(0, c.NextAttempt.Sub(c.Now)))
}
