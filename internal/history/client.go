package history

// Trigger is one call of the redeem hook.
type Trigger struct {
	ActionID string `json:"action_id"`
	Amount   int64  `json:"amount"`
	Reason   string `json:"reason"`            // start, poll or again
	Outcome  string `json:"outcome,omitempty"` // succeeded, pending or failed; empty if it gave none
	Output   string `json:"output,omitempty"`
}

// Call is one request of the vendor to the API.
type Call struct {
	Operation string `json:"operation,omitempty"`
	ActionID  string `json:"action_id,omitempty"`
	Key       string `json:"key,omitempty"`
	Status    int    `json:"status,omitempty"` // of the answer, even if it was then lost
	Code      string `json:"code,omitempty"`   // the built-in name of a refusal
	Replayed  bool   `json:"replayed,omitempty"`
	// Fault is the trouble that the harness put in its way, in a few words.
	Fault string `json:"fault,omitempty"`
	// Lost means that the answer never reached the vendor whole.
	Lost     bool     `json:"lost,omitempty"`
	Request  *Message `json:"request,omitempty"`
	Response *Message `json:"response,omitempty"`
}

// Ledger is the truth about one voucher or sponsor.
type Ledger struct {
	Redemptions int   `json:"redemptions"`
	Redeemed    int64 `json:"redeemed"`
}
