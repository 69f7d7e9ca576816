package build

import (
	"cmp"
	"math"
	"slices"

	"github.com/broadside/broadside/internal/query"
)

const (
	maxBins = 16
	// sampled is about the most shapes that the choice of one cut looks at.
	sampled = 512
	// Sides are worth binning on an axis where they differ by longSide of the range of the centres.
	longSide = 0.5
	// Below maxDepth cuts are at the median, which bounds the depth and the time of a build.
	maxDepth = 36
)

// splitter cuts runs of shapes by the binned surface area heuristic.
type splitter[T query.Float, V query.Vec[T]] struct {
	shapes []shape[T, V]
	pad    float64 // see area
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
	if depth > maxDepth {
		return sortAcross(shapes), evenCut(len(shapes))
	}
	stride := max(len(shapes)/sampled, 1)
	best := s.choose(shapes, stride)
	if best.first == 0 && stride > 1 {
		best = s.choose(shapes, 1)
	}
	if best.first == 0 { // the shapes are all alike
		return 0, evenCut(len(shapes))
	}
	k, limit := best.k, T(best.first)
	for i := range shapes {
		next := shapes[i]
		shapes[i] = shapes[first]
		shapes[first] = next
		first += query.Bit(best.position(next.low[k], next.negatedHigh[k]) < limit)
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
		if centers, _ := ranges(shapes, 1, k); centers[1]-centers[0] > widest {
			axis = k
			widest = centers[1] - centers[0]
		}
	}
	slices.SortFunc(shapes, func(a, b shape[T, V]) int {
		return cmp.Or(cmp.Compare(a.low[axis]-a.negatedHigh[axis], b.low[axis]-b.negatedHigh[axis]), cmp.Compare(a.pick, b.pick))
	})
	return axis
}

// choose finds the best cut of every stride-th shape.
func (s *splitter[T, V]) choose(shapes []shape[T, V], stride int) choice[T] {
	best := choice[T]{cost: math.Inf(1)}
	bins := min(4+len(shapes)/4, maxBins)
	try := func(k int, sign, least, most T) {
		b := binning[T]{k: k, sign: sign, least: least, scale: (T(bins) - 0.01) / (most - least)}
		if query.Finite(b.scale) {
			s.fill(s.bins[:bins], &b, shapes, stride)
			s.sweep(&best, s.bins[:bins], &b, stride)
		}
	}
	for k := range len(shapes[0].low) {
		centers, sides := ranges(shapes, stride, k)
		try(k, 1, centers[0], centers[1])
		if sides[1]-sides[0] > longSide*(centers[1]-centers[0]) {
			try(k, -1, sides[0], sides[1])
		}
	}
	return best
}

// ranges returns the least and the greatest of twice the centres on an axis, and of the sides.
func ranges[T query.Float, V query.Vec[T]](shapes []shape[T, V], stride, k int) (centers, sides [2]T) {
	inf := query.Inf[T]()
	leastCenter, negatedCenter, leastSide, negatedSide := inf, inf, inf, inf
	for i := 0; i < len(shapes); i += stride {
		low, negatedHigh := shapes[i].low[k], shapes[i].negatedHigh[k]
		leastCenter = min(leastCenter, low-negatedHigh)
		negatedCenter = min(negatedCenter, negatedHigh-low)
		leastSide = min(leastSide, -low-negatedHigh)
		negatedSide = min(negatedSide, low+negatedHigh)
	}
	return [2]T{leastCenter, -negatedCenter}, [2]T{leastSide, -negatedSide}
}

func (s *splitter[T, V]) fill(bins []bin[T, V], b *binning[T], shapes []shape[T, V], stride int) {
	empty := bin[T, V]{hull: emptyHull[T, V]()}
	for i := range bins {
		bins[i] = empty
	}
	k := b.k
	for i := 0; i < len(shapes); i += stride {
		next := &shapes[i].hull
		into := &bins[int(b.position(next.low[k], next.negatedHigh[k]))]
		into.extend(next)
		into.count++
	}
}

// sweep tries the cut after each bin. A part costs its area for each leaf that it needs:
//
//	cost = area(first) * ceil(first's count / 8) + area(second) * ceil(second's count / 8)
func (s *splitter[T, V]) sweep(best *choice[T], bins []bin[T, V], b *binning[T], stride int) {
	costOf := func(part *bin[T, V]) float64 {
		return float64(s.area(&part.hull) * float64((part.count*stride+lanes-1)/lanes))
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
