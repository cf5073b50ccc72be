// Package suite knows every scenario, and plays a choice of them against a vendor.
// The scenarios themselves are in package scenarios, and register here.
package suite

import (
	"cmp"
	"slices"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/stage/caller"
	"github.com/xquare/conformance/internal/stage/receiver"
)

var (
	scenarios       []catalog.Scenario
	endpointScripts = map[string]receiver.Script{}
	clientScripts   = map[string]caller.Script{}
)

// Endpoint registers a scenario of the endpoint side.
func Endpoint(s catalog.Scenario, script receiver.Script) bool {
	scenarios, endpointScripts[s.ID] = append(scenarios, s), script
	return true
}

// Client registers a scenario of the client side.
func Client(s catalog.Scenario, script caller.Script) bool {
	scenarios, clientScripts[s.ID] = append(scenarios, s), script
	return true
}

// Scenarios lists the suite: the endpoint's scenarios and then the client's, each in the order of their ids.
func Scenarios() []catalog.Scenario {
	return slices.SortedFunc(slices.Values(scenarios), func(a, b catalog.Scenario) int {
		return cmp.Or(cmp.Compare(b.Side(), a.Side()), cmp.Compare(a.ID, b.ID))
	})
}
