// Package bodies is what a broad phase knows of its bodies apart from their boxes: their filters, and
// which have moved since the last step.
//
// One table turns a body's id into a dense number. All else about a body lies at that number in plain
// slices, here and in the other parts of the broad phase, so any ids cost the same after that lookup.
package bodies

import (
	"slices"

	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/invariant"
	"github.com/broadside/broadside/internal/reuse"
)

// Table is the bodies. The zero value is empty.
//
// A removed body keeps its number until the step that ends its contacts. Number 0 stands for an id
// that has no body. Numbers affect no result, so they are not saved.
type Table struct {
	numbers ids.Table[int32]
	pool    ids.Pool

	// By number.
	states []state
	rules  []rule

	dynamic, statics int // the bodies that are present
	kinds            kinds

	clock   state   // the steps so far in which some body had moved
	moved   []int32 // the move buffer: the ids of the bodies added, changed or removed since the last step
	removed []int32 // those of them that were removed, though they may be back
	repeats int     // those of them that had moved for the last step too

	// The last argument and result of Numbers.
	listedIDs, listedNumbers []int32
}

// Number returns the number of an id.
func (t *Table) Number(id int32) int32 { return t.numbers.Get(id) }

// Numbers returns the number of each id, in memory that is valid until the next call. A caller mostly
// passes the list of the last frame, which takes one comparison and no lookup.
func (t *Table) Numbers(list []int32) []int32 {
	same := diff.CommonPrefix(t.listedIDs, list)
	t.listedIDs = append(t.listedIDs[:same], list[same:]...)
	numbers := slices.Grow(t.listedNumbers[:same], len(list)-same)[:len(list)]
	for i := same; i < len(list); i++ {
		numbers[i] = t.numbers.Get(list[i])
	}
	t.listedNumbers = numbers
	return numbers
}

// Reach returns the length that a slice by number needs.
func (t *Table) Reach() int { return max(len(t.states), 1) }

// Room returns the capacity that such a slice needs, to grow no more often than the table's own.
func (t *Table) Room() int { return max(cap(t.states), 1) }

// Dynamic returns the number of bodies that are not static.
func (t *Table) Dynamic() int { return t.dynamic }

// Present reports whether a number is that of a body which has not been removed.
func (t *Table) Present(number int32) bool { return number != 0 && t.states[number]&gone == 0 }

// Reserve makes room for n bodies.
func (t *Table) Reserve(n int) {
	t.numbers.Reserve(n)
	t.grow(n)
}

func (t *Table) grow(n int) {
	if more := 1 + n - len(t.states); n > 0 && more > 0 {
		t.states = slices.Grow(t.states, more)
		t.rules = slices.Grow(t.rules, more)
	}
}

// Expect makes room for ids that are about to be added.
func (t *Table) Expect(added []int32) {
	if t.numbers.Len() == 0 {
		t.numbers.ResetFor(added)
	}
	t.moved = slices.Grow(t.moved, len(added))
	if n := t.numbers.Len() + len(added); n >= cap(t.states) {
		t.Reserve(n + n/spareShare)
	}
}

// Add notes some bodies that are not present, and that all have one filter.
func (t *Table) Add(list []int32, f Filter) {
	for _, id := range list {
		n := t.Number(id)
		if n == 0 {
			n = t.enroll(id)
		}
		invariant.Assert(t.states[n]&gone != 0, "an added body is not present")
		t.states[n] &^= gone
		t.MarkMoved(id, n)
		t.storeFilter(n, f)
	}
	t.kinds.add(f, len(list), t.numbers.Len())
}

// enroll gives a new id its number, for a body that is gone and has long been idle.
func (t *Table) enroll(id int32) int32 {
	// FollowAll is fastest on consecutive numbers. So an id takes the number after its own if it can,
	// and a list of ids in order stays consecutive however bodies come and go.
	t.pool.Claim(0)
	n := [1]int32{id + 1}
	if int(id) >= cap(t.states)-1 || !t.pool.Claim(n[0]) {
		t.pool.Take(n[:])
	}
	for len(t.states) <= int(n[0]) {
		t.states = append(t.states, 0)
		t.rules = append(t.rules, rule{})
	}
	t.states[n[0]] = gone
	t.numbers.Set(id, n[0])
	t.listedIDs = t.listedIDs[:0]
	return n[0]
}

// Set replaces the filter of a body that is present, and returns its number.
func (t *Table) Set(id int32, f Filter) int32 {
	n := t.Number(id)
	t.MarkMoved(id, n)
	if t.filter(n) != f {
		t.takeFilter(n)
		t.giveFilter(n, f)
	}
	return n
}

// Remove notes that a body has been removed, and returns its number.
func (t *Table) Remove(id int32) int32 {
	n := t.Number(id)
	invariant.Assert(t.Present(n), "a removed body was present")
	t.MarkMoved(id, n)
	t.takeFilter(n)
	if t.states[n]&removed == 0 {
		t.removed = append(t.removed, id)
	}
	t.states[n] |= removed | gone
	return n
}

// Shrink gives back all memory that the bodies do not need. It changes their numbers.
func (t *Table) Shrink() {
	var all []int32
	for id := range t.numbers.Ascending {
		all = append(all, id)
	}
	old := *t
	*t = Table{clock: old.clock, moved: old.moved, removed: old.removed, repeats: old.repeats}
	t.numbers.ResetFor(all)
	t.grow(len(all))
	for _, id := range all {
		from, to := old.Number(id), t.enroll(id)
		t.states[to] = old.states[from]
		if t.Present(to) {
			t.giveFilter(to, old.filter(from))
		}
	}
	t.DropBuffers()
}

// DropBuffers lets go of the memory that a step with many moved bodies has left.
func (t *Table) DropBuffers() {
	t.moved = reuse.Exact(t.moved)
	t.removed = reuse.Exact(t.removed)
	t.listedIDs = nil
	t.listedNumbers = nil
}

// CopyFrom makes t a copy of src, in the memory that it has.
func (t *Table) CopyFrom(src *Table) {
	t.numbers.CopyFrom(&src.numbers)
	t.pool.CopyFrom(&src.pool)
	t.states = append(t.states[:0], src.states...)
	t.rules = append(t.rules[:0], src.rules...)
	t.dynamic = src.dynamic
	t.statics = src.statics
	t.kinds.copyFrom(&src.kinds)
	t.clock = src.clock
	t.moved = append(t.moved[:0], src.moved...)
	t.removed = append(t.removed[:0], src.removed...)
	t.repeats = src.repeats
	t.listedIDs = t.listedIDs[:0]
}

// Bytes returns the memory held.
func (t *Table) Bytes() int {
	n := t.numbers.Bytes() + t.pool.Bytes() + t.kinds.counts.Bytes()
	n += reuse.Bytes(t.states) + reuse.Bytes(t.rules)
	return n + reuse.Bytes(t.moved) + reuse.Bytes(t.removed) + reuse.Bytes(t.listedIDs) + reuse.Bytes(t.listedNumbers)
}
