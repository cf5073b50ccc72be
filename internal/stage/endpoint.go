package stage

import (
	"context"

	"github.com/xquare/conformance/internal/engine"
)

// AddEndpoint registers an endpoint of the engine's own, with its states and its schedule, for the
// events of one subject. Its attempts go to send, and its URL is never called.
func (s *Stage) AddEndpoint(subject string, events []engine.EventType, send engine.Sender) (id string, err error) {
	endpoint, err := s.Space.CreateEndpoint(engine.Endpoint{URL: s.Config.Endpoint.URL, Secret: s.Secret, Events: events, Subjects: []string{subject}})
	if err != nil {
		return "", err
	}
	s.senders.Store(endpoint.ID, send)
	return endpoint.ID, nil
}

// relay hands each of the engine's attempts to the lane that owns the endpoint.
type relay struct{ stage *Stage }

func (r relay) Send(ctx context.Context, p engine.Parcel) engine.Receipt {
	send, _ := r.stage.senders.Load(p.Endpoint.ID)
	return send.(engine.Sender).Send(ctx, p)
}
