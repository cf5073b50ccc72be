package scenarios

import (
	"math/rand/v2"
	"net/http"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/stage/caller"
)

var _ = client(clientStory{
	name:  "generative",
	title: "Six actions run at once, two to an account, and each meets faults that the seed has drawn.",
	rules: []string{"retries", "key-per-action", "key-stable", "body-stable", "outcome"},
	label: catalog.Generative,
	drive: func(l *caller.Lane) {
		var actions []*caller.Action
		for i := range 6 {
			faults := drawFaults(l.Rand, i == 0)
			if i%2 == 0 {
				actions = append(actions, l.Action(faults...))
			} else {
				actions = append(actions, actions[i-1].SameSubject(faults...))
			}
			l.Mark(history.Drawn, "The sequence drawn for %s: %s.", actions[i], caller.Sequence(faults))
		}
		l.RunAll(actions...)
	},
})

// drawFaults draws the faults of one action. They never take more than two retries to get through.
// With mustRetry, the first is one that client.retries judges.
func drawFaults(r *rand.Rand, mustRetry bool) []caller.Fault {
	loss := func() caller.Loss { return oneOf(r, caller.Drop, caller.Reset, caller.Cut) }
	beforeCommit := func() caller.Fault {
		return oneOf(r,
			caller.Status(500+r.IntN(100)), caller.Page(http.StatusBadGateway), caller.Empty(http.StatusInternalServerError),
			caller.RateLimit(1+r.Int64N(2)), caller.Unheard(loss()))
	}
	afterCommit := func() caller.Fault {
		return oneOf(r, caller.Unanswered(loss()), caller.FailureAfterCommit(), caller.GatewayTimeoutAfterCommit())
	}
	either := func() caller.Fault { return oneOf(r, beforeCommit, afterCommit)() }
	fate, wait := oneOf(r, caller.Commits, caller.Fails), 1+r.Int64N(2)

	sequences := [][]caller.Fault{
		{either(), either()},
		{afterCommit(), either()},
		{oneOf(r, caller.Unheard, caller.Unanswered)(caller.Silence), either()},
		{beforeCommit(), caller.AlreadyRunning(fate, wait)},
		{beforeCommit(), caller.Refusal(oneOf(r, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity))},
		{caller.RunsOn(oneOf(r, caller.Drop, caller.Reset), fate, wait)},
	}
	if !mustRetry {
		sequences = append(sequences, []caller.Fault{caller.AlreadyRunning(fate, wait), either()})
	}
	return oneOf(r, sequences...)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
