package caller

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/rules"
)

// The client here makes one attempt, through a transport that would resend it on a reused connection.
func TestFaultsAreWhatTheySay(t *testing.T) {
	var mu sync.Mutex
	var last heard
	side := open(t, func(s sale) string {
		mu.Lock()
		defer mu.Unlock()
		if last = s.post(s.ID); last.outcome() == history.Succeeded {
			return history.Succeeded
		}
		return history.Failed
	})
	failsWith := func(want error) func(heard) bool { return func(h heard) bool { return errors.Is(h.err, want) } }
	answers := func(status int, text string) func(heard) bool {
		return func(h heard) bool { return h.err == nil && h.status == status && strings.Contains(h.body, text) }
	}
	wasReset := func(h heard) bool {
		return errors.Is(h.err, syscall.ECONNRESET) || runtime.GOOS == "windows" && h.err != nil
	}
	for _, c := range []struct {
		fault   Fault
		heard   func(heard) bool
		redeems bool
	}{
		{Unheard(Drop), failsWith(io.EOF), false},
		{Unanswered(Drop), failsWith(io.EOF), true},
		{Unheard(Reset), wasReset, false},
		{Unanswered(Reset), wasReset, true},
		{Unheard(Cut), func(h heard) bool { return h.status == 503 && h.err != nil }, false},
		{Unanswered(Cut), func(h heard) bool { return h.status == 201 && errors.Is(h.err, io.ErrUnexpectedEOF) }, true},
		{Page(502), answers(502, "<html>"), false},
		{FailureAfterCommit(), answers(500, "internal_error"), true},
		{GatewayTimeoutAfterCommit(), answers(504, "upstream"), true},
		{AlreadyRunning(Commits, 1), answers(409, "idempotency_request_in_progress"), true},
		{AlreadyRunning(Fails, 1), answers(409, "idempotency_request_in_progress"), false},
		{RunsOn(Drop, Commits, 1), failsWith(io.EOF), true},
		{KeyReused(), answers(409, "idempotency_key_reused"), false},
		{NoPayer, answers(402, "no_payer"), false},
		{UnknownFields(), answers(201, "added_later"), true},
	} {
		j := meeting("fault", "client.key-sent", c.fault)
		j.Scenario.Watches = nil
		p := playJobs(t, side, j)[0]
		if !c.heard(last) || (p.redemptions() == 1) != c.redeems {
			t.Errorf("%v: the client heard %+v, and the ledger has %d redemptions", c.fault.name, last, p.redemptions())
		}
	}
}

func TestInProgressEndsInOneRedemption(t *testing.T) {
	for _, p := range playJobs(t, open(t, attempts(3)),
		meeting("commits", "client.in-progress", RunsOn(Drop, Commits, 1)),
		meeting("fails", "client.in-progress", RunsOn(Reset, Fails, 1)),
	) {
		p.want(t, rules.Pass)
		if p.redemptions() != 1 {
			t.Errorf("the ledger has %d redemptions", p.redemptions())
		}
	}
}

func TestKeysSpanLanes(t *testing.T) {
	side := open(t, func(s sale) string { return s.post("always the same").outcome() })
	playJobs(t, side, meeting("any", "client.key-per-action"))[0].want(t, rules.Fail)
}

func TestALateAttemptIsNotTakenForItsLookAlike(t *testing.T) {
	var unsent []sale
	side := open(t, func(s sale) string {
		for _, earlier := range unsent {
			earlier.ctx = s.ctx
			earlier.post(earlier.ID)
		}
		outcome := attempts(3)(s)
		if outcome == history.Failed {
			unsent = append(unsent, s)
		}
		return outcome
	})
	p := playJobs(t, side, job("flush", "client.key-per-action", func(l *Lane) {
		l.Action(Status(503).Lasting()).Endure().Finish().LookAlike().Run()
	}))[0]
	p.want(t, rules.Pass)
	if p.redemptions() != 2 {
		t.Errorf("the ledger has %d redemptions, want one for each action", p.redemptions())
	}
}
