package contacts

import (
	"math"
	"math/bits"
	"slices"
)

const (
	maxDigit = 12  // bits a pass
	minRadix = 128 // fewer pairs are quicker to compare
)

// sortPairs sorts pairs, none void, and returns spare for the next time. It is a radix sort over only
// the bits that the ids use, which for 100,000 bodies is three passes.
func sortPairs(list, spare []packed) []packed {
	if len(list) < minRadix {
		slices.Sort(list)
		return spare
	}
	var used packed
	for _, p := range list {
		used |= p
	}
	bBits := bits.Len32(uint32(used.b()))
	total := bBits + bits.Len32(uint32(used.a()))
	widest := min(maxDigit, bits.Len(uint(len(list))))
	passes := (total + widest - 1) / widest
	width := (total + passes - 1) / passes
	spare = slices.Grow(spare[:0], len(list))[:len(list)]
	var counts [2][1 << maxDigit]uint32
	// B is moved up against A, so that the bits to sort by lie together.
	gap := uint(31-bBits) & 31
	mask := packed(1<<width-1) & (1<<maxDigit - 1)
	shift := (gap + 1) & 63
	for i, p := range list {
		p = p&^math.MaxUint32 | packed(uint32(p)<<gap)
		list[i] = p
		counts[0][p>>shift&mask]++
	}
	from, to := list, spare
	for pass := range passes {
		deal(to, from, &counts[pass&1], &counts[^pass&1], shift+uint(pass*width), uint(width))
		from, to = to, from
	}
	for i, p := range from {
		list[i] = p&^math.MaxUint32 | packed(uint32(p)>>gap)
	}
	return spare
}

// deal is one pass of a counting sort, by the digit whose histogram is counts. It fills next with
// the histogram of the following digit.
func deal(to, from []packed, counts, next *[1 << maxDigit]uint32, shift, width uint) {
	sum := uint32(0)
	mask := packed(1<<width-1) & (1<<maxDigit - 1)
	for d, n := range counts[:mask+1] {
		counts[d] = sum
		sum += n
	}
	clear(next[:mask+1])
	for _, p := range from {
		digits := p >> (shift & 63)
		at := counts[digits&mask]
		counts[digits&mask] = at + 1
		to[at] = p
		next[digits>>(width&63)&mask]++
	}
}
