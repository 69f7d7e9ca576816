package contacts

import (
	"slices"

	"github.com/broadside/broadside"
)

const (
	// nearby is the most pairs, of both lists together, that nextMatch first tries to skip.
	nearby = 8
	// farAhead is the most of one list that it then tries to skip.
	farAhead = 256
)

// replaceAll replaces the contacts by those found. All must be resting.
//
// A tree that is only refitted finds its pairs in the same order at every step, and most of them
// last. So laying the two lists side by side leaves only a few to sort. That is just a short cut:
// whatever it fails to match cancels out after the sort.
func (s *Set) replaceAll() {
	if len(s.last) > 0 && !s.anyBack && s.align() {
		s.spare = sortPairs(s.old, s.spare)
		s.spare = sortPairs(s.fresh, s.spare)
		s.diff(s.old, s.fresh)
		s.spare = patched(s.spare[:0], s.resting, s.began, s.ended)
		s.resting = append(s.resting[:0], s.spare...)
	} else {
		s.fresh = append(s.fresh[:0], s.found...)
		s.spare = sortPairs(s.fresh, s.spare)
		s.diff(s.resting, s.fresh)
		s.resting = append(s.resting[:0], s.fresh...)
	}
	s.last = append(s.last[:0], s.found...)
	s.byB = s.byB[:0]
}

// align sets old and fresh to the pairs of last and found that it cannot match. It gives up if they are many.
func (s *Set) align() bool {
	last, found := s.last, s.found
	s.old = s.old[:0]
	s.fresh = s.fresh[:0]
	for {
		same := 0
		for same < len(last) && same < len(found) && last[same] == found[same] {
			same++
		}
		last, found = last[same:], found[same:]
		if len(last) == 0 || len(found) == 0 {
			s.old = append(s.old, last...)
			s.fresh = append(s.fresh, found...)
			return true
		}
		i, j := nextMatch(last, found)
		s.old = append(s.old, last[:i]...)
		s.fresh = append(s.fresh, found[:j]...)
		last, found = last[i:], found[j:]
		passed := len(s.found) - len(found)
		if len(s.old)+len(s.fresh) > farAhead+passed/2 {
			return false
		}
	}
}

// nextMatch returns how many pairs to skip in two lists that start differently.
func nextMatch(a, b []packed) (i, j int) {
	for sum := 1; sum <= nearby; sum++ {
		for i := max(0, sum-len(b)+1); i <= min(sum, len(a)-1); i++ {
			if a[i] == b[sum-i] {
				return i, sum - i
			}
		}
	}
	if i := slices.Index(a[:min(len(a), farAhead)], b[0]); i >= 0 {
		return i, 0
	}
	if j := slices.Index(b[:min(len(b), farAhead)], a[0]); j >= 0 {
		return 0, j
	}
	return min(len(a), nearby), min(len(b), nearby)
}

// patched appends a sorted list, with some pairs added and others taken out.
func patched(dst, list []packed, added, removed []broadside.Pair) []packed {
	const none = ^packed(0)
	first := func(pairs []broadside.Pair) packed {
		if len(pairs) == 0 {
			return none
		}
		return pack(pairs[0].A, pairs[0].B)
	}
	dst = slices.Grow(dst, len(list)+len(added))
	for {
		in, out := first(added), first(removed)
		next := min(in, out)
		n := 0
		for n < len(list) && list[n] < next {
			dst = append(dst, list[n])
			n++
		}
		list = list[n:]
		switch {
		case in < out:
			dst = append(dst, in)
			added = added[1:]
		case out < in:
			list = list[1:]
			removed = removed[1:]
		default:
			return dst
		}
	}
}
