package timeline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/xquare/conformance/internal/harness/history"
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
	Index       int // of its first entry
	X, Y, Width int
	Tail        int // how far to the right it was still going on; 0 if nothing began meanwhile
	Lines       []string
	Detail      string
	Tone        Tone
	Flagged     bool
}

// Middle is where a box's text is centred.
func (b Box) Middle() int { return b.X + b.Width/2 }

// Height fits a box's lines.
func (b Box) Height() int { return 9 + len(b.Lines)*lineHeight }

// Top is a box's upper edge. Y is its middle.
func (b Box) Top() int { return b.Y - b.Height()/2 }

// Baseline is where one of its lines stands.
func (b Box) Baseline(line int) int { return b.Top() + 2 + (line+1)*lineHeight }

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
	lineHeight = 13
	rowHeight  = 46
	noteHeight = 17
	noteLines  = 4
	gutter     = 10
	stride     = 40  // from one exchange to the next, where they stand in different rows
	pause      = 250 // milliseconds that show as a gap
	// charWidth is an upper bound for the style sheet's 11-pixel type.
	charWidth = 6.8
)

// Drawings lays the history out. Each subject of an endpoint has a story of its own, so each gets a
// drawing, the flagged ones first. A client's actions bear on each other, and share one.
func (t Timeline) Drawings() (drawings []*Drawing) {
	groups := [][]string{t.subjects}
	if slices.ContainsFunc(t.h, func(e history.Entry) bool { return e.Attempt != nil }) {
		groups = slices.Collect(slices.Chunk(t.subjects, 1))
		slices.SortStableFunc(groups, func(a, b []string) int { return t.rank(a[0]) - t.rank(b[0]) })
	}
	for _, subjects := range groups {
		if d := t.draw(t.moments(subjects...)); d != nil {
			drawings = append(drawings, d)
		}
	}
	return drawings
}

func (t Timeline) rank(subject string) int {
	if slices.ContainsFunc(t.told, func(i int) bool { return t.h[i].Subject == subject && slices.Contains(t.Flagged, i) }) {
		return 0
	}
	return 1
}

// draw returns nil if nothing was sent or seen.
func (t Timeline) draw(all []moment) *Drawing {
	d := &Drawing{Omitted: max(len(all)-maxMoments, 0)}
	all = all[:len(all)-d.Omitted]
	rows := rowsOf(all)
	if len(rows) == 0 {
		return nil
	}
	lefts, next := d.place(all, t.time)
	d.Bottom = d.Top
	for _, row := range rows {
		height := rowHeight
		if row.section == effects {
			height += lineHeight // the books take up to three lines
		}
		row.Y, row.Detail = d.Bottom+height/2, clip(row.Detail, 24)
		d.Rows, d.Bottom = append(d.Rows, row), d.Bottom+height
	}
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
func (d *Drawing) place(all []moment, time func(history.Millis) string) (lefts, next []int) {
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
			tick := Tick{box.X, time(m.at)}
			d.Ticks, tickEnd = append(d.Ticks, tick), box.X+textWidth(tick.Text)+gutter
		}
		lefts, x = append(lefts, box.X), rowEnds[m.row]
		if m.row.section == sending {
			x = min(x, box.X+stride)
		}
	}
	d.Width = max(d.Width, tickEnd, slices.Max(noteEnds[:]))
	return lefts, append(slices.Clone(lefts[1:]), d.Width)
}

func boxOf(m moment, x int) Box {
	b := Box{Index: m.index, X: x, Lines: []string{m.text}, Detail: m.detail, Tone: m.tone, Flagged: m.flagged}
	if m.row.section == effects {
		b.Lines = strings.SplitN(m.text, ", ", 3)
	} else if m.count > 1 {
		b.Lines[0] += fmt.Sprintf(" ×%d", m.count)
		b.Detail = cmp.Or(b.Detail, when(m.overlap, "at once", ""))
	}
	b.Width = textWidth(b.Detail)
	for i, line := range b.Lines {
		b.Lines[i] = clip(line, 32)
		b.Width = max(b.Width, textWidth(b.Lines[i])+16)
	}
	return b
}

func textWidth(text string) int { return int(float64(utf8.RuneCountInString(text)) * charWidth) }

func clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return string([]rune(text)[:most-1]) + "…"
}
