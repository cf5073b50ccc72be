package profile

import (
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/xquare/conformance/internal/xquare/engine"
)

// needs has a line for each scenario: its id, then the actions and events that it needs. xqmock
// cannot ask package scenarios, which would bring Ginkgo in. A test holds the file current.
//
//go:embed needs.txt
var needs string

// Lack is something that a profile does not have, and the scenarios that cannot be played without it.
type Lack struct {
	What      string
	Scenarios []string
}

// Impossible lists each scenario that the profile rules out, under the first thing that it lacks.
func (p *Profile) Impossible() (lacks []Lack) {
	for line := range strings.Lines(needs) {
		words := strings.Fields(line)
		what := p.lacks(words[0], words[1:])
		if what == "" {
			continue
		}
		i := slices.IndexFunc(lacks, func(l Lack) bool { return l.What == what })
		if i < 0 {
			i, lacks = len(lacks), append(lacks, Lack{What: what})
		}
		lacks[i].Scenarios = append(lacks[i].Scenarios, words[0])
	}
	return lacks
}

func (p *Profile) lacks(scenario string, needs []string) string {
	ofVouchers := func(t engine.EventType) bool { return t != engine.SponsorRedeemed && p.Raises(t) }
	switch {
	case strings.HasPrefix(scenario, "endpoint/") && !slices.ContainsFunc(EventTypes, ofVouchers):
		return "any voucher event"
	case scenario == "endpoint/signature" && !p.Signed():
		return "a signature"
	case scenario == "endpoint/sub-second" && p.EventTimeStep() != time.Millisecond:
		return "milliseconds in its events"
	}
	for _, need := range needs {
		if isEvent := slices.Contains(EventTypes, engine.EventType(need)); isEvent && !p.Raises(engine.EventType(need)) {
			return "the event " + need
		} else if !isEvent && !p.Can(engine.Action(need)) {
			return "the action " + need
		}
	}
	return ""
}
