package build

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
	"github.com/broadside/broadside/internal/reuse"
)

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

// names returns the column that has the position of each point's item, as the bits of a float.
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
	p.columns = reuse.Resize(p.columns, 2*(len(center)+1)*p.stride+abi.MaxEncoded) // decode slices this many points from the start of any cell
	all := cell{n: n}
	xs, ys, zs, names := p.column(all, 0), p.column(all, 1), p.column(all, z), p.names(all)
	for i := p.locateRows(items, picks, n&^(lanes-1)); i < n; i++ {
		name := pick(picks, i)
		Center(&center, &items[name].Box)
		xs[i], ys[i], zs[i] = center[0], center[1], center[z]
		names[i] = query.FromBits[T](uint64(name))
	}
	for i := n; i < len(xs); i++ {
		nan := T(math.NaN())
		xs[i], ys[i], zs[i] = nan, nan, nan
	}
}

// locateRows is the quick way to what Center would give for n items, a whole number of rows. It
// stops near the first centre that is not finite, and returns how many it has written.
func (p *points[T, V]) locateRows(items []broadside.Item[T, V], picks []uint32, n int) int {
	s := abi.Locate{Stride: p.stride, Picks: picks}
	for ; s.From < n; s.From = s.To {
		s.To = min(s.From+piece, n)
		dispatch.Locate(&s, items, p.at(0, s.From))
		if s.Endless {
			break
		}
	}
	return s.From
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
	// With an even step, the samples of a lattice could all lie in one of its columns.
	p.measure(c, c.n/(surveyedRows*lanes)|1, bounds)
}
