// Package catalog describes the rules and scenarios of the suite: what each demands, on whose
// authority, and how a vendor usually meets it. Reports, docs and the console all word them from here.
package catalog

import (
	"slices"
	"strings"
)

// Suite is the version of the set of scenarios and rules. Each records the version that brought it.
const Suite = 1

// Side is the part of a vendor that is judged.
type Side string

// The two sides.
const (
	Endpoint Side = "endpoint"
	Client   Side = "client"
)

// Level says what a breach costs.
type Level string

// A failed must costs the certificate. A failed should is a warning.
const (
	Must   Level = "must"
	Should Level = "should"
)

// Source says on whose authority a rule stands.
type Source string

// The three sources.
const (
	Published Source = "xquare"  // XQUARE's published contract
	Derived   Source = "derived" // follows from it
	Ours      Source = "ours"    // good practice, in our judgement
)

// Rule is one obligation of a vendor. Its ID is permanent.
type Rule struct {
	ID         string
	Level      Level
	Source     Source
	Suite      int
	Obligation string
	Cost       string   // what a breach costs in production
	Fixes      []string // the usual ones, the commonest first
}

// Side is the side that owes the rule.
func (r Rule) Side() Side {
	side, _, _ := strings.Cut(r.ID, ".")
	return Side(side)
}

// Rules returns every rule, the endpoint's first.
func Rules() []Rule { return slices.Concat(endpointRules, clientRules) }

// FindRule looks a rule up by its ID.
func FindRule(id string) (Rule, bool) {
	for _, r := range Rules() {
		if r.ID == id {
			return r, true
		}
	}
	return Rule{}, false
}
