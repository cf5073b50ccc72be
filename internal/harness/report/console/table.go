package console

import (
	"cmp"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"github.com/xquare/conformance/internal/harness/judge"
)

// table marks cells with » «, which needs no colour.
func (c *Console) table(t judge.Table) {
	const widestCell = 72
	lines := [][]string{nil}
	for _, column := range t.Columns {
		lines[0] = append(lines[0], c.weak.Render(oneLine(column)))
	}
	for _, row := range t.Rows {
		var line []string
		for _, cell := range row {
			text := ansi.Truncate(oneLine(cell.Text), widestCell, "…")
			if cell.Marked {
				text = c.bad.Render("»" + cmp.Or(text, " ") + "«")
			}
			line = append(line, text)
		}
		lines = append(lines, line)
	}
	c.columns("          ", lines)
}

// columns aligns cells that are already safe to print.
func (c *Console) columns(indent string, lines [][]string) {
	widths := map[int]int{}
	for _, line := range lines {
		for i, cell := range line {
			widths[i] = max(widths[i], lipgloss.Width(cell))
		}
	}
	for _, line := range lines {
		text := indent
		for i, cell := range line {
			text += pad(cell, widths[i]+2)
		}
		c.printf("%s\n", strings.TrimRight(text, " "))
	}
}
