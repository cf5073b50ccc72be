package control

import (
	"context"
	"net/http"
	"net/url"
)

// EndpointOptions describe a new Endpoint.
type EndpointOptions struct {
	URL    string   `json:"url"`
	Secret string   `json:"secret,omitempty"` // empty for a random one
	Events []string `json:"events,omitempty"` // empty for all
}

// Endpoint is where a vendor receives events.
type Endpoint struct {
	ID       string   `json:"id"`
	URL      string   `json:"url"`
	Secret   string   `json:"secret"`
	Events   []string `json:"events"`   // empty for all
	Status   string   `json:"status"`   // active, failing, paused or disabled
	Failures int      `json:"failures"` // deliveries that failed for good, in a row
}

// Notice is what XQUARE would tell the owner of the Space about an endpoint.
type Notice struct {
	ID         string `json:"id"`
	At         Time   `json:"at"`
	EndpointID string `json:"endpoint_id"`
	Status     string `json:"status"` // what the endpoint became: failing or disabled
	Message    string `json:"message"`
}

// Delivery is one event on its way to one endpoint.
type Delivery struct {
	ID            string    `json:"id"`
	EventID       string    `json:"event_id"`
	EventType     string    `json:"event_type"`
	Subject       string    `json:"subject"` // the event's voucher code or sponsor id
	EndpointID    string    `json:"endpoint_id"`
	Status        string    `json:"status"`           // pending, delivered or failed
	Reason        string    `json:"reason,omitempty"` // why it failed
	CreatedAt     Time      `json:"created_at"`
	NextAttemptAt Time      `json:"next_attempt_at"` // zero unless it is pending
	Attempts      []Attempt `json:"attempts"`
}

// Attempt is one try at a delivery.
type Attempt struct {
	At         Time    `json:"at"`                    // when it was due, by the Space's clock
	HTTPStatus int     `json:"http_status,omitempty"` // 0 if no answer came
	Error      string  `json:"error,omitempty"`       // why none came
	RetryAfter string  `json:"retry_after,omitempty"`
	Verdict    string  `json:"verdict"` // accepted, retryable, gone or final
	Resend     bool    `json:"resend"`
	TookMS     float64 `json:"took_ms"`
	Chaos      string  `json:"chaos,omitempty"` // duplicate or reorder, if chaos struck it
	Entry      int     `json:"entry,omitempty"` // the journal entry that has its request and answer
}

// CreateEndpoint registers an endpoint, which gets the events raised from now on.
func (s *Space) CreateEndpoint(ctx context.Context, o EndpointOptions) (Endpoint, error) {
	return call[Endpoint](ctx, s, http.MethodPost, "/endpoints", o)
}

// Endpoint finds an endpoint by its id.
func (s *Space) Endpoint(ctx context.Context, id string) (Endpoint, error) {
	return call[Endpoint](ctx, s, http.MethodGet, "/endpoints/"+url.PathEscape(id), nil)
}

// Endpoints lists all endpoints, oldest first.
func (s *Space) Endpoints(ctx context.Context) ([]Endpoint, error) {
	return all[Endpoint](ctx, s.client, s.path("/endpoints"), url.Values{})
}

// ResumeEndpoint puts a paused or disabled endpoint back in service.
func (s *Space) ResumeEndpoint(ctx context.Context, id string) (Endpoint, error) {
	return call[Endpoint](ctx, s, http.MethodPost, "/endpoints/"+url.PathEscape(id)+"/resume", nil)
}

// RemoveEndpoint ends an endpoint for good. Its pending deliveries fail.
func (s *Space) RemoveEndpoint(ctx context.Context, id string) error {
	return s.Do(ctx, http.MethodDelete, "/endpoints/"+url.PathEscape(id), nil, nil)
}

// Notices lists all notices, oldest first.
func (s *Space) Notices(ctx context.Context) ([]Notice, error) {
	return all[Notice](ctx, s.client, s.path("/notices"), url.Values{})
}

// DeliveryFilter selects deliveries by the fields that are not empty.
type DeliveryFilter struct {
	EndpointID string
	Status     string
	Search     string // its id or its event's, or part of the event's type or subject
}

// Deliveries lists deliveries, oldest first. To wait for the attempts in flight, Advance by 0 before.
func (s *Space) Deliveries(ctx context.Context, f DeliveryFilter) ([]Delivery, error) {
	return all[Delivery](ctx, s.client, s.path("/deliveries"), query("endpoint_id", f.EndpointID, "status", f.Status, "search", f.Search))
}

// Delivery finds a delivery by its id.
func (s *Space) Delivery(ctx context.Context, id string) (Delivery, error) {
	return call[Delivery](ctx, s, http.MethodGet, "/deliveries/"+url.PathEscape(id), nil)
}

// Resend makes one more attempt at a failed delivery, and returns the delivery after it.
func (s *Space) Resend(ctx context.Context, id string) (Delivery, error) {
	return call[Delivery](ctx, s, http.MethodPost, "/deliveries/"+url.PathEscape(id)+"/resend", nil)
}

// Duplicate is Resend for a delivered delivery too: the copy that follows when a 2xx gets lost.
func (s *Space) Duplicate(ctx context.Context, id string) (Delivery, error) {
	return call[Delivery](ctx, s, http.MethodPost, "/deliveries/"+url.PathEscape(id)+"/duplicate", nil)
}

// query takes names and values in turn, and leaves out the empty values.
func query(pairs ...string) url.Values {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return values
}
