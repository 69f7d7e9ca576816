package layout

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/forest"
)

// survey returns the rate of the chunk at an anchor, which has so many blocks:
//
//	rate     = gain * (slowdown + wasteWeight*waste), rounded, from 0 to maxRate
//	slowdown = the mean of growth^dimensions over its blocks, less 1; in a heap, 0
//	waste    = its blocks / those that a build would need, less 1
//
// How often a query opens a block goes by the block's volume. So slowdown is about how much slower
// queries have become.
func (l *Layout[T, V]) survey(anchor block.Addr, blocks int) uint8 {
	var sum tally[T]
	root := l.f.At(anchor)
	perimeter, baseline := l.f.PerimeterAt(anchor), l.f.Baseline(root)
	weight := T(1)
	if !root.IsLeaf() {
		weight = l.surveyBelow(&sum, root, perimeter, baseline)
	}
	sum.volume += T(weight * volume[T, V](forest.Growth(perimeter, baseline)))
	sum.weight += weight
	slowdown := T(sum.volume/sum.weight) - 1
	if slowdown > 0 && l.isHeap(anchor) {
		slowdown = 0
	}
	waste := T(T(blocks)/T(forest.BlocksFor(l.f.SizeAt(anchor)))) - 1
	rate := T(T(gain*rateUnit) * (slowdown + T(T(l.tuned.wasteWeight)*waste)))
	return uint8(min(max(rate+0.5, 0), maxRate))
}

// isHeap reports whether a chunk's items lie on top of each other: each of up to eight samples fills much
// of the chunk. However such items are sorted, a query must open most leaves, so a rebuild would gain little.
func (l *Layout[T, V]) isHeap(anchor block.Addr) bool {
	root := l.f.At(anchor)
	if l.f.SizeAt(anchor) < minChunk {
		return false
	}
	var chunk, item broadside.Box[T, V]
	l.f.BoxAt(anchor, &chunk)
	for live := l.f.Live(root); live != 0; live &= live - 1 {
		s := root.Addr(bits.TrailingZeros8(live))
		for r := root; !r.IsLeaf(); {
			r = l.f.At(s)
			s = r.Addr(bits.TrailingZeros8(l.f.Live(r)))
		}
		l.f.BoxAt(s, &item)
		share := T(1)
		for k := range len(item.Min) {
			share *= (item.Max[k] - item.Min[k]) / (chunk.Max[k] - chunk.Min[k])
		}
		if fills := share >= heapShare; !fills {
			return false
		}
	}
	return true
}

// tally is the sums of a survey.
type tally[T broadside.Float] struct {
	volume, weight T
}

// surveyBelow adds the blocks below r to sum, given r's perimeter and baseline. It returns r's weight.
//
// A block's growth is its perimeter over its baseline. If the parent has shrunk, the baseline is scaled
// down by as much. Otherwise, in a scene that contracts, items could mix while no block grows. Frames of a
// scene that closes in tenfold then take 3 times as long in 2D, and 40 times in 3D.
func (l *Layout[T, V]) surveyBelow(sum *tally[T], r block.Ref, perimeter, baseline T) T {
	var perimeters, baselines [block.Lanes]T
	l.f.Perimeters(r, &perimeters, &baselines)
	shrunk := min(forest.Growth(perimeter, baseline), 1)
	refs, live := &l.f.Block(r).Refs, l.f.Live(r)
	var volumes, weights, weight T
	for ; live != 0; live &= live - 1 {
		lane := bits.TrailingZeros8(live) % block.Lanes
		weight = 1
		if child := block.Ref(refs[lane]); !child.IsLeaf() {
			weight = l.surveyBelow(sum, child, perimeters[lane], baselines[lane])
		}
		volumes += T(weight * volume[T, V](forest.Growth(perimeters[lane], T(baselines[lane]*shrunk))))
		weights += weight
	}
	sum.volume += volumes
	sum.weight += weights
	return weight * levelWeight
}

// volume raises a length to the number of dimensions.
func volume[T broadside.Float, V broadside.Vec[T]](length T) T {
	var v V
	if len(v) == 3 {
		return length * length * length
	}
	return length * length
}
