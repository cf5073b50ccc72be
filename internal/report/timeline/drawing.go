package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/xquare/conformance/internal/history"
)

// Drawing is a history laid out in pixels. Moments stand side by side in the order of time, not to
// scale: a scenario is bursts of a few milliseconds between waits of seconds.
type Drawing struct {
	Width, Height int
	Top, Bottom   int // of the rows; notes stand above and times below
	Rows          []Row
	Boxes         []Box
	Notes         []Note
	Ticks         []Tick
	Omitted       int // moments past the limit
}

// Row is the line of one event, action or set of books.
type Row struct {
	Label, Detail string
	Y             int
	section, rank int
}

// Box is an answer, an outcome or an observation.
type Box struct {
	Index        int // of its first entry
	X, Y, Width  int
	Tail         int // how far to the right it was still going on; 0 if nothing began meanwhile
	Text, Detail string
	Tone         Tone
	Flagged      bool
}

// Middle is where a box's text is centred.
func (b Box) Middle() int { return b.X + b.Width/2 }

// Note is a mark of the harness. Span is the width of the stretch that it lasted.
type Note struct {
	X, Y, Span int
	Text       string
}

// Tick is the time at a place.
type Tick struct {
	X    int
	Text string
}

const (
	maxMoments = 120
	rowHeight  = 46
	noteHeight = 17
	noteLines  = 4
	gutter     = 10
	stride     = 40  // from one box to the next, where they stand in different rows
	pause      = 250 // milliseconds that show as a gap
	// charWidth is an upper bound for the style sheet's 11-pixel type.
	charWidth = 6.8
)

// Draw lays a history out. flagged are the indexes that findings point at. It returns nil if
// nothing was sent or seen.
func Draw(h history.History, flagged []int) *Drawing {
	all := moments(h, flagged)
	d := &Drawing{Omitted: max(len(all)-maxMoments, 0)}
	all = all[:len(all)-d.Omitted]
	rows := rowsOf(all)
	if len(rows) == 0 {
		return nil
	}
	lefts, next := d.place(all, origin(h))
	for i, row := range rows {
		row.Y, row.Detail = d.Top+i*rowHeight+rowHeight/2, clip(row.Detail, 26)
		d.Rows = append(d.Rows, row)
	}
	d.Bottom = d.Top + len(rows)*rowHeight + 4
	d.Height = d.Bottom + 24

	boxes, notes := d.Boxes, d.Notes
	for i, m := range all {
		// reach is where the first moment after this one's end stands, if any began meanwhile.
		reach := 0
		for j := i + 1; j < len(all) && all[j].at < m.until; j++ {
			reach = next[j]
		}
		if m.row == (Row{}) {
			notes[0].Span, notes = max(reach-lefts[i], 0), notes[1:]
		} else {
			boxes[0].Y, boxes[0].Tail, boxes = d.Rows[slices.Index(rows, m.row)].Y, reach, boxes[1:]
		}
	}
	return d
}

func rowsOf(all []moment) []Row {
	var rows []Row
	for _, m := range all {
		if m.row != (Row{}) && !slices.Contains(rows, m.row) {
			rows = append(rows, m.row)
		}
	}
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.section, b.section), cmp.Compare(a.rank, b.rank))
	})
	return rows
}

// place moves each moment to the right of the one before, and clear of the last box in its own row.
// It returns where each begins, and where the next one does.
func (d *Drawing) place(all []moment, zero history.Millis) (lefts, next []int) {
	x, tickEnd := gutter, 0
	rowEnds := map[Row]int{}
	var noteEnds [noteLines]int
	for i, m := range all {
		if m.row == (Row{}) {
			x = max(x, d.Width, slices.Min(noteEnds[:])) // its line crosses every row
			line := slices.IndexFunc(noteEnds[:], func(end int) bool { return end <= x })
			note := Note{X: x, Y: (line + 1) * noteHeight, Text: clip(m.text, 110)}
			noteEnds[line] = x + textWidth(note.Text)*9/10 + 2*gutter // proportional type is narrower
			d.Notes, d.Top = append(d.Notes, note), max(d.Top, note.Y+gutter/2)
			lefts, x = append(lefts, x), x+gutter
			continue
		}
		if i > 0 && m.at-all[i-1].at >= pause {
			x += 2 * gutter
		}
		box := boxOf(m, max(x, rowEnds[m.row]))
		rowEnds[m.row] = box.X + box.Width + gutter
		d.Boxes, d.Width = append(d.Boxes, box), max(d.Width, rowEnds[m.row])
		if box.X >= tickEnd {
			tick := Tick{box.X, seconds(m.at - zero)}
			d.Ticks, tickEnd = append(d.Ticks, tick), box.X+textWidth(tick.Text)+gutter
		}
		lefts, x = append(lefts, box.X), box.X+min(box.Width+gutter, stride)
	}
	d.Width = max(d.Width, tickEnd, slices.Max(noteEnds[:]))
	return lefts, append(slices.Clone(lefts[1:]), d.Width)
}

func boxOf(m moment, x int) Box {
	b := Box{Index: m.index, X: x, Text: clip(m.text, 56), Detail: m.detail, Tone: m.tone, Flagged: m.flagged}
	if m.count > 1 && m.row.section == sending {
		b.Text += fmt.Sprintf(" ×%d", m.count)
		if m.overlap {
			b.Detail = cmp.Or(b.Detail, "at once")
		}
	}
	b.Width = max(textWidth(b.Text)+16, textWidth(b.Detail))
	return b
}

func textWidth(text string) int { return int(float64(utf8.RuneCountInString(text)) * charWidth) }

func clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most-1]) + "…"
}
