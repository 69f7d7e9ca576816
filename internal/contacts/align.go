package contacts

import (
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
)

// A tree that is only refitted finds its pairs in the same order at every step, and most of them
// last. So laying two steps' pairs side by side leaves only a few to compare. That is just a short
// cut: what it fails to match cancels out later.
const (
	// nearby is how many pairs of both lists together are searched for the next match, and farAhead
	// how many of one list after that.
	nearby   = 8
	farAhead = 128
	// Once more than one pair in missShare has no match, hashing is cheaper than going on.
	missShare = 4

	// A chunk that is rebuilt shuffles its pairs. So the lists are aligned in pieces, and only some give up.
	leastPiece = 4096
	maxPieces  = 256
	// anchorTries is how many pairs are sought in the other list, to find where a piece starts there.
	anchorTries = 3
)

// leftover is the pairs that could not be matched.
type leftover struct{ old, fresh []broadside.Pair }

// leftoversFor empties the leftovers of n parts, and returns the first.
func (c *comparison) leftoversFor(n int) *leftover {
	c.leftovers = lengthen(c.leftovers, n)
	for i, l := range c.leftovers {
		c.leftovers[i] = leftover{l.old[:0], l.fresh[:0]}
	}
	return &c.leftovers[0]
}

// alignAll aligns last with found.
func (c *comparison) alignAll(workers int) *leftover {
	parts := par.Parts(min(workers, maxParts), len(c.found), 8*grain)
	all := c.leftoversFor(parts)
	if parts == 1 {
		c.alignPart(0)
		return all
	}
	par.Do(parts, parts, c.alignPart)
	for _, l := range c.leftovers[1:] {
		all.old = append(all.old, l.old...)
		all.fresh = append(all.fresh, l.fresh...)
	}
	return all
}

func (c *comparison) alignPart(part int) {
	rest := c.leftovers[part]
	pieces := par.Parts(maxPieces, len(c.found), leastPiece)
	first, end := par.Range(pieces, len(c.leftovers), part)
	fromOld, fromFresh := c.cut(pieces, first)
	for i := first; i < end; i++ {
		toOld, toFresh := c.cut(pieces, i+1)
		rest.align(c.last[fromOld:toOld], c.found[fromFresh:toFresh])
		fromOld, fromFresh = toOld, toFresh
	}
	c.leftovers[part] = rest
}

// cut returns where a piece starts in last and in found. It strays by under half a piece, so cuts keep their order.
func (c *comparison) cut(pieces, i int) (old, fresh int) {
	old, _ = par.Range(len(c.last), pieces, i)
	fresh, _ = par.Range(len(c.found), pieces, i)
	if i == 0 || i == pieces {
		return old, fresh
	}
	for try := range anchorTries {
		at := fresh + try*nearby
		for away := range len(c.last) / pieces / 2 {
			switch c.found[at] {
			case c.last[old+away]:
				return old + away, at
			case c.last[old-away]:
				return old - away, at
			}
		}
	}
	return old, fresh
}

// align appends what it cannot match in two lists. It gives up when that is much.
func (l *leftover) align(old, fresh []broadside.Pair) {
	for matched, missed := 0, 0; missed <= farAhead+matched/missShare; {
		same := commonPrefix(old, fresh)
		matched += same
		old, fresh = old[same:], fresh[same:]
		if len(old) == 0 || len(fresh) == 0 {
			break
		}
		i, j := nextMatch(old, fresh)
		missed += i + j
		for _, pair := range old[:i] { //nolint:staticcheck // they are too few for a call to copy
			l.old = append(l.old, pair)
		}
		for _, pair := range fresh[:j] { //nolint:staticcheck // so are these
			l.fresh = append(l.fresh, pair)
		}
		old, fresh = old[i:], fresh[j:]
	}
	l.old = append(l.old, old...)
	l.fresh = append(l.fresh, fresh...)
}

func commonPrefix(a, b []broadside.Pair) int {
	const stride = 64
	n := min(len(a), len(b))
	i := shortPrefix(a[:min(n, stride)], b)
	if i < stride {
		return i
	}
	// Go compares arrays with vectors.
	for i+stride <= n && *(*[stride]broadside.Pair)(a[i:]) == *(*[stride]broadside.Pair)(b[i:]) {
		i += stride
	}
	return i + shortPrefix(a[i:n], b[i:])
}

// shortPrefix is commonPrefix four pairs at a time. b must be at least as long as a.
func shortPrefix(a, b []broadside.Pair) int {
	b = b[:len(a)]
	i := 0
	for ; i < len(a)-3; i += 4 {
		one := word(a[i]) ^ word(b[i])
		two := one | (word(a[i+1]) ^ word(b[i+1]))
		three := two | (word(a[i+2]) ^ word(b[i+2]))
		if three|(word(a[i+3])^word(b[i+3])) != 0 {
			return i + query.Bit(one == 0) + query.Bit(two == 0) + query.Bit(three == 0)
		}
	}
	for i < len(a) && a[i] == b[i] {
		i++
	}
	return i
}

// word returns a pair as it lies in memory, which takes one load.
func word(p broadside.Pair) uint64 { return uint64(uint32(p.A)) | uint64(uint32(p.B))<<32 }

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
