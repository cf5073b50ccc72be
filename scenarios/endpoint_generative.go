package scenarios

import (
	"fmt"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/harness/drive/endpoint"
	"github.com/xquare/conformance/internal/harness/drive/endpoint/lives"
	"github.com/xquare/conformance/internal/harness/judge"
)

const (
	generatedLives = 10
	shrinkTime     = 20 * time.Second
	// shrinkWidth is how many shorter plans are tried side by side, sharing one wait.
	shrinkWidth = 24
)

// It plays with the restarts, but can do without one, so level core needs it too.
var _ = addEndpoint(endpointStory{
	name:  "generated-lives",
	title: "Random lives of several vouchers arrive shuffled, repeated and overlapping, around a restart if there can be one.",
	rules: []string{"dedupe", "distinct"},
	// It may happen to exercise these, but its passing does not wait for them.
	exposes: []string{"order"},
	label:   judge.Generative,
	phase:   endpoint.Restart,
	story: func(l *endpoint.Lane) {
		l.NeedBooks()
		plans, vouchers := make([]lives.Plan, generatedLives), make([]*endpoint.Subject, generatedLives)
		for i := range plans {
			plans[i] = lives.Generate(l.Rand, l.Takes, l.CanRestart())
		}
		l.Each(len(plans), endpoint.Spec{}, func(i int, v *endpoint.Subject) {
			vouchers[i] = v
			live(l, v, plans[i])
		})
		l.Settle()

		var failing []lives.Plan
		var shortest endpoint.Try
		for i, v := range vouchers {
			if v.Wrong() {
				l.Note("Seed %d, voucher %s: %s", l.Run.Seed, v.ID, plans[i])
				if failing = append(failing, plans[i]); plans[i].Size() <= failing[0].Size() {
					failing[0], failing[len(failing)-1], shortest = plans[i], failing[0], endpoint.Try{Lane: l, Voucher: v}
				}
			}
		}
		if len(failing) > 0 {
			shrink(l, failing, shortest)
		}
	},
})

// live raises a plan's events and sends them.
func live(l *endpoint.Lane, v *endpoint.Subject, plan lives.Plan) {
	var deliveries []*endpoint.Delivery
	for _, t := range plan.Life {
		deliveries = append(deliveries, v.Raise(t))
	}
	for i, step := range plan.Steps {
		var together []*endpoint.Delivery
		for _, event := range step {
			together = append(together, deliveries[event])
		}
		if len(together) > 1 {
			l.Burst(together...)
		} else {
			l.Offer(together...)
		}
		if i+1 == plan.Restart {
			l.TryRestart()
		}
	}
}

// shrink looks for a plan that is shorter than the first of those that failed, and keeps its history.
func shrink(l *endpoint.Lane, failing []lives.Plan, best endpoint.Try) {
	l.StoryOver()
	l.Alone()
	plan, deadline := failing[0], time.Now().Add(shrinkTime)
	// Plans without a restart go first: a restart takes time, and so does the vendor's recovery from it.
	calm := slices.Clone(failing)
	for i := range calm {
		calm[i].Restart = 0
	}
	for _, from := range [][]lives.Plan{calm, failing} {
		for len(from) > 0 && time.Now().Before(deadline) {
			candidates := lives.Shorter(l.Rand, from, l.Takes, shrinkWidth)
			from = nil
			for i, try := range l.TryEach(deadline, len(candidates), func(i int, l *endpoint.Lane, v *endpoint.Subject) { live(l, v, candidates[i]) }) {
				if candidates[i].Size() < plan.Size() {
					plan, best, from = candidates[i], try, candidates[i:i+1]
				}
			}
		}
		if best.Lane != l {
			break
		}
	}
	l.Keep(best, fmt.Sprintf("The shortest failing sequence that we found from seed %d: %s", l.Run.Seed, plan))
}
