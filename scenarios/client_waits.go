package scenarios

import (
	"net/http"

	"github.com/xquare/conformance/internal/stage/caller"
)

// These retries come over a second after the first attempt, so they also show a key or a body
// that is made from the clock.
var waitRules = []string{"retry-after", "retries", "key-stable", "body-stable", "outcome"}

var _ = client(clientStory{
	name:  "rate-limit",
	title: "The first attempt gets a 429 with Retry-After: 2.",
	rules: waitRules,
	drive: meets(caller.RateLimit(2)),
})

var _ = client(clientStory{
	name:  "rate-limit-lower-case",
	title: "The 429 spells its header retry-after, as HTTP/2 and many proxies do.",
	rules: waitRules,
	drive: meets(caller.RateLimitInLowerCase(2)),
})

var _ = client(clientStory{
	name:  "rate-limit-twice",
	title: "A second 429 asks for a longer wait than the first.",
	rules: waitRules,
	drive: meets(caller.RateLimit(1), caller.RateLimit(2)),
})

var _ = client(clientStory{
	name:  "rate-limit-on-retry",
	title: "The first attempt gets a 500, and the retry a 429.",
	rules: waitRules,
	drive: meets(caller.Status(http.StatusInternalServerError), caller.RateLimit(2)),
})

var _ = client(clientStory{
	name:  "rate-limit-long",
	title: "A 429 asks for longer than any usual backoff. The client may wait or give up, but not come back early.",
	rules: []string{"retry-after", "outcome"},
	drive: func(l *caller.Lane) { l.Redeem(caller.RateLimit(l.LongWait())) },
})
