package control

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
)

// The values of Fault.Action.
const (
	Respond  = "respond"  // answer in the handler's place
	Delay    = "delay"    // wait for Duration of real time, with the key in progress
	Hold     = "hold"     // wait until released, with the key in progress
	Drop     = "drop"     // close the connection without an answer
	Reset    = "reset"    // reset the connection
	Truncate = "truncate" // close the connection half way through the answer
)

// The values of Fault.When.
const (
	Before = "before" // the commit: nothing has happened yet
	After  = "after"  // the commit: the action has taken effect
)

// Fault is trouble for the next calls to the vendor API. A call takes one at most: the oldest that fits it.
type Fault struct {
	Operation string `json:"operation,omitempty"` // empty for any
	Times     int    `json:"times,omitempty"`     // how many calls it strikes; 0 is 1
	When      string `json:"when,omitempty"`      // empty is Before
	Action    string `json:"action"`

	// For Respond.
	Status     int        `json:"status,omitempty"`
	Code       string     `json:"code,omitempty"` // empty is the usual one for the status
	RetryAfter RetryAfter `json:"retry_after,omitempty"`
	// Body replaces the usual error body. A JSON string is sent as the text that it holds.
	Body json.RawMessage `json:"body,omitempty"`

	// For Delay.
	Duration Duration `json:"duration,omitempty"`
}

// ArmedFault is a Fault with what has become of it.
type ArmedFault struct {
	ID string `json:"id"`
	Fault
	Remaining int `json:"remaining"` // calls that it has yet to strike
	Holding   int `json:"holding"`   // calls that wait in it now
}

// ArmFault adds a fault behind those already armed.
func (s *Space) ArmFault(ctx context.Context, f Fault) (ArmedFault, error) {
	return call[ArmedFault](ctx, s, http.MethodPost, "/faults", f)
}

// ReleaseFault disarms a fault of any kind, and lets the calls that wait in it go on.
func (s *Space) ReleaseFault(ctx context.Context, id string) (ArmedFault, error) {
	return call[ArmedFault](ctx, s, http.MethodPost, "/faults/"+url.PathEscape(id)+"/release", nil)
}

// Fault finds a fault, armed or lately spent.
func (s *Space) Fault(ctx context.Context, id string) (ArmedFault, error) {
	return call[ArmedFault](ctx, s, http.MethodGet, "/faults/"+url.PathEscape(id), nil)
}

// Faults lists the armed and the lately spent faults, oldest first.
func (s *Space) Faults(ctx context.Context) ([]ArmedFault, error) {
	return all[ArmedFault](ctx, s.client, s.path("/faults"), url.Values{})
}
