package scene

import (
	"slices"
	"strings"
	"unicode"
)

// blanks stands for any run of white space as a separator.
const blanks = ' '

var separators = []rune{';', '\t', ',', blanks}

// split cuts text at each sep outside double quotes, and strips the fields of quotes and padding.
func split(text string, sep rune) []string {
	var fields []string
	quoted, start := false, 0
	cut := func(end int) {
		f := strings.TrimSpace(text[start:end])
		if f == "" && sep == blanks {
			return
		}
		if len(f) >= 2 && (f[0] == '"' || f[0] == '\'') && f[len(f)-1] == f[0] {
			f = strings.TrimSpace(f[1 : len(f)-1])
		}
		fields = append(fields, f)
	}
	for i := range len(text) {
		switch c := rune(text[i]); {
		case c == '"':
			quoted = !quoted
		case !quoted && (c == sep || sep == blanks && c == '\t'):
			cut(i)
			start = i + 1
		}
	}
	cut(len(text))
	return fields
}

// splitRow finds the separator of a row by itself, and drops empty cells at both ends.
// Commas give way to the others, as in "1,5 2,5" they are decimal marks.
func splitRow(text string) []string {
	fields := split(text, ';')
	if len(fields) == 1 {
		fields = split(text, ',')
		if len(fields) == 1 || slices.ContainsFunc(fields, hasBlank) {
			fields = split(text, blanks)
		}
	}
	for len(fields) > 0 && fields[0] == "" {
		fields = fields[1:]
	}
	for len(fields) > 0 && fields[len(fields)-1] == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

func hasBlank(s string) bool { return strings.ContainsFunc(s, unicode.IsSpace) }

// isData tells a row of values, even a faulty one, from a title or header.
// A stray word can hide the separator, so each is tried.
func isData(text string) bool {
	fields := splitRow(text)
	return countValues(fields) == len(fields) || mostlyValues(fields) ||
		slices.ContainsFunc(separators, func(sep rune) bool { return mostlyValues(split(text, sep)) })
}

func mostlyValues(fields []string) bool {
	n := countValues(fields)
	return n >= 3 && 2*n > len(fields) || 2*n >= len(fields) && isWidth(len(fields))
}

func isWidth(n int) bool { return n == 4 || n == 6 }
