// Package build orders points so that each run of 8, of 64, of 512 and so on is a cell of a k-d tree.
//
// Every split is at a median, rounded to a whole subtree. No split searches for it: one pass of a
// counting sort puts a cell in order along an axis, with no branch on the data, and that order then
// serves as many splits in a row as the cell's shape allows.
package build

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
)

const (
	// grain is the fewest points worth a goroutine.
	grain = 8192
	// bias is how much longer another axis must be to be worth a new sort.
	bias = 1.125
	// A sort serves a cell that is at least this many of its buckets long.
	minBuckets = 6
)

// Point is a position, and the caller's name for it.
type Point[T query.Float, V query.Vec[T]] struct {
	At    V // finite, and with finite differences from the others
	Index uint32
}

// Sorter holds the points, and memory to reuse.
type Sorter[T query.Float, V query.Vec[T]] struct {
	lists  [2][]Point[T, V] // each sort moves a cell from one to the other
	own    [2][]Point[T, V]
	order  []uint32
	counts counts
}

// Reset returns room for n points, for the caller to fill. Until Order returns, it works in the
// memory that it is lent, as far as that goes.
func (s *Sorter[T, V]) Reset(n int, lent []Point[T, V]) []Point[T, V] {
	for i := range s.lists {
		if len(lent) >= n {
			s.lists[i], lent = lent[:n], lent[n:]
		} else {
			s.own[i] = resize(s.own[i], n)
			s.lists[i] = s.own[i]
		}
	}
	return s.lists[0]
}

// Bytes returns the memory held.
func (s *Sorter[T, V]) Bytes() int {
	return 4*(cap(s.order)+cap(s.counts)) + int(unsafe.Sizeof(Point[T, V]{}))*(cap(s.own[0])+cap(s.own[1]))
}

func resize[E any](s []E, n int) []E { return slices.Grow(s[:0], n)[:n] }

// cell is a run of points.
type cell[T query.Float, V query.Vec[T]] struct {
	from, to int
	lo, hi   V // around the points, but tight only on the axis that was last sorted
	list     int
	axis     int // along which they are in order, or -1
	slop     T   // by how much they may be out of order
}

// Order returns the points' indexes in k-d order. It is valid until the next call.
func (s *Sorter[T, V]) Order(workers int) []uint32 {
	n := len(s.lists[0])
	s.order = resize(s.order, n)
	all := cell[T, V]{to: n, axis: -1}
	if n > block.Lanes {
		all.measure(s.lists[0])
	}
	if workers = par.Parts(workers, n, grain); workers > 1 {
		s.arrangeTogether(all, workers)
	} else {
		s.arrange(&all, &s.counts)
	}
	clear(s.lists[:])
	return s.order
}

func (s *Sorter[T, V]) arrange(c *cell[T, V], tally *counts) {
	if c.to-c.from > block.Lanes {
		var first cell[T, V]
		s.split(c, &first, tally)
		s.arrange(&first, tally)
		s.arrange(c, tally)
		return
	}
	order, points := s.order[c.from:c.to], s.lists[c.list&1][c.from:c.to]
	for i := range order {
		order[i] = points[i].Index
	}
}

func (s *Sorter[T, V]) arrangeTogether(all cell[T, V], workers int) {
	cells := []cell[T, V]{all}
	for len(cells) < 4*workers && all.to/len(cells) > grain/4 {
		n := len(cells)
		cells = append(cells, make([]cell[T, V], n)...)
		par.Do(workers, n, func(i int) {
			if c := &cells[i]; c.to-c.from > block.Lanes {
				s.split(c, &cells[n+i], new(counts))
			}
		})
	}
	par.Do(workers, len(cells), func(i int) {
		c := cells[i] // off the cache lines of the others
		s.arrange(&c, new(counts))
	})
}

// split moves the first half of c, which ends with a whole subtree, to first.
func (s *Sorter[T, V]) split(c, first *cell[T, V], tally *counts) {
	last := uint(c.to - c.from - 1)
	unit := (bits.Len(last) - 1) / 3 * 3 // a subtree has 1<<unit points
	middle, splitsLeft := c.from+int(last>>unit+1)/2<<unit, bits.Len(last>>unit)
	// A sort shows how long its axis really is, which may call for another.
	for tries := len(c.lo) + 1; tries > 0 && !c.serves(splitsLeft); tries-- {
		s.sort(c, tally)
	}
	*first = *c
	first.to, c.from = middle, middle
	if k := c.axis; k >= 0 {
		points := s.lists[c.list&1]
		first.hi[k], c.lo[k] = points[middle-1].At[k]+c.slop, points[middle].At[k]-c.slop
	}
}

// serves reports whether c can be cut as it is: whether halving its longest side, for each of the
// splits that are left before the next level of blocks, would halve the axis that is in order.
// Only the shape after all of those counts.
func (c *cell[T, V]) serves(splits int) bool {
	if c.axis < 0 {
		return false
	}
	own := c.hi[c.axis] - c.lo[c.axis]
	limit := T(own * bias)
	for k := range len(c.lo) {
		side := c.hi[k] - c.lo[k]
		splits -= query.Bit(side > limit) + query.Bit(side > 2*limit) + query.Bit(side > 4*limit)
	}
	return splits > 0 && own >= minBuckets*c.slop
}

// sort puts c in order along its longest axis.
func (s *Sorter[T, V]) sort(c *cell[T, V], tally *counts) {
	axis := query.Bit(c.hi[1]-c.lo[1] > c.hi[0]-c.lo[0])
	if z := len(c.lo) - 1; z == 2 {
		axis += (z - axis) * query.Bit(c.hi[z]-c.lo[z] > c.hi[axis]-c.lo[axis])
	}
	src, dst := s.lists[c.list&1][c.from:c.to], s.lists[^c.list&1][c.from:c.to]
	c.axis, c.list = axis, c.list^1
	c.slop = spread(dst, src, axis, c.lo[axis], c.hi[axis], tally)
	lo, hi := dst[0].At[axis], dst[len(dst)-1].At[axis]
	if c.lo[axis], c.hi[axis] = lo-c.slop, hi+c.slop; hi-lo < c.slop {
		c.measure(dst) // the bounds were far too wide, as they are beside an outlier
	}
}

func (c *cell[T, V]) measure(points []Point[T, V]) {
	for k := range len(c.lo) {
		c.lo[k], c.hi[k] = extent(points, k)
	}
}
