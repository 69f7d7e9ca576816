package build

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/dispatch"
	"github.com/broadside/broadside/internal/query"
)

// splitter cuts runs of shapes by the binned surface area heuristic.
type splitter[T query.Float, V query.Vec[T]] struct {
	shapes []abi.Shape[T]
	pad    float64 // for the areas of blocks
	empty  abi.Shape[T]

	// Each of these is for the centres, and then for the sides.
	ranges   abi.Ranges[T]
	binnings [2]abi.Bin[T, V]

	bins            abi.Bins[T]
	firsts, seconds [abi.MaxBins]float64 // the costs of the parts, by the bin at the cut
}

// choice is the best cut so far. The bins before first make the first part.
type choice struct {
	measure, axis int // the measure is 0 for centres, and 1 for sides
	first         int
	cost          float64
}

// split puts the first part of a run before the second. It returns the axis, as Measure counts them,
// and the size of that part.
func (s *splitter[T, V]) split(shapes []abi.Shape[T], depth int) (axis, first int) {
	s.findRanges(shapes)
	if halvings := bits.Len(uint(len(s.shapes) / len(shapes))); depth >= halvings+maxExtraDepth {
		return s.sortAcross(shapes), evenCut(len(shapes))
	}
	best := s.choose(shapes)
	if best.first == 0 { // the shapes are all alike
		return 0, evenCut(len(shapes))
	}
	b, limit := &s.binnings[best.measure], T(best.first)+abi.BinOffset[T]()
	for i := range shapes {
		below := b.Place(&shapes[i], best.axis) < limit
		shapes[i], shapes[first] = shapes[first], shapes[i]
		first += query.Bit(below)
	}
	return best.measure*dims[T, V]() + best.axis, first
}

// evenCut returns about half of n, in whole leaves.
func evenCut(n int) int { return (n/2 + lanes - 1) / lanes * lanes }

func (s *splitter[T, V]) findRanges(shapes []abi.Shape[T]) {
	for k := range dims[T, V]() {
		center, side := shapes[0].Low[k]-shapes[0].NegatedHigh[k], -shapes[0].Low[k]-shapes[0].NegatedHigh[k]
		s.ranges[0].Least[k], s.ranges[0].Most[k], s.ranges[1].Least[k], s.ranges[1].Most[k] = center, center, side, side
	}
	for from := 0; from < len(shapes); from += piece {
		dispatch.Extent(&abi.Extent[T, V]{Count: min(len(shapes)-from, piece)}, shapes[from:], &s.ranges)
	}
}

// width returns the range of a measure on an axis.
func (s *splitter[T, V]) width(measure, axis int) T {
	return s.ranges[measure].Most[axis] - s.ranges[measure].Least[axis] + 0
}

// sortAcross sorts shapes by their centres on the axis where those differ most, which it returns.
func (s *splitter[T, V]) sortAcross(shapes []abi.Shape[T]) (axis int) {
	for k := range dims[T, V]() {
		if s.width(0, k) > s.width(0, axis) {
			axis = k
		}
	}
	slices.SortFunc(shapes, func(a, b abi.Shape[T]) int {
		return cmp.Or(cmp.Compare(a.Low[axis]-a.NegatedHigh[axis], b.Low[axis]-b.NegatedHigh[axis]), cmp.Compare(pickOf(&a), pickOf(&b)))
	})
	return axis
}

// choose finds the best cut. It takes no sample, which would miss the few huge shapes that matter most.
func (s *splitter[T, V]) choose(shapes []abi.Shape[T]) choice {
	var span T
	for k := range dims[T, V]() {
		span = max(span, s.width(0, k)/2)
	}
	pad := padFor[T, V](span, len(shapes)) // of this run alone, so that an outlier elsewhere does not blur it

	best := choice{cost: math.Inf(1)}
	bins := min(4+len(shapes)/8, abi.MaxBins)
	for measure := range s.binnings {
		b, worthwhile := &s.binnings[measure], false
		b.Sign = T(1 - 2*measure)
		for k := range dims[T, V]() {
			b.Least[k], b.Scale[k] = s.ranges[measure].Least[k], 0
			if width := s.width(measure, k); measure == 0 || width > longSide*s.width(0, k) {
				if scale := (T(bins) - 0.01) / width; query.Finite(scale) {
					b.Scale[k], worthwhile = scale, true
				}
			}
		}
		if !worthwhile {
			continue
		}
		s.fillBins(b, shapes, bins)
		for k := range dims[T, V]() {
			if b.Scale[k] != 0 {
				s.sweep(&best, measure, k, bins, pad)
			}
		}
	}
	return best
}

func (s *splitter[T, V]) fillBins(b *abi.Bin[T, V], shapes []abi.Shape[T], bins int) {
	for i := range bins {
		s.bins.Hulls[0][i], s.bins.Hulls[1][i], s.bins.Hulls[2][i] = s.empty, s.empty, s.empty
		s.bins.Counts[0][i], s.bins.Counts[1][i], s.bins.Counts[2][i] = 0, 0, 0
	}
	for from := 0; from < len(shapes); from += piece {
		b.Count = min(len(shapes)-from, piece)
		dispatch.Bin(b, shapes[from:], &s.bins)
	}
}

// sweep tries the cut after each bin. A part costs its area for each leaf that it needs:
//
//	cost = area(first) * ceil(first's count / 8) + area(second) * ceil(second's count / 8)
func (s *splitter[T, V]) sweep(best *choice, measure, axis, bins int, pad float64) {
	hulls, counts := &s.bins.Hulls[axis], &s.bins.Counts[axis]
	// costs finds the cost of the bins from one end up to each. It keeps the union in registers.
	costs := func(to *[abi.MaxBins]float64, i, step int) {
		inf := query.Inf[T]()
		x0, y0, z0, x1, y1, z1, count := inf, inf, inf, inf, inf, inf, uint32(0)
		for range bins - 1 {
			i &= abi.MaxBins - 1
			h := &hulls[i]
			x0, y0, x1, y1 = min(x0, h.Low[0]), min(y0, h.Low[1]), min(x1, h.NegatedHigh[0]), min(y1, h.NegatedHigh[1])
			if dims[T, V]() == 3 {
				z0, z1 = min(z0, h.Low[2]), min(z1, h.NegatedHigh[2])
			}
			count += counts[i]
			to[i] = float64(areaOf(dims[T, V](), pad-float64(x0+x1), pad-float64(y0+y1), pad-float64(z0+z1)) * float64((count+lanes-1)/lanes))
			i += step
		}
	}
	costs(&s.firsts, 0, 1)
	costs(&s.seconds, bins-1, -1)
	for i := 1; i < bins; i++ {
		if cost := s.firsts[i-1] + s.seconds[i]; cost < best.cost {
			*best = choice{measure, axis, i, cost}
		}
	}
}
