// Package contacts remembers a broad phase's contacts, and tells which began and which ended.
//
// Contacts lie in two sorted lists. Those of bodies that have changed lately are active, and a step
// looks through them all. The others rest, and a step looks at them only to wake a body. So a step
// costs in proportion to what moves. Once enough work has gone into active contacts that no longer
// change, all are put to rest.
package contacts

import (
	"fmt"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/ids"
)

// packed is a pair in one word, which sorts as pairs do: A, then B, then the void bit.
type packed uint64

// void marks a resting contact that has become active.
const void packed = 1

func pack(a, b int32) packed { return packed(uint32(a))<<32 | packed(uint32(b))<<1 }

func (p packed) a() int32             { return int32(p >> 32) }
func (p packed) b() int32             { return int32(uint32(p) >> 1) }
func (p packed) pair() broadside.Pair { return broadside.Pair{A: p.a(), B: p.b()} }

// state is what is known of a body.
type state uint8

const (
	known   state = 1 << iota
	touched       // since the last step
	removed       // since the last step, though it may be back
	gone          // and it is not back
	awake         // none of its contacts rests
)

// Set is the contacts, and what has happened to the bodies since the last step. The zero value is empty.
type Set struct {
	resting, active []packed
	byB             []packed // resting with A and B swapped, or empty until it is needed
	voids           int      // in resting
	wasted          int      // times that a step has looked at an active contact that did not change

	states     ids.Table[state]
	touched    []int32
	awake      []int32
	touchedAll bool
	anyBack    bool // a body was removed and added again

	// If the last step found all contacts anew, last has them in the order that they were found in.
	last, found []packed

	// Memory to reuse.
	old, fresh, spare []packed
	began, ended      []broadside.Pair
}

// Touch notes that a body has been added or changed.
func (s *Set) Touch(id int32) { s.mark(id, 0) }

// Remove notes that a body has been removed.
func (s *Set) Remove(id int32) { s.mark(id, removed|gone) }

// mark notes that a body is touched, along with any other flags.
func (s *Set) mark(id int32, with state) {
	old := s.states.Get(id)
	if old&touched == 0 {
		s.touched = append(s.touched, id)
	}
	s.anyBack = s.anyBack || old&gone != 0
	s.states.Set(id, old&^gone|known|touched|with)
}

// TouchAll notes that any body may have changed.
func (s *Set) TouchAll() { s.touchedAll = true }

// Touched returns the bodies that have been touched or removed, unless all have.
func (s *Set) Touched() (ids []int32, all bool) { return s.touched, s.touchedAll }

// Append appends all contacts, sorted.
func (s *Set) Append(dst []broadside.Pair) []broadside.Pair {
	merge(s.resting, s.active, func(p packed) { dst = append(dst, p.pair()) })
	return dst
}

// merge visits the pairs of two sorted lists in order. The first may have void ones, which it skips.
func merge(a, b []packed, visit func(packed)) {
	for _, p := range a {
		for len(b) > 0 && b[0] < p {
			visit(b[0])
			b = b[1:]
		}
		if p&void == 0 {
			visit(p)
		}
	}
	for _, p := range b {
		visit(p)
	}
}

// CopyFrom makes s a copy of src, in the memory that it has.
func (s *Set) CopyFrom(src *Set) {
	s.resting = append(s.resting[:0], src.resting...)
	s.active = append(s.active[:0], src.active...)
	s.touched = append(s.touched[:0], src.touched...)
	s.awake = append(s.awake[:0], src.awake...)
	s.byB = append(s.byB[:0], src.byB...)
	s.last = append(s.last[:0], src.last...)
	s.states.CopyFrom(&src.states)
	s.voids = src.voids
	s.wasted = src.wasted
	s.touchedAll = src.touchedAll
	s.anyBack = src.anyBack
}

// Bytes returns the memory held.
func (s *Set) Bytes() int {
	n := cap(s.resting) + cap(s.active) + cap(s.byB) + cap(s.last) + cap(s.found) +
		cap(s.old) + cap(s.fresh) + cap(s.spare) + cap(s.began) + cap(s.ended)
	return 8*n + 4*(cap(s.touched)+cap(s.awake)) + s.states.Bytes()
}

// Validate checks that the contacts are in order, and that holds accepts each one whose bodies are untouched.
func (s *Set) Validate(holds func(broadside.Pair) bool) (err error) {
	var last packed
	merge(s.resting, s.active, func(p packed) {
		changed := s.touchedAll || (s.states.Get(p.a())|s.states.Get(p.b()))&touched != 0
		if p <= last || p.a() >= p.b() || !changed && !holds(p.pair()) {
			err = fmt.Errorf("%w: the contacts are corrupt at %v", broadside.ErrInvalid, p.pair())
		}
		last = p
	})
	return err
}
