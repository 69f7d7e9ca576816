// Package build orders points so that each run of 8, of 64, of 512 and so on is a cell of a k-d tree.
//
// Every split is at a median, rounded to a whole subtree. No split searches for it: one pass of a
// counting sort puts a cell in order along an axis, with no branch on the data, and that order then
// serves as many splits in a row as the cell's shape allows.
package build

import (
	"cmp"
	"math/bits"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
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
	order  []uint32
	cuts   []Cut[T]
	chunk  int
	counts counts
}

// Bytes returns the memory held.
func (s *Sorter[T, V]) Bytes() int {
	return 4*(cap(s.order)+cap(s.counts)) + int(unsafe.Sizeof(Point[T, V]{}))*(cap(s.lists[0])+cap(s.lists[1]))
}

// cell is a run of points.
type cell[T query.Float, V query.Vec[T]] struct {
	from, to int
	lo, hi   V // around the points, but tight only on the axis that was last sorted
	list     int
	cut      int // the position of its first cut
	axis     int // along which they are in order, or -1
	slop     T   // by how much they may be out of order
}

// Plan is how to build a tree. It is valid until the next call of Order.
type Plan[T query.Float] struct {
	Order []uint32 // positions of items
	Cuts  []Cut[T] // between chunks, each before those in its first part and then those in its second
}

// Cut is a plane that divides a cell.
type Cut[T query.Float] struct {
	Axis  int
	At    T   // measured as by Center
	First int // the number of items below it
}

// Order puts the items that picks names, or all if that is nil, in k-d order. Unless chunk is 0,
// it first cuts them into cells of that many, and then orders each as if alone.
func (s *Sorter[T, V]) Order(items []broadside.Item[T, V], picks []uint32, chunk, workers int) Plan[T] {
	n := len(picks)
	if picks == nil {
		n = len(items)
	}
	s.order = reuse.Resize(s.order, n)
	s.lists[0] = reuse.Resize(s.lists[0], n)
	s.lists[1] = reuse.Resize(s.lists[1], n)
	s.chunk = cmp.Or(chunk, n+1)
	s.cuts = reuse.Resize(s.cuts, max(n-1, 0)/s.chunk)
	for i := range s.lists[0] {
		p := &s.lists[0][i]
		p.Index = uint32(i)
		if picks != nil {
			p.Index = picks[i]
		}
		Center(&p.At, &items[p.Index].Box)
	}
	all := cell[T, V]{to: n, axis: -1}
	if n > block.Lanes {
		all.measure(s.lists[0])
	}
	if workers = par.Parts(workers, n, grain); workers > 1 {
		s.arrangeTogether(all, workers)
	} else {
		s.arrange(&all, &s.counts)
	}
	return Plan[T]{s.order, s.cuts}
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
	step := 1
	if c.to-c.from > s.chunk {
		step = s.chunk
	}
	last := uint((c.to - c.from - 1) / step)
	unit := (bits.Len(last) - 1) / 3 * 3 // a subtree has 1<<unit points
	middle, splitsLeft := c.from+int(last>>unit+1)/2<<unit*step, bits.Len(last>>unit)
	// A sort shows how long its axis really is, which may call for another.
	for tries := len(c.lo) + 1; tries > 0 && !c.serves(splitsLeft); tries-- {
		s.sort(c, tally)
	}
	*first = *c
	first.to, c.from = middle, middle
	if k := c.axis; k >= 0 {
		points := s.lists[c.list&1]
		first.hi[k], c.lo[k] = points[middle-1].At[k]+c.slop, points[middle].At[k]-c.slop
		if step > 1 {
			s.cuts[c.cut] = Cut[T]{k, points[middle].At[k], middle - first.from}
			first.cut++
			c.cut += (middle - first.from) / step
		}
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
