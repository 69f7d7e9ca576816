package contacts

import (
	"slices"

	"github.com/broadside/broadside"
)

const (
	// nearby is how many pairs of both lists together are searched for the next match, and farAhead
	// how many of one list after that.
	nearby   = 8
	farAhead = 128
	// Once more than one pair in missShare has no match, sorting all is cheaper than going on.
	missShare = 4
)

// align lays two lists side by side, and appends to onlyA and onlyB what it cannot match. It gives
// up when that is much, and returns the rest of each.
//
// A tree that is only refitted finds its pairs in the same order at every step, and most of them
// last. So this leaves only a few to sort. It is just a short cut: what it fails to match cancels
// out after the sort.
func align(a, b []broadside.Pair, onlyA, onlyB *[]broadside.Pair) (restA, restB []broadside.Pair) {
	for matched := 0; len(*onlyA)+len(*onlyB) <= farAhead+matched/missShare; {
		same := commonPrefix(a, b)
		matched += same
		a, b = a[same:], b[same:]
		if len(a) == 0 || len(b) == 0 {
			break
		}
		i, j := nextMatch(a, b)
		*onlyA = append(*onlyA, a[:i]...)
		*onlyB = append(*onlyB, b[:j]...)
		a, b = a[i:], b[j:]
	}
	return a, b
}

func commonPrefix(a, b []broadside.Pair) int {
	a = a[:min(len(a), len(b))]
	for i := range a {
		if a[i] != b[i] {
			return i
		}
	}
	return len(a)
}

// nextMatch returns how many pairs to skip in two lists that start differently.
func nextMatch(a, b []broadside.Pair) (i, j int) {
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
