package scene

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"
)

// line is one line of a file, split at the start of its comment.
type line struct {
	number        int
	text, comment string
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
}

func (l line) note(what string) string {
	return fmt.Sprintf("line %d: passed over %.60q as %s", l.number, strings.TrimSpace(l.text), what)
}

// plain undoes what editors and word processors do to a file. Joined files have marks in the middle.
var plain = strings.NewReplacer(
	"\r\r\n", "\n", "\r\n", "\n", "\r", "\n",
	"\ufeff", "", "\u200b", "", "\u00a0", " ", "\u202f", " ", "\u2212", "-",
)

func decode(data []byte) ([]line, error) {
	text, err := toUTF8(data)
	if err != nil {
		return nil, err
	}
	text = plain.Replace(strings.TrimSuffix(text, "\x1a"))
	lines := make([]line, 0, strings.Count(text, "\n")+1)
	for s := range strings.SplitSeq(text, "\n") {
		l := line{number: len(lines) + 1}
		if strings.Contains(s, "\x00") {
			return nil, l.errorf("a NUL byte: this is not text in UTF-8, or in UTF-16 with a byte order mark")
		}
		l.text, l.comment = cutComment(s)
		lines = append(lines, l)
	}
	return lines, nil
}

func toUTF8(data []byte) (string, error) {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xff, 0xfe}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xfe, 0xff}):
		order = binary.BigEndian
	default:
		return string(data), nil
	}
	if len(data)%2 != 0 {
		return "", errors.New("the UTF-16 text ends in the middle of a character")
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units)), nil
}

// cellError matches what a spreadsheet writes for a failed cell. It must not hide a row as a comment.
var cellError = regexp.MustCompile(`^#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|SPILL|VALUE)!|#+[,;\t]\s*[-+.\d])`)

// cutComment splits s at an unquoted # or //. The second must start a word, as OBJ has 1//2.
func cutComment(s string) (text, comment string) {
	if strings.HasPrefix(s, "```") && !strings.ContainsAny(s, "0123456789") {
		return "", "" // the fence of text pasted from Markdown
	}
	quoted := false
	for i := range len(s) {
		switch {
		case s[i] == '"':
			quoted = !quoted
		case quoted:
		case s[i] == '#':
			if cellError.MatchString(s[i:]) {
				return s, ""
			}
			return s[:i], s[i+1:]
		case strings.HasPrefix(s[i:], "//") && (i == 0 || s[i-1] == ' ' || s[i-1] == '\t'):
			return s[:i], s[i+2:]
		}
	}
	return s, ""
}
