// Package timeline tells a history twice: as steps in words, with their raw exchanges, and as a
// drawing. It lays both out and leaves the markup to package render.
package timeline

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/xquare/conformance/internal/books"
	"github.com/xquare/conformance/internal/history"
)

// Step is one entry of a history, for a reader.
type Step struct {
	Index   int
	Time    string // since the first request
	Text    string
	Flagged bool // a finding points at it
	Raw     []Raw
}

// Raw is a request, an answer or a hook's output, as it was recorded.
type Raw struct{ Title, Text string }

// Steps words each entry. flagged are the indexes that findings point at.
func Steps(h history.History, flagged []int) []Step {
	n, zero := namesOf(h), origin(h)
	steps := make([]Step, len(h))
	for i, e := range h {
		steps[i] = Step{
			Index: i, Time: seconds(e.At - zero), Text: n.sentence(e), Flagged: slices.Contains(flagged, i), Raw: raws(e),
		}
	}
	return steps
}

// origin is the time of the first request, from which findings count too.
func origin(h history.History) history.Millis {
	if len(h) == 0 {
		return 0
	}
	return h[max(0, slices.IndexFunc(h, func(e history.Entry) bool { return e.Attempt != nil || e.Call != nil }))].At
}

func seconds(m history.Millis) string { return fmt.Sprintf("%.3f s", m.Duration().Seconds()) }

// ordinals numbers ids from 1 in the order of their first use, since the ids are too long to compare by eye.
type ordinals map[string]int

func (o ordinals) add(id string) {
	if id != "" && o[id] == 0 {
		o[id] = len(o) + 1
	}
}

// letter is A, B, … Z, then A2, B2, …
func (o ordinals) letter(id string) string {
	n := max(o[id]-1, 0)
	if n < 26 {
		return string(rune('A' + n))
	}
	return fmt.Sprintf("%c%d", 'A'+n%26, n/26+1)
}

type names struct {
	events, actions, subjects, keys ordinals
	raised                          map[string]history.Event
	keeps                           books.Keeps
}

func namesOf(h history.History) names {
	n := names{ordinals{}, ordinals{}, ordinals{}, ordinals{}, map[string]history.Event{}, h.Setup().Keeps}
	lives := map[string]int{} // events count within their subject, as in findings
	number := func(event, subject string) {
		if n.events[event] == 0 {
			lives[subject]++
			n.events[event] = lives[subject]
		}
	}
	for _, e := range h {
		n.subjects.add(e.Subject)
		switch {
		case e.Event != nil:
			number(e.Event.ID, e.Subject)
			n.raised[e.Event.ID] = *e.Event
		case e.Attempt != nil:
			number(e.Attempt.EventID, e.Subject)
		case e.Trigger != nil:
			n.actions.add(e.Trigger.ActionID)
		case e.Call != nil:
			n.actions.add(e.Call.ActionID)
			n.keys.add(e.Call.Key)
		}
	}
	return n
}

func (n names) sentence(e history.Entry) string {
	switch {
	case e.Setup != nil:
		return "The scenario begins."
	case e.Mark != nil:
		return e.Mark.Text
	case e.Gap != nil:
		return "The scenario stops. " + e.Gap.Reason
	case e.Hook != nil && e.Hook.Error != "":
		return fmt.Sprintf("The %s hook fails: %s", e.Hook.Name, e.Hook.Error)
	case e.Hook != nil:
		return fmt.Sprintf("The %s hook is called.", e.Hook.Name)
	case e.Event != nil:
		return n.event(e)
	case e.Attempt != nil:
		return n.attempt(e)
	case e.Observation != nil && e.Observation.Error != "":
		return fmt.Sprintf("The books for %s cannot be read: %s", e.Subject, e.Observation.Error)
	case e.Observation != nil:
		return fmt.Sprintf("The books for %s %s %s.", e.Subject, when(e.Observation.Settled, "settle at", "show"), n.keeps.Describe(e.Observation.Books))
	case e.Trigger != nil:
		return n.trigger(e)
	case e.Call != nil:
		return n.call(e)
	case e.Ledger != nil:
		return fmt.Sprintf("XQUARE's ledger for %s holds %s.", e.Subject, ledger(*e.Ledger))
	}
	return "An entry of a kind that this release does not know."
}

