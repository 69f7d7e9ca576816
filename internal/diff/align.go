package diff

import (
	"slices"

	"github.com/broadside/broadside/internal/reuse"
)

// Leftovers is the elements of two lists that Align could not match.
type Leftovers[E comparable] struct{ Old, New []E }

// Align reads two lists side by side, and keeps the elements that it does not find in both. A tree
// that is only refitted gives its results in the same order at every step, so those are few.
//
// Where a part of the tree was rebuilt the order is new, and matching costs more than it saves. Align
// then keeps ever longer runs without looking at them, until the lists agree again.
func (l *Leftovers[E]) Align(old, fresh []E) {
	l.Old = l.Old[:0]
	l.New = l.New[:0]
	credit, skip := startCredit, leastSkip
	for {
		same := CommonPrefix(old, fresh)
		old, fresh = old[same:], fresh[same:]
		if len(old) == 0 || len(fresh) == 0 {
			break
		}
		credit += same - mismatchCost
		if credit > maxCredit {
			credit = maxCredit
			skip = leastSkip
		}
		var i, j int
		if credit >= 0 {
			i, j = nextMatch(old, fresh, skip/searchShare)
			l.Old = appendFew(l.Old, old[:i])
			l.New = appendFew(l.New, fresh[:j])
		} else {
			i, j = min(skip, len(old)), min(skip, len(fresh))
			l.Old = append(l.Old, old[:i]...)
			l.New = append(l.New, fresh[:j]...)
			credit = startCredit
			skip *= 2
		}
		old, fresh = old[i:], fresh[j:]
	}
	l.Old = append(l.Old, old...)
	l.New = append(l.New, fresh...)
}

// Bytes returns the memory held.
func (l *Leftovers[E]) Bytes() int { return reuse.Bytes(l.Old) + reuse.Bytes(l.New) }

// appendFew is append without the call of memmove, which takes longer than copying one or two elements.
func appendFew[E comparable](dst, few []E) []E {
	for _, e := range few { //nolint:staticcheck // see above
		dst = append(dst, e)
	}
	return dst
}

// CommonPrefix returns how many elements at the start of two lists are equal.
func CommonPrefix[E comparable](a, b []E) int {
	const stride = 64
	n := min(len(a), len(b))
	i := shortPrefix(a[:min(n, stride)], b)
	if i < stride {
		return i
	}
	// Go compares arrays with vectors.
	for i+stride <= n && *(*[stride]E)(a[i:]) == *(*[stride]E)(b[i:]) {
		i += stride
	}
	return i + shortPrefix(a[i:n], b[i:])
}

// shortPrefix is CommonPrefix one element at a time. b must be at least as long as a.
func shortPrefix[E comparable](a, b []E) int {
	b = b[:len(a)]
	for i := range a {
		if a[i] != b[i] {
			return i
		}
	}
	return len(a)
}

// nextMatch returns how many elements to skip in two lists that start differently, so that they
// start alike. If it finds no match within reach, it skips a few of both.
func nextMatch[E comparable](a, b []E, reach int) (i, j int) {
	for sum := 1; sum <= nearby; sum++ {
		for i := max(0, sum-len(b)+1); i <= min(sum, len(a)-1); i++ {
			if a[i] == b[sum-i] {
				return i, sum - i
			}
		}
	}
	if i := slices.Index(a[:min(len(a), reach)], b[0]); i >= 0 {
		return i, 0
	}
	if j := slices.Index(b[:min(len(b), reach)], a[0]); j >= 0 {
		return 0, j
	}
	return min(len(a), nearby), min(len(b), nearby)
}
