// Package contacts remembers a broad phase's contacts, and tells which began and which ended.
//
// Contacts lie in two sorted lists of small pages, one by each of their bodies. A step compares the
// contacts that the touched bodies had with those that they have now, and writes only the
// difference. So it costs by what moved, and there is nothing to put in order later.
package contacts

import (
	"fmt"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/reuse"
)

// Set is the contacts, and what has happened to the bodies since the last step. The zero value is empty.
// A step is Compare, and then Commit or Abandon.
type Set struct {
	Roster
	byA   list[int32]    // with their slots
	byB   list[struct{}] // with A and B swapped
	slots slots

	buffers
	meter reuse.Meter
}

// Len returns the number of contacts.
func (s *Set) Len() int { return s.byA.n }

// Append appends all contacts, sorted.
func (s *Set) Append(dst []broadside.Pair) []broadside.Pair {
	dst = slices.Grow(dst, s.Len())
	for _, e := range s.byA.directory {
		for _, k := range e.keys[:e.n] {
			dst = append(dst, k.Pair())
		}
	}
	return dst
}

// Runs yields all contacts and their slots, sorted, some at a time.
func (s *Set) Runs(yield func(keys []Key, slots []int32) bool) { s.byA.runs(0, endKey, yield) }

// EachOf visits the contacts of a body, sorted.
func (s *Set) EachOf(id int32, visit func(k Key, slot int32)) {
	if id < 0 {
		return
	}
	s.eachAsB(id, func(k Key) { visit(k, s.byA.value(k)) })
	s.eachAsA(id, visit)
}

// eachOf is EachOf without the slots, some of which take a search.
func (s *Set) eachOf(id int32, visit func(Key)) {
	s.eachAsB(id, visit)
	s.eachAsA(id, func(k Key, _ int32) { visit(k) })
}

func (s *Set) eachAsA(id int32, visit func(k Key, slot int32)) {
	s.byA.runs(firstOf(id), firstOf(id)+firstOf(1), func(keys []Key, slots []int32) bool {
		for i, k := range keys {
			visit(k, slots[i])
		}
		return true
	})
}

func (s *Set) eachAsB(id int32, visit func(Key)) {
	s.byB.runs(firstOf(id), firstOf(id)+firstOf(1), func(keys []Key, _ []struct{}) bool {
		for _, k := range keys {
			visit(k.swapped())
		}
		return true
	})
}

// Shrink gives back all memory that the contacts do not need. It takes the ids of all bodies.
func (s *Set) Shrink(all []int32) {
	s.shrink(all)
	s.byA.shrink()
	s.byB.shrink()
	s.slots.shrink()
	s.buffers = buffers{}
	s.meter = reuse.Meter{}
}

// CopyFrom makes s a copy of src, in the memory that it has.
func (s *Set) CopyFrom(src *Set) {
	s.copyFrom(&src.Roster)
	s.byA.copyFrom(&src.byA)
	s.byB.copyFrom(&src.byB)
	s.slots.copyFrom(&src.slots)
	s.lastTouched = 0 // the last pairs are those of another history
}

// Bytes returns the memory held.
func (s *Set) Bytes() int {
	n := s.Roster.bytes() + s.byA.bytes() + s.byB.bytes() + s.slots.bytes() + s.comparison.bytes()
	return n + reuse.Bytes(s.swapped) + reuse.Bytes(s.spare) + reuse.Bytes(s.Began.Slots) + reuse.Bytes(s.Ended.Slots)
}

// Validate checks the lists and the slots, and that holds accepts each contact whose bodies are untouched.
func (s *Set) Validate(holds func(broadside.Pair) bool) error {
	if !s.byA.sound() || !s.byB.sound() || s.byA.n != s.byB.n {
		return corrupt("a list is out of order, or has lost one")
	}
	unclaimed := slices.Clone(s.slots.used)
	for keys, slots := range s.Runs {
		for i, k := range keys {
			word, bit := int(slots[i]/wordBits), uint64(1)<<(slots[i]%wordBits)
			switch {
			case k.a() >= k.b() || !s.byB.has(k.swapped()):
				return corrupt(fmt.Sprint(k.Pair(), " is not in both lists"))
			case word >= len(unclaimed) || unclaimed[word]&bit == 0:
				return corrupt(fmt.Sprint(k.Pair(), " has a slot that is not its own"))
			case s.either(k) < s.now() && !holds(k.Pair()):
				return corrupt(fmt.Sprint(k.Pair(), " does not hold"))
			}
			unclaimed[word] &^= bit
		}
	}
	if slices.ContainsFunc(unclaimed, func(word uint64) bool { return word != 0 }) {
		return corrupt("a slot is lost")
	}
	return nil
}

func corrupt(what string) error {
	return fmt.Errorf("%w: the contacts are corrupt: %s", broadside.ErrInvalid, what)
}
