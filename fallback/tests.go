// Package fallback holds the kernels in plain Go. They define the answer that the assembly must
// give bit for bit, and serve every CPU that has none. It is not for import: its functions take
// internal types, and may change in any release.
//
// A product that feeds a sum is converted to T first, which forbids a fused multiply-add.
package fallback

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

const lanes = block.Lanes

// boxes is eight boxes: per axis, a row of minima and one of maxima.
type boxes[T broadside.Float] struct{ lo, hi [3]*[lanes]T }

func view[T broadside.Float, V broadside.Vec[T]](r *boxes[T], b *block.Block[T, V]) {
	var v V
	for k := range len(v) {
		r.lo[k], r.hi[k] = b.Row(k), b.Row(len(v)+k)
	}
}

// bit compiles without a branch, which the outcome of a test would defeat.
func bit(b bool) uint {
	if b {
		return 1
	}
	return 0
}

// test returns a bit for each box that passes q's rule. It writes their distances to dist,
// which must start as zeros.
func test[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) uint {
	switch q.Kind {
	case query.Box:
		return overlap(b, &q.A, &q.B)
	case query.Sphere:
		return sphere(q, b, dist)
	case query.Slab:
		return slab(q, b, dist)
	}
	return planes(q, b)
}

func overlap[T broadside.Float, V broadside.Vec[T]](b *boxes[T], lo, hi *V) uint {
	pass := uint(1<<lanes - 1)
	for k := 0; k < len(*lo) && pass != 0; k++ {
		mins, maxes, from, to := b.lo[k], b.hi[k], (*lo)[k], (*hi)[k]
		var axis uint
		for lane := lanes - 1; lane >= 0; lane-- {
			axis = axis<<1 | bit(mins[lane] <= to)&bit(maxes[lane] >= from)
		}
		pass &= axis
	}
	return pass
}

func sphere[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) (pass uint) {
	for k := range len(q.A) {
		mins, maxes, c := b.lo[k], b.hi[k], q.A[k]
		for lane := range lanes {
			gap := query.Gap(mins[lane], maxes[lane], c)
			dist[lane] += T(gap * gap)
		}
	}
	for lane, d := range dist {
		pass |= bit(d <= q.Reach) << lane
	}
	return pass
}

func slab[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) (pass uint) {
	near, far := b.lo, b.hi
	for k := range len(q.A) {
		if q.Near[k] > q.Far[k] {
			near[k], far[k] = far[k], near[k]
		}
	}
	for lane := range lanes {
		entry, exit := q.Start, q.Reach
		for k := range len(q.A) {
			// In this operand order a NaN, from a ray in a face's plane, sets no limit.
			entry = query.Max((near[k][lane]-q.A[k])*q.Inv[k], entry)
			exit = query.Min((far[k][lane]-q.B[k])*q.Inv[k], exit)
		}
		pass |= bit(query.Meets(entry, exit)) << lane
		dist[lane] = query.Min(entry, q.Reach)
	}
	return pass
}

func planes[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T]) uint {
	pass := uint(1<<lanes - 1)
	for _, plane := range q.PlaneSlice() {
		var sum [lanes]T
		for k := range len(plane.Normal) {
			n, corner := plane.Normal[k], b.hi[k]
			if n == 0 {
				continue // zero times an infinite face would be NaN
			}
			if n < 0 {
				corner = b.lo[k]
			}
			for lane, x := range corner {
				sum[lane] += T(n * x)
			}
		}
		for lane, s := range sum {
			pass &^= bit(s+plane.Offset < 0) << lane
		}
	}
	return pass
}

// sharing returns a bit for each category that shares a bit with mask.
func sharing(c *[lanes]uint32, mask uint32) uint {
	return bit(c[0]&mask != 0) | bit(c[1]&mask != 0)<<1 | bit(c[2]&mask != 0)<<2 | bit(c[3]&mask != 0)<<3 |
		bit(c[4]&mask != 0)<<4 | bit(c[5]&mask != 0)<<5 | bit(c[6]&mask != 0)<<6 | bit(c[7]&mask != 0)<<7
}

// matches tests the boxes and categories of a block.
func matches[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *block.Block[T, V], dist *[lanes]T) uint {
	var r boxes[T]
	view(&r, b)
	return test(q, &r, dist) & sharing(&b.Cats, q.Mask)
}

// whole returns a bit for each lane of which everything below matches: the rule holds at the
// box's worst corner, and no category lies outside the mask.
func whole[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *block.Block[T, V]) uint {
	var r boxes[T]
	view(&r, b)
	r.lo, r.hi = r.hi, r.lo
	return test(q, &r, new([lanes]T)) &^ sharing(&b.Cats, ^q.Mask)
}

// key packs the top 29 bits of a distance and a lane, so that the least key names the nearest lane.
func key[T broadside.Float](dist T, lane int) uint32 {
	top := math.Float32bits(float32(dist))
	if query.Wide[T]() {
		top = uint32(math.Float64bits(float64(dist)) >> 32)
	}
	return top&^(lanes-1) | uint32(lane)
}
