package contacts

import (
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
	// Multiplying closes the gap between A and B.
	scale, mask := key(1)<<bBits, key(1)<<width-1
	spare = slices.Grow(spare[:0], len(keys))[:len(keys)]
	from, to := keys, spare
	var counts [1 << maxDigit]uint32
	for pass := range passes {
		shift := uint(pass*width) & 63
		digit := func(k key) key { return (k>>32*scale | key(uint32(k)>>1)) >> shift & mask % (1 << maxDigit) }
		clear(counts[:1<<width])
		for _, k := range from {
			counts[digit(k)]++
		}
		sum := uint32(0)
		for d, n := range counts[:1<<width] {
			counts[d], sum = sum, sum+n
		}
		for _, k := range from {
			at := &counts[digit(k)]
			to[*at] = k
			*at++
		}
		from, to = to, from
	}
	if passes%2 == 1 {
		copy(keys, from)
	}
	return spare
}
