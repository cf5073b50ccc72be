package control

import (
	"cmp"
	"time"

	"github.com/xquare/conformance/internal/version"
	"github.com/xquare/conformance/internal/xquare/engine"
	"github.com/xquare/conformance/internal/xquare/profile"
	doc "github.com/xquare/conformance/mock/control"
	"github.com/xquare/conformance/spec"
)

func health(*request) (doc.Health, error) { return doc.Health{Status: "ok"}, nil }

type yamlText []byte

func getDescription(*request) (yamlText, error) { return yamlText(spec.Control), nil }

func getInfo(r *request) (doc.Info, error) {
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

func listSpaces(r *request) (doc.Page[doc.Space], error) { return list(r, r.engine.Spaces, spaceDoc) }
func getSpace(r *request) (doc.Space, error)             { return spaceDoc(r.space), nil }

func createSpace(r *request, o doc.SpaceOptions) (doc.Space, error) {
	s, err := r.engine.CreateSpace(engine.SpaceOptions{APIKey: o.APIKey, Speed: *cmp.Or(o.Speed, &r.speed), Seed: o.Seed})
	if err != nil {
		return doc.Space{}, err
	}
	return spaceDoc(s), nil
}

func deleteSpace(r *request) error {
	if r.space.ID() == engine.DefaultSpace {
		return &engine.Refusal{Code: engine.InvalidStatus, Message: "The default Space cannot be deleted. Reset it instead."}
	}
	return r.engine.DeleteSpace(r.space.ID())
}

func resetSpace(r *request) (doc.Space, error) {
	err := r.space.Reset()
	return spaceDoc(r.space), err
}

func timeDoc(t time.Time) doc.Time { return doc.Time{Time: t} }

func getClock(r *request) (doc.Clock, error) {
	c := r.space.Clock()
	return doc.Clock{Now: timeDoc(c.Now), Speed: c.Speed, NextAttemptAt: timeDoc(c.NextAttempt)}, nil
}

func setSpeed(r *request, in doc.NewSpeed) (doc.Clock, error) {
	if err := r.space.SetSpeed(in.Speed); err != nil {
		return doc.Clock{}, err
	}
	return getClock(r)
}

func advance(r *request, in doc.Advance) (doc.Clock, error) {
	return advanceBy(r, time.Duration(in.By))
}

func advanceBy(r *request, by time.Duration) (doc.Clock, error) {
	if err := r.space.Advance(r.http.Context(), by); err != nil {
		return doc.Clock{}, err
	}
	return getClock(r)
}

// advanceToNextAttempt settles first, since an attempt in flight decides when the next is due.
func advanceToNextAttempt(r *request) (doc.Clock, error) {
	if err := r.space.Advance(r.http.Context(), 0); err != nil {
		return doc.Clock{}, err
	}
	c := r.space.Clock()
	return advanceBy(r, max(0, c.NextAttempt.Sub(c.Now)))
}
