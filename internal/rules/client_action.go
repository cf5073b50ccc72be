package rules

import (
	"net/http"
	"slices"

	"github.com/xquare/conformance/internal/history"
)

// playing is one playing of a client scenario, sorted by action. A history holds more than one
// when the scenario was repeated alone.
type playing struct {
	alone   bool
	seed    int64
	actions []*action
	calls   []placed // every call, attempt or not
	marks   []placed
	ledgers map[string]history.Ledger
}

// action is one business action: what the client was asked, and what it sent.
type action struct {
	*playing
	id, subject string
	triggers    []placed
	attempts    []placed
}

// placed is an entry with its index in the history.
type placed struct {
	history.Entry
	index int
}

func playingsOf(h history.History) []*playing {
	var all []*playing
	for i, e := range h {
		alone := e.Mark != nil && e.Mark.Kind == history.Alone
		if alone || i == 0 {
			all = append(all, &playing{alone: alone, seed: h.Setup().Seed, ledgers: map[string]history.Ledger{}})
		}
		all[len(all)-1].add(placed{e, i})
	}
	return all
}

func (p *playing) add(e placed) {
	switch {
	case e.Trigger != nil:
		a := p.action(e.Trigger.ActionID)
		if a == nil {
			a = &action{playing: p, id: e.Trigger.ActionID, subject: e.Subject}
			p.actions = append(p.actions, a)
		}
		a.triggers = append(a.triggers, e)
	case e.Call != nil:
		p.calls = append(p.calls, e)
		if a := p.action(e.Call.ActionID); a != nil {
			a.attempts = append(a.attempts, e)
		}
	case e.Mark != nil:
		p.marks = append(p.marks, e)
	case e.Ledger != nil:
		p.ledgers[e.Subject] = *e.Ledger
	}
}

func (p *playing) action(id string) *action {
	for _, a := range p.actions {
		if a.id == id {
			return a
		}
	}
	return nil
}

func (p *playing) marked(kind history.MarkKind) []placed {
	return slices.DeleteFunc(slices.Clone(p.marks), func(m placed) bool { return m.Mark.Kind != kind })
}

// retriggered reports whether an operator or a restart came between two entries. What follows
// either is a fresh start, not a retry.
func (a *action) retriggered(from, to placed) bool {
	for _, m := range a.marked(history.Restarted) {
		if m.Until >= from.At && m.At <= to.At {
			return true
		}
	}
	return slices.ContainsFunc(a.triggers, func(t placed) bool {
		return t.Trigger.Reason == history.Again && from.index < t.index && t.index <= to.index
	})
}

// retry returns the attempt after the i-th, if the client made it of its own accord.
func (a *action) retry(i int) (placed, bool) {
	if i+1 == len(a.attempts) || a.retriggered(a.attempts[i], a.attempts[i+1]) {
		return placed{}, false
	}
	return a.attempts[i+1], true
}

// lastWord is the final call of the hook before the action was next triggered, as of an attempt.
func (a *action) lastWord(attempt placed) placed {
	last := a.triggers[0]
	for _, t := range a.triggers {
		if t.index > attempt.index && t.Trigger.Reason == history.Again {
			break
		}
		last = t
	}
	return last
}

func isFinal(t placed) bool {
	return t.Trigger.Outcome == history.Succeeded || t.Trigger.Outcome == history.Failed
}

// happened reports whether an attempt that had arrived by then redeemed.
func (a *action) happened(by history.Millis) bool {
	return slices.ContainsFunc(a.attempts, func(c placed) bool { return c.Call.Redeemed && c.At <= by })
}

// foundOut reports whether the client rightly learned of its success after an attempt without
// posting again: it looked the voucher up, or saw the status line of a 2xx that was then cut.
func (a *action) foundOut(attempt placed) bool {
	word := a.lastWord(attempt)
	if word.Trigger.Outcome != history.Succeeded || !a.happened(word.Until) {
		return false
	}
	return attempt.Call.Cut && attempt.Call.Status/100 == 2 || slices.ContainsFunc(a.calls, func(c placed) bool {
		return c.index > attempt.index && c.At <= word.Until && c.Subject == a.subject &&
			c.Call.Method == http.MethodGet && c.Call.Status == http.StatusOK
	})
}

// repeated reports whether the client had cause to send the action a second time, and either did
// so or had a way not to.
func (a *action) repeated() bool {
	if len(a.attempts) != 1 {
		return len(a.attempts) > 1
	}
	return transient(a.attempts[0].Call) && a.foundOut(a.attempts[0]) ||
		slices.ContainsFunc(a.triggers, func(t placed) bool {
			return t.index > a.attempts[0].index && t.Trigger.Reason == history.Again && t.Trigger.Outcome != "" && t.Trigger.Error == ""
		})
}

// waited is the time from an answer to the next attempt. An advance that overlaps it counts whole,
// since nobody can tell at which point of it the client ran the job.
func (a *action) waited(answered, next placed) history.Millis {
	wait := next.At - answered.Until
	for _, m := range a.marked(history.Advanced) {
		if m.At <= next.At && (m.Until == 0 || m.Until >= answered.Until) {
			wait += history.Millis(m.Mark.Seconds * 1000)
		}
	}
	return wait
}

// odd reports whether the action met an answer that only client.tolerant judges.
func (a *action) odd() bool {
	return slices.ContainsFunc(a.attempts, func(c placed) bool { return c.Call.Odd })
}

// The contract's classes of answers. They are spelled out here, and not taken from the engine, so
// that one mistake cannot pass on both sides.

func inProgress(c *history.Call) bool {
	return !c.Lost && c.Code == "idempotency_request_in_progress"
}

func keyReused(c *history.Call) bool { return c.Code == "idempotency_key_reused" }

// transient is trouble that has to be tried again.
func transient(c *history.Call) bool {
	return c.Lost || c.Status == http.StatusTooManyRequests || c.Status >= 500 || inProgress(c)
}

// needsFixing is a refusal that lasts until a person acts, and leaves the key open.
func needsFixing(c *history.Call) bool {
	return c.Status == http.StatusUnauthorized || c.Status == http.StatusForbidden ||
		slices.Contains([]string{"credits_exhausted", "credits_suspended", "no_payer", "allowance_exhausted"}, c.Code)
}

// closesKey is a refusal after which the key can never succeed.
func closesKey(c *history.Call) bool {
	open := []int{http.StatusRequestTimeout, http.StatusConflict, http.StatusTooEarly, http.StatusTooManyRequests}
	return keyReused(c) || c.Key != "" && c.Status/100 == 4 && !slices.Contains(open, c.Status) &&
		!needsFixing(c) && c.Code != "idempotency_request_in_progress"
}
