// Package caller drives a vendor's API client. It triggers actions through the redeem hook, puts
// faults in the way of their requests, and records the wire, the ledger and the client's word.
package caller

import (
	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/engine"
)

// Script is how a scenario is played.
type Script struct {
	Phase Phase
	// Sponsor makes its actions redeem from sponsors, not vouchers.
	Sponsor bool
	Drive   func(*Lane)
}

// Redemption is the action of the ledger that the script needs.
func (s Script) Redemption() engine.Action {
	if s.Sponsor {
		return engine.RedeemSponsor
	}
	return engine.RedeemVoucher
}

// Phase says in whose company a scenario plays. Phases follow one another in this order.
type Phase int

const (
	// Crowd is for trouble that concerns one request.
	Crowd Phase = iota
	// Account is for refusals of the whole account, to which a client may rightly stop all its work.
	Account
	// Crashes is for scenarios that kill the client.
	Crashes
	// Oddities is for answers that a client need not survive, and so comes last.
	Oddities
)

// Job is a scenario to play.
type Job struct {
	Scenario catalog.Scenario
	Script   Script
}
