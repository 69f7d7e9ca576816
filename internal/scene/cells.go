package scene

import (
	"encoding/csv"
	"math"
	"regexp"
	"slices"
	"strings"
)

const (
	blanks    = ' '      // runs of spaces and tabs
	allBlanks = '\u00a0' // no-break spaces too, which otherwise group thousands
)

// Where two separators suit a row, the earlier wins: "1,5 200,5 300,5 400" has decimal commas.
var separators = []rune{';', '\t', blanks, allBlanks, ','}

// quotedCell matches a cell that starts with a quote, and what follows its closing quote: padding,
// or the rest of "Big" crate. CSV allows neither, so split moves the quote to the cell's end.
var quotedCell = regexp.MustCompile(`((?:^|[,;\t]) *"(?:[^"]|"")*)"([^",;\t]*)`)

// split returns the cells of a row, without their quotes and padding.
func split(text string, sep rune) []string {
	if sep == allBlanks {
		return split(strings.ReplaceAll(text, string(allBlanks), " "), blanks)
	}
	if sep == blanks {
		text = strings.TrimSpace(strings.ReplaceAll(text, "\t", " "))
	} else if strings.Contains(text, `"`) {
		text = quotedCell.ReplaceAllString(text, `$1$2"`)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = sep
	reader.LazyQuotes = true
	reader.TrimLeadingSpace = sep != '\t' // it would swallow empty cells
	cells, _ := reader.Read()             // with lazy quotes, only an empty text fails
	for i, cell := range cells {
		cell = strings.TrimSpace(cell)
		if last := len(cell) - 1; last > 0 && cell[0] == cell[last] && (cell[0] == '\'' || cell[0] == '"') {
			cell = strings.TrimSpace(cell[1:last])
		}
		cells[i] = cell
	}
	return cells
}

// splitBox splits a row that should have only a box, by the separator that comes closest to giving one.
func splitBox(text string) (best []string) {
	fewest := math.MaxInt
	for _, sep := range separators {
		if fewest == 0 || sep != blanks && !strings.ContainsRune(text, sep) {
			continue
		}
		cells := split(text, sep)
		values := trimEmpty(cells)
		faults := len(values) - count(values, isWholeCell)
		switch {
		case len(cells) == 1:
			faults = math.MaxInt - 1
		case !isWidth(len(values)):
			faults++
		}
		if faults < fewest {
			best, fewest = cells, faults
		}
	}
	return best
}

// isWholeCell is false for the "1," of "1, 2", though that too is a number with a decimal comma.
func isWholeCell(cell string) bool { return isNumber(cell) && !strings.HasSuffix(cell, ",") }

// trimEmpty drops the empty columns on both sides of a table.
func trimEmpty(cells []string) []string {
	for len(cells) > 0 && cells[0] == "" {
		cells = cells[1:]
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func isWidth(n int) bool { return n == 4 || n == 6 }

func isEmptyRow(text string) bool { return strings.Trim(text, " \t\f\v\u00a0,;\"'") == "" }

// isData tells a row of values, even a faulty one, from a title.
func isData(text string) bool {
	words := strings.Fields(text)
	return count(words, isValue) == len(words) || slices.ContainsFunc(separators, func(sep rune) bool {
		cells := trimEmpty(split(text, sep))
		n := count(cells, isValue)
		return n >= 3 && 2*n > len(cells) || 2*n >= len(cells) && isWidth(len(cells))
	})
}

var (
	// Each group is the part of a line that is inside a quoted cell with line breaks.
	opensCell  = regexp.MustCompile(`(?:^|[,;\t ])"((?:[^"]|"")*)$`)
	closesCell = regexp.MustCompile(`^((?:[^"]|"")*)"(?:[,;\t ]|$)`)

	surelyComment = regexp.MustCompile(`^\s*(#+\s|//)`)
)

func hasLoneQuote(l line) bool { return strings.Contains(strings.ReplaceAll(l.text, `""`, ""), `"`) }

// joinRows makes one line of each row that has line breaks in its quoted cells.
// A quote that nothing closes, as in 12" pipe, is only a character.
func joinRows(lines []line) ([]line, error) {
	var rows []line
	for len(lines) > 0 {
		row := lines[0]
		lines = lines[1:]
		for strings.Count(row.text, `"`)%2 == 1 && opensCell.MatchString(row.text) && !surelyComment.MatchString(row.text) {
			last := slices.IndexFunc(lines, hasLoneQuote)
			if last < 0 || !closesCell.MatchString(lines[last].text) {
				break
			}
			cell := []string{opensCell.FindStringSubmatch(row.text)[1]}
			for _, l := range lines[:last] {
				cell = append(cell, l.text)
			}
			cell = append(cell, closesCell.FindStringSubmatch(lines[last].text)[1])
			if i := slices.IndexFunc(cell, hasBox); i >= 0 {
				return nil, row.errorf("%.60q may be a box, but is in quotes that end on line %d: remove the quotes, or the line breaks between them",
					cell[i], lines[last].number)
			}
			for _, l := range lines[:last+1] {
				row.text += " " + l.text
			}
			lines = lines[last+1:]
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func hasBox(text string) bool {
	return slices.ContainsFunc(separators, func(sep rune) bool {
		cells := split(text, sep)
		n := count(cells, isNumber)
		isProse := (sep == blanks || sep == allBlanks) && 2*n <= len(cells)
		return n >= 4 && !isProse
	})
}

func count(cells []string, is func(string) bool) (n int) {
	for _, cell := range cells {
		if is(cell) {
			n++
		}
	}
	return n
}
