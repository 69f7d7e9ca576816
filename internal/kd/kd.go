// Package kd orders points so that each run of 8, of 64, of 512 and so on is a cell of a k-d tree.
//
// Every split is at the median of the longest axis, rounded to a whole subtree. No split searches
// for its median: the points are sorted once per axis, a point is from then on just its ranks, and a
// split halves one sorted list and deals the others out by rank. That takes n log n on any input,
// with no branch on the data.
package kd

import (
	"slices"
	"unsafe"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
)

const (
	// A point's three ranks share a word, so one pass handles up to maxRanked points.
	rankBits  = 21
	rankMask  = 1<<rankBits - 1
	maxRanked = 1 << rankBits

	// grain is the fewest points worth a goroutine.
	grain = 8192
)

// Sorter holds the points, and memory to reuse.
type Sorter[T query.Float] struct {
	Coords [3][]T // per axis; finite, and with finite differences

	dims  int
	order []uint32
	axes  [3]axis[T]
	ranks []uint64 // per position in order
}

// Reset sizes Coords for n points, for the caller to fill.
func (s *Sorter[T]) Reset(dims, n int) {
	s.dims = dims
	for k := range dims {
		s.Coords[k] = resize(s.Coords[k], n)
	}
}

// Bytes returns the memory held.
func (s *Sorter[T]) Bytes() int {
	n := 4*cap(s.order) + 8*cap(s.ranks)
	for k := range s.axes {
		a := &s.axes[k]
		n += int(unsafe.Sizeof(T(0)))*(cap(s.Coords[k])+cap(a.gathered)) + 8*(cap(a.sorted)+cap(a.spare)) + 4*cap(a.counts)
	}
	return n
}

func resize[E any](s []E, n int) []E { return slices.Grow(s[:0], n)[:n] }

// Order returns the indexes of the points in k-d order. It is valid until the next call.
func (s *Sorter[T]) Order(workers int) []uint32 {
	s.order = resize(s.order, len(s.Coords[0]))
	for i := range s.order {
		s.order[i] = uint32(i)
	}
	s.arrange(s.order, workers)
	return s.order
}

// half returns where to split n points: near the middle, after a whole number of full subtrees.
func half(n int) int {
	unit := block.Lanes
	for unit*block.Lanes < n {
		unit *= block.Lanes
	}
	return (n + unit - 1) / unit / 2 * unit
}

func (s *Sorter[T]) arrange(order []uint32, workers int) {
	if len(order) <= block.Lanes {
		return
	}
	if len(order) > maxRanked {
		s.splitBySorting(order, workers)
		return
	}
	s.ranks = resize(s.ranks, len(order))
	if workers := par.Parts(workers, len(order), grain); workers > 1 {
		s.arrangeTogether(order, workers)
	} else {
		for k := range s.dims {
			s.axes[k].sort(s.Coords[k], order)
		}
		s.rank()
		for k := range s.dims {
			s.list(k)
		}
		s.split(0, len(order))
	}
	first := &s.axes[0]
	for i, ranks := range first.spare {
		s.ranks[i] = uint64(order[uint32(first.sorted[ranks&rankMask])])
	}
	for i, index := range s.ranks {
		order[i] = uint32(index)
	}
}

func (s *Sorter[T]) arrangeTogether(order []uint32, workers int) {
	par.Do(workers, s.dims, func(k int) { s.axes[k].sort(s.Coords[k], order) })
	s.rank()
	par.Do(workers, s.dims, s.list)
	cuts := []int{0, len(order)}
	for len(cuts) <= 4*workers && len(order)/len(cuts) > grain/4 {
		middles := make([]int, len(cuts)-1)
		par.Do(workers, len(middles), func(i int) { middles[i] = s.splitOnce(cuts[i], cuts[i+1]) })
		cuts = append(cuts, middles...)
		slices.Sort(cuts)
		cuts = slices.Compact(cuts)
	}
	par.Do(workers, len(cuts)-1, func(i int) { s.split(cuts[i], cuts[i+1]) })
}

// splitBySorting splits more points than ranks can number.
func (s *Sorter[T]) splitBySorting(order []uint32, workers int) {
	longest, length := 0, T(-1)
	for k, coords := range s.Coords[:s.dims] {
		lo, hi := coords[order[0]], coords[order[0]]
		for _, i := range order {
			lo, hi = query.Min(coords[i], lo), query.Max(coords[i], hi)
		}
		if hi-lo > length {
			longest, length = k, hi-lo
		}
	}
	a := &s.axes[0]
	a.sort(s.Coords[longest], order)
	for i, e := range a.sorted {
		a.spare[i] = uint64(order[uint32(e)])
	}
	for i, index := range a.spare {
		order[i] = uint32(index)
	}
	middle := half(len(order))
	s.arrange(order[:middle], workers)
	s.arrange(order[middle:], workers)
}

// rank gives each point its rank on every axis.
func (s *Sorter[T]) rank() {
	ranks := s.ranks
	for rank, e := range s.axes[0].sorted {
		ranks[uint32(e)] = uint64(rank)
	}
	for k := 1; k < s.dims; k++ {
		shift := uint(k*rankBits) & 63
		for rank, e := range s.axes[k].sorted {
			ranks[uint32(e)] |= uint64(rank) << shift
		}
	}
}

// list writes the points' ranks in the order of an axis. From here on that list lives in spare.
func (s *Sorter[T]) list(k int) {
	a, ranks := &s.axes[k], s.ranks
	list := a.spare[:len(a.sorted)]
	for rank, e := range a.sorted {
		list[rank] = ranks[uint32(e)]
	}
}

func (s *Sorter[T]) split(from, to int) {
	for to-from > block.Lanes {
		middle := s.splitOnce(from, to)
		s.split(from, middle)
		from = middle
	}
}

// splitOnce splits the points from and to in every list, and returns where.
func (s *Sorter[T]) splitOnce(from, to int) int {
	if to-from <= block.Lanes {
		return to
	}
	longest, length := 0, T(-1)
	for k := range s.dims {
		a, shift := &s.axes[k], uint(k*rankBits)&63
		if l := a.at(a.spare[to-1]>>shift&rankMask) - a.at(a.spare[from]>>shift&rankMask); l > length {
			longest, length = k, l
		}
	}
	middle, chosen := from+half(to-from), s.axes[longest].spare
	if to-from <= 2*block.Lanes {
		copy(s.axes[0].spare[from:to], chosen[from:to]) // the last split needs only the result
		return middle
	}
	mask := uint64(rankMask) << (longest * rankBits)
	for k := range s.dims {
		if k != longest {
			deal(s.axes[k].spare[from:to], s.ranks[from:to], mask, chosen[middle]&mask)
		}
	}
	return middle
}

// deal moves the points whose rank is under pivot to the front of list, and keeps both parts in order.
func deal(list, spare []uint64, mask, pivot uint64) {
	low := 0
	spare = spare[:len(list)]
	for i, e := range list {
		list[low], spare[i-low] = e, e
		low += int((e&mask - pivot) >> 63)
	}
	copy(list[low:], spare)
}
