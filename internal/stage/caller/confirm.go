package caller

import (
	"context"
	"slices"
	"time"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/history"
	"github.com/xquare/conformance/internal/rules"
)

const (
	// maxPlayings lets a finding that first shows when the scenario runs alone recur once.
	maxPlayings = 3
	// spareTime goes to confirming further findings of rules that have failed already. One is enough
	// for the verdict, but a vendor would rather hear of them all at once.
	spareTime = 8 * time.Second
)

// play is a job with what has come of it so far.
type play struct {
	Job
	playings []history.History
	gap      *history.Gap
	// afterClean means that its first playing is the clean action, and its own is yet to come.
	afterClean bool
	// retried means that it has had its second chance to show something.
	retried bool
	handed  bool
}

// history joins the playings. Only the last says whether the scenario was played to its end.
func (p *play) history(s *Side) history.History {
	joined := history.History{{At: s.stage.Now(), Setup: new(s.setup())}}
	for i, playing := range p.playings {
		if i == 0 {
			joined[0].At = playing[0].At
		} else {
			text := "The scenario is played once more, alone, with fresh actions."
			joined = append(joined, history.Entry{At: playing[0].At, Mark: &history.Mark{Kind: history.Alone, Text: text}})
		}
		superseded := i < len(p.playings)-1 || p.afterClean
		for _, e := range playing[1:] {
			switch {
			case superseded && e.Mark != nil && e.Mark.Kind == history.Finished:
			case superseded && e.Gap != nil:
				joined = append(joined, history.Entry{At: e.At, Mark: &history.Mark{Kind: history.Note, Text: e.Gap.Reason}})
			default:
				joined = append(joined, e)
			}
		}
	}
	if p.gap != nil {
		joined = append(joined, history.Entry{At: joined[len(joined)-1].At, Gap: p.gap})
	}
	return joined
}

// actions counts those of the first playing.
func (p *play) actions() (n int) {
	for _, e := range p.playings[0] {
		if e.Trigger != nil && e.Trigger.Reason == history.Start {
			n++
		}
	}
	return n
}

// standing is how a play would be judged now.
type standing struct {
	verdict rules.Verdict
	doubts  []rules.Doubt
}

func (s standing) settled() bool { return len(s.doubts) == 0 && s.verdict != rules.Unverified }

func (s standing) passes() bool {
	return s.verdict == rules.Pass && !slices.ContainsFunc(s.doubts, ofMust)
}

func ofMust(d rules.Doubt) bool {
	rule, _ := catalog.FindRule(d.Rule)
	return rule.Level == catalog.Must
}

// weigh judges a play, and notes the rules that it fails.
func (b *bill) weigh(p *play) standing {
	h := p.history(b.Side)
	judgement := rules.Judge(p.Scenario, h)
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, f := range judgement.Findings {
		b.failed[f.Rule] = true
		b.spoiled = b.spoiled || f.Level == catalog.Must
	}
	return standing{judgement.Verdict, rules.Doubts(p.Scenario, h)}
}

// hand gives a play's history away, once. A breach of a must that is still in doubt bars a pass.
func (b *bill) hand(p *play) {
	if p.handed {
		return
	}
	p.handed = true
	now := b.weigh(p)
	if i := slices.IndexFunc(now.doubts, ofMust); i >= 0 && p.gap == nil {
		p.gap = &history.Gap{Reason: now.doubts[i].Reason}
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done(p.Scenario.ID, p.history(b.Side))
}

// confirm repeats alone the plays that company may have wronged. A rule's own scenarios go first,
// and those with one action before the others, so that the finding which is confirmed is the plainest.
func (b *bill) confirm(ctx context.Context, plays []*play) error {
	slices.SortStableFunc(plays, func(x, y *play) int { return x.actions() - y.actions() })
	stages := []func(*play, standing) bool{
		func(p *play, now standing) bool { return p.afterClean || b.doubtsFreshRule(now, p.Scenario.Rules) },
		func(p *play, now standing) bool { return b.doubtsFreshRule(now, p.Scenario.Judged()) },
		b.mayYetPass,
		func(_ *play, now standing) bool { return len(now.doubts) > 0 && b.spared < spareTime },
	}
	for i, wanted := range stages {
		for _, p := range plays {
			for !p.handed && len(p.playings) < maxPlayings && wanted(p, b.weigh(p)) {
				began := time.Now()
				if err := b.repeat(ctx, p); err != nil {
					return err
				}
				if i == len(stages)-1 {
					b.spared += time.Since(began)
				}
			}
		}
	}
	for _, p := range plays {
		b.hand(p)
	}
	return nil
}

func (b *bill) doubtsFreshRule(now standing, among []string) bool {
	return slices.ContainsFunc(now.doubts, func(d rules.Doubt) bool { return !b.failed[d.Rule] && slices.Contains(among, d.Rule) })
}

// mayYetPass picks a must scenario that showed nothing, perhaps because a circuit breaker or a
// queue held its action up for the troubles of others.
func (b *bill) mayYetPass(p *play, now standing) bool {
	if now.verdict != rules.Unverified || p.Scenario.Level() != catalog.Must {
		return false
	}
	b.spoiled, p.retried = b.spoiled || p.retried, true
	return !b.spoiled
}

// repeat plays a scenario alone.
func (b *bill) repeat(ctx context.Context, p *play) error {
	before := b.weigh(p)
	p.afterClean = false
	if err := b.playTogether(ctx, []*play{p}, func(*play) {}); err != nil {
		return err
	}
	after := b.weigh(p)
	if before.passes() && !after.passes() && after.verdict != rules.Fail {
		// Looking into a warning must not cost a pass.
		p.playings = p.playings[:len(p.playings)-1]
		b.hand(p)
	} else if after.settled() {
		b.hand(p)
	}
	return nil
}