func (n names) event(e history.Entry) string {
	event := e.Event
	if event.Filler > 0 {
		return fmt.Sprintf("%d filler events for %s are sent and accepted.", event.Filler, e.Subject)
	}
	return fmt.Sprintf("XQUARE raises event %d of %s: %s%s.", n.events[event.ID], e.Subject, gist(*event), aside(
		when(event.Own, "from the vendor's own call", ""), when(event.Unsubscribed, "not subscribed, so never sent", "")))
}

func (n names) attempt(e history.Entry) string {
	a := e.Attempt
	sent := fmt.Sprintf("Event %d of %s is sent%s", n.events[a.EventID], e.Subject, aside(cmp.Or(a.Detail, string(a.Odd)),
		when(a.Burst > 0, "at one instant with others", ""), when(a.Trouble != "", "during the "+string(a.Trouble), ""),
		when(a.Last, "the last attempt", "")))
	switch {
	case a.Injected:
		return fmt.Sprintf("%s: the harness answers %d itself, and the vendor sees nothing.", sent, a.Status)
	case a.Status == 0:
		return fmt.Sprintf("%s: no answer%s.", sent, aside(a.Error))
	}
	return fmt.Sprintf("%s: %d after %d ms%s.", sent, a.Status, max(e.Until-e.At, 0), when(a.RetryAfter != "", ", with Retry-After "+a.RetryAfter, ""))
}

func (n names) trigger(e history.Entry) string {
	t := e.Trigger
	verb := map[string]string{history.Start: "begins", history.Poll: "is polled", history.Again: "is triggered again"}[t.Reason]
	return fmt.Sprintf("Action %d (redeem %d from %s) %s; the client reports %s%s.",
		n.actions[t.ActionID], t.Amount, e.Subject, cmp.Or(verb, t.Reason), cmp.Or(t.Outcome, "nothing"), aside(t.Error))
}

func (n names) call(e history.Entry) string {
	c := e.Call
	text := "The vendor calls " + cmp.Or(c.Operation, "the API")
	if c.Key != "" {
		text += fmt.Sprintf(" with key %s (%s)", n.keys.letter(c.Key), c.Key)
	}
	answer := when(c.Status != 0, strings.TrimSpace(fmt.Sprint(c.Status, " ", c.Code)), "no answer")
	return text + ": " + answer + aside(
		when(c.Redeemed, "this redeemed", ""), when(c.Replayed, "a replay", ""),
		when(c.RetryAfter > 0, fmt.Sprint("Retry-After ", c.RetryAfter), ""),
		when(c.Fault != "", "injected: "+c.Fault, when(c.Lost, "never arrived whole", ""))) + "."
}

// aside puts the remarks that are not empty in brackets.
func aside(remarks ...string) string {
	remarks = slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
	return when(len(remarks) > 0, " ("+strings.Join(remarks, "; ")+")", "")
}

func gist(e history.Event) string {
	if e.Amount != 0 {
		return fmt.Sprintf("%s, %d", e.Type, e.Amount)
	}
	return e.Type
}

func ledger(l history.Ledger) string {
	return fmt.Sprintf("%s, %d in all", english.Plural(l.Redemptions, "redemption", ""), l.Redeemed)
}

func raws(e history.Entry) []Raw {
	var all []Raw
	switch {
	case e.Attempt != nil:
		all = []Raw{{"Request", wire(e.Attempt.Request)}, {"Answer", wire(e.Attempt.Response)}}
	case e.Call != nil:
		all = []Raw{{"Request", wire(e.Call.Request)}, {"Answer", wire(e.Call.Response)}}
	case e.Hook != nil:
		all = []Raw{{"Input", e.Hook.Input}, {"Output", e.Hook.Output}}
	case e.Trigger != nil:
		all = []Raw{{"Output", e.Trigger.Output}}
	case e.Event != nil:
		facts, _ := json.MarshalIndent(e.Event, "", "  ")
		all = []Raw{{"Event", string(facts)}}
	}
	return slices.DeleteFunc(all, func(r Raw) bool { return strings.TrimSpace(r.Text) == "" })
}

func wire(m *history.Message) string {
	if m == nil {
		return ""
	}
	text := strings.Join(append([]string{m.Line}, m.Headers...), "\n")
	if m.Body != "" {
		text += "\n\n" + m.Body
	}
	if m.Omitted > 0 {
		text += fmt.Sprintf("\n… and %d more bytes", m.Omitted)
	}
	return text
}

func when(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
