// Package rules judges histories. A rule is a pure function from a history to findings: it needs
// no profile, no secret and no engine, so a report can be judged again offline.
package rules

import (
	"slices"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/history"
)

// Verdict is what a history shows about a rule or a scenario.
type Verdict string

// The four verdicts.
const (
	Pass          Verdict = "pass"
	Fail          Verdict = "fail"
	Unverified    Verdict = "unverified"
	NotApplicable Verdict = "not_applicable"
)

// Finding is one breach of a rule.
type Finding struct {
	Rule  string        `json:"rule"`
	Level catalog.Level `json:"level"`
	Sent  string        `json:"sent"` // what the harness did
	Got   string        `json:"got"`  // what the vendor did, beside what was wanted
	Cost  string        `json:"cost"` // in production
	Fix   string        `json:"fix"`
	// Table shows the exchanges concerned side by side.
	Table *Table `json:"table,omitempty"`
	// Entries are indexes into the history.
	Entries []int `json:"entries,omitempty"`
}

// Table is a small grid of text.
type Table struct {
	Columns []string `json:"columns"`
	Rows    [][]Cell `json:"rows"`
}

// Cell is one value of a Table. Marked ones are where the breach shows.
type Cell struct {
	Text   string `json:"text"`
	Marked bool   `json:"marked,omitempty"`
}

// Check is the verdict on one rule in one scenario.
type Check struct {
	Rule    string  `json:"rule"`
	Verdict Verdict `json:"verdict"`
	// Watched marks a rule that the scenario does not set out to test.
	Watched bool   `json:"watched,omitempty"`
	Reason  string `json:"reason,omitempty"` // why it is unverified or does not apply
	Hook    string `json:"hook,omitempty"`   // the hook or setting that would settle it
}

// Judgement is all that a history shows.
type Judgement struct {
	Verdict  Verdict   `json:"verdict"`
	Checks   []Check   `json:"checks"`
	Findings []Finding `json:"findings"`
}

// reading is what one rule makes of a history. With neither findings nor evidence, gap may say why.
type reading struct {
	findings []Finding
	evidence bool // the rule was put to the test, and held
	gap      history.Gap
}

var judges = map[string]func(history.History) reading{}

// define registers the judge of a rule, as in: var _ = define("endpoint.fast", fast).
func define(id string, judge func(history.History) reading) bool {
	judges[id] = judge
	return true
}

// maxFindings bounds the findings of one rule in one scenario: more would repeat the lesson.
const maxFindings = 3

// Judge applies each of a scenario's rules to its history.
func Judge(s catalog.Scenario, h history.History) Judgement {
	j := Judgement{Findings: []Finding{}}
	for _, id := range s.Judged() {
		var r reading
		if judge, ok := judges[id]; ok {
			r = judge(h)
		}
		j.Checks = append(j.Checks, check(id, r, h, !slices.Contains(s.Rules, id)))
		for _, f := range r.findings[:min(len(r.findings), maxFindings)] {
			j.Findings = append(j.Findings, worded(id, f))
		}
	}
	j.Verdict = overall(j)
	return j
}

// check lets a breach stand whatever else happened, and a pass only in a whole history.
func check(id string, r reading, h history.History, watched bool) Check {
	c := Check{Rule: id, Watched: watched}
	gap, cut := gapOf(h)
	switch {
	case len(r.findings) > 0:
		c.Verdict = Fail
	case r.evidence && !cut:
		c.Verdict = Pass
	case watched:
		c.Verdict, c.Reason = NotApplicable, "Nothing in this history puts it to the test."
	default:
		if !cut {
			gap = r.gap
		}
		if gap.Reason == "" {
			gap.Reason = "The history holds no evidence either way."
		}
		c.Verdict, c.Reason, c.Hook = Unverified, gap.Reason, gap.Hook
		if gap.NotApplicable {
			c.Verdict = NotApplicable
		}
	}
	return c
}

func gapOf(h history.History) (history.Gap, bool) {
	if gap := h.Gap(); gap != nil {
		return *gap, true
	}
	return history.Gap{Reason: "The scenario did not run to its end."}, !h.Marked(history.Finished)
}

// overall is the worst of the scenario's own checks. Of the watched ones, only a failed must counts.
func overall(j Judgement) Verdict {
	if slices.ContainsFunc(j.Findings, func(f Finding) bool { return f.Level == catalog.Must }) {
		return Fail
	}
	for _, v := range []Verdict{Fail, Unverified, Pass} {
		if slices.ContainsFunc(j.Checks, func(c Check) bool { return !c.Watched && c.Verdict == v }) {
			return v
		}
	}
	return NotApplicable
}

// worded fills in what a judge left to the catalog.
func worded(id string, f Finding) Finding {
	rule, _ := catalog.FindRule(id)
	f.Rule, f.Level = id, rule.Level
	if f.Cost == "" {
		f.Cost = rule.Cost
	}
	if f.Fix == "" && len(rule.Fixes) > 0 {
		f.Fix = rule.Fixes[0]
	}
	return f
}
