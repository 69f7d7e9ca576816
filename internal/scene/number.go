package scene

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// notation is how a file writes numbers.
type notation struct {
	decimal, group string
	grouped        *regexp.Regexp // a number with its thousands marked
}

var (
	pointNotation = &notation{".", ",", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`)}
	commaNotation = &notation{",", ".", regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`)}

	// Both notations may group thousands with spaces or apostrophes.
	spaced   = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([ \x{a0}'’]\d{3})+([.,]\d+)?$`)
	unspaced = strings.NewReplacer(" ", "", "\u00a0", "", "'", "", "’", "")

	// Microsoft C prints these, and pads them as if they were digits.
	windowsInf = regexp.MustCompile(`^([-+]?)1[.,]#INF0*([eE]\+0+)?$`)
	windowsNaN = regexp.MustCompile(`^[-+]?1[.,]#(IND|[QS]NAN)`)

	// valueLike matches what was meant as a value, well written or not, or stands for a missing one.
	valueLike = regexp.MustCompile(`(?i)^(\PL*\d|[-+]?(inf|infinity|nan)$|(n/?a|null|none|[-?])$|#)`)
)

func (n *notation) parse(field string) (float64, error) {
	s := field
	switch {
	case s == "":
		return 0, errors.New("a value is missing")
	case !strings.ContainsAny(s, "# \u00a0'’"): // spares most numbers the patterns below
	case windowsNaN.MatchString(s):
		return 0, fmt.Errorf("%.40q is not a number: it stands for NaN", field)
	case windowsInf.MatchString(s):
		s = windowsInf.ReplaceAllString(s, "${1}inf")
	case spaced.MatchString(s):
		s = unspaced.Replace(s)
	}
	if strings.Contains(s, n.group) {
		if !n.grouped.MatchString(s) {
			return 0, fmt.Errorf("%.40q is not a number with %q as the decimal mark", field, n.decimal)
		}
		s = strings.ReplaceAll(s, n.group, "")
	}
	x, err := strconv.ParseFloat(strings.Replace(s, n.decimal, ".", 1), 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%.40q is too large for a float64", field)
	case err != nil || math.IsNaN(x) || strings.Contains(s, "_"):
		return 0, fmt.Errorf("%.40q is not a number", field)
	}
	return x, nil
}

func (n *notation) accepts(field string) bool {
	_, err := n.parse(field)
	return err == nil
}

func isNumber(field string) bool { return pointNotation.accepts(field) || commaNotation.accepts(field) }

func isValue(field string) bool { return valueLike.MatchString(field) }

// row is the coordinates on one line, as written.
type row struct {
	line
	fields []string
	label  string // a table's other cells, or an OBJ keyword
}

// notationOf decides by the first number that can be read only one way. Without one, 1,234 is refused,
// and 1.234 has a decimal point. That gets a note among semicolons, which often come with decimal commas.
func notationOf(rows []row) (style *notation, notes []string, doubt error) {
	for _, r := range rows {
		for _, f := range r.fields {
			x, notPoint := pointNotation.parse(f)
			y, notComma := commaNotation.parse(f)
			switch {
			case notPoint == nil && notComma != nil:
				return pointNotation, nil, nil
			case notPoint != nil && notComma == nil:
				return commaNotation, nil, nil
			case x != y && doubt == nil && strings.Contains(f, ","):
				doubt = r.errorf("%q could be %v or %v: write it as one of these", f, x, y)
			case x != y && notes == nil && strings.Contains(r.text, ";"):
				notes = []string{fmt.Sprintf("line %d: read %q as %v: if it is %v, remove the points between thousands", r.number, f, x, y)}
			}
		}
	}
	return pointNotation, notes, doubt
}

// numbers reads the fields of r into dst.
func (n *notation) numbers(dst []float64, r row) (err error) {
	for i, f := range r.fields {
		if dst[i], err = n.parse(f); err != nil {
			return r.errorf("%w", err)
		}
	}
	return nil
}
