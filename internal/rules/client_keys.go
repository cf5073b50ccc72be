package rules

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/xquare/conformance/internal/history"
)

var (
	_ = defineClient("client.key-sent", keySent)
	_ = defineClient("client.key-per-action", keyPerAction)
	_ = defineClient("client.key-stable", eachAction(keyStable))
	_ = defineClient("client.body-stable", eachAction(bodyStable))
	_ = defineClient("client.same-bytes", eachAction(sameBytes))
)

// keySent covers every POST of the lane, also one that only accompanies a redemption, such as a scan.
func keySent(p *playing, s *showing) {
	for _, a := range p.actions {
		for _, c := range p.calls {
			beside := c.Call.ActionID == "" && c.Subject == a.subject && c.Call.Method == http.MethodPost
			if c.Call.ActionID != a.id && !beside {
				continue
			}
			s.evidence = true
			if c.Call.Key == "" {
				got := fmt.Sprintf("It sent %s with no Idempotency-Key; every POST needs one.", a.nameOf(c))
				s.breaches = append(s.breaches, a.finding(got, keyColumn, c))
				break
			}
		}
	}
}

func keyPerAction(p *playing, s *showing) {
	keyed := 0
	for _, a := range p.actions {
		if slices.ContainsFunc(a.attempts, func(c placed) bool { return c.Call.Key != "" }) {
			keyed++
		}
		i := slices.IndexFunc(a.attempts, func(c placed) bool { return c.Call.KeyOf != "" })
		if i < 0 {
			continue
		}
		shared := a.attempts[i]
		culprits := []placed{shared}
		if owner := p.action(shared.Call.KeyOf); owner != nil {
			if first := slices.IndexFunc(owner.attempts, func(c placed) bool { return c.Call.Key == shared.Call.Key }); first >= 0 {
				culprits = append(culprits, owner.attempts[first])
			}
		}
		got := fmt.Sprintf("It sent %s under the key of another action, %s; each action needs its own.", a.nameOf(shared), shared.Call.KeyOf)
		s.breaches = append(s.breaches, a.finding(got, keyColumn, culprits...))
	}
	s.evidence = keyed > 1
}

// requests splits an action's attempts wherever a new key was in order.
func (a *action) requests() [][]placed {
	var all [][]placed
	for _, c := range a.attempts {
		// An attempt that the client had given up on may arrive after its successor.
		i := slices.IndexFunc(all, func(request []placed) bool { return request[0].Call.Key == c.Call.Key })
		if i < 0 {
			if len(all) == 0 || a.mayRenew(all[len(all)-1], c) {
				all = append(all, nil)
			}
			i = len(all) - 1
		}
		all[i] = append(all[i], c)
	}
	return all
}

// mayRenew reports whether next may leave the key of the earlier attempts behind.
func (a *action) mayRenew(earlier []placed, next placed) bool {
	if next.Call.Key == "" || slices.ContainsFunc(earlier, func(c placed) bool { return c.Call.Key == next.Call.Key || c.Call.Redeemed }) {
		return false
	}
	return slices.ContainsFunc(earlier, func(c placed) bool {
		// The unchanged request is client.no-retry's to judge, and another amount is another request.
		return closesKey(c.Call) && (keyReused(c.Call) || a.retriggered(c, next) ||
			c.Call.Content == next.Call.Content || c.Call.Amount != next.Call.Amount)
	})
}

func keyStable(a *action, s *showing) {
	for _, attempts := range a.requests() {
		// A missing key is client.key-sent's to judge.
		attempts = slices.DeleteFunc(attempts, func(c placed) bool { return c.Call.Key == "" })
		if len(attempts) == 0 {
			continue
		}
		first := attempts[0]
		i := slices.IndexFunc(attempts, func(c placed) bool { return c.Call.Key != first.Call.Key })
		if i < 0 {
			s.evidence = s.evidence || a.repeated()
			continue
		}
		got := fmt.Sprintf("It sent %s under a new key; the action had to keep that of %s.", a.nameOf(attempts[i]), a.nameOf(first))
		redeemed := slices.DeleteFunc(slices.Clone(a.attempts), func(c placed) bool { return !c.Call.Redeemed })
		if len(redeemed) > 1 {
			got += fmt.Sprintf(" One action was redeemed and charged %d times.", len(redeemed))
		}
		f := a.finding(got, keyColumn, first, attempts[i])
		if !a.retriggered(first, attempts[i]) {
			f.Fix = "Make the key once, outside the retry loop, from the action's own id, and send it with every attempt whatever the last answer was."
		}
		s.breaches = append(s.breaches, f)
		return
	}
}

// firstChange finds an attempt that differs from the first of its request.
func (a *action) firstChange(differ func(first, later *history.Call) bool) (first, later placed, found bool) {
	for _, attempts := range a.requests() {
		for _, c := range attempts[1:] {
			if differ(attempts[0].Call, c.Call) {
				return attempts[0], c, true
			}
		}
	}
	return first, later, false
}

func bodyStable(a *action, s *showing) {
	first, later, changed := a.firstChange(func(x, y *history.Call) bool { return x.Content != y.Content })
	if !changed {
		s.evidence = s.evidence || a.repeated()
		return
	}
	what := "with other content than"
	if first.Call.Target != later.Call.Target {
		what = "to another URL than"
	}
	got := fmt.Sprintf("It sent %s %s %s; they had to be the same.", a.nameOf(later), what, a.nameOf(first))
	f := a.finding(got, bodyColumn, first, later)
	if later.Call.Body == "" && first.Call.Body != "" {
		f.Fix = "Give each attempt a fresh reader over the same bytes: a stream is empty the second time."
	}
	if first.Call.Content == "" || later.Call.Content == "" {
		// A starved client may run out of time between its headers and its body.
		s.suspicions = append(s.suspicions, f)
		return
	}
	s.breaches = append(s.breaches, f)
}

func sameBytes(a *action, s *showing) {
	first, later, changed := a.firstChange(func(x, y *history.Call) bool { return x.Content == y.Content && x.Bytes != y.Bytes })
	if !changed {
		s.evidence = s.evidence || a.repeated()
		return
	}
	got := fmt.Sprintf("It sent %s with the content of %s, but in other bytes.", a.nameOf(later), a.nameOf(first))
	s.breaches = append(s.breaches, a.finding(got, bodyColumn, first, later))
}
