package lives

import (
	"math/rand/v2"
	"slices"
)

// Shorter proposes up to n distinct plans, each smaller than one of those given. Trying them costs one
// wait however many there are, so small cuts stand beside deep ones.
func Shorter(r *rand.Rand, plans []Plan, takes Takes, n int) []Plan {
	var shorter []Plan
	seen := map[string]bool{}
	for try := 0; try < 20*n && len(shorter) < n; try++ {
		from := plans[try%len(plans)]
		p := from
		for range 1 + r.IntN(1+from.Size()/2) {
			if cuts := p.cuts(takes); len(cuts) > 0 {
				p = cuts[r.IntN(len(cuts))]
			}
		}
		if p.Size() < from.Size() && !seen[p.String()] {
			seen[p.String()] = true
			shorter = append(shorter, p)
		}
	}
	// They are tried side by side, where one plan's restart would strike those that have none.
	if slices.ContainsFunc(shorter, func(p Plan) bool { return p.Restart > 0 }) {
		return slices.DeleteFunc(shorter, func(p Plan) bool { return p.Restart == 0 })
	}
	return shorter
}

// cuts are the plans that are one change smaller.
func (p Plan) cuts(takes Takes) []Plan {
	cuts := []Plan{{Life: p.Life, Steps: p.Steps}}
	for event := 1; event < len(p.Life); event++ {
		// A suspension can go only with its reactivation.
		cuts = append(cuts, p.without(event), p.without(min(event+1, len(p.Life)-1)).without(event))
	}
	for i, step := range p.Steps {
		for j := range step {
			cuts = append(cuts, p.replacing(i, slices.Delete(slices.Clone(step), j, j+1)))
		}
		cuts = append(cuts, p.replacing(i, step[:1], step[1:]))
		for j := range i {
			swapped := Plan{Life: p.Life, Steps: slices.Clone(p.Steps), Restart: p.Restart}
			swapped.Steps[i], swapped.Steps[j] = p.Steps[j], p.Steps[i]
			cuts = append(cuts, swapped)
		}
	}
	return slices.DeleteFunc(cuts, func(cut Plan) bool { return !cut.valid(takes) || cut.Size() >= p.Size() })
}

// valid means a legal life, of which every event that the vendor takes is sent.
func (p Plan) valid(takes Takes) bool {
	sends := slices.Concat(p.Steps...)
	for event, t := range p.Life {
		if takes(t) != slices.Contains(sends, event) {
			return false
		}
	}
	return len(sends) > 0 && legal(p.Life)
}

// without takes an event out of the life, and out of every step.
func (p Plan) without(event int) Plan {
	if event >= len(p.Life) {
		return p
	}
	p.Life = slices.Delete(slices.Clone(p.Life), event, event+1)
	for i := len(p.Steps) - 1; i >= 0; i-- {
		var rest Step
		for _, other := range p.Steps[i] {
			if other > event {
				rest = append(rest, other-1)
			} else if other < event {
				rest = append(rest, other)
			}
		}
		p = p.replacing(i, rest)
	}
	return p
}

// replacing puts steps in the place of one. Empty ones are dropped.
func (p Plan) replacing(i int, steps ...Step) Plan {
	steps = slices.DeleteFunc(steps, func(s Step) bool { return len(s) == 0 })
	p.Steps = slices.Concat(p.Steps[:i], steps, p.Steps[i+1:])
	if i < p.Restart {
		p.Restart += len(steps) - 1
	}
	return p
}
