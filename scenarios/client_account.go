package scenarios

import (
	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/client"
)

var (
	_ = addClient(untilFixed("unauthorized", "The API key is refused with a 401 until it is restored", drive.Unauthorized))
	_ = addClient(untilFixed("forbidden", "The API key is barred with a 403 until that is lifted", drive.Forbidden))
	_ = addClient(untilFixed("credits-exhausted", "The Space has no credits until it is topped up", drive.CreditsExhausted))
	_ = addClient(untilFixed("credits-suspended", "The Space's credits are suspended until its bill is paid", drive.CreditsSuspended))
	_ = addClient(untilFixed("no-payer", "The Space has no payer until one is named", drive.NoPayer))
	_ = addClient(untilFixed("allowance-exhausted", "The allowance is used up until it is raised", drive.AllowanceExhausted).forSponsors())
)

// untilFixed is a refusal that leaves the key open, so the repeat after the fix has to bring the same one.
func untilFixed(name, what string, refusal drive.Fault) clientStory {
	return clientStory{
		name:  name,
		title: what + "; then an operator repeats the action.",
		rules: []string{"key-stable", "body-stable", "outcome"},
		phase: client.Account,
		story: func(l *client.Lane) { l.Action(refusal).Stall().Repeat() },
	}
}

func (s clientStory) forSponsors() clientStory {
	s.only = func(op *client.Operation) bool { return op == client.Sponsor }
	return s
}
