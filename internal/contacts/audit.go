package contacts

import (
	"slices"

	"github.com/broadside/broadside"
)

// A step takes the contacts of untouched bodies on trust, so a file that left one out would hide it for
// good. To check that takes a search for all pairs, which hostile boxes can make slow. So it is part of
// the first step, where the limit on contacts holds, and opening takes time only by the file's size.

// Unchecked reports whether the next step must start with an Audit.
func (s *Set) Unchecked() bool { return s.unchecked }

// Audit touches a body of each contact that is missing or false, so that the step mends it. If all are
// true, it changes nothing. It takes the ids of all bodies, and a search for the contacts of touched ones.
func (s *Set) Audit(bodies []int32, find func() (found []broadside.Pair, whole bool)) {
	pairs, whole := s.withAllTouched(bodies, find)
	found := make([]Key, len(pairs))
	for i, pair := range pairs {
		found[i] = keyOf(pair)
	}
	sortKeys(found, nil)
	held := make([]Key, 0, s.Len())
	for keys := range s.Runs {
		held = append(held, keys...)
	}
	stale, missing := differ(held, found)
	if !whole {
		stale = nil // they may be among those that were not reached
	}
	for _, k := range slices.Concat(stale, missing) {
		if s.either(k) < s.now() {
			s.Touch(k.a())
		}
	}
	s.unchecked = !whole
}

// withAllTouched calls find while every body that is not static counts as touched.
func (s *Set) withAllTouched(bodies []int32, find func() ([]broadside.Pair, bool)) ([]broadside.Pair, bool) {
	touched, dynamic := s.touched, s.dynamic
	s.touched = slices.DeleteFunc(bodies, func(id int32) bool { return s.State(id).Static() })
	for _, id := range s.removed {
		if s.State(id)&gone != 0 {
			s.touched = append(s.touched, id)
		}
	}
	s.dynamic = len(s.touched)
	found, whole := find()
	s.touched, s.dynamic = touched, dynamic
	return found, whole
}
