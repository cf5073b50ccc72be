package console

import (
	"strings"

	"github.com/xquare/conformance/internal/catalog"
	"github.com/xquare/conformance/internal/report"
)

// Trial shows one thing that the doctor tried.
func (c *Console) Trial(name, detail string, err error) {
	if err == nil {
		c.hang("  "+pad(c.good.Render("ok"), 6)+pad(oneLine(name), 25)+" ", detail)
		return
	}
	c.printf("  %s%s\n", pad(c.bad.Render("FAIL"), 6), c.strong.Render(oneLine(name)))
	c.hang("        ", err.Error())
}

// Reach is the level that a side can earn if it breaks no rule.
type Reach struct {
	Side   catalog.Side
	Level  report.Level
	Needs  []string // what level full would need besides
	Broken []string // the trials that failed
}

// Reach ends the doctor's output.
func (c *Console) Reach(sides []Reach) {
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
			text += ". Level full needs:\n- " + strings.Join(r.Needs, "\n- ")
		} else {
			text += "."
		}
		c.hang(pad(c.strong.Render(string(r.Side)), 10), text)
	}
	c.hang(pad(c.strong.Render("Next"), 10), next)
}
