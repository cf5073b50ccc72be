package caller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/rules"
)

// cleanScenario judges the action that comes before all others.
var cleanScenario = catalog.Scenario{ID: "client/clean", Rules: []string{
	"client.key-sent", "client.key-per-action", "client.key-stable", "client.body-stable", "client.outcome",
}}

// lateRequest is how long the clean action's request may follow its word of success.
const lateRequest = 5 * time.Second

// cleanResult is what came of an action with nothing in its way.
type cleanResult struct {
	history history.History
	err     error
	// suspect means that it broke a rule, or seemed to.
	suspect bool
	// stuck says why it never ended. Every other action would go the same way, at a patience each.
	stuck *history.Gap
	// startUp is the time from the trigger to the first request.
	startUp time.Duration
	shown   bool // in some scenario's history
}

// prelude plays the clean action unless that has been done, and applies its lesson to a play.
func (s *Side) prelude(ctx context.Context, p *play) error {
	clean := s.clean(ctx, p.Script.Sponsor)
	switch {
	case clean.err != nil:
		return clean.err
	case !clean.shown && (clean.suspect || clean.stuck != nil):
		clean.shown, p.afterClean, p.playings = true, true, []history.History{clean.history}
	case clean.stuck != nil:
		p.gap = &history.Gap{Reason: "Not played, since an action with nothing in its way did not end. " + clean.stuck.Reason, Hook: clean.stuck.Hook}
	}
	return nil
}

func (s *Side) clean(ctx context.Context, sponsor bool) *cleanResult {
	if s.cleaned[sponsor] == nil {
		result := &cleanResult{}
		if result.err = s.start(ctx); result.err == nil {
			result.err = s.playClean(ctx, sponsor, result)
		}
		if ctx.Err() != nil {
			return &cleanResult{err: ctx.Err()}
		}
		s.cleaned[sponsor] = result
	}
	return s.cleaned[sponsor]
}

// start starts the client's service. A client without one may be a command that calls the endpoint's.
func (s *Side) start(ctx context.Context) error {
	if e := s.stage.Config.Endpoint; s.stage.ClientService == nil && e != nil && e.Start != "" {
		return s.stage.EndpointService.Start(ctx)
	}
	return s.stage.ClientService.Start(ctx)
}

func (s *Side) playClean(ctx context.Context, sponsor bool, result *cleanResult) error {
	var a *Action
	p := &play{Job: Job{Scenario: cleanScenario, Script: Script{Sponsor: sponsor, Drive: func(l *Lane) {
		a = l.Action()
		a.trigger(history.Start)
		a.follow(nil)
		// A client that claims success and sends afterwards is at fault, not set up wrongly.
		for p := a.progress(); p.outcome == history.Succeeded && p.handled == 0; p = a.progress() {
			if time.Since(p.returnedAt) > min(lateRequest, s.config.Patience) {
				break
			}
			l.Sleep(tick)
		}
	}}}}
	if err := s.playTogether(ctx, []*play{p}, func(*play) {}); err != nil {
		return err
	}
	h, seen := p.playings[0], a.progress()
	result.history = h
	result.suspect = len(rules.Judge(cleanScenario, h).Findings) > 0 || len(rules.Doubts(cleanScenario, h)) > 0
	var first, last *history.Call
	var asked history.Millis
	for _, e := range h {
		switch {
		case e.Gap != nil:
			result.stuck = e.Gap
		case e.Trigger != nil && e.Trigger.Reason == history.Start:
			asked = e.At
		case e.Call != nil && e.Call.ActionID != "":
			if last = e.Call; first == nil {
				first, result.startUp = e.Call, (e.At - asked).Duration()
			}
		}
	}
	switch {
	case seen.crash != nil:
		return seen.crash
	case first == nil:
		return seen.result.Broken(s.sentNothing(a, seen))
	case !result.suspect && !slices.ContainsFunc(h, func(e history.Entry) bool { return e.Call != nil && e.Call.Redeemed }):
		return seen.result.Broken(fmt.Errorf("redeemed nothing, with nothing in its way: %s was answered %d %s",
			last.Target, last.Status, last.Response.Body))
	}
	if first.Amount != a.amount {
		s.ownAmounts.Store(true)
	}
	return nil
}

func (s *Side) sentNothing(a *Action, seen progress) error {
	text := fmt.Sprintf("sent no redemption of %s", a.subject)
	switch seen.outcome {
	case history.Pending:
		text += fmt.Sprintf(", and was still pending after %s; a client that queues its work for longer needs the advance hook", s.config.Patience)
	case "":
		text += fmt.Sprintf(" within %s (client.patience), and was stopped", s.config.Patience)
	default:
		text += fmt.Sprintf(", and reported %q; the client has to call XQ_BASE_URL with XQ_API_KEY", seen.outcome)
	}
	if strays := s.stage.Strays(); len(strays) > 0 {
		if call := strays[len(strays)-1].Call; call != nil && call.Request != nil {
			text += fmt.Sprintf("; the API did get %s, and answered %d %s", call.Request.Line, call.Status, call.Code)
		}
	}
	return errors.New(text)
}
