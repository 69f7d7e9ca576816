// Package contacts remembers a broad phase's contacts, and tells which began and which ended.
//
// Contacts lie in a sorted list of small pages, and each is also in a chain of its second body. A step
// compares the contacts that the moved bodies had with those that they have now, and writes only
// the difference. So it costs by what moved, and there is nothing to put in order later.
package contacts

import (
	"slices"

	"github.com/broadside/broadside/internal/bodies"
	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/ids"
	"github.com/broadside/broadside/internal/reuse"
)

// Set is the contacts of some bodies. The zero value is empty.
//
// A step asks for its Scope, searches the tree, and gives the pairs to Compare. Unless there are too
// many, it then calls Commit.
type Set struct {
	Bodies bodies.Table

	byA   list
	byB   chains
	slots ids.Pool
	meter reuse.Meter // of the contacts' own memory

	// unchecked says that bodies which have not moved may have missing or false contacts.
	unchecked bool

	step step
}

// Len returns the number of contacts.
func (s *Set) Len() int { return s.byA.n }

// Runs yields all contacts and their slots, sorted, some at a time.
func (s *Set) Runs(yield func(keys []diff.Key, slots []int32) bool) {
	for _, p := range s.byA.directory {
		if !yield(p.keys[:p.n], p.slots[:p.n]) {
			return
		}
	}
}

// EachOf visits the contacts of a body: those in which it is B in any order, and then the others sorted.
func (s *Set) EachOf(id int32, visit func(k diff.Key, slot int32)) {
	number := s.Bodies.Number(id)
	if number == 0 {
		return
	}
	for at := s.byB.head(number); at != 0; at = s.byB.links[at].next {
		visit(diff.KeyOf(s.byB.links[at].a, id), s.byB.slotAt(at))
	}
	s.byA.eachOf(id, visit)
}

// CheckAll makes the next step search for all contacts, whichever bodies have moved.
func (s *Set) CheckAll() { s.unchecked = true }

// reindex makes the chains and the free slots anew from byA, with room for up to n contacts.
// The slots beyond that room become far.
func (s *Set) reindex(n int) {
	greatest := -1
	for keys, slots := range s.Runs {
		for i, k := range keys {
			if number := s.Bodies.Number(k.B()); s.byB.head(number) != 0 {
				s.byB.heads[number] = 0
			}
			greatest = max(greatest, int(slots[i]))
		}
	}
	if greatest < n {
		n = greatest + 1
	}
	s.slots.Reset(n)
	s.byB.far = nil
	for _, slots := range s.Runs {
		for _, slot := range slots {
			if int(slot) < s.slots.Reach() {
				s.slots.Claim(slot)
			} else {
				s.byB.far = append(s.byB.far, slot)
			}
		}
	}
	slices.Sort(s.byB.far)
	s.byB.links = nil
	s.byB.cover(&s.Bodies, s.slots.Reach())
	for keys, slots := range s.Runs {
		s.byB.add(&s.Bodies, keys, slots)
	}
}

// trimLists lets go of the memory of contacts that ended long ago.
func (s *Set) trimLists() {
	if s.meter.Oversized(s.Len()) {
		s.byA.trim()
		s.reindex(2 * s.Len())
	}
}

// DropBuffers lets go of the memory that steps reuse.
func (s *Set) DropBuffers() {
	s.step = step{}
	s.Bodies.DropBuffers()
}

// Shrink gives back all memory that the bodies and contacts do not need. It changes the bodies' numbers.
func (s *Set) Shrink() {
	s.Bodies.Shrink()
	s.byA.shrink()
	s.byB.heads = nil
	s.reindex(s.Len())
	s.meter = reuse.Meter{}
	s.step = step{}
}

// CopyFrom makes s a copy of src, in the memory that it has.
func (s *Set) CopyFrom(src *Set) {
	s.Bodies.CopyFrom(&src.Bodies)
	s.byA.copyFrom(&src.byA)
	s.byB.copyFrom(&src.byB)
	s.slots.CopyFrom(&src.slots)
	s.unchecked = src.unchecked
	s.step.lastScope = None // the last pairs are those of another history
	s.trimLists()
}

// Bytes returns the memory held.
func (s *Set) Bytes() int {
	return s.Bodies.Bytes() + s.byA.bytes() + s.byB.bytes() + s.slots.Bytes() + s.step.bytes()
}
