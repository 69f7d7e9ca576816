package build

import (
	"cmp"
	"slices"

	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

const (
	maxBuckets = 1024
	// maxRefine is how often a crowded bucket is spread out again before it is sorted by comparing.
	maxRefine = 3
)

// counts is a stack of histograms, one for each depth of refining.
type counts []int32

func extent[T query.Float, V query.Vec[T]](points []Point[T, V], axis int) (lo, hi T) {
	lo, hi = points[0].At[axis], points[0].At[axis]
	for i := range points {
		lo, hi = query.Min(points[i].At[axis], lo), query.Max(points[i].At[axis], hi)
	}
	return lo, hi
}

// spread sorts points that lie from lo to hi on an axis into dst, and uses src up. Close neighbours
// may stay out of order, which costs a tree nothing. It returns a bound on how far apart those are.
func spread[T query.Float, V query.Vec[T]](dst, src []Point[T, V], axis int, lo, hi T, tally *counts) (slop T) {
	buckets, start := min(len(src)+2*block.Lanes, maxBuckets), len(*tally)
	scale := (T(buckets) - 0.5) / (hi - lo)
	if start > maxRefine*maxBuckets || !query.Finite(scale) {
		if copy(dst, src); lo < hi {
			slices.SortStableFunc(dst, func(a, b Point[T, V]) int { return cmp.Compare(a.At[axis], b.At[axis]) })
		}
		return 0
	}
	*tally = slices.Grow(*tally, maxBuckets)[:start+maxBuckets]
	ends, most := (*[maxBuckets]int32)((*tally)[start:]), int32(block.Lanes/2+4*len(src)/buckets)
	if scatter(dst, src, axis, lo, scale, ends, buckets, most) {
		var from int32
		for _, to := range ends[:buckets] {
			if to-from > most {
				refine(dst[from:to], src[from:to], axis, tally)
			}
			from = to
		}
	}
	*tally = (*tally)[:start]
	return T(1.01 / scale)
}

// scatter is one pass of a counting sort. It reports whether a bucket got more than most points.
func scatter[T query.Float, V query.Vec[T]](
	dst, src []Point[T, V], axis int, lo, scale T, ends *[maxBuckets]int32, buckets int, most int32,
) (crowded bool) {
	_ = src[0].At[axis]
	clear(ends[:buckets])
	for i := range src {
		ends[int((src[i].At[axis]-lo)*scale)&(maxBuckets-1)]++
	}
	var sum, room int32
	for b, n := range ends[:buckets] {
		ends[b], sum, room = sum, sum+n, room|(most-n)
	}
	for i := range src {
		end := &ends[int((src[i].At[axis]-lo)*scale)&(maxBuckets-1)]
		at := *end
		*end++
		dst[at] = src[i]
	}
	return room < 0
}

// refine sorts the points of a crowded bucket.
func refine[T query.Float, V query.Vec[T]](points, spare []Point[T, V], axis int, tally *counts) {
	if lo, hi := extent(points, axis); lo < hi {
		spread(spare, points, axis, lo, hi, tally)
		copy(points, spare)
	}
}
