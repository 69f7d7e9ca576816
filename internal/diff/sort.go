package diff

import (
	"math"
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/reuse"
)

func (c *Comparison) sort(keys []Key) {
	if !slices.IsSorted(keys) {
		c.spare = reuse.Resize(c.spare, len(keys))
		radixSort(keys, c.spare)
	}
}

// radixSort sorts by the first of the bits in which the keys differ, which for 100,000 bodies takes
// two passes, and then sorts each run of ties.
func radixSort(keys, spare []Key) {
	if len(keys) < minRadix {
		slices.Sort(keys)
		return
	}
	varying := Key(1)
	for _, k := range keys {
		varying |= k ^ keys[0]
	}
	// B is rotated up against A, so that the bits to sort by lie together.
	gap := bits.LeadingZeros32(uint32(varying))
	top := bits.Len64(uint64(rotateB(varying, gap)))
	countBits := bits.Len(uint(len(keys)))
	total := min(top-gap, countBits+spareBits)
	widest := min(maxDigit, countBits)
	passes := (total + widest - 1) / widest
	width := uint((total + passes - 1) / passes)
	low := uint(max(top-passes*int(width), gap))

	var counts [2][1 << maxDigit]uint32
	mask := Key(1<<width-1) & (1<<maxDigit - 1)
	for i, k := range keys {
		k = rotateB(k, gap)
		keys[i] = k
		counts[0][k>>(low&63)&mask]++
	}
	from, to := keys, spare
	for pass := range passes {
		deal(to, from, &counts[pass&1], &counts[^pass&1], low+uint(pass)*width, width)
		from, to = to, from
	}
	for i, k := range from {
		keys[i] = rotateB(k, -gap)
	}
	if low > uint(gap) {
		sortTies(keys, spare, rotateB(End<<low, -gap))
	}
}

func rotateB(k Key, by int) Key { return k&^math.MaxUint32 | Key(bits.RotateLeft32(uint32(k), by)) }

// sortTies finishes keys that are in order by the bits of a mask.
func sortTies(keys, spare []Key, sorted Key) {
	for i := 1; i < len(keys); i++ {
		k := keys[i]
		if keys[i-1] <= k {
			continue
		}
		at := i
		for ; at > 0 && keys[at-1] > k && i-at < maxShift; at-- {
			keys[at] = keys[at-1]
		}
		keys[at] = k
		if i-at < maxShift {
			continue
		}
		// The run is too long for an insertion sort.
		for at > 0 && (keys[at-1]^k)&sorted == 0 {
			at--
		}
		for i+1 < len(keys) && (keys[i+1]^k)&sorted == 0 {
			i++
		}
		radixSort(keys[at:i+1], spare[at:i+1])
	}
}

// deal sorts by the digit that counts holds, and counts the next digit on the way.
func deal(to, from []Key, counts, next *[1 << maxDigit]uint32, shift, width uint) {
	mask := Key(1<<width-1) & (1<<maxDigit - 1)
	sum := uint32(0)
	for d, n := range counts[:mask+1] {
		counts[d] = sum
		sum += n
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
