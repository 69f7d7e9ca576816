package main

import (
	"fmt"
	"html"
	"slices"
	"strings"

	"github.com/broadside/broadside/bench/internal/measure"
)

var spaces = []string{"2D", "3D"}

// entry is a row or a column: its title, and the labels that pick its benchmarks.
type entry struct{ title, labels string }

// table is Markdown.
type table struct{ strings.Builder }

// newTable starts a table whose first columns hold text. The others hold figures.
func newTable(textColumns int, titles ...string) *table {
	t := new(table)
	t.row(titles...)
	t.WriteString("|" + strings.Repeat("---|", textColumns) + strings.Repeat("--:|", len(titles)-textColumns) + "\n")
	return t
}

func (t *table) row(cells ...string) { t.WriteString("| " + strings.Join(cells, " | ") + " |\n") }

// grid returns a table that has a figure for each row and column.
func grid(corner string, rows, columns []entry, figure func(row, column string) string) string {
	titles := []string{corner}
	for _, c := range columns {
		titles = append(titles, c.title)
	}
	t := newTable(1, titles...)
	for _, r := range rows {
		cells := []string{r.title}
		for _, c := range columns {
			cells = append(cells, figure(r.labels, c.labels))
		}
		t.row(cells...)
	}
	return t.String()
}

// plain keeps text from a stored file from being read as Markdown or HTML.
func plain(text string) string {
	return strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "[", `\[`, "`", "\\`").Replace(html.EscapeString(text))
}

// both returns a figure for 2D and for 3D.
func both(figure func(dims string) string) string { return figure("2D") + " / " + figure("3D") }

// ratio has two or three significant digits.
func ratio(x float64) string {
	switch {
	case x >= 9.95:
		return fmt.Sprintf("%.0f", x)
	case x >= 1.195:
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.2f", x)
}

// span returns the range of some ratios.
func span(ratios []float64) string {
	if len(ratios) == 0 {
		return ""
	}
	least, most := ratio(slices.Min(ratios)), ratio(slices.Max(ratios))
	if least == most {
		return least
	}
	return least + " to " + most
}

func (b benchmark) time() string { return measure.Time(b.mean) }

func (b benchmark) meanAndWorst() string { return b.time() + ", " + measure.Time(b.worst) }
