package bodies

import (
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/saved"
)

// The bytes of each element of the saved lists.
const (
	editSize    = 5  // an id, and whether it was removed
	ruleSize    = 12 // an id, an Ignore and a Group
	historySize = 2  // a body's idle steps, and its streak
)

// maxIdle is the most idle steps that a file tells apart.
const maxIdle = 255

// SavedSize returns the bytes that the Save methods write, but for a few counts.
func (t *Table) SavedSize() int {
	n := t.numbers.Len()
	return n/8 + editSize*len(t.moved) + ruleSize*t.countRuled() + historySize*n
}

// ruled reports whether a body is present, and has an Ignore or a Group.
func (t *Table) ruled(number int32) bool {
	r := &t.rules[number]
	return (r.ignore != 0 || r.group != 0) && t.Present(number)
}

func (t *Table) countRuled() (n int) {
	for number := range int32(len(t.rules)) {
		n += query.Bit(t.ruled(number))
	}
	return n
}

// Save writes which of the bodies are static, and the edits since the last step.
func (t *Table) Save(w *saved.Writer) {
	var flags, n uint8
	for _, number := range t.numbers.Ascending {
		if !t.Present(number) {
			continue
		}
		flags |= uint8(query.Bit(t.states[number]&static != 0)) << n
		n++
		if n == 8 {
			w.Byte(flags)
			flags, n = 0, 0
		}
	}
	if n > 0 {
		w.Byte(flags)
	}
	w.Uint32(uint32(len(t.moved)))
	for _, id := range t.moved {
		w.Uint32(uint32(id))
		w.Bool(t.WasRemoved(id))
	}
}

// Open undoes Save in an empty table. The ids must be sorted, distinct, and not negative.
// Each of those bodies then waits for its OpenCategory.
func (t *Table) Open(in *saved.Reader, all []int32) {
	statics := in.Bytes((len(all) + 7) / 8)
	if in.Failed() {
		return
	}
	t.numbers.ResetFor(all)
	t.grow(len(all))
	for i, id := range all {
		number := t.enroll(id)
		t.states[number] = static * state(statics[i/8]>>(i%8)&1)
	}
	for range in.Count(editSize) {
		id, wasRemoved := int32(in.Uint32()), in.Bool()
		number := t.Number(id)
		if id >= 0 && number == 0 && wasRemoved {
			number = t.enroll(id)
		}
		if !in.Require(number != 0 && !t.HasMoved(id), "an edit is repeated, or of no body") {
			return
		}
		t.MarkMoved(id, number)
		if wasRemoved {
			t.removed = append(t.removed, id)
			t.states[number] |= removed
		}
	}
}

// SaveRules writes the Ignore and the Group of each body that has either.
func (t *Table) SaveRules(w *saved.Writer) {
	w.Uint32(uint32(t.countRuled()))
	for id, number := range t.numbers.Ascending {
		if t.ruled(number) {
			w.Uint32(uint32(id))
			w.Uint32(t.rules[number].ignore)
			w.Uint32(uint32(t.rules[number].group))
		}
	}
}

// OpenRules undoes SaveRules, after Open.
func (t *Table) OpenRules(in *saved.Reader) {
	for range in.Count(ruleSize) {
		number := t.Number(int32(in.Uint32()))
		r := rule{ignore: in.Uint32(), group: int32(in.Uint32())}
		if !in.Require(t.Present(number) && r != rule{} && !t.ruled(number), "a filter is empty, repeated, or of no body") {
			return
		}
		t.rules[number] = r
	}
}

// OpenCategory completes the filter of a body, after OpenRules.
func (t *Table) OpenCategory(id int32, category uint32) {
	number := t.Number(id)
	t.rules[number].category = category
	t.giveFilter(number, t.filter(number))
}

// SaveHistory writes when each body moved, which steers only the layer that it is kept in.
func (t *Table) SaveHistory(w *saved.Writer) {
	out := w.Extend(historySize * t.numbers.Len())
	for _, number := range t.numbers.Ascending {
		out[0] = uint8(min(t.idle(t.states[number]), maxIdle))
		out[1] = uint8(t.states[number] & streak)
		out = out[historySize:]
	}
}

// OpenHistory undoes SaveHistory, after Open.
func (t *Table) OpenHistory(in *saved.Reader) {
	rest, now := in.Bytes(historySize*t.numbers.Len()), t.now()
	if in.Failed() {
		return
	}
	for _, number := range t.numbers.Ascending {
		s := &t.states[number]
		idle, steps := state(rest[0]), state(rest[1])
		rest = rest[historySize:]
		in.Require((idle == 0) == (*s >= now), "a body's history does not match the edits")
		*s = (now - idle*oneStep) | *s&(static|removed|gone) | steps
	}
	for _, id := range t.moved {
		_, before := t.Moves(id)
		t.repeats += before
	}
}
