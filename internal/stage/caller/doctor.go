package caller

import (
	"context"
	"errors"
	"fmt"

	"github.com/xquare/conformance/internal/rules"
	"github.com/xquare/conformance/internal/stage"
)

// Diagnose tries the client's service and each of its hooks once.
func (s *Side) Diagnose(ctx context.Context) []stage.Trial {
	s.playing.Lock()
	defer s.playing.Unlock()
	var trials []stage.Trial
	try := func(name, detail string, err error) bool {
		trials = append(trials, stage.Trial{Name: name, Detail: detail, Err: err})
		return err == nil
	}
	if gap := s.obstacle(Script{}); gap != nil {
		try("client.hooks.redeem", "", errors.New(gap.Reason))
		return trials
	}
	if err := s.start(ctx); (err != nil || s.config.Start != "") && !try("client.start", "is up", err) {
		return trials
	}
	if _, ok := s.config.Hooks["prepare"]; ok {
		l := s.stage.NewLane(ctx, "doctor", s.setup())
		if !try("client.hooks.prepare", "took a voucher", l.Play(func() { l.Voucher(s.config.Hooks, stage.VoucherSpec{Amount: funds}) })) {
			return trials
		}
	}
	try("client.hooks.redeem", "redeemed from a voucher", s.clean(ctx, false).trouble())
	if s.obstacle(Script{Sponsor: true}) == nil {
		try("client.sponsors", "redeemed from a sponsor", s.clean(ctx, true).trouble())
	}
	if _, ok := s.config.Hooks["advance"]; ok {
		try("client.hooks.advance", "answered", s.callAdvance(ctx, 1))
	}
	if _, ok := s.config.Hooks["restart"]; ok {
		restart, err := s.restartService(ctx)
		if err == nil && restart.Gap != nil {
			err = errors.New(restart.Gap.Reason)
		}
		try("client.hooks.restart", "restarted the client", err)
	}
	return trials
}

// trouble is whatever kept the clean action from passing.
func (c *cleanResult) trouble() error {
	if c.err != nil {
		return c.err
	}
	if findings := rules.Judge(cleanScenario, c.history).Findings; len(findings) > 0 {
		return fmt.Errorf("%s: %s %s", findings[0].Rule, findings[0].Got, findings[0].Fix)
	}
	if doubts := rules.Doubts(cleanScenario, c.history); len(doubts) > 0 {
		return fmt.Errorf("%s: %s", doubts[0].Rule, doubts[0].Reason)
	}
	if c.stuck != nil {
		return errors.New(c.stuck.Reason)
	}
	return nil
}
