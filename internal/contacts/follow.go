package contacts

import (
	"slices"

	"github.com/broadside/broadside"
)

const (
	// nearby is how many keys of both lists together are searched for the next match, and farAhead
	// how many of one list after that.
	nearby   = 8
	farAhead = 256
)

// replaceAll makes found the contacts, all of which rest.
//
// A tree that is only refitted finds its pairs in the same order at every step, and most of them
// last. So laying the two lists side by side leaves only a few to sort. That is just a short cut:
// whatever it fails to match cancels out after the sort.
func (s *Set) replaceAll() {
	if len(s.last) > 0 && !s.anyBack && s.align() {
		s.spare = sortKeys(s.fresh, sortKeys(s.old, s.spare))
		s.diff(s.old, s.fresh)
		s.spare = patched(s.spare[:0], s.resting, s.began, s.ended)
		s.resting = append(s.resting[:0], s.spare...)
	} else {
		s.fresh = append(s.fresh[:0], s.found...)
		s.spare = sortKeys(s.fresh, s.spare)
		s.diff(s.resting, s.fresh)
		s.resting = append(s.resting[:0], s.fresh...)
	}
	s.last, s.byB = append(s.last[:0], s.found...), s.byB[:0]
}

// align sets old and fresh to the keys of last and found that it cannot match. It gives up if they are many.
func (s *Set) align() bool {
	last, found := s.last, s.found
	s.old, s.fresh = s.old[:0], s.fresh[:0]
	for {
		same := 0
		for same < len(last) && same < len(found) && last[same] == found[same] {
			same++
		}
		if last, found = last[same:], found[same:]; len(last) == 0 || len(found) == 0 {
			s.old, s.fresh = append(s.old, last...), append(s.fresh, found...)
			return true
		}
		i, j := nextMatch(last, found)
		s.old, s.fresh = append(s.old, last[:i]...), append(s.fresh, found[:j]...)
		if last, found = last[i:], found[j:]; len(s.old)+len(s.fresh) > farAhead+(len(s.found)-len(found))/2 {
			return false
		}
	}
}

// nextMatch returns how many keys to skip in two lists that start differently.
func nextMatch(a, b []key) (i, j int) {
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

// patched appends sorted keys with some added and others taken out.
func patched(dst, keys []key, added, removed []broadside.Pair) []key {
	const none = ^key(0)
	first := func(pairs []broadside.Pair) key {
		if len(pairs) == 0 {
			return none
		}
		return keyOf(pairs[0].A, pairs[0].B)
	}
	dst = slices.Grow(dst, len(keys)+len(added))
	for {
		in, out, n := first(added), first(removed), 0
		for next := min(in, out); n < len(keys) && keys[n] < next; n++ {
			dst = append(dst, keys[n])
		}
		switch keys = keys[n:]; {
		case in < out:
			dst, added = append(dst, in), added[1:]
		case out < in:
			keys, removed = keys[1:], removed[1:]
		default:
			return dst
		}
	}
}
