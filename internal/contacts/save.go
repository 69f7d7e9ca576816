package contacts

import (
	"slices"

	"github.com/broadside/broadside/internal/diff"
	"github.com/broadside/broadside/internal/saved"
)

// contactSize is the bytes of two ids and a slot.
const contactSize = 12

// SavedSize returns the bytes that Save writes, but for a count.
func (s *Set) SavedSize() int { return contactSize * s.Len() }

// Save writes the contacts.
func (s *Set) Save(w *saved.Writer) {
	w.Uint32(uint32(s.Len()))
	for _, p := range s.byA.directory {
		for i, k := range p.keys[:p.n] {
			w.Uint32(uint32(k.A()))
			w.Uint32(uint32(k.B()))
			w.Uint32(uint32(p.slots[i]))
		}
	}
}

// Open undoes Save in a set that has only its bodies.
//
// It leaves to the next step to check that the contacts are true. That takes a search for all pairs,
// which hostile boxes can make slow, and in a step the limit on contacts bounds it.
func (s *Set) Open(in *saved.Reader) {
	n := in.Count(contactSize)
	keys, slots := make([]diff.Key, n), make([]int32, n)
	least := diff.Key(0)
	for i := range keys {
		a, b := int32(in.Uint32()), int32(in.Uint32())
		keys[i] = diff.KeyOf(a, b)
		slots[i] = int32(in.Uint32())
		if !in.Require(a < b && keys[i] >= least && slots[i] >= 0, "a contact is out of order, or has a negative slot") {
			return
		}
		least = keys[i] + 1
	}
	// Bodies lie anywhere in the table, so this is a loop of its own, which keeps many loads in flight.
	for _, k := range keys {
		if s.Bodies.Number(k.A()) == 0 || s.Bodies.Number(k.B()) == 0 {
			in.Fail("a contact is of no body")
			return
		}
	}
	s.byA.insert(keys, slots)
	s.reindex(2 * n)
	distinct := s.slots.Len() + len(slices.Compact(slices.Clone(s.byB.far)))
	in.Require(distinct == n, "two contacts have one slot")
	s.CheckAll()
}
