package scenarios

import (
	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/client"
)

// inProgressWait is the 409's Retry-After. The mock's usual second is within many a default backoff,
// and would hide a client that never reads the header.
const inProgressWait = 2

var inProgressRules = []string{"in-progress", "retry-after", "key-stable", "outcome"}

var _ = addClient(clientStory{
	name:  "in-progress-dropped",
	title: "The connection drops while the request runs on, so the retry gets an in-progress 409.",
	rules: inProgressRules,
	story: runsOn(drive.Drop, drive.Commits),
})

var _ = addClient(clientStory{
	name:  "in-progress-slow",
	title: "The request outlasts the client's timeout and runs on, so the retry gets an in-progress 409.",
	rules: inProgressRules,
	story: runsOn(drive.Silence, drive.Commits),
})

var _ = addClient(clientStory{
	name:  "in-progress-then-fails",
	title: "After the in-progress 409 the first request fails, so only the next retry can succeed.",
	rules: inProgressRules,
	story: runsOn(drive.Reset, drive.Fails),
})

var _ = addClient(clientStory{
	name:  "in-progress-twice",
	title: "A gateway has already passed the request on, and it runs for so long that two attempts get the 409.",
	rules: inProgressRules,
	story: meets(drive.AlreadyRunning(drive.Commits, inProgressWait, inProgressWait)),
})

var _ = addClient(clientStory{
	name:  "in-progress-long",
	title: "The in-progress 409 asks for longer than any usual backoff. The client may wait or give up, but not come back early.",
	rules: []string{"retry-after", "outcome"},
	story: func(l *client.Lane) { l.Do(drive.AlreadyRunning(drive.Commits, l.LongWait())) },
})

// runsOn loses the first attempt's connection while the request really runs. A client that looks
// the voucher up, and so never meets the 409, then gets it on the first attempt of another action.
func runsOn(loss drive.Loss, fate drive.Fate) func(*client.Lane) {
	return func(l *client.Lane) {
		if !l.Do(drive.RunsOn(loss, fate, inProgressWait)).MetInProgress() {
			l.Do(drive.AlreadyRunning(fate, inProgressWait))
		}
	}
}
