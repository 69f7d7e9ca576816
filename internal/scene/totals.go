package scene

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
)

const summaryWords = `(grand |sub-? ?)?totals?|totale|totaal|sum|summe|gesamt|average|mean`

var (
	summaryLabel    = regexp.MustCompile(`(?i)^(` + summaryWords + `) ?:?$`)
	mentionsSummary = regexp.MustCompile(`(?i)\b(` + summaryWords + `)\b`)
)

// cutFooter takes off the last rows while they say only "Total" or the like, whatever their numbers.
func cutFooter(rows []row) (rest []row, notes []string) {
	end := len(rows)
	for end > 1 && summaryLabel.MatchString(cmp.Or(rows[end-1].label, rows[end-1].fields[0])) {
		end--
	}
	for _, r := range rows[end:] {
		notes = append(notes, r.note("a row of totals"))
	}
	return rows[:end], notes
}

// totals adds up the columns, to tell a spreadsheet's subtotal from a box with such a name.
type totals struct {
	boxes   int
	all     [6]float64
	section [6]float64 // since the last subtotal
}

// judge takes the rows in order. It passes one over if its name and numbers both say that it is a total,
// and keeps it with a note if only one of them does.
func (t *totals) judge(r row, values [6]float64, isLast bool) (isBox bool, note string) {
	isSum := t.boxes > 0 && (nearlyEqual(values, t.all) || nearlyEqual(values, t.section))
	if isSum && mentionsSummary.MatchString(r.label) {
		t.section = [6]float64{}
		return false, r.note("a row of totals")
	}
	if isSum && isLast && t.boxes > 1 || summaryLabel.MatchString(r.label) {
		note = fmt.Sprintf("line %d: read %.60q as a box: remove it if it is a row of totals", r.number, r.text)
	}
	t.boxes++
	for i, x := range values {
		t.all[i] += x
		t.section[i] += x
	}
	return true, note
}

// nearlyEqual allows for a spreadsheet's rounding of what it shows.
func nearlyEqual(values, sums [6]float64) bool {
	for i, x := range values {
		isNear := math.Abs(x-sums[i]) <= 1e-3*math.Abs(x)+1e-9
		if !isNear || math.IsInf(x, 0) {
			return false
		}
	}
	return true
}
