package judge

import (
	"fmt"
	"time"

	"github.com/xquare/conformance/internal/harness/history"
)

var _ = define(Rule{
	ID: "endpoint.retention", Level: Must, Source: Published,
	Obligation: "Processed ids are remembered for at least 3 days: across a restart, and however many other events came between.",
	Cost:       "A retry can come two days late. If its id was forgotten by then, the event is booked twice.",
	Fixes: []string{
		"Keep processed ids in the database, not in memory or in a cache of fixed size.",
		"Let them expire no sooner than 72 hours after the event arrived.",
	},
}, since(1, retention))

func retention(p *play) result {
	r := byCopies(p, "endpoint.retention", (*account).isLateCopy)
	for i, e := range p.h {
		if e.Mark == nil || e.Mark.Kind != history.Expires && e.Mark.Kind != history.NeverExpires {
			continue
		}
		if life := time.Duration(e.Mark.Seconds) * time.Second; e.Mark.Kind == history.Expires && life < kept {
			r.findings = append(r.findings, Finding{
				Sent:    "We delivered an event and asked when its id expires.",
				Got:     fmt.Sprintf("It expires %s after the event arrived; 72h are needed.", span(life)),
				Fix:     fixExpiry,
				Entries: []int{i},
			})
		}
		// An id that will be kept is worth something only if a copy is seen to be ignored.
		r.evidence = r.evidence || dedupe(p).evidence
		if !r.evidence {
			r.gap = dedupe(p).gap
		}
	}
	return r
}

// kept is how long an id must be remembered, less an allowance for two clocks that disagree.
const kept = 72*time.Hour - 2*time.Minute
