package console

import (
	"strings"

	"github.com/xquare/conformance/internal/harness/history"
	"github.com/xquare/conformance/internal/harness/report"
)

// Checkup shows one thing that the doctor tried.
func (c *Console) Checkup(name, detail string, err error) {
	if err == nil {
		c.hang("  "+pad(c.good.Render("ok"), 6)+pad(oneLine(name), 25)+" ", detail)
		return
	}
	c.printf("  %s%s\n", pad(c.bad.Render("FAIL"), 6), c.strong.Render(oneLine(name)))
	c.hang("        ", err.Error())
}

// Reach is the level that a side can earn if it breaks no rule.
type Reach struct {
	Side   history.Side
	Level  report.Level
	Next   report.Level
	Needs  []string // what that would need besides
	Broken []string // the checkups that failed
}

// Reach ends the doctor's output.
func (c *Console) Reach(sides []Reach, pace string) {
	next := "xqconform run"
	c.printf("\n")
	for _, r := range sides {
		text := "Level " + string(r.Level) + " is within reach"
		if r.Level == report.None {
			text = "No level is within reach yet"
		}
		if len(r.Broken) > 0 {
			next = "Fix what failed, then run `xqconform doctor` again."
			if r.Level != report.None {
				text = "No level is within reach until what failed is fixed; then " + string(r.Level) + " is"
			}
		}
		if len(r.Needs) > 0 {
			text += ". Level " + string(r.Next) + " needs:\n- " + strings.Join(r.Needs, "\n- ")
		} else {
			text += "."
		}
		c.hang(pad(c.strong.Render(string(r.Side)), 10), text)
	}
	if pace != "" {
		c.hang(pad(c.strong.Render("Time"), 10), pace)
	}
	c.hang(pad(c.strong.Render("Next"), 10), next)
}
