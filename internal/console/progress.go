package console

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
	"github.com/xquare/conformance/internal/rules"
)

// A terminal's live line is redrawn often. A log gets a line now and then, so that a long wait does not look like a hang.
const (
	redrawEvery    = 250 * time.Millisecond
	heartbeatEvery = 30 * time.Second
)

// Progress shows scenarios as they end. Its methods may be called from any goroutine.
type Progress struct {
	c       *Console
	started time.Time
	total   int
	steps   func() int64
	stop    chan struct{}
	ticking sync.WaitGroup

	mu      sync.Mutex
	waiting []string
	drawn   int // the width of the live line now on the screen
}

// Begin announces a run. Nothing else may use the console until End. Many scenarios end at one
// moment, after a shared wait, so until then steps is what shows that the run is moving.
func (c *Console) Begin(vendor, profile string, seed int64, scenarios []catalog.Scenario, steps func() int64) *Progress {
	c.printf("%s\n\n", c.strong.Render(fmt.Sprintf("Judging %s: %s, profile %s, seed %d",
		oneLine(vendor), count(len(scenarios), "scenario"), oneLine(profile), seed)))
	p := &Progress{c: c, started: time.Now(), total: len(scenarios), steps: steps, stop: make(chan struct{})}
	for _, s := range scenarios {
		p.waiting = append(p.waiting, s.ID)
	}
	p.ticking.Go(p.tick)
	return p
}

func (p *Progress) tick() {
	every := heartbeatEvery
	if p.c.width > 0 {
		every = redrawEvery
	}
	for {
		select {
		case <-p.stop:
			return
		case <-time.After(every):
		}
		p.mu.Lock()
		if p.c.width == 0 {
			p.c.printf("  %s\n", p.status())
		}
		p.draw()
		p.mu.Unlock()
	}
}

func (p *Progress) status() string {
	return fmt.Sprintf("%d of %d done after %v and %d steps; waiting for %s",
		p.total-len(p.waiting), p.total, time.Since(p.started).Round(time.Second), p.steps(), p.c.some(p.waiting))
}

// draw uses only carriage returns and spaces, so that NO_COLOR means no escape code at all.
func (p *Progress) draw() {
	if p.c.width == 0 || len(p.waiting) == 0 {
		return
	}
	const cells = 20
	full := cells * (p.total - len(p.waiting)) / p.total
	line := ansi.Truncate("  "+strings.Repeat("█", full)+strings.Repeat("░", cells-full)+" "+p.status(), p.c.width-1, "…")
	p.c.printf("\r%s", pad(line, p.drawn))
	p.drawn = max(p.drawn, ansi.StringWidth(line))
}

func (p *Progress) erase() {
	if p.drawn > 0 {
		p.c.printf("\r%s\r", strings.Repeat(" ", p.drawn))
		p.drawn = 0
	}
}

// Done shows the verdict of a scenario that applies.
func (p *Progress) Done(s report.Scenario) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting = slices.DeleteFunc(p.waiting, func(id string) bool { return id == s.ID })
	if resultOf(s) == inapt && !p.c.Verbose {
		return // there can be dozens for one reason, which Results gives once
	}
	note := fmt.Sprintf("%.1fs", s.Duration.Duration().Seconds())
	for _, check := range s.Checks {
		if check.Verdict == rules.Fail {
			note += "  " + check.Rule
		}
	}
	p.erase()
	p.c.printf("  %s %s  %s\n", pad(p.c.badge(resultOf(s)), 10), s.ID, p.c.weak.Render(note))
	p.draw()
}

// Say shows a line between the verdicts.
func (p *Progress) Say(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.c.hang("", text)
	p.draw()
}

// End removes the live line.
func (p *Progress) End() {
	close(p.stop)
	p.ticking.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
}
