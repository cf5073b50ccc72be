package catalog

import (
	"slices"
	"strings"
)

// Scenario describes one story that the harness plays. Its ID is permanent.
type Scenario struct {
	ID    string // "endpoint/duplicate-concurrent"
	Title string // the story in one sentence
	Suite int
	// Rules are those that it sets out to test. It passes only with evidence for each.
	Rules []string
	// Watches are further rules that judge its history. A breach counts; a lack of evidence does not.
	Watches []string
	Labels  []string
	// Needs are the event types and actions, by their built-in names, without which it cannot be played.
	Needs []string
}

// Labels of the scenarios that level core may leave unverified.
const (
	Outage  = "outage"
	Expiry  = "expiry"
	Filler  = "filler"
	Restart = "restart"
)

// Generative is the label of the scenarios whose story is drawn from the seed.
const Generative = "generative"

// Side is the side that the scenario drives.
func (s Scenario) Side() Side {
	side, _, _ := strings.Cut(s.ID, "/")
	return Side(side)
}

// Level is Must if any of the scenario's own rules is.
func (s Scenario) Level() Level {
	for _, id := range s.Rules {
		if r, _ := FindRule(id); r.Level == Must {
			return Must
		}
	}
	return Should
}

// Core reports whether level core needs the scenario to pass.
func (s Scenario) Core() bool {
	return s.Level() == Must && !slices.ContainsFunc(s.Labels, func(label string) bool {
		return label == Outage || label == Expiry || label == Filler || label == Restart
	})
}

// Judged lists the scenario's own rules, then those that it watches.
func (s Scenario) Judged() []string {
	ids := slices.Clone(s.Rules)
	for _, id := range s.Watches {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}
