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
)

func (n *notation) parse(field string) (float64, error) {
	if field == "" {
		return 0, errors.New("a value is missing")
	}
	s := field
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

// checkNumber refuses a field that is a number in neither notation.
func checkNumber(field string) error {
	if _, err := commaNotation.parse(field); err == nil {
		return nil
	}
	_, err := pointNotation.parse(field)
	return err
}

// row is the coordinates on one line, as written.
type row struct {
	line
	fields []string
}

// notationOf decides by the first number that can be read only one way. Without one, 1.234 has
// a decimal point, and 1,234 is refused.
func notationOf(rows []row) (*notation, error) {
	var doubt error
	for _, r := range rows {
		for _, f := range r.fields {
			x, notPoint := pointNotation.parse(f)
			y, notComma := commaNotation.parse(f)
			switch {
			case notPoint == nil && notComma != nil:
				return pointNotation, nil
			case notPoint != nil && notComma == nil:
				return commaNotation, nil
			case x != y && doubt == nil && strings.Contains(f, ","):
				doubt = r.errorf("%q could be %v or %v: write it as one of these", f, x, y)
			}
		}
	}
	return pointNotation, doubt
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

// valueLike matches what was meant as a value, well written or not, or stands for a missing one.
var valueLike = regexp.MustCompile(`(?i)^(\PL*\d|[-+]?(inf|infinity|nan)$|(n/?a|null|none|[-?])$|#)`)

func countValues(fields []string) (n int) {
	for _, f := range fields {
		if valueLike.MatchString(f) {
			n++
		}
	}
	return n
}
