package scene

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// header is a row that names the minimum and maximum of each axis, perhaps among other columns.
type header struct {
	line
	sep      rune
	width    int
	columns  []int // where the minima, then the maxima, are
	upOrDown bool  // y is named top and bottom, and either may be the greater
}

var (
	// decoration is what a column's name may have besides its meaning: a unit, or punctuation.
	decoration = regexp.MustCompile(`\(.*\)|\[.*\]|[^a-z0-9]`)
	// notCorner matches the columns of a table that gives something other than two corners.
	notCorner = regexp.MustCompile(`^(id|index|name|w|h|width|height|depth|radius|` +
		`[xyz]?(size|extents?|half|cent(er|re))[xyz]?|[cdh][xyz])$`)

	axisNames = [][3]string{{"x", "y", "z"}, {"lon", "lat", "alt"}, {"lng", "lat", "alt"}}
	endNames  = [][2]string{{"min", "max"}, {"lo", "hi"}, {"low", "high"}, {"lower", "upper"}, {"0", "1"}, {"1", "2"}}
	sideNames = map[string]string{
		"left": "minx", "bottom": "miny", "right": "maxx", "top": "maxy",
		"west": "minx", "south": "miny", "east": "maxx", "north": "maxy",
	}
)

func columnNames(text string, sep rune) []string {
	names := split(strings.ToLower(text), sep)
	for i, name := range names {
		names[i] = decoration.ReplaceAllString(name, "")
	}
	return names
}

// findHeader returns the header that l holds, in its text or as a comment, or nil for a mere title.
func findHeader(l line) (*header, error) {
	text, commented := l.text, strings.TrimSpace(l.text) == ""
	if commented {
		text = l.comment
	}
	for _, sep := range separators {
		names := columnNames(text, sep)
		columns := cornerColumns(asCorners(names))
		// Prose in a comment may mention the names without being a header.
		if columns != nil && (!commented || len(columns) == len(names)) {
			return &header{l, sep, len(names), columns, names[columns[1]] == "bottom"}, checkNames(l, names, columns)
		}
	}
	return nil, nil
}

// checkNames refuses a header that leaves in doubt which columns to read.
func checkNames(l line, names []string, columns []int) error {
	for _, c := range columns {
		if slices.Contains(names[c+1:], names[c]) {
			return l.errorf("two columns are named %q", names[c])
		}
	}
	for _, name := range []string{"minz", "zmin", "maxz", "zmax"} {
		if len(columns) == 4 && slices.Contains(names, name) {
			return l.errorf("column %q has no column for the other end", name)
		}
	}
	return nil
}

func asCorners(names []string) []string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = cmp.Or(sideNames[name], name)
	}
	return names
}

func cornerColumns(names []string) []int {
	for _, axes := range axisNames {
		for _, ends := range endNames {
			var lows, highs []int
			for _, axis := range axes {
				find := func(end string) int {
					return slices.IndexFunc(names, func(name string) bool { return name == axis+end || name == end+axis })
				}
				low, high := find(ends[0]), find(ends[1])
				if low < 0 || high < 0 {
					break
				}
				lows, highs = append(lows, low), append(highs, high)
			}
			// Columns left over in a row of six may be a third axis under names unknown here.
			if len(lows) == 3 || len(lows) == 2 && (len(names) != 6 || slices.ContainsFunc(names, notCorner.MatchString)) {
				return append(lows, highs...)
			}
		}
	}
	return nil
}

// notes names the columns that are not read, in case one of them was meant as a coordinate.
func (h *header) notes() (notes []string) {
	for c, name := range split(h.text, h.sep) {
		if name != "" && !slices.Contains(h.columns, c) {
			notes = append(notes, fmt.Sprintf("line %d: passed over the column %.40q", h.number, name))
		}
	}
	return notes
}

// pick returns the corners' cells of a row.
func (h *header) pick(l line) ([]string, error) {
	cells := split(l.text, h.sep)
	if len(cells) != h.width && h.width == len(h.columns) {
		cells = splitRow(l.text) // a header typed over the data may have another separator
	}
	if len(cells) != h.width {
		return nil, l.errorf("%d values, but the header on line %d has %d columns", len(cells), h.number, h.width)
	}
	fields := make([]string, len(h.columns))
	for i, c := range h.columns {
		fields[i] = cells[c]
	}
	return fields, nil
}

// checkTitle refuses a row above the data that names as many columns, but not two corners.
func checkTitle(l line, width int) error {
	for _, sep := range separators {
		names := slices.DeleteFunc(columnNames(l.text, sep), func(name string) bool { return name == "" })
		if i := slices.IndexFunc(names, notCorner.MatchString); i >= 0 && len(names) == width {
			return l.errorf("column %q is not a minimum or maximum: give two corners, as in minx,miny,maxx,maxy", names[i])
		}
	}
	return nil
}
