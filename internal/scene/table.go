package scene

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/broadside/broadside"
)

// table sorts the lines of a text file into titles, a header, and rows of coordinates.
type table struct {
	titles []line
	header *header
	rows   []row
	notes  []string
}

func parseTable(lines []line) (*Scene, error) {
	var t table
	for _, l := range lines {
		if err := t.add(l); err != nil {
			return nil, err
		}
	}
	if len(t.rows) == 0 {
		if len(t.titles) > 0 {
			return nil, t.titles[0].errorf("%.40q is followed by %w", t.titles[0].text, errNoBoxes)
		}
		return nil, errNoBoxes
	}
	if t.header == nil && len(t.titles) > 0 {
		if err := checkTitle(t.titles[len(t.titles)-1], len(t.rows[0].fields)); err != nil {
			return nil, err
		}
	}
	return t.scene()
}

func (t *table) add(l line) error {
	fields := splitRow(l.text)
	if len(t.rows) == 0 {
		h, err := findHeader(l)
		if err != nil {
			return err
		}
		if h != nil {
			t.header, t.notes = h, append(t.notes, h.notes()...)
			return nil
		}
	}
	switch {
	case len(fields) == 0:
		return nil
	case t.header != nil && strings.TrimSpace(l.text) == strings.TrimSpace(t.header.text):
		return nil // joined files repeat their header
	case t.header == nil && len(t.rows) == 0 && !isData(l.text):
		t.titles = append(t.titles, l)
		t.notes = append(t.notes, l.note("a title or header"))
		return nil
	case t.header != nil:
		fields, err := t.header.pick(l)
		t.rows = append(t.rows, row{l, fields})
		return err
	case len(t.rows) > 0 && len(fields) != len(t.rows[0].fields):
		first := t.rows[0]
		return cmp.Or(checkCells(l, len(first.fields)),
			l.errorf("%d values in %.60q, but line %d has %d", len(fields), l.text, first.number, len(first.fields)))
	case !isWidth(len(fields)):
		return cmp.Or(checkCells(l, 4), checkCells(l, 6),
			l.errorf("%d values in %.60q: want 4 or 6, minima then maxima, or a header such as id,minx,miny,maxx,maxy",
				len(fields), l.text))
	}
	t.rows = append(t.rows, row{l, fields})
	return nil
}

// checkCells names the cell that made a row of the right width seem to have another: an empty one
// at either end, or one whose blanks hid the separator.
func checkCells(l line, width int) error {
	// Among good numbers, as in "1,5 2,5 3,5", a comma is no separator.
	allNumbers := !slices.ContainsFunc(splitRow(l.text), func(f string) bool { return checkNumber(f) != nil })
	for _, sep := range separators {
		cells := split(l.text, sep)
		if len(cells) != width {
			continue
		}
		for i, cell := range cells {
			if err := checkNumber(cell); err != nil && (cell == "" || !allNumbers) {
				return l.errorf("%w in column %d", err, i+1)
			}
		}
	}
	return nil
}

func (t *table) scene() (*Scene, error) {
	style, err := notationOf(t.rows)
	if err != nil {
		return nil, err
	}
	s := &Scene{Dims: len(t.rows[0].fields) / 2, Notes: t.notes}
	s.boxes = make([]broadside.Box3[float64], len(t.rows))
	for i, r := range t.rows {
		var values [6]float64
		if err := style.numbers(values[:], r); err != nil {
			return nil, err
		}
		for k := range s.Dims {
			low, high := values[k], values[s.Dims+k]
			if k == 1 && t.header != nil && t.header.upOrDown {
				low, high = min(low, high), max(low, high)
			}
			switch {
			case low > high:
				return nil, r.errorf("min %c %v is above max %[1]c %[3]v: want minima, then maxima", "xyz"[k], low, high)
			case low == high && math.IsInf(low, 0):
				return nil, r.errorf("the box lies wholly at infinity in %c", "xyz"[k])
			}
			s.boxes[i].Min[k], s.boxes[i].Max[k] = low, high
		}
	}
	return s, nil
}
