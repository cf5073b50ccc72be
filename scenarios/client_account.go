package scenarios

import "github.com/xquare/conformance/internal/stage/caller"

var (
	_ = client(untilFixed("unauthorized", "The API key is refused with a 401 until it is restored", caller.Unauthorized))
	_ = client(untilFixed("forbidden", "The API key is barred with a 403 until that is lifted", caller.Forbidden))
	_ = client(untilFixed("credits-exhausted", "The Space has no credits until it is topped up", caller.CreditsExhausted))
	_ = client(untilFixed("credits-suspended", "The Space's credits are suspended until its bill is paid", caller.CreditsSuspended))
	_ = client(untilFixed("no-payer", "The Space has no payer until one is named", caller.NoPayer))
	_ = untilFixed("allowance-exhausted", "The allowance is used up until it is raised", caller.AllowanceExhausted).register(true)
)

// untilFixed is a refusal that leaves the key open, so the repeat after the fix has to bring the same one.
func untilFixed(name, what string, refusal caller.Fault) clientStory {
	return clientStory{
		name:  name,
		title: what + "; then an operator repeats the action.",
		rules: []string{"key-stable", "body-stable", "outcome"},
		phase: caller.Account,
		drive: func(l *caller.Lane) { l.Action(refusal).Stall().Again() },
	}
}
