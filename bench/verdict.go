package main

import (
	"fmt"
	"io"

	"github.com/broadside/broadside/bench/internal/measure"
)

// unit is what a figure counts.
type unit string

const (
	nanoseconds unit = "ns"
	byteCount   unit = "B"
	ratio       unit = "x"
)

func (u unit) format(value float64) string {
	switch u {
	case nanoseconds:
		return measure.Time(value)
	case byteCount:
		return fmt.Sprintf("%.0f B", value)
	}
	return measure.Number(value)
}

// figure is one result, in the form in which two builds exchange it. Less is better.
type figure struct {
	Row, Name string
	Value     float64
	Unit      unit
	Cut       bool      // it is from a run that was cut short
	Rounds    []float64 // its value in each round, if it is the best of those
}

func (f figure) String() string {
	if f.Cut {
		return "*" + f.Unit.format(f.Value)
	}
	return f.Unit.format(f.Value)
}

// limit is a bound on a value.
type limit struct {
	value   float64
	atLeast bool
}

func atMost(x float64) limit  { return limit{x, false} }
func atLeast(x float64) limit { return limit{x, true} }

func (l limit) met(value float64) bool {
	if l.atLeast {
		return value >= l.value
	}
	return value <= l.value
}

func (l limit) String() string {
	if l.atLeast {
		return fmt.Sprint("≥ ", l.value)
	}
	return fmt.Sprint("≤ ", l.value)
}

// quotient is a value, with what it was divided from.
type quotient struct {
	over, under float64
	unit        unit // of over; under has it too, or is a count
	perCount    bool
}

func timeRatio(over, under float64) quotient {
	return quotient{over: over, under: under, unit: nanoseconds}
}
func byteRatio(over, under float64) quotient {
	return quotient{over: over, under: under, unit: byteCount}
}

func bytesPer(bytes float64, count int) quotient {
	return quotient{over: bytes, under: float64(count), unit: byteCount, perCount: true}
}

func (q quotient) value() float64 { return q.over / q.under }

func (q quotient) String() string {
	if q.perCount {
		return fmt.Sprintf("%s / %.0f", q.unit.format(q.over), q.under)
	}
	return q.unit.format(q.over) + " / " + q.unit.format(q.under)
}

// check holds a quotient to a limit.
type check struct {
	name     string
	quotient quotient
	limit    limit
	lacks    string // if not empty, the method that the library lacks, and there is no quotient
	cut      bool   // its run was cut short, so it can be missed, but not met
}

const (
	met    = "met"
	missed = "MISSED"
)

func (c check) verdict() string {
	switch {
	case c.lacks != "":
		return "no " + c.lacks
	case !c.limit.met(c.quotient.value()):
		return missed
	case c.cut:
		return "cut short"
	}
	return met
}

// writeChecks writes a table with a row for each check, under the count of their verdicts.
// rows holds the labels of each.
func writeChecks(w io.Writer, table *measure.Table, rows [][]string, checks []check) {
	table.Columns("From", "Figure", "Limit", "Verdict")
	counts := map[string]int{}
	for i, c := range checks {
		if c.lacks == "" {
			table.Set(rows[i], "From", c.quotient.String())
			table.Set(rows[i], "Figure", measure.Number(c.quotient.value()))
		}
		table.Set(rows[i], "Limit", c.limit.String())
		table.Set(rows[i], "Verdict", c.verdict())
		counts[c.verdict()]++
	}
	heading := fmt.Sprintf("%d met, %d missed", counts[met], counts[missed])
	if open := len(checks) - counts[met] - counts[missed]; open > 0 {
		heading += fmt.Sprintf(", %d undecided", open)
	}
	table.Write(w, heading)
}
