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

// key is a pair that sorts as pairs do: A, then B, then the void bit.
type key uint64

// void marks a resting contact that has become active.
const void key = 1

func keyOf(a, b int32) key { return key(uint32(a))<<32 | key(uint32(b))<<1 }

func (k key) a() int32             { return int32(k >> 32) }
func (k key) b() int32             { return int32(uint32(k) >> 1) }
func (k key) pair() broadside.Pair { return broadside.Pair{A: k.a(), B: k.b()} }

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
	resting, active []key
	byB             []key // resting with A and B swapped, or empty until it is needed
	voids           int
	wasted          int // active contacts looked at in vain

	states     ids.Table[state]
	touched    []int32
	awake      []int32
	touchedAll bool
	anyBack    bool // a body was removed and added again

	// If the last step found all contacts anew, last has them in the order that they were found in.
	last, found []key

	old, fresh, spare []key
	began, ended      []broadside.Pair
}

// Touch notes that a body has been added or changed.
func (s *Set) Touch(id int32) { s.mark(id, 0) }

// Remove notes that a body has been removed.
func (s *Set) Remove(id int32) { s.mark(id, removed|gone) }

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
	merge(s.resting, s.active, func(k key) { dst = append(dst, k.pair()) })
	return dst
}

// merge visits the keys of two sorted lists in order. The first may have void ones, which it skips.
func merge(a, b []key, visit func(key)) {
	for _, k := range a {
		for ; len(b) > 0 && b[0] < k; b = b[1:] {
			visit(b[0])
		}
		if k&void == 0 {
			visit(k)
		}
	}
	for _, k := range b {
		visit(k)
	}
}

// CopyFrom makes s a copy of src, in the memory that it has.
func (s *Set) CopyFrom(src *Set) {
	s.resting, s.active = append(s.resting[:0], src.resting...), append(s.active[:0], src.active...)
	s.touched, s.awake = append(s.touched[:0], src.touched...), append(s.awake[:0], src.awake...)
	s.byB, s.last = append(s.byB[:0], src.byB...), append(s.last[:0], src.last...)
	s.states.CopyFrom(&src.states)
	s.voids, s.wasted, s.touchedAll, s.anyBack = src.voids, src.wasted, src.touchedAll, src.anyBack
}

// Bytes returns the memory held.
func (s *Set) Bytes() int {
	n := cap(s.resting) + cap(s.active) + cap(s.byB) + cap(s.last) + cap(s.found) +
		cap(s.old) + cap(s.fresh) + cap(s.spare) + cap(s.began) + cap(s.ended)
	return 8*n + 4*(cap(s.touched)+cap(s.awake)) + s.states.Bytes()
}

// Validate checks that the contacts are in order, and that holds accepts each one whose bodies are untouched.
func (s *Set) Validate(holds func(broadside.Pair) bool) (err error) {
	var last key
	merge(s.resting, s.active, func(k key) {
		changed := s.touchedAll || (s.states.Get(k.a())|s.states.Get(k.b()))&touched != 0
		if k <= last || k.a() >= k.b() || !changed && !holds(k.pair()) {
			err = fmt.Errorf("%w: the contacts are corrupt at %v", broadside.ErrInvalid, k.pair())
		}
		last = k
	})
	return err
}
