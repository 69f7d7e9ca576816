package build

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

// surveyedRows is about how many rows of a cell choose its axis. All of them choose no better, and
// would let one outlier decide.
const surveyedRows = 8

// points is the centres of items, in two sets of the columns that abi.Measure describes.
type points[T query.Float, V query.Vec[T]] struct {
	columns []T
	stride  int
}

// padded rounds a count of points up to whole rows.
func padded(n int) int { return (n + lanes - 1) &^ (lanes - 1) }

func pick(picks []uint32, i int) uint32 {
	if picks == nil {
		return uint32(i)
	}
	return picks[i]
}

// at returns the columns of one set, from a point on.
func (p *points[T, V]) at(side, from int) []T {
	var point V
	return p.columns[side*(len(point)+1)*p.stride+from:]
}

// column returns one column of a cell, with its padding.
func (p *points[T, V]) column(c cell, column int) []T {
	return p.at(c.side, c.from+column*p.stride)[:padded(c.n)]
}

// names returns the column whose bits are the positions of a cell's items.
func (p *points[T, V]) names(c cell) []T {
	var point V
	return p.column(c, len(point))
}

// locate fills the first set of columns with the centres of n items.
func (p *points[T, V]) locate(items []broadside.Item[T, V], picks []uint32, n int) {
	var center V
	z := len(center) - 1
	// An odd number of cache lines keeps the columns from competing for one set of the cache.
	p.stride = (n+15)&^15 | 16
	p.columns = reuse.Resize(p.columns, 2*(len(center)+1)*p.stride+abi.MaxEncoded) // any cell can be viewed as that long
	all := cell{n: n}
	xs, ys, zs, names := p.column(all, 0), p.column(all, 1), p.column(all, z), p.names(all)
	if !locateFinite(items, picks, xs[:n], ys, zs, names) {
		for i := range n {
			Center(&center, &items[pick(picks, i)].Box)
			xs[i], ys[i], zs[i] = center[0], center[1], center[z]
		}
	}
	for i := n; i < len(xs); i++ {
		nan := T(math.NaN())
		xs[i], ys[i], zs[i] = nan, nan, nan
	}
}

// locateFinite is the quick way to all that Center would give. It reports whether every centre was
// finite, as it must be for that way to be right. It may fail for very large ones too.
func locateFinite[T query.Float, V query.Vec[T]](items []broadside.Item[T, V], picks []uint32, xs, ys, zs, names []T) bool {
	ys, zs, names = ys[:len(xs)], zs[:len(xs)], names[:len(xs)]
	var sum T
	for i := range xs {
		name := pick(picks, i)
		b := &items[name].Box
		x := T((b.Min[0] + b.Max[0]) * CenterScale)
		y := T((b.Min[1] + b.Max[1]) * CenterScale)
		xs[i], ys[i] = x, y
		x += y
		if last := len(b.Min) - 1; last == 2 {
			z := T((b.Min[last] + b.Max[last]) * CenterScale)
			zs[i] = z
			x += z
		}
		names[i] = query.FromBits[T](uint64(name))
		sum += x
	}
	return query.Finite(sum)
}

// measure sets bounds around every step-th row of a cell.
func (p *points[T, V]) measure(c cell, step int, bounds *broadside.Box[T, V]) {
	for axis := range len(bounds.Min) {
		bounds.Min[axis], bounds.Max[axis] = query.Inf[T](), -query.Inf[T]()
	}
	s := abi.Measure[T, V]{Stride: p.stride, Rows: int(uint32(c.n-1)/uint32(step*lanes)) + 1, Step: step * lanes}
	dispatch.Measure(&s, p.at(c.side, c.from), bounds)
}

// survey sets bounds around some rows from all over a cell.
func (p *points[T, V]) survey(c cell, bounds *broadside.Box[T, V]) {
	// An odd step seldom keeps time with the rows of a lattice.
	p.measure(c, c.n/(surveyedRows*lanes)|1, bounds)
}
