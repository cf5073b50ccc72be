package judge

import (
	"slices"

	"github.com/xquare/conformance/internal/harness/history"
)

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
	if next.Call.Key == "" || slices.ContainsFunc(earlier, func(c placed) bool { return c.Call.Key == next.Call.Key || c.Call.Committed }) {
		return false
	}
	return slices.ContainsFunc(earlier, func(c placed) bool {
		// The unchanged request is client.no-retry's to judge, and another amount is another request.
		return closesKey(c.Call) && (keyReused(c.Call) || a.retriggered(c, next) ||
			c.Call.Content == next.Call.Content || c.Call.Amount != next.Call.Amount)
	})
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
