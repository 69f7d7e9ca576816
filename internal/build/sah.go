package build

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/query"
)

// splitter cuts runs of shapes by the binned surface area heuristic.
type splitter[T query.Float, V query.Vec[T]] struct {
	shapes []shape[T, V]
	pad    float64 // for the areas of blocks
	bins   [maxBins]bin[T, V]
}

type bin[T query.Float, V query.Vec[T]] struct {
	hull[T, V]
	count int
}

// binning sorts shapes into bins by their centres or their sides on one axis.
type binning[T query.Float] struct {
	k            int
	sign         T // 1 for centres, -1 for sides
	least, scale T
}

// position is the bin of a shape with these faces, before it is rounded down.
func (b *binning[T]) position(low, negatedHigh T) T {
	return T((T(b.sign*low) - negatedHigh - b.least) * b.scale)
}

// choice is the best cut so far. The bins before first make the first part.
type choice[T query.Float] struct {
	binning[T]
	first int
	cost  float64
}

// split puts the first part of a run before the second. It returns the axis, as Measure counts them,
// and the size of that part.
func (s *splitter[T, V]) split(shapes []shape[T, V], depth int) (axis, first int) {
	if halvings := bits.Len(uint(len(s.shapes) / len(shapes))); depth >= halvings+maxExtraDepth {
		return sortAcross(shapes), evenCut(len(shapes))
	}
	best := s.choose(shapes)
	if best.first == 0 { // the shapes are all alike
		return 0, evenCut(len(shapes))
	}
	k, limit := best.k, T(best.first)
	for i := range shapes {
		below := best.position(shapes[i].low[k], shapes[i].negatedHigh[k]) < limit
		shapes[i], shapes[first] = shapes[first], shapes[i]
		first += query.Bit(below)
	}
	if best.sign < 0 {
		k += len(shapes[0].low)
	}
	return k, first
}

// evenCut returns about half of n, in whole leaves.
func evenCut(n int) int { return (n/2 + lanes - 1) / lanes * lanes }

// sortAcross sorts shapes by their centres on the axis where those differ most, which it returns.
func sortAcross[T query.Float, V query.Vec[T]](shapes []shape[T, V]) (axis int) {
	var widest T
	for k := range len(shapes[0].low) {
		if centers, _ := ranges(shapes, k); centers[1]-centers[0] > widest {
			axis = k
			widest = centers[1] - centers[0]
		}
	}
	slices.SortFunc(shapes, func(a, b shape[T, V]) int {
		return cmp.Or(cmp.Compare(a.low[axis]-a.negatedHigh[axis], b.low[axis]-b.negatedHigh[axis]), cmp.Compare(a.pick, b.pick))
	})
	return axis
}

// choose finds the best cut. It takes no sample, which would miss the few huge shapes that matter most.
func (s *splitter[T, V]) choose(shapes []shape[T, V]) choice[T] {
	dims := len(shapes[0].low)
	var centers, sides [3][2]T
	var span T
	for k := range dims {
		centers[k], sides[k] = ranges(shapes, k)
		span = max(span, (centers[k][1]-centers[k][0])/2)
	}
	pad := padFor[T, V](span, len(shapes)) // of this run alone, so that an outlier elsewhere does not blur it

	best := choice[T]{cost: math.Inf(1)}
	bins := s.bins[:min(4+len(shapes)/8, maxBins)]
	try := func(k int, sign, least, most T) {
		b := binning[T]{k: k, sign: sign, least: least, scale: (T(len(bins)) - 0.01) / (most - least)}
		if query.Finite(b.scale) {
			fillBins(bins, &b, shapes)
			sweep(&best, bins, &b, pad)
		}
	}
	for k := range dims {
		try(k, 1, centers[k][0], centers[k][1])
		if sides[k][1]-sides[k][0] > longSide*(centers[k][1]-centers[k][0]) {
			try(k, -1, sides[k][0], sides[k][1])
		}
	}
	return best
}

// ranges returns the least and the greatest of twice the centres on an axis, and of the sides.
func ranges[T query.Float, V query.Vec[T]](shapes []shape[T, V], k int) (centers, sides [2]T) {
	inf := query.Inf[T]()
	leastCenter, negatedCenter, leastSide, negatedSide := inf, inf, inf, inf
	for i := range shapes {
		low, negatedHigh := shapes[i].low[k], shapes[i].negatedHigh[k]
		leastCenter = min(leastCenter, low-negatedHigh)
		negatedCenter = min(negatedCenter, negatedHigh-low)
		leastSide = min(leastSide, -low-negatedHigh)
		negatedSide = min(negatedSide, low+negatedHigh)
	}
	return [2]T{leastCenter, -negatedCenter}, [2]T{leastSide, -negatedSide}
}

func fillBins[T query.Float, V query.Vec[T]](bins []bin[T, V], b *binning[T], shapes []shape[T, V]) {
	empty := bin[T, V]{hull: emptyHull[T, V]()}
	for i := range bins {
		bins[i] = empty
	}
	k := b.k
	for i := range shapes {
		next := &shapes[i].hull
		into := &bins[int(b.position(next.low[k], next.negatedHigh[k]))]
		into.extend(next)
		into.count++
	}
}

// sweep tries the cut after each bin. A part costs its area for each leaf that it needs:
//
//	cost = area(first) * ceil(first's count / 8) + area(second) * ceil(second's count / 8)
func sweep[T query.Float, V query.Vec[T]](best *choice[T], bins []bin[T, V], b *binning[T], pad float64) {
	costOf := func(part *bin[T, V]) float64 {
		return float64(part.area(pad) * float64((part.count+lanes-1)/lanes))
	}
	var seconds [maxBins]float64
	part := bin[T, V]{hull: emptyHull[T, V]()}
	for i := len(bins) - 1; i > 0; i-- {
		if bins[i].count > 0 {
			part.extend(&bins[i].hull)
			part.count += bins[i].count
			seconds[i] = costOf(&part)
		}
	}
	part = bins[0]
	for i := 1; i < len(bins); i++ {
		if bins[i].count == 0 {
			continue
		}
		if cost := costOf(&part) + seconds[i]; cost < best.cost {
			*best = choice[T]{*b, i, cost}
		}
		part.extend(&bins[i].hull)
		part.count += bins[i].count
	}
}
