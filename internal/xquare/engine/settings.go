package engine

import "time"

// Settings are our assumptions where XQUARE's contract is silent. The built-in profile holds the
// defaults; those that concern only the wire (statuses, signature, time format) stay in the profile.
type Settings struct {
	SameBody             string        // "bytes", or "json" to compare parsed bodies
	MaxKeyLength         int           // in characters
	KeysIgnoreCase       bool          // whether "A" and "a" are one key
	WindowFrom           string        // the 24 hours start at "arrival" or "answer", or anew at each "replay"
	OtherBodyInProgress  string        // "reused" or "in_progress": the refusal of another body while the first runs
	OnHangUp             string        // "finish" the request, or "abort" it if it has not committed
	InProgressRetryAfter int           // seconds
	GuardExpiry          time.Duration // 0 is never
	Jitter               string        // "shorter", "longer", "both" or "none"
	RetryAfterDates      bool          // whether a receiver's Retry-After may be an HTTP date
	DeliveryTimeout      time.Duration // real time
	FailingAfter         int           // deliveries failed for good in a row
	DisabledAfter        int
	WhileStopped         string // deliveries to a paused or disabled endpoint "fail", or "hold" until it is resumed
	ResendDelivered      bool   // whether a delivered delivery can be resent too
}
