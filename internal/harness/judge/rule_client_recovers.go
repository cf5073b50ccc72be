package judge

import (
	"fmt"

	"github.com/xquare/conformance/internal/harness/history"
)

var _ = define(Rule{
	ID: "client.recovers", Level: Should, Source: Ours,
	Obligation: "After hundreds of failed attempts, the next action goes through.",
	Cost:       "Each error costs a connection or a permit, so a long outage leaves the client dead until it is restarted.",
	Fixes: []string{
		"Read or close the body of every answer, also of one that you retry.",
		"Give back connections, locks and permits on every path, with defer or finally.",
	},
}, since(2, eachAction(recovers)))

// leastFailures is a call's share of the hundreds, for a client that makes every call.
const leastFailures = 40

// recovers needs no second play: the action had all of patience, and was triggered again if it failed.
func recovers(a *action, s *result) {
	down, last := a.marked(history.Down), a.triggers[len(a.triggers)-1]
	switch {
	case len(down) == 0 || down[0].Mark.Count == 0:
	case last.Trigger.Outcome == history.Succeeded && down[0].Mark.Count < leastFailures:
		s.gap = history.Gap{Reason: "The client made too few attempts, in the time that there was, for anything to pile up.", NotApplicable: true}
	case last.Trigger.Outcome == history.Succeeded:
		s.evidence = true
	case len(a.attempts) == 0:
		f := a.finding(fmt.Sprintf("It sent no request, and reported %s.", wordText(last.Trigger)), answerColumn, last)
		f.Sent = down[0].Mark.Text + " " + f.Sent
		s.findings = append(s.findings, f)
	}
}
