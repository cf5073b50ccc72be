package console

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/xquare/conformance/internal/harness/judge"
	"github.com/xquare/conformance/internal/harness/report"
)

// A terminal's live line is redrawn often. A log gets a line now and then, so that a long wait does not look like a hang.
const (
	redrawEvery    = 250 * time.Millisecond
	heartbeatEvery = 15 * time.Second
)

// Progress shows scenarios as they end. Its methods may be called from any goroutine.
type Progress struct {
	c       *Console
	started time.Time
	now     func() Status
	stop    chan struct{}
	ticking sync.WaitGroup

	mu    sync.Mutex
	shown map[string]result
	spent [][]string
	began bool // a side has been seen playing
	drawn int  // the width of the live line now on the screen
}

// Status is what a run is doing.
type Status struct {
	Phase, WaitsFor string
	Left            time.Duration
}

// Begin announces a run. Nothing else may use the console until End. Many scenarios end at one
// moment, after a shared wait, so until then the status is what shows that the run is moving.
func (c *Console) Begin(vendor, profile string, seed int64, scenarios []judge.Scenario, now func() Status) *Progress {
	c.printf("%s\n\n", c.strong.Render(fmt.Sprintf("Judging %s: %s, profile %s, seed %d",
		oneLine(vendor), count(len(scenarios), "scenario"), oneLine(profile), seed)))
	p := &Progress{c: c, started: time.Now(), now: now, shown: map[string]result{}, stop: make(chan struct{})}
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
	elapsed, now := time.Since(p.started).Round(time.Second), p.now()
	switch p.began = p.began || now.Phase != ""; {
	case !p.began:
		return fmt.Sprintf("%v; waiting for the service to start", elapsed)
	case now.Phase == "":
		return elapsed.String()
	}
	return fmt.Sprintf("%v, about %v left; waiting for %s (%s)", elapsed, Roughly(now.Left), now.WaitsFor, now.Phase)
}

// Roughly words an estimate, with no more digits than it deserves.
func Roughly(d time.Duration) string {
	switch {
	case d > 5*time.Minute:
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	case d > time.Minute:
		return d.Round(10 * time.Second).String()
	}
	return max(d.Round(time.Second), time.Second).String()
}

// draw uses only carriage returns and spaces, so that NO_COLOR means no escape code at all.
func (p *Progress) draw() {
	if p.c.width == 0 {
		return
	}
	const cells = 20
	elapsed := time.Since(p.started)
	full := int(cells * elapsed / (elapsed + max(p.now().Left, time.Second)))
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

// Done shows the verdict of a scenario that applies, unless it has been shown.
func (p *Progress) Done(s report.Scenario) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// There can be hundreds that were not played, for a few reasons, which Results gives once.
	if p.shown[s.ID] == resultOf(s) || !s.Played() && s.Verdict != judge.Fail || resultOf(s) == inapt && !p.c.Verbose {
		return
	}
	p.shown[s.ID] = resultOf(s)
	note := fmt.Sprintf("%.1fs", s.Duration.Duration().Seconds())
	for _, check := range s.Checks {
		if check.Verdict == judge.Fail {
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

// Spent notes where time went, for the table that a verbose run ends with.
func (p *Progress) Spent(phase, on string, took time.Duration) {
	if took >= 100*time.Millisecond {
		p.spent = append(p.spent, []string{fmt.Sprintf("%5.1fs", took.Seconds()), phase, on})
	}
}

// End removes the live line.
func (p *Progress) End() {
	close(p.stop)
	p.ticking.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	if p.c.Verbose && p.spent != nil {
		p.c.heading("Where the time went")
		p.c.columns("  ", p.spent)
	}
}
