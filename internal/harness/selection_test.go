package harness

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/xquare/conformance/internal/harness/judge"
)

var sample = []judge.Scenario{
	{ID: "endpoint/duplicate", Rules: []string{"endpoint.dedupe"}, Watches: []string{"endpoint.fast"}},
	{ID: "endpoint/duplicate-late", Rules: []string{"endpoint.retention"}, Labels: []string{"expiry", "endpoint.dedupe"}},
	{ID: "endpoint/slow", Rules: []string{"endpoint.fast"}},
	{ID: "client/reset", Rules: []string{"client.retries"}},
}

func one(value string) []string { return []string{value} }

func TestSelection(t *testing.T) {
	for _, c := range []struct {
		Selection
		want string
	}{
		{Selection{}, "endpoint/duplicate endpoint/duplicate-late endpoint/slow client/reset"},
		{Selection{Sides: one("client")}, "client/reset"},
		{Selection{Rules: one("endpoint.dedupe")}, "endpoint/duplicate endpoint/duplicate-late"},
		{Selection{Rules: []string{"endpoint.fast", "client.retries"}}, "endpoint/slow client/reset"},
		{Selection{Scenarios: one("endpoint/duplicate")}, "endpoint/duplicate"},
		{Selection{Scenarios: one("duplicate")}, "endpoint/duplicate endpoint/duplicate-late"},
		{Selection{Scenarios: one("endpoint/*late")}, "endpoint/duplicate-late"},
		{Selection{Labels: one("must && !expiry")}, "endpoint/duplicate client/reset"},
		{Selection{Labels: one("must"), Sides: one("client")}, "client/reset"},
	} {
		selected, err := c.Of(sample)
		NewWithT(t).Expect(strings.Join(ScenarioIDs(selected), " "), err).To(Equal(c.want), "%+v", c.Selection)
	}
}

func TestAFilterThatNamesNothingIsAnError(t *testing.T) {
	for want, selection := range map[string]Selection{
		`did you mean "client"?`:          {Sides: one("clients")},
		`did you mean "endpoint.dedupe"?`: {Rules: one("dedupe")},
		`did you mean "client/reset"?`:    {Scenarios: []string{"slow", "client/rest"}},
		`did you mean "expiry"?`:          {Labels: one("!expiyr")},
		`is no label filter`:              {Labels: one("must &&")},
		`nothing is selected`:             {Sides: one("client"), Labels: one("expiry")},
	} {
		NewWithT(t).Expect(selection.Of(sample)).Error().To(MatchError(ContainSubstring(want)))
	}
}
