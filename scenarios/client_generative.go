package scenarios

import (
	"math/rand/v2"
	"net/http"

	"github.com/xquare/conformance/internal/harness/drive"
	"github.com/xquare/conformance/internal/harness/drive/client"
	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/judge"
)

var _ = addClient(clientStory{
	name:  "generative",
	title: "Six actions run at once, two to an account, and each meets faults that the seed has drawn.",
	rules: []string{"retries", "key-per-action", "key-stable", "body-stable", "outcome"},
	label: judge.Generative,
	story: func(l *client.Lane) {
		var actions []*client.Action
		for i := range 6 {
			faults := drawFaults(l.Rand, i == 0)
			if i%2 == 0 {
				actions = append(actions, l.Action(faults...))
			} else {
				actions = append(actions, actions[i-1].SameSubject(faults...))
			}
			l.Mark(history.Drawn, "The sequence drawn for %s: %s.", actions[i], drive.Sequence(faults))
		}
		l.RunAll(actions...)
	},
})

// drawFaults draws the faults of one action. They never take more than two retries to get through.
// With mustRetry, the first is one that client.retries judges.
func drawFaults(r *rand.Rand, mustRetry bool) []drive.Fault {
	loss := func() drive.Loss { return oneOf(r, drive.Drop, drive.Reset, drive.Cut) }
	beforeCommit := func() drive.Fault {
		return oneOf(r,
			drive.Status(500+r.IntN(100)), drive.Page(http.StatusBadGateway), drive.Empty(http.StatusInternalServerError),
			drive.RateLimit(1+r.Int64N(2)), drive.LostRequest(loss()))
	}
	afterCommit := func() drive.Fault {
		return oneOf(r, drive.LostAnswer(loss()), drive.FailureAfterCommit(), drive.GatewayTimeoutAfterCommit())
	}
	either := func() drive.Fault { return oneOf(r, beforeCommit, afterCommit)() }
	fate, wait := oneOf(r, drive.Commits, drive.Fails), 1+r.Int64N(2)

	sequences := [][]drive.Fault{
		{either(), either()},
		{afterCommit(), either()},
		{oneOf(r, drive.LostRequest, drive.LostAnswer)(drive.Silence), either()},
		{beforeCommit(), drive.AlreadyRunning(fate, wait)},
		{beforeCommit(), drive.Refusal(oneOf(r, http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity))},
		{drive.RunsOn(oneOf(r, drive.Drop, drive.Reset), fate, wait)},
	}
	if !mustRetry {
		sequences = append(sequences, []drive.Fault{drive.AlreadyRunning(fate, wait), either()})
	}
	return oneOf(r, sequences...)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
