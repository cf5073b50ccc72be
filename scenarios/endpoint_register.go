package scenarios

import (
	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/engine"
	"github.com/xquare/conformance/internal/stage/receiver"
	"github.com/xquare/conformance/internal/suite"
)

// endpointRules judge every history of genuine deliveries, whichever of them its scenario was
// written for. So wrong books are reported under the rule that explains them best.
var endpointRules = []string{
	"endpoint.accepts", "endpoint.not-gone", "endpoint.dedupe", "endpoint.distinct", "endpoint.order",
	"endpoint.retention", "endpoint.no-loss", "endpoint.retry-after",
}

// endpointStory is an endpoint scenario as it is written. Its name and rules lack the side's prefix.
type endpointStory struct {
	name  string
	title string
	rules []string
	// exposes are further rules whose breaches it is the best at showing. Selecting one selects it.
	exposes []string
	needs   []engine.EventType
	phase   receiver.Phase
	drive   func(*receiver.Lane)
}

var phaseLabels = map[receiver.Phase]string{
	receiver.Filler: catalog.Filler, receiver.Outage: catalog.Outage, receiver.Restart: catalog.Restart, receiver.Clock: catalog.Expiry,
}

func endpoint(s endpointStory) bool {
	return suite.Endpoint(s.scenario(phaseLabels[s.phase]), receiver.Script{Phase: s.phase, Drive: s.drive})
}

func (s endpointStory) scenario(label string) catalog.Scenario {
	scenario := catalog.Scenario{ID: "endpoint/" + s.name, Title: s.title, Suite: 1}
	for _, rule := range s.rules {
		scenario.Rules = append(scenario.Rules, "endpoint."+rule)
	}
	// What a should scenario sends is our own idea, so no must rule may judge it.
	if scenario.Level() == catalog.Must {
		scenario.Watches = endpointRules
	}
	if label != "" {
		scenario.Labels = append(scenario.Labels, label)
	}
	for _, rule := range s.exposes {
		scenario.Labels = append(scenario.Labels, "endpoint."+rule)
	}
	for _, need := range s.needs {
		scenario.Needs = append(scenario.Needs, string(need))
		if need == engine.SponsorRedeemed {
			scenario.Labels = append(scenario.Labels, "sponsor")
		}
	}
	return scenario
}

// life raises a voucher's whole life, and returns the deliveries that the vendor takes.
func life(v *receiver.Subject) []*receiver.Delivery {
	return receiver.Present(v.Issued, v.Redeem(), v.Suspend(), v.Reactivate(), v.Redeem(), v.Void())
}

// changes raises up to n events that show in the vendor's books.
func changes(v *receiver.Subject, n int) []*receiver.Delivery {
	deliveries := make([]*receiver.Delivery, n)
	for i := range deliveries {
		deliveries[i] = v.Change()
	}
	return receiver.Present(deliveries...)
}

// known delivers voucher.issued and waits for it, so that the vendor knows the voucher.
func known(l *receiver.Lane, v *receiver.Subject) *receiver.Subject {
	l.Deliver(v.Issued)
	l.Await(v)
	return v
}

// needTwo ends a scenario about several events of one voucher if the vendor never gets more than one.
func needTwo(l *receiver.Lane, deliveries []*receiver.Delivery) []*receiver.Delivery {
	if len(deliveries) < 2 {
		l.Skip("The endpoint never gets two such events of one voucher.")
	}
	return deliveries
}
