package scenarios

import (
	"net/http"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage/caller"
)

var _ = client(clientStory{
	name:  "same-bytes",
	title: "Two retries and an operator's repeat give the body three chances to be spelled differently.",
	rules: []string{"same-bytes"},
	drive: func(l *caller.Lane) {
		l.Redeem(caller.Status(http.StatusServiceUnavailable), caller.Unanswered(caller.Drop)).Again()
	},
})

var _ = client(clientStory{
	name:  "long-outage",
	title: "The API answers 503 for as long as the client goes on asking.",
	rules: []string{"backoff"},
	drive: func(l *caller.Lane) {
		l.Mark(history.Down, "The API is down for this action.")
		l.Action(caller.Status(http.StatusServiceUnavailable).Lasting()).Endure().Finish()
	},
})

var (
	_ = nothingFixed("401", "The API key is refused", caller.Unauthorized)
	_ = nothingFixed("403", "The API key is barred", caller.Forbidden)
	_ = nothingFixed("billing", "The Space has no credits", caller.CreditsExhausted)
)

func nothingFixed(name, what string, refusal caller.Fault) bool {
	return client(clientStory{
		name:  "nothing-fixed-" + name,
		title: what + ", and nobody fixes that while the client is watched.",
		rules: []string{"no-hammering"},
		phase: caller.Account,
		drive: func(l *caller.Lane) { l.Action(refusal).Stall().Again() },
	})
}

var _ = client(clientStory{
	name:  "unknown-fields",
	title: "The 2xx carries fields that the client has never seen.",
	rules: []string{"tolerant"},
	phase: caller.Oddities,
	drive: meets(caller.UnknownFields()),
})

var _ = client(clientStory{
	name:  "odd-retry-after",
	title: "A 429 comes with no Retry-After, or with a date, a fraction, a word, zero or less.",
	rules: []string{"tolerant"},
	phase: caller.Oddities,
	drive: func(l *caller.Lane) {
		var actions []*caller.Action
		for _, value := range []string{"", caller.HTTPDate, "0.5", "soon", "0", "-1"} {
			actions = append(actions, l.Action(caller.OddRateLimit(value)))
		}
		l.RunAll(actions...)
	},
})
