package control

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// Space is an isolated world in a mock, with its own API keys, ledger, endpoints, faults, journal and clock.
type Space struct {
	ID     string  `json:"id"`
	APIKey string  `json:"api_key"` // the first of its keys
	Speed  float64 `json:"speed"`   // when it was fetched
	Seed   int64   `json:"seed"`

	client *Client
}

// SpaceOptions describe a new Space. What is nil is as the mock was started.
type SpaceOptions struct {
	Speed *float64 `json:"speed,omitempty"` // virtual seconds a second; 0 is frozen
	Seed  *int64   `json:"seed,omitempty"`  // of the jitter
}

func (s *Space) path(rest string) string { return "/spaces/" + url.PathEscape(s.ID) + rest }

// CreateSpace makes a Space.
func (c *Client) CreateSpace(ctx context.Context, o SpaceOptions) (*Space, error) {
	return c.space(ctx, http.MethodPost, "/spaces", o)
}

// Space finds a Space. Every mock has one called "default".
func (c *Client) Space(ctx context.Context, id string) (*Space, error) {
	return c.space(ctx, http.MethodGet, "/spaces/"+url.PathEscape(id), nil)
}

func (c *Client) space(ctx context.Context, method, path string, body any) (*Space, error) {
	s := &Space{client: c}
	if err := c.Do(ctx, method, path, body, s); err != nil {
		return nil, err
	}
	return s, nil
}

// Spaces lists all Spaces, oldest first.
func (c *Client) Spaces(ctx context.Context) ([]*Space, error) {
	spaces, err := all[*Space](ctx, c, "/spaces", url.Values{})
	for _, s := range spaces {
		s.client = c
	}
	return spaces, err
}

// Do is Client.Do for a path under the Space's own.
func (s *Space) Do(ctx context.Context, method, path string, body, answer any) error {
	return s.client.Do(ctx, method, s.path(path), body, answer)
}

// Delete removes the Space, with all that it holds.
func (s *Space) Delete(ctx context.Context) error { return s.Do(ctx, http.MethodDelete, "", nil, nil) }

// Reset makes the Space as new. It keeps its id, API keys, speed and seed.
func (s *Space) Reset(ctx context.Context) error {
	return s.Do(ctx, http.MethodPost, "/reset", nil, nil)
}

// Clock is a reading of a Space's clock.
type Clock struct {
	Now           Time    `json:"now"`
	Speed         float64 `json:"speed"`
	NextAttemptAt Time    `json:"next_attempt_at"` // zero if no delivery waits
}

// Clock reads the clock.
func (s *Space) Clock(ctx context.Context) (Clock, error) {
	return call[Clock](ctx, s, http.MethodGet, "/clock", nil)
}

// SetSpeed sets how many virtual seconds pass in a real one. 0 freezes the clock.
func (s *Space) SetSpeed(ctx context.Context, speed float64) (Clock, error) {
	return call[Clock](ctx, s, http.MethodPatch, "/clock", object{"speed": speed})
}

// Advance moves the clock, and returns when every delivery attempt that fell due has settled.
// By 0, it waits for the attempts that are due already.
func (s *Space) Advance(ctx context.Context, by time.Duration) (Clock, error) {
	return call[Clock](ctx, s, http.MethodPost, "/clock/advance", object{"by": Duration(by)})
}

// AdvanceToNextAttempt is Advance as far as the next delivery attempt, if one waits.
func (s *Space) AdvanceToNextAttempt(ctx context.Context) (Clock, error) {
	return call[Clock](ctx, s, http.MethodPost, "/clock/next", nil)
}
