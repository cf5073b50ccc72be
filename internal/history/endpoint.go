package history

import "time"

// Event is an event that the ledger raised and the vendor subscribes to.
type Event struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`             // the built-in name, whatever the profile calls it
	CreatedAt time.Time `json:"created_at"`       // the lane's clock
	Amount    int64     `json:"amount,omitempty"` // of its redemption
	Status    string    `json:"status,omitempty"` // the voucher's, just after it
}

// Attempt is one HTTP request to the vendor's endpoint.
type Attempt struct {
	EventID    string `json:"event_id"`
	DeliveryID string `json:"delivery_id"`
	Status     int    `json:"status,omitempty"` // 0 when no answer came
	Error      string `json:"error,omitempty"`  // why none came
	RetryAfter string `json:"retry_after,omitempty"`
	// Injected marks an answer that the harness made up. The vendor saw nothing of the attempt.
	Injected bool     `json:"injected,omitempty"`
	Request  *Message `json:"request,omitempty"`
	Response *Message `json:"response,omitempty"`
}

// Books is what a vendor holds about one voucher or sponsor. A nil field is not kept or not known.
type Books struct {
	Redeemed *int64  `json:"redeemed,omitempty"`
	Status   *string `json:"status,omitempty"`
	Effects  *int64  `json:"effects,omitempty"`
}

// Observation is an answer of the observe hook.
type Observation struct {
	Books
	Error string `json:"error,omitempty"`
	// Settled means that the vendor had stopped making progress, so that the books can be judged.
	Settled bool `json:"settled,omitempty"`
}
