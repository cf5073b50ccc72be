package profile

import (
	"net/http"

	"github.com/xquare/conformance/internal/engine"
)

// Operation is one route of the vendor API.
type Operation struct {
	ID     string
	Method string
	Path   string        // a gorilla/mux template, with the prefix of the spec's server
	Action engine.Action // empty if the operation is bound to nothing

	status int
}

// Decode validates a request and returns what it asks of the ledger. It does not look at the
// API key or the Idempotency-Key. With a refusal, the Input holds whatever could be read.
func (o *Operation) Decode(r *http.Request, vars map[string]string, body []byte) (engine.Input, *engine.Refusal) {
	in, ok := typedInput(o.Action, vars, body)
	if !ok {
		return in, &engine.Refusal{Code: engine.InvalidRequest, Message: "The body does not match the operation's schema."}
	}
	return in, nil
}

// Answer returns the operation's success status and body.
func (o *Operation) Answer(res engine.Result) (status int, body []byte) {
	return o.status, typedAnswer(o.Action, res)
}
