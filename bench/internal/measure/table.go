package measure

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/cpuid/v2"
)

// Table is a Markdown table whose rows and columns appear in the order of their first use.
type Table struct {
	labels  int
	columns []string
	rows    [][]string
}

// NewTable returns a table whose first columns identify a row.
func NewTable(labels ...string) *Table { return &Table{labels: len(labels), columns: labels} }

// Columns fixes the order of the next columns. One that stays empty is not written.
func (t *Table) Columns(names ...string) *Table {
	t.columns = slices.Concat(t.columns, names)
	return t
}

// Set fills one cell.
func (t *Table) Set(labels []string, column, value string) {
	if !slices.Contains(t.columns, column) {
		t.Columns(column)
	}
	r := slices.IndexFunc(t.rows, func(row []string) bool { return slices.Equal(row[:t.labels], labels) })
	if r < 0 {
		r, t.rows = len(t.rows), append(t.rows, slices.Clone(labels))
	}
	t.rows[r] = append(t.rows[r], make([]string, len(t.columns)-len(t.rows[r]))...)
	t.rows[r][slices.Index(t.columns, column)] = value
}

// Write writes the table under a heading, padded to read well in a terminal, unless it is empty.
func (t *Table) Write(w io.Writer, heading string) {
	if len(t.rows) == 0 {
		return
	}
	lines := slices.Repeat([]string{"|"}, 2+len(t.rows))
	for c, name := range t.columns {
		cells := make([]string, len(lines))
		for r, row := range t.rows {
			if c < len(row) {
				cells[2+r] = strings.ReplaceAll(row[c], "|", `\|`)
			}
		}
		if strings.Join(cells, "") == "" {
			continue
		}
		cells[0] = name
		width := 3
		for _, cell := range cells {
			width = max(width, utf8.RuneCountInString(cell))
		}
		format := " %-*s |"
		cells[1] = strings.Repeat("-", width)
		if c >= t.labels {
			format, cells[1] = " %*s |", cells[1][1:]+":"
		}
		for i, cell := range cells {
			lines[i] += fmt.Sprintf(format, width, cell)
		}
	}
	fmt.Fprintf(w, "\n## %s\n\n%s\n", heading, strings.Join(lines, "\n"))
}

// Number writes x with three significant digits, or all its whole ones.
func Number(x float64) string {
	decimals := 0
	for limit := 99.95; x < limit && decimals < 4; limit /= 10 {
		decimals++
	}
	return fmt.Sprintf("%.*f", decimals, x)
}

// Time writes nanoseconds in a unit that suits them.
func Time(ns float64) string {
	for _, unit := range []string{"ns", "µs", "ms"} {
		if ns < 999.5 {
			return Number(ns) + " " + unit
		}
		ns /= 1000
	}
	return Number(ns) + " s"
}

// CPU returns the processor's name, or its architecture where the system does not tell.
func CPU() string {
	if name := strings.TrimSpace(cpuid.CPU.BrandName); name != "" {
		return name
	}
	return "unnamed " + runtime.GOARCH + " CPU"
}

// Features returns the processor's extensions.
func Features() string { return strings.Join(cpuid.CPU.FeatureSet(), " ") }

// WriteMachine writes what a reader needs to know to compare figures.
func WriteMachine(w io.Writer) {
	fmt.Fprintf(w, "# %s\n\n%s, %s/%s, %d threads\n\nFeatures: %s\n",
		CPU(), runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), Features())
}
