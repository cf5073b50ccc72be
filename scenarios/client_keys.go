package scenarios

import (
	"net/http"

	"github.com/xquare/conformance/internal/stage/caller"
)

var _ = client(clientStory{
	name:  "look-alike",
	title: "Actions with equal amounts follow one another, on the same account and on another.",
	rules: []string{"key-per-action", "outcome"},
	drive: func(l *caller.Lane) {
		first := l.Action()
		second := first.LookAlike()
		// A client that looks for its redemption must not take the first one's for it.
		third := second.LookAlike(caller.Unheard(caller.Drop))
		first.Run()
		second.Run()
		third.Run()
		first.SameAmount().Run()
	},
})

var _ = client(clientStory{
	name:  "look-alike-after-failure",
	title: "An action fails in an outage, and the next one looks just like it.",
	rules: []string{"key-per-action", "outcome"},
	drive: func(l *caller.Lane) {
		failed := l.Action(caller.Status(http.StatusServiceUnavailable).Lasting()).Endure().Finish()
		failed.LookAlike().Run()
	},
})

var _ = client(clientStory{
	name:  "simultaneous",
	title: "Four actions run at once, and each has to retry while the others are under way.",
	rules: []string{"key-per-action", "key-stable", "body-stable", "outcome"},
	drive: func(l *caller.Lane) {
		wait := caller.RateLimit(1)
		first := l.Action(wait)
		l.RunAll(first, first.SameSubject(wait), first.SameAmount(wait), first.SameAmount(wait))
	},
})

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
	name:  "again-after-lost-answers",
	title: "The action happens but every answer is lost until the client gives up; then an operator repeats it.",
	rules: []string{"key-stable", "body-stable", "outcome"},
	drive: func(l *caller.Lane) {
		l.Action(caller.Unanswered(caller.Drop).Lasting()).Endure().Again()
	},
})

var _ = client(clientStory{
	name:  "again-after-500s",
	title: "Every attempt gets a 500 until the client gives up; then an operator repeats the action.",
	rules: []string{"key-stable", "body-stable", "outcome"},
	drive: func(l *caller.Lane) {
		l.Action(caller.Status(http.StatusInternalServerError).Lasting()).Endure().Again()
	},
})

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
