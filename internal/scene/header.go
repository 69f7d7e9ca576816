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
	sep     rune
	cells   []string
	names   []string // the cells, in lower case and without decoration
	columns []int    // where the minima, then the maxima, are
}

var (
	// Commas come before blanks here, or "minx, miny" would pass for names with punctuation.
	headerSeparators = []rune{';', '\t', ',', blanks, allBlanks}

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

// headersIn returns each way to read l as a header, even if it is a comment.
func headersIn(l line) (found []*header) {
	texts := l.readings()
	if l.isComment() {
		texts = []string{strings.TrimLeft(strings.TrimSpace(l.text), "#/")}
	}
	for _, text := range texts {
		for _, sep := range headerSeparators {
			cells := split(text, sep)
			names := columnNames(cells)
			if columns := cornerColumns(names); columns != nil {
				found = append(found, &header{l, sep, cells, names, columns})
			}
		}
	}
	return found
}

func columnNames(cells []string) []string {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = decoration.ReplaceAllString(strings.ToLower(cell), "")
	}
	return names
}

func cornerColumns(names []string) []int {
	find := func(axis, end string) int {
		return slices.IndexFunc(names, func(name string) bool {
			return name == axis+end || cmp.Or(sideNames[name], name) == end+axis
		})
	}
	for _, axes := range axisNames {
		for _, ends := range endNames {
			var lows, highs []int
			for _, axis := range axes {
				low, high := find(axis, ends[0]), find(axis, ends[1])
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

func (h *header) hasOnlyCorners() bool { return len(h.columns) == len(h.cells) }

// mayBeProse reports whether h could be a comment that merely mentions the names.
func (h *header) mayBeProse() bool { return h.isComment() && !h.hasOnlyCorners() }

// check refuses a header that leaves in doubt which columns to read.
func (h *header) check() error {
	for _, c := range h.columns {
		if slices.Contains(h.names[c+1:], h.names[c]) {
			return h.errorf("two columns are named %q: rename one", h.names[c])
		}
	}
	for _, name := range []string{"minz", "zmin", "maxz", "zmax"} {
		if len(h.columns) == 4 && slices.Contains(h.names, name) {
			return h.errorf("column %q has no column for the other end: add that, or remove this", name)
		}
	}
	return nil
}

// notes names the columns that are not read, in case one of them was meant as a coordinate.
func (h *header) notes() (notes []string) {
	for c, cell := range h.cells {
		if cell != "" && !slices.Contains(h.columns, c) {
			notes = append(notes, fmt.Sprintf("line %d: passed over the column %.40q", h.number, cell))
		}
	}
	return notes
}

// pick returns the row in l. A # starts a comment only if all columns come before it.
func (h *header) pick(l line) (row, error) {
	for _, text := range l.readings() {
		cells := split(text, h.sep)
		if len(cells) != len(h.cells) && (h.hasOnlyCorners() || h.sep == blanks) {
			cells = trimEmpty(splitBox(text)) // a header typed over the data may have another separator
		}
		if len(cells) != len(h.cells) {
			continue
		}
		r := row{line: l}
		for _, c := range h.columns {
			r.fields = append(r.fields, cells[c])
			cells[c] = ""
		}
		r.label = strings.TrimSpace(strings.Join(cells, " "))
		return r, nil
	}
	return row{}, l.errorf("%d values, but the header on line %d has %d columns: give %.60q one for each",
		len(split(l.text, h.sep)), h.number, len(h.cells), l.text)
}

// fits reports whether l has the columns of h, with a number for each coordinate.
func (h *header) fits(l line) bool {
	r, err := h.pick(l)
	return err == nil && count(r.fields, isNumber) == len(r.fields)
}

// mayFit reports whether l has enough values to be a row, if a faulty one.
func (h *header) mayFit(l line) bool {
	return count(split(l.text, h.sep), isNumber) >= len(h.columns)-1
}

var (
	hashWord    = regexp.MustCompile(`^\s*#[^\s#]`)
	hexColour   = regexp.MustCompile(`^#[[:xdigit:]]{3,8}$`)
	colourTitle = regexp.MustCompile(`colo|fill|stroke|tint|rgb|hex`)
)

// hashCell returns the first cell of l, if l looks like a comment but may be a row, such as #ff0000,0,0,1,1.
func (h *header) hashCell(l line) string {
	if slices.Contains(h.columns, 0) || !l.isComment() || !hashWord.MatchString(l.text) {
		return ""
	}
	if first := split(l.text, h.sep)[0]; h.mayFit(l) || h.isColour(first) {
		return first
	}
	return ""
}

func (h *header) isColour(firstCell string) bool {
	return hexColour.MatchString(firstCell) && colourTitle.MatchString(h.names[0])
}

// checkTitle refuses a row above the data that names as many columns, but not two corners.
func checkTitle(l line, width int) error {
	for _, sep := range headerSeparators {
		names := slices.DeleteFunc(columnNames(split(l.content(), sep)), func(name string) bool { return name == "" })
		if i := slices.IndexFunc(names, notCorner.MatchString); i >= 0 && len(names) == width {
			return l.errorf("column %q is not a minimum or maximum: give two corners, as in minx,miny,maxx,maxy", names[i])
		}
	}
	return nil
}
