// Package zoo holds the vendors that test the harness: one for each fault that it must catch and
// each correct design that it must leave alone. They are written from the contract alone and share
// no code with the harness, so that one mistake cannot pass on both sides.
//
// A member starts from a correct receiver or client and changes what its story says. It runs as a
// process of its own, with its state in a file, so that a kill is a real kill.
package zoo

import "slices"

// Member is one vendor, and the verdict that the harness owes it.
type Member struct {
	Name  string
	Story string

	// Breaks is the rule that must fail.
	Breaks string
	// Earns is the level that each of its sides must get, with no rule failing but Breaks.
	Earns string
	// Spoils is a rule that must not pass, though the member leaves no way to prove a breach.
	Spoils string

	endpoint func(*receiver)
	client   func(*client)
	settings settings
}

// The levels that members earn.
const (
	Full = "full"
	Core = "core"
)

// Family is a group of members with one kind of fault, or of design.
type Family struct {
	Title   string
	Members []Member
}

// Families returns the whole zoo.
func Families() []Family {
	return []Family{
		{"Endpoints that repeat an effect", dedupeFaults()},
		{"Endpoints that confuse different events", distinctFaults()},
		{"Endpoints that refuse a valid delivery", acceptsFaults()},
		{"Endpoints that answer 410", goneFaults()},
		{"Endpoints that depend on the order of arrival", orderFaults()},
		{"Endpoints that forget too soon", retentionFaults()},
		{"Endpoints that lose an event", lossFaults()},
		{"Endpoints that earn a warning", endpointWarnings()},
		{"Correct endpoints: ways to process", correctProcessing()},
		{"Correct endpoints: ways to push back", correctBackpressure()},
		{"Correct endpoints: ways to be set up", correctSetups()},
		{"Clients with the wrong key or body", requestFaults()},
		{"Clients that retry too little, too soon or too much", retryFaults()},
		{"Clients that report the wrong outcome", outcomeFaults()},
		{"Clients that earn a warning", clientWarnings()},
		{"Correct clients", correctClients()},
		{"Hooks that lie", liars()},
		{"Vendors that hang, flood or die", unruly()},
	}
}

// Members returns the members of every family.
func Members() (all []Member) {
	for _, f := range Families() {
		all = append(all, f.Members...)
	}
	return all
}

// Find looks a member up by its name.
func Find(name string) (Member, bool) {
	all := Members()
	if i := slices.IndexFunc(all, func(m Member) bool { return m.Name == name }); i >= 0 {
		return all[i], true
	}
	return Member{}, false
}

// Sides names the sides that the member has: endpoint, client or both.
func (m Member) Sides() (sides []string) {
	if m.endpoint != nil {
		sides = append(sides, "endpoint")
	}
	if m.client != nil {
		sides = append(sides, "client")
	}
	return sides
}

// Verdict says in a few words what the harness should make of the member.
func (m Member) Verdict() string {
	switch {
	case m.Spoils != "":
		return "does not pass " + m.Spoils
	case m.Earns == "":
		return "fails " + m.Breaks
	case m.Breaks != "":
		return "earns " + m.Earns + ", with a warning for " + m.Breaks
	}
	return "earns " + m.Earns
}
