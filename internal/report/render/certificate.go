package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

// certificate is the first page, for a reader who decides and reads no code.
type certificate struct {
	Vendor   string
	Headline string
	Sides    []sideCard
	// Unverified and NotApplicable list what the levels do not vouch for.
	Unverified, NotApplicable []limit
	Trust                     trust
}

type sideCard struct {
	Side       catalog.Side
	Name       string
	Configured bool
	Level      report.Level
	Meaning    string
	Counts     string
	Scope      string
}

// limit is one reason for which some scenarios, or a rule, showed nothing.
type limit struct {
	Reason string
	Hook   string
	IDs    []string
}

type trust struct{ Headline, Text, Key string }

var sideNames = map[catalog.Side]string{catalog.Endpoint: "Webhook endpoint", catalog.Client: "API client"}

var meanings = map[catalog.Side]map[report.Level]string{
	catalog.Endpoint: {
		report.Full: "In every required scenario that applies, each event took effect exactly once: through duplicates, disorder, outages, restarts and late retries.",
		report.Core: "Each event took effect exactly once through duplicates and disorder. Some scenarios of outages, restarts or long delays could not be verified.",
	},
	catalog.Client: {
		report.Full: "In every required scenario that applies, each action redeemed at most once and was reported truthfully: through errors, lost answers and crashes.",
		report.Core: "Each action redeemed at most once through errors and lost answers. Some scenarios, such as a crash, could not be verified.",
	},
}

func certificateOf(r *report.Report) certificate {
	c := certificate{Vendor: cmp.Or(r.Vendor.Name, "Unnamed vendor"), Headline: headline(r), Trust: trustOf(r)}
	for _, side := range []catalog.Side{catalog.Endpoint, catalog.Client} {
		card := sideCard{Side: side, Name: sideNames[side], Configured: r.Configured(side), Level: r.Certification.Of(side)}
		card.Meaning = cmp.Or(meanings[side][card.Level], whyNone(r, side))
		if card.Configured {
			card.Counts, card.Scope = counts(r, side), scope(r, side)
		}
		c.Sides = append(c.Sides, card)
	}
	c.Unverified, c.NotApplicable = limits(r, rules.Unverified), limits(r, rules.NotApplicable)
	return c
}

func headline(r *report.Report) string {
	var certified, not []string
	for _, side := range r.Sides() {
		if level := r.Certification.Of(side); level.Meets(report.Core) {
			certified = append(certified, fmt.Sprintf("the %s at level %s", side, level))
		} else {
			not = append(not, string(side))
		}
	}
	switch {
	case len(certified) == 0:
		return "Not certified."
	case len(not) > 0:
		return fmt.Sprintf("Certified: %s. The %s is not certified.", certified[0], not[0])
	}
	return "Certified: " + strings.Join(certified, " and ") + "."
}

func whyNone(r *report.Report, side catalog.Side) string {
	failed := ruleIDs(r, side, catalog.Must, rules.Fail)
	switch {
	case !r.Configured(side):
		return "This run did not test it, and says nothing about it."
	case len(failed) > 0:
		return fmt.Sprintf("It broke %s (%s). In production that loses or doubles redemptions, or fails requests that XQUARE would accept.",
			plural(len(failed), "required rule"), some(failed, 3))
	case r.Interrupted:
		return "The run was interrupted, and only a whole run earns a level."
	case r.Filtered:
		return "Only a selection of the scenarios ran, and only a whole run earns a level."
	case len(r.Waivers) > 0:
		return "The vendor waived known failures, and a run with waivers earns no level."
	}
	return "No required rule of its own failed, but the run did not show enough to vouch for it."
}

func ruleIDs(r *report.Report, side catalog.Side, level catalog.Level, verdicts ...rules.Verdict) []string {
	var ids []string
	for _, rule := range r.Rules {
		if rule.Side() == side && rule.Level == level && slices.Contains(verdicts, rule.Verdict) {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func counts(r *report.Report, side catalog.Side) string {
	ran := 0
	for _, s := range r.Scenarios {
		if s.Side() == side && s.Verdict != rules.NotApplicable {
			ran++
		}
	}
	return fmt.Sprintf("%d of %d required rules passed, with %s, in %s",
		len(ruleIDs(r, side, catalog.Must, rules.Pass)), len(ruleIDs(r, side, catalog.Must, rules.Pass, rules.Fail, rules.Unverified)),
		plural(len(ruleIDs(r, side, catalog.Should, rules.Fail)), "warning"), plural(ran, "scenario"))
}

// scope says what the vendor declared that it has. The level holds for that alone.
func scope(r *report.Report, side catalog.Side) string {
	if side == catalog.Client {
		return "Redeems vouchers" + pick(r.Settings.Client.Sponsors, " and sponsors.", ". Sponsor redemptions do not apply.")
	}
	e := r.Settings.Endpoint
	return fmt.Sprintf("Takes %s; keeps %s.%s", cmp.Or(strings.Join(e.Events, ", "), "all events"),
		cmp.Or(strings.Join(e.Keeps, ", "), "nothing"), pick(e.Sponsors, "", " Sponsor redemptions do not apply."))
}

// limits groups the scenarios with that verdict by their reason, those that bear on a level first.
func limits(r *report.Report, verdict rules.Verdict) []limit {
	var all []limit
	add := func(id, reason, hook string) {
		i := slices.IndexFunc(all, func(l limit) bool { return l.Reason == reason && l.Hook == hook })
		if i < 0 {
			i, all = len(all), append(all, limit{Reason: reason, Hook: hook})
		}
		if !slices.Contains(all[i].IDs, id) {
			all[i].IDs = append(all[i].IDs, id)
		}
	}
	for _, s := range r.NotRun {
		if verdict == rules.Unverified && s.Why != report.NotConfigured {
			add(s.ID, pick(s.Why == report.Interrupted, "The run was interrupted first.", "Left out of the selection."), "")
		}
	}
	for _, level := range []catalog.Level{catalog.Must, catalog.Should} {
		for _, s := range r.Scenarios {
			for _, c := range s.Checks {
				if s.Level == level && !c.Watched && c.Verdict == verdict {
					add(s.ID, c.Reason, pick(verdict == rules.Unverified, c.Hook, ""))
				}
			}
		}
	}
	return all
}

func trustOf(r *report.Report) trust {
	const check = " Check report.json with xqconform verify; this page only shows it."
	switch signer := r.Signer(); {
	case signer != nil:
		return trust{"Signed",
			"If this key is onboarding's, the report is onboarding's word. Under any other key it is the vendor's own word, since histories can be invented." + check,
			report.Fingerprint(signer)}
	case r.Signature != nil:
		return trust{Headline: "Broken signature", Text: "The report was changed after it was signed. Do not rely on it."}
	}
	return trust{Headline: "Not signed",
		Text: "A report that the vendor ran is the vendor's own word, since histories can be invented. One signed by onboarding's key is onboarding's." + check}
}
