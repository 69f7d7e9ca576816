package kd

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

const (
	digitBits = 11
	// maxRefine is how often a crowded bucket is spread out again before it is sorted by comparing.
	maxRefine = 3
)

// axis sorts points by one coordinate. Up to a block's worth of very close neighbours may stay
// out of order, which costs a tree nothing.
type axis[T query.Float] struct {
	coords        []T      // per position
	sorted, spare []uint64 // a key in the high half, and a position
	gathered      []T
	counts        []uint32
}

// at returns the coordinate that has a rank.
func (a *axis[T]) at(rank uint64) T { return a.coords[uint32(a.sorted[rank])] }

// sort sorts the positions of order by their points' coordinates.
func (a *axis[T]) sort(coords []T, order []uint32) {
	a.coords = coords
	if len(order) < len(coords) { // otherwise order is still the identity
		a.gathered = resize(a.gathered, len(order))
		for i, index := range order {
			a.gathered[i] = coords[index]
		}
		a.coords = a.gathered
	}
	a.sorted, a.spare = resize(a.sorted, len(order)), resize(a.spare, len(order))
	for i := range a.sorted {
		a.sorted[i] = uint64(i)
	}
	a.refine(a.sorted, a.spare, maxRefine)
}

// refine spreads the range of some points evenly over a few times as many keys, radix sorts them,
// and does the same to each run that shares a key.
func (a *axis[T]) refine(list, spare []uint64, tries int) {
	coords := a.coords
	lo, hi := coords[uint32(list[0])], coords[uint32(list[0])]
	for _, e := range list {
		lo, hi = query.Min(coords[uint32(e)], lo), query.Max(coords[uint32(e)], hi)
	}
	if lo == hi {
		return
	}
	keyBits := min(bits.Len(uint(len(list)))+2, 2*digitBits)
	scale := (float64(int(1)<<keyBits) - 0.5) / float64(hi-lo)
	if tries == 0 || !query.Finite(scale) {
		slices.SortStableFunc(list, func(x, y uint64) int { return cmp.Compare(coords[uint32(x)], coords[uint32(y)]) })
		return
	}
	keyed := list
	if keyBits <= digitBits {
		keyed = spare[:len(list)]
	}
	for i, e := range list {
		keyed[i] = uint64(int32(float64(coords[uint32(e)]-lo)*scale))<<32 | uint64(uint32(e))
	}
	if keyBits <= digitBits {
		a.pass(list, keyed, 32, keyBits)
	} else {
		a.pass(spare, list, 32, keyBits/2)
		a.pass(list, spare[:len(list)], 32+keyBits/2, keyBits-keyBits/2)
	}
	for i := 0; i+block.Lanes < len(list); i++ {
		if key := list[i] >> 32; key == list[i+block.Lanes]>>32 {
			end := i + block.Lanes
			for end < len(list) && list[end]>>32 == key {
				end++
			}
			a.refine(list[i:end], spare, tries-1)
			i = end - 1
		}
	}
}

// pass sorts src into dst by one digit, stably.
func (a *axis[T]) pass(dst, src []uint64, shift, width int) {
	a.counts = resize(a.counts, 1<<width)
	counts, mask, by := a.counts, uint64(1)<<width-1, uint(shift)&63
	clear(counts)
	for _, e := range src {
		counts[e>>by&mask]++
	}
	sum := uint32(0)
	for digit, n := range counts {
		counts[digit], sum = sum, sum+n
	}
	for _, e := range src {
		at := &counts[e>>by&mask]
		dst[*at] = e
		*at++
	}
}
