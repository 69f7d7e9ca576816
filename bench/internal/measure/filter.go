package measure

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Filter chooses measurements by their labels. It is a [flag.Value]; the zero Filter takes all.
type Filter struct {
	text  string
	terms []*regexp.Regexp
}

// FilterUsage explains the flag.
const FilterUsage = "run only what matches all these `words`; each is a regular expression for one whole label,\n" +
	"in either case, as in 'box|ray uniform-100k 3d float32'"

// Set adds the words of text to the filter.
func (f *Filter) Set(text string) error {
	for _, word := range strings.Fields(text) {
		if _, err := regexp.Compile(word); err != nil {
			return err
		}
		term, err := regexp.Compile("(?i)^(?:" + word + ")$")
		if err != nil {
			return err
		}
		f.terms = append(f.terms, term)
	}
	f.text = strings.TrimSpace(f.text + " " + text)
	return nil
}

func (f *Filter) String() string { return f.text }

// Takes reports whether each word of the filter matches one of the labels.
func (f *Filter) Takes(labels ...string) bool {
	for _, term := range f.terms {
		if !slices.ContainsFunc(labels, term.MatchString) {
			return false
		}
	}
	return true
}

// ErrNothing is the error of a run in which the filter took nothing.
func (f *Filter) ErrNothing() error {
	return fmt.Errorf("nothing matches the filter %q: each word must match a whole label, and some need -full", f.text)
}
