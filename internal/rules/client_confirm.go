package rules

import (
	"slices"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/history"
)

// showing is what one playing shows about a client rule.
type showing struct {
	// breaches are plain on the wire or in the ledger.
	breaches []Finding
	// suspicions assume that the client read an answer, or had the time for another attempt.
	// A starved client may have had neither, so they count only if they recur when it runs alone.
	suspicions []Finding
	evidence   bool
	lack       string // why there is no evidence, if the judge can tell
}

var clientJudges = map[string]func(*playing, *showing){}

// defineClient registers the judge of a client rule. It sees one playing at a time.
func defineClient(id string, judge func(*playing, *showing)) bool {
	clientJudges[id] = judge
	return define(id, func(h history.History) reading {
		r, _ := confirm(judge, playingsOf(h))
		return r
	})
}

// eachAction makes the judge of a playing from the judge of an action.
func eachAction(judge func(*action, *showing)) func(*playing, *showing) {
	return func(p *playing, s *showing) {
		for _, a := range p.actions {
			judge(a, s)
		}
	}
}

// confirm weighs the playings together. Evidence comes from the last, which had the fairest conditions.
func confirm(judge func(*playing, *showing), playings []*playing) (r reading, doubtful bool) {
	var last showing
	var suspected int
	var alone []Finding
	for _, p := range playings {
		last = showing{}
		judge(p, &last)
		if len(r.findings) == 0 {
			r.findings = last.breaches
		}
		if len(last.suspicions) > 0 {
			suspected++
			if p.alone {
				alone = last.suspicions
			}
		}
	}
	if suspected > 1 {
		r.findings = slices.Concat(r.findings, alone)
	}
	doubtful = len(r.findings) == 0 && len(last.suspicions) > 0
	r.gap.Reason = last.lack
	if doubtful {
		r.gap.Reason = "Seen once, and not confirmed with the scenario run alone: " + last.suspicions[0].Got
	}
	r.evidence = last.evidence && !doubtful
	return r, doubtful
}

// Doubt is a finding that counts only once it recurs with its scenario run alone.
type Doubt struct {
	Rule   string
	Reason string
}

// Doubts lists what the last playing of a client scenario leaves to be confirmed.
func Doubts(s catalog.Scenario, h history.History) []Doubt {
	var doubts []Doubt
	playings := playingsOf(h)
	for _, id := range s.Judged() {
		if judge, ok := clientJudges[id]; ok {
			if r, doubtful := confirm(judge, playings); doubtful {
				doubts = append(doubts, Doubt{Rule: id, Reason: r.gap.Reason})
			}
		}
	}
	return doubts
}
