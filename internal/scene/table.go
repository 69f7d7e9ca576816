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
	header *header // nil if there is none
	rows   []row
	notes  []string
}

func parseTable(lines []line) (*Scene, error) {
	lines, err := joinRows(lines)
	if err != nil {
		return nil, err
	}
	var t table
	body := t.readTop(lines)
	for _, title := range t.titles {
		if t.header == nil || t.header.line != title {
			t.notes = append(t.notes, title.note("a title"))
		}
	}
	if t.header != nil {
		err = t.readNamedRows(body)
	} else {
		err = t.readBareRows(body)
	}
	switch {
	case err != nil:
		return nil, err
	case len(t.rows) > 0:
		return t.scene()
	case len(t.titles) > 0:
		return nil, t.titles[0].errorf("%.40q is followed by %w", t.titles[0].text, errNoBoxes)
	}
	return nil, errNoBoxes
}

// readTop reads the titles and the header, and returns the lines from the first row on.
func (t *table) readTop(lines []line) []line {
	var headers []*header // the likeliest first; the first row chooses among them
	for i, l := range lines {
		found := headersIn(l)
		if !slices.ContainsFunc(found, (*header).isUnderstood) {
			if t.header = headerOf(l, headers); t.header != nil || !isEmptyRow(l.content()) && isData(l.content()) {
				return lines[i:]
			}
		}
		headers = slices.Concat(slices.DeleteFunc(slices.Clone(found), (*header).mayBeProse), headers, found)
		if !isEmptyRow(l.content()) {
			t.titles = append(t.titles, l)
		}
	}
	return nil
}

// readNamedRows reads the rows under a header.
func (t *table) readNamedRows(lines []line) error {
	h := t.header
	if err := h.check(); err != nil {
		return err
	}
	t.notes = append(t.notes, h.notes()...)
	var doubt error
	hasPlainRow := false
	for _, l := range lines {
		switch cell := h.hashCell(l); {
		case strings.TrimSpace(l.text) == strings.TrimSpace(h.text):
			continue // joined files repeat their header
		case cell != "":
			if doubt == nil && !h.isColour(cell) {
				doubt = l.errorf("%.40q may be a value or start a comment: put it in quotes, or put a space after the #", cell)
			}
		case l.isComment():
			if h.fits(l) {
				t.notes = append(t.notes, l.note("a comment"))
			}
			continue
		case isEmptyRow(l.content()) && !h.mayFit(l):
			continue
		default:
			hasPlainRow = true
		}
		r, err := h.pick(l)
		if err != nil {
			return cmp.Or(doubt, err)
		}
		t.rows = append(t.rows, r)
	}
	if hasPlainRow {
		return doubt
	}
	return nil // nobody comments out every row
}

// readBareRows reads rows that have only coordinates.
func (t *table) readBareRows(lines []line) error {
	for _, l := range lines {
		text := l.content()
		if isEmptyRow(text) {
			continue
		}
		cells := splitBox(text)
		fields := trimEmpty(cells)
		switch {
		case len(t.rows) == 0 && isWidth(len(fields)):
		case len(t.rows) > 0 && len(fields) == len(t.rows[0].fields):
		case isWidth(len(cells)) && slices.Contains(cells, ""):
			return l.errorf("a value is missing in column %d", slices.Index(cells, "")+1)
		case len(t.rows) > 0:
			return l.errorf("%d values in %.60q, but line %d has %d", len(fields), text, t.rows[0].number, len(t.rows[0].fields))
		default:
			return l.errorf("%d values in %.60q: want 4 or 6, minima then maxima, or a header such as id,minx,miny,maxx,maxy",
				len(fields), text)
		}
		t.rows = append(t.rows, row{line: l, fields: fields})
	}
	return nil
}

func (t *table) scene() (*Scene, error) {
	rows, footerNotes := cutFooter(t.rows)
	style, styleNotes, err := notationOf(rows)
	if err != nil {
		return nil, err
	}
	s := &Scene{Dims: len(rows[0].fields) / 2, Notes: append(t.notes, styleNotes...)}
	var above totals
	for i, r := range rows {
		var values [6]float64
		if err := style.numbers(values[:], r); err != nil {
			return nil, err
		}
		isBox, note := above.judge(r, values, i == len(rows)-1)
		if note != "" {
			s.Notes = append(s.Notes, note)
		}
		if !isBox {
			continue
		}
		box, err := t.box(r, values[:len(r.fields)])
		if err != nil {
			return nil, err
		}
		s.boxes = append(s.boxes, box)
	}
	s.Notes = append(s.Notes, footerNotes...)
	return s, nil
}

func (t *table) box(r row, values []float64) (box broadside.Box3[float64], err error) {
	dims := len(values) / 2
	for k := range dims {
		low, high := values[k], values[dims+k]
		if t.header != nil && t.header.names[t.header.columns[k]] == "bottom" {
			low, high = min(low, high), max(low, high) // y may point up or down
		}
		switch {
		case low > high:
			return box, r.errorf("min %c %v is above max %[1]c %[3]v: want minima, then maxima", "xyz"[k], low, high)
		case low == high && math.IsInf(low, 0):
			return box, r.errorf("the box lies wholly at infinity in %c", "xyz"[k])
		}
		box.Min[k], box.Max[k] = low, high
	}
	return box, nil
}
