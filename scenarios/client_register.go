package scenarios

import (
	"strings"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/stage/caller"
	"github.com/xquare/conformance/internal/suite"
)

// clientRules judge every client history, whichever of them its scenario was written for.
var clientRules = []string{
	"client.key-sent", "client.key-per-action", "client.key-stable", "client.body-stable", "client.retries",
	"client.in-progress", "client.retry-after", "client.no-retry", "client.outcome",
	"client.same-bytes", "client.backoff", "client.no-hammering", "client.tolerant",
}

// clientStory is a client scenario as it is written. Its name and rules lack the side's prefix.
type clientStory struct {
	name  string
	title string
	rules []string
	label string
	phase caller.Phase
	drive func(*caller.Lane)
}

// client registers a story twice: with vouchers, and with sponsors.
func client(s clientStory) bool { return s.register(false) && s.register(true) }

func (s clientStory) register(sponsor bool) bool {
	script := caller.Script{Phase: s.phase, Sponsor: sponsor, Drive: s.drive}
	scenario := catalog.Scenario{ID: "client/" + s.name, Title: s.title, Suite: 1, Watches: clientRules, Needs: []string{string(script.Redemption())}}
	for _, rule := range s.rules {
		scenario.Rules = append(scenario.Rules, "client."+rule)
	}
	if s.label != "" {
		scenario.Labels = append(scenario.Labels, s.label)
	}
	if s.phase == caller.Crashes {
		scenario.Labels = append(scenario.Labels, catalog.Restart)
	}
	if sponsor {
		// "in-progress" names the family that applies to every client.
		scenario.ID = "client/sponsor-" + strings.ReplaceAll(s.name, "in-progress", "running")
		scenario.Title = "With a sponsor: " + strings.ToLower(s.title[:1]) + s.title[1:]
		scenario.Labels = append(scenario.Labels, "sponsor")
	}
	suite.Client(scenario, script)
	return true
}

// meets is the story of one action whose attempts meet the faults, one each.
func meets(faults ...caller.Fault) func(*caller.Lane) {
	return func(l *caller.Lane) { l.Redeem(faults...) }
}
