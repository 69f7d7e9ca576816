package scene

import (
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// line is one line of a file, or several that belong together.
type line struct {
	number int
	text   string
}

func (l line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", l.number, fmt.Errorf(format, args...))
}

func (l line) note(what string) string {
	return fmt.Sprintf("line %d: passed over %.60q as %s", l.number, strings.TrimSpace(l.text), what)
}

// plain undoes what editors and word processors do to a file. Joined files have marks in the middle.
var plain = strings.NewReplacer(
	"\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\x1a", "",
	"\ufeff", "", "\u200b", "", "\u202f", "\u00a0", "\u2009", "\u00a0", "\u2212", "-",
)

func decode(data []byte) ([]line, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, err
	}
	var lines []line
	for i, s := range strings.Split(plain.Replace(string(text)), "\n") {
		l := line{i + 1, s}
		if strings.Contains(s, "\x00") {
			return nil, l.errorf("a NUL byte: save the file as UTF-8 text")
		}
		isFence := strings.HasPrefix(s, "```") && !strings.ContainsAny(s, "0123456789") // pasted from Markdown
		if !isFence {
			lines = append(lines, l)
		}
	}
	return lines, nil
}

// commentMark matches a # or // in its group. The patterns before that take those that start no comment.
var commentMark = regexp.MustCompile(strings.Join([]string{
	`"[^"]*"`,
	`1\.#|1,#(?:IN[FD]|[QS]NAN)`, // Microsoft C's infinity and NaN
	`#(?:N/A|NAME\?|(?:DIV/0|NULL|NUM|REF|SPILL|VALUE)!)`,    // a spreadsheet's failed cell
	`#(?:#+|NV|N/\p{Lu}|[¡¿\p{Lu}/0]+[!?])[,;\t]\s*[-+.\d"]`, // a narrow cell, or a failed one in any language
	`(#+|(?:^|[ \t])//)`, // the slashes must start a word, as OBJ has 1//2
}, "|"))

// readings returns the line up to each place where a comment may start, and last the whole line.
// Only a table's header can tell that "Room #1" has none.
func (l line) readings() []string {
	var texts []string
	if strings.ContainsAny(l.text, "#/") {
		for _, match := range commentMark.FindAllStringSubmatchIndex(l.text, -1) {
			if start := match[2]; start >= 0 {
				texts = append(texts, l.text[:start])
			}
		}
	}
	return append(texts, l.text)
}

// content returns the line up to the first place where a comment may start.
func (l line) content() string { return l.readings()[0] }

// isComment reports whether the line has nothing before its comment.
func (l line) isComment() bool { return strings.TrimSpace(l.content()) == "" }
