// Package contacts remembers a broad phase's contacts, and tells which began and which ended.
//
// Contacts lie in a sorted list of small pages, and each is also in a chain of its second body. A step
// compares the contacts that the touched bodies had with those that they have now, and writes only
// the difference. So it costs by what moved, and there is nothing to put in order later.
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
	byA   list
	byB   chains
	slots slots

	unchecked bool // they came from a file, and no step has audited them

	buffers
	meter, listMeter reuse.Meter
}

// Reserve makes room for n bodies.
func (s *Set) Reserve(n int) {
	s.states.Reserve(n)
	s.byB.heads.Reserve(n)
}

// Expect sizes a set without bodies for those that are about to be added.
func (s *Set) Expect(all []int32) {
	if s.Known() == 0 {
		s.states.ResetFor(all)
		s.byB.heads.ResetFor(all)
	}
}

// Add notes a new body, which is not static.
func (s *Set) Add(id int32) {
	if back := s.add(id); !back && !s.byB.heads.Claim(id, end) {
		s.byB.heads.Set(id, end)
	}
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

// EachOf visits the contacts of a body: those in which it is B in any order, and then the others sorted.
func (s *Set) EachOf(id int32, visit func(k Key, slot int32)) {
	if id >= 0 {
		s.byB.each(id, visit)
		s.eachAsA(id, visit)
	}
}

func (s *Set) eachAsA(id int32, visit func(k Key, slot int32)) {
	s.byA.runs(firstOf(id), firstOf(id)+firstOf(1), func(keys []Key, slots []int32) bool {
		for i, k := range keys {
			visit(k, slots[i])
		}
		return true
	})
}

// Shrink gives back all memory that the contacts do not need. It takes the ids of all bodies.
func (s *Set) Shrink(all []int32) {
	for _, id := range s.removed {
		if s.State(id)&gone != 0 {
			all = append(all, id)
		}
	}
	s.states.Shrink(all)
	s.byB.heads.Shrink(all)
	s.trim()
	s.byA.shrink()
	s.reindex(s.Len())
	s.buffers = buffers{}
	s.meter = reuse.Meter{}
	s.listMeter = reuse.Meter{}
}

// CopyFrom makes s a copy of src, in the memory that it has.
func (s *Set) CopyFrom(src *Set) {
	s.copyFrom(&src.Roster)
	s.byA.copyFrom(&src.byA)
	s.byB.copyFrom(&src.byB)
	s.slots.copyFrom(&src.slots)
	s.unchecked = src.unchecked
	s.lastTouched = 0 // the last pairs are those of another history
	s.tickLists()
}

// Bytes returns the memory held.
func (s *Set) Bytes() int {
	n := s.bytes() + s.byA.bytes() + s.byB.bytes() + s.slots.bytes() + s.comparison.bytes()
	return n + reuse.Bytes(s.Began.Slots) + reuse.Bytes(s.Ended.Slots)
}

// Validate checks the lists and the slots, and that holds accepts each contact whose bodies are untouched.
func (s *Set) Validate(holds func(broadside.Pair) bool) error {
	if !s.byA.sound() || s.byB.heads.Len() != s.Known() {
		return corrupt("the list is out of order, or a body has no chain")
	}
	chained := make(map[Key]int32, s.Len())
	walked := map[int32]bool{}
	unclaimed := slices.Clone(s.slots.used)
	for keys, slots := range s.Runs {
		for i, k := range keys {
			if !walked[k.b()] {
				walked[k.b()] = true
				s.byB.each(k.b(), func(k Key, slot int32) { chained[k] = slot })
			}
			slot, inChain := chained[k]
			word, bit := int(slot/wordBits), uint64(1)<<(slot%wordBits)
			switch {
			case k.a() >= k.b() || !inChain || slot != slots[i]:
				return corrupt(fmt.Sprint(k.Pair(), " is not in its chain"))
			case word < len(unclaimed) && unclaimed[word]&bit == 0:
				return corrupt(fmt.Sprint(k.Pair(), " has a slot that is not its own"))
			case !s.unchecked && s.either(k) < s.now() && !holds(k.Pair()):
				return corrupt(fmt.Sprint(k.Pair(), " does not hold"))
			case word < len(unclaimed):
				unclaimed[word] &^= bit
			}
		}
	}
	if len(chained) != s.Len() || slices.ContainsFunc(unclaimed, func(word uint64) bool { return word != 0 }) {
		return corrupt("one that ended has kept its link or its slot")
	}
	return nil
}

func corrupt(what string) error {
	return fmt.Errorf("%w: the contacts are corrupt: %s", broadside.ErrInvalid, what)
}
