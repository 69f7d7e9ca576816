// Package build orders items so that each run of 8, of 64, of 512 and so on is a cell of a k-d tree.
//
// The centres lie in columns. A cell is halved across its longest side, at a median that is rounded
// to a whole subtree (median.go), and its points move from one set of columns to the other. Cells of
// up to 64 points are finished eight at a time, by a sorting network (leaves.go).
package build

import (
	"math/bits"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/par"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

const lanes = block.Lanes

// Plan is how to build a tree. It is valid until the next call of Order.
type Plan[T query.Float] struct {
	Order []uint32 // positions of items
	Cuts  []Cut[T] // between chunks, each before those in its first part and then those in its second
}

// Cut is a plane that divides a cell. The centres of the first part lie on or below it, and the others on or above.
type Cut[T query.Float] struct {
	Axis  int
	At    T   // measured as by Center
	First int // the number of items in the first part
}

// Sorter holds memory to reuse. The zero value is ready.
type Sorter[T query.Float, V query.Vec[T]] struct {
	own worker[T, V]
}

// job is what the workers of one call share. Each writes only the parts that its cells own.
type job[T query.Float, V query.Vec[T]] struct {
	Plan[T]
	points[T, V]
	chunk int
}

// worker orders cells on one goroutine.
type worker[T query.Float, V query.Vec[T]] struct {
	job[T, V]
	waiting batch
	uneven  bool // the last median was not where even values would have put it
	sifted  int  // values that searches for medians have read, for tests to count
}

// cell is a run of points. It starts at a multiple of eight, so only the last cell needs padding.
type cell struct {
	from, n int
	side    int // the set of columns that holds it
	cut     int // the position of its first cut
}

// Bytes returns the memory held.
func (s *Sorter[T, V]) Bytes() int {
	w := &s.own
	return 4*cap(w.Order) + cap(w.Cuts)*int(unsafe.Sizeof(Cut[T]{})) + cap(w.columns)*int(unsafe.Sizeof(T(0)))
}

// Order puts the items that picks names, or all if that is nil, in k-d order. Unless chunk is 0,
// it first cuts them into cells of that many, a multiple of 64, and then orders each as if alone.
func (s *Sorter[T, V]) Order(items []broadside.Item[T, V], picks []uint32, chunk, workers int) Plan[T] {
	n := len(picks)
	if picks == nil {
		n = len(items)
	}
	w := &s.own
	w.Order = reuse.Resize(w.Order, n)
	w.Cuts = w.Cuts[:0]
	w.chunk = n
	if chunk != 0 && n > chunk {
		w.Cuts = reuse.Resize(w.Cuts, (n-1)/chunk)
		w.chunk = chunk
	}
	if n <= lanes {
		for i := range w.Order {
			w.Order[i] = pick(picks, i)
		}
		return w.Plan
	}
	w.locate(items, picks, n)
	if workers = par.Parts(workers, n, grain); workers > 1 {
		w.arrangeTogether(workers)
	} else {
		w.arrange(cell{n: n})
		w.drain()
	}
	return w.Plan
}

func (j *job[T, V]) arrangeTogether(workers int) {
	cells := []cell{{n: len(j.Order)}}
	for len(cells) < 4*workers && len(j.Order)/len(cells) > grain/4 {
		n := len(cells)
		cells = append(cells, make([]cell, n)...)
		par.Do(workers, n, func(i int) {
			if cells[i].n > abi.MaxEncoded {
				w := worker[T, V]{job: *j}
				cells[i], cells[n+i] = w.halve(cells[i])
			}
		})
	}
	par.Do(workers, len(cells), func(i int) {
		w := worker[T, V]{job: *j}
		w.arrange(cells[i])
		w.drain()
	})
}

// arrange orders a cell. Its smallest parts may still wait in the batch, until drain.
func (w *worker[T, V]) arrange(c cell) {
	switch {
	case c.n <= lanes:
		w.keepOrder(c)
	case suitsNetwork(c.n):
		w.enqueue(c)
	default:
		w.arrangeHalves(c)
	}
}

func (w *worker[T, V]) arrangeHalves(c cell) {
	first, second := w.halve(c)
	w.arrange(first)
	w.arrange(second)
}

// firstPart returns how many of n points go before the cut, which falls between two subtrees of
// the largest size that the cell has. The smallest subtree has unit points.
func firstPart(n, unit int) int {
	last := uint(n-1) / uint(unit)
	shift := (bits.Len(last) - 1) / 3 * 3
	subtrees := int(last>>shift) + 1
	return subtrees / 2 << shift * unit
}

// halve cuts a cell across its longest side.
func (w *worker[T, V]) halve(c cell) (first, second cell) {
	first = cell{from: c.from, n: firstPart(c.n, lanes), side: c.side ^ 1}
	if c.n > w.chunk {
		first.n = firstPart(c.n, w.chunk)
	}
	second = cell{from: c.from + first.n, n: c.n - first.n, side: first.side}

	var bounds broadside.Box[T, V]
	w.survey(c, &bounds)
	axis := longestAxis(&bounds)
	count := padded(c.n)
	s := abi.Divide[T, V]{Stride: w.stride, Back: count}
	s.Cut.Column = axis * w.stride
	s.Cut.At, s.Ties = w.median(c, axis, first.n, &bounds)
	if s.Ties > 0 {
		w.breakTies(&s, c, axis, &bounds)
	}
	if c.n > w.chunk {
		w.Cuts[c.cut] = Cut[T]{axis, s.Cut.At, first.n}
		first.cut = c.cut + 1
		second.cut = c.cut + first.n/w.chunk
	}
	from, to := w.at(c.side, c.from), w.at(first.side, c.from)
	for done := 0; done < count; done += piece {
		s.Count = min(piece, count-done)
		dispatch.Divide(&s, from[done:], to)
	}
	return first, second
}

func longestAxis[T query.Float, V query.Vec[T]](b *broadside.Box[T, V]) int {
	axis := query.Bit(b.Max[1]-b.Min[1] > b.Max[0]-b.Min[0])
	if z := len(b.Min) - 1; z == 2 {
		axis += (z - axis) * query.Bit(b.Max[z]-b.Min[z] > b.Max[axis]-b.Min[axis])
	}
	return axis
}
