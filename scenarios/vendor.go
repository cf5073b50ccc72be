package scenarios

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/xquare/conformance/internal/config"
)

// API is how a vendor reaches the XQUARE that the suite plays.
type API struct {
	BaseURL       string
	Key           string
	WebhookSecret string
}

// Endpoint is a running webhook receiver. Its fields are those of the endpoint section of
// xqconform.yaml, and a zero one has the same default. Hooks may be called concurrently.
type Endpoint struct {
	URL         string
	Events      []string
	Keeps       []string
	Sponsors    bool
	Settle      time.Duration
	Recovery    time.Duration
	Concurrency int
	// FillerEvents is negative for none.
	FillerEvents int

	// Observe reports what the vendor's books hold, and zero values for a subject that it does not know.
	Observe func(ctx context.Context, of Subject) (Books, error)
	Prepare Prepare
	// Outage makes the vendor's business writes fail, or work again.
	Outage func(ctx context.Context, on bool) error
	// Clock sets the vendor's clock ahead of real time, and gives its new time. storeAged says that
	// stored event ids age by that clock.
	Clock func(ctx context.Context, offset time.Duration) (now time.Time, storeAged bool, err error)
	// Retention says when the vendor will forget an event: the zero time for never.
	Retention func(ctx context.Context, eventID, deliveryID string) (expires time.Time, err error)
	// Restart drops all that the vendor holds in memory, without draining, and starts it again at the
	// same URL. It counts only if the port was seen closed, or Books.Instance changed.
	Restart func(ctx context.Context) error
}

// Client is a vendor's API client. Its fields are those of the client section of xqconform.yaml, and
// a zero one has the same default. Hooks may be called concurrently.
type Client struct {
	Sponsors bool
	Timeout  time.Duration
	Patience time.Duration

	// Redeem carries out one business action. An action that fails gives Failed: an error means that the hook is broken.
	Redeem  func(ctx context.Context, action Action) (Outcome, error)
	Prepare Prepare
	// Restart drops all that the client holds in memory, without draining, and starts it again.
	Restart func(ctx context.Context) error
	// Advance runs the jobs that are due within that time, which then counts as waited.
	Advance func(ctx context.Context, by time.Duration) error
}

// Prepare runs before a voucher is used. It may issue one through the API and return its code, which
// then replaces the suite's; otherwise it returns "".
type Prepare func(ctx context.Context, of Subject, amount int64) (voucherCode string, err error)

// Subject is a voucher or a sponsor. One of its fields is set.
type Subject struct {
	VoucherCode string `json:"voucher_code"`
	SponsorID   string `json:"sponsor_id"`
}

// Books is what a vendor holds about a subject. Only what Endpoint.Keeps names is judged.
type Books struct {
	Redeemed int64  // the sum of its redemptions
	Status   string // empty if the vendor holds none
	Effects  int64  // how many actions the vendor took for it
	Instance string // optional: any text that changes with each start of the vendor
}

// Action is one business action of a client.
type Action struct {
	ID string `json:"action_id"`
	Subject
	Amount int64 `json:"amount"`
	// Reason is "start", "poll" while the action is pending, or "again" when an operator repeats it.
	Reason string `json:"reason"`
}

// Outcome is the client's word on an action.
type Outcome string

// The three outcomes.
const (
	Succeeded Outcome = "succeeded"
	Pending   Outcome = "pending"
	Failed    Outcome = "failed"
)

// goHookInput has the input fields of every hook.
type goHookInput struct {
	Action
	State         string `json:"state"`
	OffsetSeconds int64  `json:"offset_seconds"`
	Seconds       int64  `json:"seconds"`
	EventID       string `json:"event_id"`
	DeliveryID    string `json:"delivery_id"`
}

type goHookAnswer map[string]any

// goHooks turns Go functions into hooks that speak the JSON of URL hooks.
type goHooks config.Hooks

func (h goHooks) add(name string, given bool, call func(context.Context, goHookInput) (goHookAnswer, error)) {
	if !given {
		return
	}
	h[name] = config.Hook{Func: func(ctx context.Context, input []byte) ([]byte, error) {
		var in goHookInput
		if err := json.Unmarshal(input, &in); err != nil {
			return nil, err
		}
		answer, err := call(ctx, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(answer)
	}}
}

func (h goHooks) addShared(prepare Prepare, restart func(context.Context) error) {
	h.add("prepare", prepare != nil, func(ctx context.Context, in goHookInput) (goHookAnswer, error) {
		code, err := prepare(ctx, in.Subject, in.Amount)
		return goHookAnswer{"voucher_code": nullIfZero(code)}, err
	})
	h.add("restart", restart != nil, func(ctx context.Context, _ goHookInput) (goHookAnswer, error) {
		return goHookAnswer{}, restart(ctx)
	})
}

func nullIfZero[T comparable](value T) any {
	if value == *new(T) {
		return nil
	}
	return value
}

func (e Endpoint) config() *config.Endpoint {
	c := config.DefaultEndpoint()
	c.URL, c.Events, c.Sponsors = e.URL, e.Events, e.Sponsors
	c.Settle, c.Recovery = cmp.Or(e.Settle, c.Settle), cmp.Or(e.Recovery, c.Recovery)
	c.Concurrency, c.FillerEvents = cmp.Or(e.Concurrency, c.Concurrency), max(0, cmp.Or(e.FillerEvents, c.FillerEvents))
	if len(e.Keeps) > 0 {
		c.Keeps = e.Keeps
	}
	hooks := goHooks(c.Hooks)
	hooks.addShared(e.Prepare, e.Restart)
	hooks.add("observe", e.Observe != nil, func(ctx context.Context, in goHookInput) (goHookAnswer, error) {
		b, err := e.Observe(ctx, in.Subject)
		return goHookAnswer{"redeemed": b.Redeemed, "status": nullIfZero(b.Status), "effects": b.Effects, "instance": nullIfZero(b.Instance)}, err
	})
	hooks.add("outage", e.Outage != nil, func(ctx context.Context, in goHookInput) (goHookAnswer, error) {
		return goHookAnswer{}, e.Outage(ctx, in.State == "on")
	})
	hooks.add("clock", e.Clock != nil, func(ctx context.Context, in goHookInput) (goHookAnswer, error) {
		now, aged, err := e.Clock(ctx, time.Duration(in.OffsetSeconds)*time.Second)
		return goHookAnswer{"now": now, "store_aged": aged}, err
	})
	hooks.add("retention", e.Retention != nil, func(ctx context.Context, in goHookInput) (goHookAnswer, error) {
		expires, err := e.Retention(ctx, in.EventID, in.DeliveryID)
		return goHookAnswer{"expires_at": nullIfZero(expires.UTC())}, err
	})
	return c
}

func (v Client) config() *config.Client {
	c := config.DefaultClient()
	c.Sponsors, c.Timeout, c.Patience = v.Sponsors, cmp.Or(v.Timeout, c.Timeout), cmp.Or(v.Patience, c.Patience)
	hooks := goHooks(c.Hooks)
	hooks.addShared(v.Prepare, v.Restart)
	hooks.add("redeem", v.Redeem != nil, func(ctx context.Context, in goHookInput) (goHookAnswer, error) {
		outcome, err := v.Redeem(ctx, in.Action)
		return goHookAnswer{"outcome": outcome}, err
	})
	hooks.add("advance", v.Advance != nil, func(ctx context.Context, in goHookInput) (goHookAnswer, error) {
		return goHookAnswer{}, v.Advance(ctx, time.Duration(in.Seconds)*time.Second)
	})
	return c
}
