package scene

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// header is a line above the data in which some cell names an axis, a side or a size.
type header struct {
	line
	sep     rune
	cells   []string
	names   []string // the cells, in lower case and without decoration
	columns []int    // where the minima, then the maxima, are; nil if the corners are not understood
}

var (
	// Commas come before blanks here, or "minx, miny" would pass for names with punctuation.
	headerSeparators = []rune{';', '\t', ',', blanks, allBlanks}

	// lead is what may stand before a header, as in "# Columns: minx miny maxx maxy".
	lead = regexp.MustCompile(`(?i)^\s*[#/]*(\s*(columns|fields|format|header):)?`)
	// decoration is what a column's name may have besides its meaning: a prefix, the end of "latitude", a unit, or punctuation.
	decoration = regexp.MustCompile(`^(bbox|box|aabb|bounds|rect)|itude|[(\[]([^xyz]|..+)[)\]]|[^a-z0-9]`)
	// geometry matches a cell with a word for an axis, a side or a size.
	geometry = regexp.MustCompile(`(?i)(^|[^\pL\d])(min|max|lo|hi|[cdh])?([xyz]|lon|lng|lat|longitude|latitude|easting|northing|` +
		`left|right|top|bottom|west|east|south|north|w|h|width|height|depth|radius|[xyz]?(size|extents?|half|cent(er|re))[xyz]?)` +
		`(min|max|lo|hi)?(\PL|$)|(?-i:\p{Ll}[XYZ]$)`)

	axisNames = [][3]string{{"x", "y", "z"}, {"lon", "lat", "alt"}, {"lng", "lat", "alt"}, {"long", "lat", "alt"}, {"easting", "northing", "z"}}
	endNames  = [][2]string{
		{"min", "max"}, {"minimum", "maximum"}, {"lo", "hi"}, {"low", "high"}, {"lower", "upper"}, {"ll", "ur"},
		{"start", "end"}, {"from", "to"}, {"0", "1"}, {"1", "2"}, {"p0", "p1"}, {"p1", "p2"}, {"a", "b"}, {"", "2"},
		{"near", "far"}, {"front", "back"}, {"floor", "ceiling"}, {"bottom", "top"},
	}
	sideNames = map[string]string{
		"left": "minx", "bottom": "miny", "right": "maxx", "top": "maxy",
		"west": "minx", "south": "miny", "east": "maxx", "north": "maxy",
	}
)

// headersIn returns each way to read l as a header, even if it is a comment.
func headersIn(l line) (found []*header) {
	texts := l.readings()
	if l.isComment() {
		texts = []string{l.text}
	}
	for _, text := range texts {
		for _, sep := range headerSeparators {
			cells := split(lead.ReplaceAllString(text, ""), sep)
			var names []string
			for _, cell := range cells {
				names = append(names, decoration.ReplaceAllString(strings.ToLower(cell), ""))
			}
			if columns := cornerColumns(names); columns != nil || slices.ContainsFunc(cells, geometry.MatchString) && !slices.ContainsFunc(cells, isNumber) {
				found = append(found, &header{l, sep, cells, names, columns})
			}
		}
	}
	return found
}

func cornerColumns(names []string) []int {
	for _, axes := range axisNames {
		var lows, highs []int
		for k, axis := range axes {
			for _, ends := range endNames {
				low, high := columnOf(names, axis, ends[0]), columnOf(names, axis, ends[1])
				// The third axis may have any name, or none, if its columns follow those of y in both corners.
				if len(names) == 6 && slices.Equal(slices.Concat(lows, highs), []int{0, 1, 3, 4}) && strings.Replace(names[2], ends[0], ends[1], 1) == names[5] {
					low, high = 2, 5
				}
				if len(lows) == k && low >= 0 && high >= 0 {
					lows, highs = append(lows, low), append(highs, high)
				}
			}
		}
		if len(lows) >= 2 {
			return append(lows, highs...)
		}
	}
	return nil
}

func columnOf(names []string, axis, end string) int {
	return slices.IndexFunc(names, func(name string) bool { return name == axis+end || cmp.Or(sideNames[name], name) == end+axis })
}

func (h *header) isUnderstood() bool   { return h.columns != nil }
func (h *header) hasOnlyCorners() bool { return len(h.columns) == len(h.cells) }
func (h *header) mayBeProse() bool     { return !h.isUnderstood() || h.isComment() && !h.hasOnlyCorners() }

// headerOf returns the header that has a cell for each column of l. Failing that, l may be a faulty row of the first.
func headerOf(l line, headers []*header) *header {
	width := len(trimEmpty(splitBox(l.content())))
	for _, h := range headers {
		if h.isUnderstood() && (!l.isComment() || !h.mayBeProse()) && (h.fits(l) || h.hashCell(l) != "") ||
			!h.isUnderstood() && !l.isComment() && isData(l.content()) && width == len(trimEmpty(h.cells)) {
			return h
		}
	}
	if len(headers) == 0 || l.isComment() || headers[0].mayBeProse() {
		return nil
	}
	if h := headers[0]; h.sep != blanks || h.hasOnlyCorners() || width != len(h.columns) || !slices.IsSorted(h.columns) {
		return h
	}
	return nil // a sentence that names the corners of bare rows
}

// check refuses a header that leaves in doubt which columns to read.
func (h *header) check() error {
	if !h.isUnderstood() {
		return h.errorf("%.60q looks like a header, but names no two corners: write them as in minx,miny,maxx,maxy, or remove the line", h.text)
	}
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
		if len(cells) != len(h.cells) && (h.hasOnlyCorners() || h.sep == blanks || len(cells) == 1) {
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
