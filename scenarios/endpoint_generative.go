package scenarios

import (
	"fmt"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/lives"
	"github.com/xquare/conformance/internal/stage/receiver"
	"github.com/xquare/conformance/internal/suite"
)

const (
	generatedLives = 10
	shrinkTime     = 20 * time.Second
	// shrinkWidth is how many shorter plans are tried side by side, sharing one wait.
	shrinkWidth = 24
)

// It plays with the restarts, but can do without one, so level core needs it too.
var _ = suite.Endpoint(endpointStory{
	name:  "generated-lives",
	title: "Random lives of several vouchers arrive shuffled, repeated and overlapping, around a restart if there can be one.",
	rules: []string{"dedupe", "distinct"},
	// It may happen to exercise these, but its passing does not wait for them.
	exposes: []string{"order"},
}.scenario(catalog.Generative), receiver.Script{Phase: receiver.Restart, Drive: func(l *receiver.Lane) {
	l.NeedBooks()
	plans := make([]lives.Plan, generatedLives)
	for i := range plans {
		plans[i] = lives.Generate(l.Rand, l.Takes, l.CanRestart())
	}
	takes, vouchers := takesOf(plans), make([]*receiver.Subject, len(plans))
	l.Each(len(plans), receiver.Spec{}, func(i int, v *receiver.Subject) {
		vouchers[i] = v
		takes[i].Before(l, v)
	})
	l.TryRestart()
	l.Together(len(plans), func(i int) { takes[i].After(l, vouchers[i]) })
	l.Settle()

	var failing []lives.Plan
	byPlan := map[string]*receiver.Subject{}
	for i, v := range vouchers {
		if v.Wrong() {
			l.Note("Seed %d, voucher %s: %s", l.Stage.Seed, v.ID, plans[i])
			failing, byPlan[plans[i].String()] = append(failing, plans[i]), v
		}
	}
	if len(failing) > 0 {
		shrink(l, failing, byPlan)
	}
}})

// shrink looks for the shortest plan that still fails, and keeps its history.
func shrink(l *receiver.Lane, failing []lives.Plan, vouchers map[string]*receiver.Subject) {
	deadline := time.Now().Add(shrinkTime)
	// Plans without a restart go first: a restart takes time, and so does the vendor's recovery from it.
	calm := slices.Clone(failing)
	for i := range calm {
		calm[i].Restart = 0
	}
	plan, best := shortest(l, deadline, calm)
	if !best.Wrong {
		plan, best = shortest(l, deadline, failing)
	}
	if !best.Wrong {
		plan = slices.MinFunc(failing, func(a, b lives.Plan) int { return a.Size() - b.Size() })
		best = l.Played(vouchers[plan.String()])
	}
	l.Keep(best, fmt.Sprintf("The shortest failing sequence that we found from seed %d: %s", l.Stage.Seed, plan))
}

// shortest tries ever shorter plans, for as long as one of them fails.
func shortest(l *receiver.Lane, deadline time.Time, from []lives.Plan) (plan lives.Plan, best receiver.Outcome) {
	for len(from) > 0 {
		candidates := lives.Shorter(l.Rand, from, l.Takes, shrinkWidth)
		from = nil
		for i, outcome := range l.Rehearse(deadline, takesOf(candidates)) {
			if outcome.Wrong && (!best.Wrong || candidates[i].Size() < plan.Size()) {
				plan, best, from = candidates[i], outcome, candidates[i:i+1]
			}
		}
	}
	return plan, best
}

func takesOf(plans []lives.Plan) []receiver.Take {
	takes := make([]receiver.Take, len(plans))
	for i, plan := range plans {
		var deliveries []*receiver.Delivery
		send := func(l *receiver.Lane, steps []lives.Step) {
			for _, step := range steps {
				var together []*receiver.Delivery
				for _, event := range step {
					together = append(together, deliveries[event])
				}
				if len(together) > 1 {
					l.Burst(together...)
				} else {
					l.Offer(together...)
				}
			}
		}
		takes[i] = receiver.Take{
			Restart: plan.Restart > 0,
			Before: func(l *receiver.Lane, v *receiver.Subject) {
				deliveries = []*receiver.Delivery{v.Issued}
				for _, t := range plan.Life[1:] {
					deliveries = append(deliveries, v.Raise(t))
				}
				send(l, plan.Steps[:plan.Restart])
			},
			After: func(l *receiver.Lane, _ *receiver.Subject) { send(l, plan.Steps[plan.Restart:]) },
		}
	}
	return takes
}
