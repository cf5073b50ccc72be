package scenarios

import (
	"net/http"
	"slices"

	"github.com/xquare/conformance/internal/stage/caller"
)

var _ = client(clientStory{
	name:  "again-after-success",
	title: "An operator repeats an action that has succeeded, with another action in between.",
	rules: []string{"key-stable", "body-stable", "outcome"},
	drive: func(l *caller.Lane) {
		first := l.Redeem()
		first.SameSubject().Run()
		first.Again()
	},
})

var _ = client(clientStory{
	name:  "again-after-spending-all",
	title: "The action takes the whole balance and its answer is lost, so its retry and its repeat find nothing left.",
	rules: []string{"retries", "key-stable", "outcome"},
	drive: func(l *caller.Lane) { l.SpendAll(caller.Unanswered(caller.Drop)).Run().Again() },
})

var (
	_ = untilItGivesUp("lost-answers", "The action happens, but every answer is lost", caller.Unanswered(caller.Drop).Lasting())
	_ = untilItGivesUp("lost-requests", "Every request is lost before anything happens", caller.Unheard(caller.Reset).Lasting())
	_ = untilItGivesUp("500s", "Every attempt gets a 500", caller.Status(http.StatusInternalServerError).Lasting())
	// A client may come back for as long as it is invited to, so these two end by themselves.
	_ = untilItGivesUp("429s", "Up to six attempts get a 429", sixTimes(caller.RateLimit(1))...)
	_ = untilItGivesUp("409s", "Up to six attempts find a request in progress that then fails", sixTimes(caller.AlreadyRunning(caller.Fails, 1))...)
)

// untilItGivesUp shows what a client makes of its last error, and whether it keeps the key after it.
func untilItGivesUp(name, what string, faults ...caller.Fault) bool {
	return client(clientStory{
		name:  "again-after-" + name,
		title: what + "; once the client gives up, an operator repeats the action.",
		rules: []string{"key-stable", "body-stable", "outcome"},
		drive: func(l *caller.Lane) { l.Action(faults...).Endure().Again() },
	})
}

func sixTimes(fault caller.Fault) []caller.Fault { return slices.Repeat([]caller.Fault{fault}, 6) }

var _ = client(clientStory{
	name:  "again-after-408-425",
	title: "A 408 and a 425 may be retried or not, but they leave the key open for the operator's repeat.",
	rules: []string{"key-stable", "outcome"},
	drive: func(l *caller.Lane) {
		for _, status := range []int{http.StatusRequestTimeout, http.StatusTooEarly} {
			l.Action(caller.Status(status)).RunUntil(1).Again()
		}
	},
})
