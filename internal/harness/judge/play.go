package judge

import (
	"slices"

	"github.com/xquare/conformance/internal/harness/history"
)

// play is one playing of a scenario, sorted for the checks. A history holds more than one when the
// scenario was repeated alone.
type play struct {
	h     history.History // all of it, which findings index
	alone bool
	// gap says why the play is not whole. Only a whole one gives evidence.
	gap *history.Gap

	accounts             []*account
	actions              []*action
	calls, marks, trials []placed
	ledgers              map[string]history.Ledger
}

// placed is an entry with its index in the history.
type placed struct {
	history.Entry
	index int
}

func playsOf(h history.History) []*play {
	plays := []*play{{h: h, ledgers: map[string]history.Ledger{}}}
	for i, e := range h {
		if e.Mark != nil && e.Mark.Kind == history.Alone {
			plays = append(plays, &play{h: h, alone: true, ledgers: map[string]history.Ledger{}})
		}
		plays[len(plays)-1].add(placed{e, i})
	}
	for _, p := range plays {
		p.sortAttempts()
		p.findGap()
	}
	plays[0].readAccounts()
	return plays
}

func (p *play) add(e placed) {
	switch {
	case e.Trigger != nil:
		a := p.action(e.Trigger.ActionID)
		if a == nil {
			a = &action{play: p, id: e.Trigger.ActionID, subject: e.Subject}
			p.actions = append(p.actions, a)
		}
		a.triggers = append(a.triggers, e)
	case e.Call != nil && !e.Call.Hedge:
		p.calls = append(p.calls, e)
	case e.Mark != nil:
		p.marks = append(p.marks, e)
	case e.Trial != nil:
		p.trials = append(p.trials, e)
	case e.Ledger != nil:
		p.ledgers[e.Subject] = *e.Ledger
	case e.Gap != nil && p.gap == nil:
		p.gap = e.Gap
	}
}

// sortAttempts gives each action its attempts. Of two look-alike actions the later one is taken to
// have sent them all, until it shows a key of its own: then what came under the earlier one's key was late.
func (p *play) sortAttempts() {
	for i, c := range p.calls {
		a := p.action(c.Call.ActionID)
		if a == nil {
			continue
		}
		ownKey := func(c placed) bool { return c.Call.ActionID == a.id && c.Call.Key != "" && c.Call.KeyOf == "" }
		if a.looksLike(c.Call.KeyOf) && slices.ContainsFunc(p.calls, ownKey) {
			late := *c.Call
			late.ActionID, late.KeyOf = late.KeyOf, ""
			a, p.calls[i].Call = p.action(late.ActionID), &late
		}
		a.attempts = append(a.attempts, p.calls[i])
	}
}

func (a *action) looksLike(id string) bool {
	like := a.action(a.triggers[0].Trigger.Like)
	return like != nil && like.triggers[0].index < a.triggers[0].index && (like.id == id || like.looksLike(id))
}

// findGap also holds a sweep to its word: a trial that was missed has to have been made another time.
func (p *play) findGap() {
	if p.gap == nil && len(p.marked(history.Finished)) == 0 {
		p.gap = &history.Gap{Reason: "The scenario did not run to its end."}
	}
	for _, e := range p.trials {
		made := *e.Trial
		made.Missed = false
		if p.gap == nil && !slices.ContainsFunc(p.trials, func(other placed) bool { return *other.Trial == made }) {
			p.gap = &history.Gap{Reason: "A step of " + made.Of + " could not be tried. " + e.Trial.Sentence()}
		}
	}
}

func (p *play) action(id string) *action {
	if i := slices.IndexFunc(p.actions, func(a *action) bool { return a.id == id }); i >= 0 {
		return p.actions[i]
	}
	return nil
}

func (p *play) marked(kind history.MarkKind) (marks []placed) {
	for _, m := range p.marks {
		if m.Mark.Kind == kind {
			marks = append(marks, m)
		}
	}
	return marks
}

// trialOf is the trial that struck a subject, or nil.
func (p *play) trialOf(subject string) *history.Trial {
	for _, e := range p.trials {
		if e.Subject == subject && !e.Trial.Missed {
			return e.Trial
		}
	}
	return nil
}
