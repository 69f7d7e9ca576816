package contacts

import (
	"math"
	"math/bits"
	"slices"
)

const (
	maxDigit = 12
	minRadix = 128
)

// sortKeys sorts keys, none void, and returns spare for the next time. It is a radix sort over only
// the bits that the ids use, which for 100,000 bodies is three passes.
func sortKeys(keys, spare []key) []key {
	if len(keys) < minRadix {
		slices.Sort(keys)
		return spare
	}
	var used key
	for _, k := range keys {
		used |= k
	}
	bBits := bits.Len32(uint32(used.b()))
	total := bBits + bits.Len32(uint32(used.a()))
	widest := min(maxDigit, bits.Len(uint(len(keys))))
	passes := (total + widest - 1) / widest
	width := (total + passes - 1) / passes
	spare = slices.Grow(spare[:0], len(keys))[:len(keys)]
	var counts [2][1 << maxDigit]uint32
	// B is moved up against A, so that the bits to sort by lie together.
	gap, mask := uint(31-bBits)&31, key(1<<width-1)&(1<<maxDigit-1)
	shift := (gap + 1) & 63
	for i, k := range keys {
		k = k&^math.MaxUint32 | key(uint32(k)<<gap)
		keys[i] = k
		counts[0][k>>shift&mask]++
	}
	from, to := keys, spare
	for pass := range passes {
		deal(to, from, &counts[pass&1], &counts[^pass&1], shift+uint(pass*width), uint(width))
		from, to = to, from
	}
	for i, k := range from {
		keys[i] = k&^math.MaxUint32 | key(uint32(k)>>gap)
	}
	return spare
}

// deal sorts by the digit that counts holds, and counts the next digit on the way.
func deal(to, from []key, counts, next *[1 << maxDigit]uint32, shift, width uint) {
	sum, mask := uint32(0), key(1<<width-1)&(1<<maxDigit-1)
	for d, n := range counts[:mask+1] {
		counts[d], sum = sum, sum+n
	}
	clear(next[:mask+1])
	for _, k := range from {
		digits := k >> (shift & 63)
		at := counts[digits&mask]
		counts[digits&mask] = at + 1
		to[at] = k
		next[digits>>(width&63)&mask]++
	}
}
