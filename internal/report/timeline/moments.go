package timeline

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/xquare/conformance/internal/history"
)

// Tone is how a box is drawn. Each has an outline of its own, so that none depends on colour.
type Tone string

// The tones.
const (
	accepted Tone = "accepted" // a 2xx, or a success
	trouble  Tone = "trouble"  // any other answer, or none
	neutral  Tone = "neutral"  // something begun or seen
	settled  Tone = "settled"  // the books or ledger that verdicts rest on
)

// moment is one box or note of the drawing: an entry, or a run of like entries.
type moment struct {
	index     int
	at, until history.Millis
	row       Row // zero for a note
	text      string
	detail    string
	tone      Tone
	flagged   bool
	count     int
	overlap   bool // the entries of the run were in flight together
}

// Sections keep what is sent above what it led to.
const (
	sending = iota + 1
	effects
)

// maxRows is the most events or actions, and the most subjects, that get a row each.
const maxRows = 12

// moments lists a history in the order of time, with like neighbours folded.
func moments(h history.History, flagged []int) []moment {
	n := namesOf(h)
	var all []moment
	for i, e := range h {
		for _, m := range n.moments(e) {
			m.index, m.flagged, m.count = i, slices.Contains(flagged, i), 1
			all = append(all, m)
		}
	}
	slices.SortStableFunc(all, func(a, b moment) int { return cmp.Compare(a.at, b.at) })

	var folded []moment
	for _, m := range all {
		if len(folded) == 0 || !folded[len(folded)-1].absorb(m) {
			folded = append(folded, m)
		}
	}
	return folded
}

// absorb takes in the next moment if it looks the same, and follows too closely for the wait to matter.
func (m *moment) absorb(next moment) bool {
	const closely = 200
	if m.row != next.row || m.text != next.text || m.detail != next.detail || m.tone != next.tone ||
		next.at-max(m.at, m.until) > closely {
		return false
	}
	m.overlap = m.overlap || next.at < m.until
	m.flagged = m.flagged || next.flagged
	m.until = max(m.until, next.until, next.at)
	m.count++
	return true
}

func (n names) moments(e history.Entry) []moment {
	m := moment{at: e.At, until: e.Until, tone: neutral}
	switch {
	case e.Mark != nil && e.Mark.Kind != history.Finished:
		m.text = e.Mark.Text
	case e.Gap != nil:
		m.text = e.Gap.Reason
	case e.Attempt != nil:
		a := e.Attempt
		m.row, m.detail = n.eventRow(a.EventID, e.Subject)
		m.text, m.tone = answer(a.Status)
		if a.Injected {
			m.detail = "injected"
		} else if a.Odd != "" {
			m.detail = string(a.Odd)
		}
	case e.Call != nil:
		c := e.Call
		m.row = n.actionRow(c.ActionID, "calls to the API")
		m.text, m.tone = answer(c.Status)
		if c.Replayed {
			m.text += " replay"
		}
		if c.Lost && c.Status != 0 {
			m.text, m.tone = m.text+when(c.Cut, " cut", " lost"), trouble
		}
		if c.Key != "" {
			m.detail = "key " + n.keys.letter(c.Key) + when(c.Redeemed, ", redeemed", "")
		} else {
			m.detail = when(c.Method == http.MethodPost, "no key", c.Method)
		}
	case e.Trigger != nil:
		t := e.Trigger
		m.row, m.text = n.actionRow(t.ActionID, "trigger and outcome"), t.Reason
		end := moment{at: max(e.At, e.Until), row: m.row, text: cmp.Or(t.Outcome, "no outcome"), tone: trouble}
		if t.Outcome == history.Succeeded {
			end.tone = accepted
		}
		if t.Reason == history.Poll {
			return []moment{end}
		}
		return []moment{m, end}
	case e.Observation != nil:
		o := e.Observation
		m.row, m.text, m.until = n.subjectRow("Vendor's books", e.Subject), n.keeps.Describe(o.Books), 0
		if o.Error != "" {
			m.text, m.tone = "unreadable", trouble
		} else if o.Settled {
			m.tone = settled
		}
	case e.Ledger != nil:
		m.row, m.text, m.tone = n.subjectRow("XQUARE's ledger", e.Subject), ledger(*e.Ledger), settled
	default:
		return nil
	}
	return []moment{m}
}

func answer(status int) (string, Tone) {
	switch {
	case status == 0:
		return "no answer", trouble
	case status/100 == 2:
		return strconv.Itoa(status), accepted
	}
	return strconv.Itoa(status), trouble
}

// eventRow gives each event a row, in the order in which they were raised. Where there are too many,
// they share their subject's row, and detail tells them apart.
func (n names) eventRow(id, subject string) (row Row, detail string) {
	if len(n.events) > maxRows {
		row = n.subjectRow("Deliveries", subject)
		row.section = sending
		return row, fmt.Sprintf("event %d", n.events[id])
	}
	row = Row{Label: fmt.Sprintf("Event %d", n.events[id]), Detail: gist(n.raised[id]), section: sending, rank: n.events[id]}
	if len(n.subjects) > 1 && subject != "" {
		row.Label += " of " + n.subjects.letter(subject)
	}
	return row, ""
}

func (n names) actionRow(id, part string) Row {
	if id == "" || len(n.actions) > maxRows {
		return Row{Label: "Vendor", Detail: part, section: sending, rank: len(n.events) + len(n.actions) + 1}
	}
	return Row{Label: fmt.Sprintf("Action %d", n.actions[id]), Detail: part, section: sending, rank: len(n.events) + n.actions[id]}
}

func (n names) subjectRow(label, subject string) Row {
	switch {
	case len(n.subjects) > maxRows:
		return Row{Label: label, section: effects}
	case len(n.subjects) > 1:
		label += " of " + n.subjects.letter(subject)
	}
	return Row{Label: label, Detail: subject, section: effects, rank: n.subjects[subject]}
}
