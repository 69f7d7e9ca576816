package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// evaluate returns a bit for each box that passes q's predicate. It writes the distances of those
// that pass to dist, which must start as zeros.
func evaluate[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) uint {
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
	pass := meeting(b.lo[0], b.hi[0], (*lo)[0], (*hi)[0]) & meeting(b.lo[1], b.hi[1], (*lo)[1], (*hi)[1])
	if z := len(*lo) - 1; z == 2 {
		pass &= meeting(b.lo[z], b.hi[z], (*lo)[z], (*hi)[z])
	}
	return pass
}

// meeting returns a bit for each interval that meets the one between from and to. The compiler
// unrolls no loop, and this is where box queries and pairs spend their time.
func meeting[T broadside.Float](lo, hi *[lanes]T, from, to T) uint {
	pass := bit(lo[7] <= to) & bit(hi[7] >= from)
	pass = 2*pass + bit(lo[6] <= to)&bit(hi[6] >= from)
	pass = 2*pass + bit(lo[5] <= to)&bit(hi[5] >= from)
	pass = 2*pass + bit(lo[4] <= to)&bit(hi[4] >= from)
	pass = 2*pass + bit(lo[3] <= to)&bit(hi[3] >= from)
	pass = 2*pass + bit(lo[2] <= to)&bit(hi[2] >= from)
	pass = 2*pass + bit(lo[1] <= to)&bit(hi[1] >= from)
	return 2*pass + bit(lo[0] <= to)&bit(hi[0] >= from)
}

// greater is query.Max without a branch, which would often be mispredicted here.
func greater[T broadside.Float](a, b T) T { return [2]T{b, a}[query.Bit(a > b)&1] }

func sphere[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) (pass uint) {
	for k := range len(q.A) {
		mins, maxes := b.lo[k], b.hi[k]
		c := q.A[k]
		for lane := range lanes {
			gap := greater(greater(mins[lane]-c, c-maxes[lane]), 0) // query.Gap
			dist[lane] += T(gap * gap)
		}
	}
	reach := q.Reach()
	for lane := lanes - 1; lane >= 0; lane-- {
		pass = 2*pass + bit(dist[lane] <= reach)
	}
	return pass
}

// slab never finds the exit, the least of several times. Rounding keeps their order, so
//
//	entry <= exit*slack  if and only if  no time*slack < entry
//
// Here and in greater a NaN time, from a ray in a face's plane, sets no limit.
func slab[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) (pass uint) {
	z := len(q.A) - 1
	nearX, farX := facing(q, b, 0)
	nearY, farY := facing(q, b, 1)
	nearZ, farZ := facing(q, b, z)
	slack := query.Slack[T]()
	for lane := lanes - 1; lane >= 0; lane-- {
		entry := greater((nearX[lane]-q.A[0])*q.Inv[0], q.Start())
		entry = greater((nearY[lane]-q.A[1])*q.Inv[1], entry)
		var missed uint
		if z == 2 {
			entry = greater((nearZ[lane]-q.A[z])*q.Inv[z], entry)
			missed = bit((farZ[lane]-q.B[z])*q.Inv[z]*slack < entry)
		}
		missed |= bit((farX[lane]-q.B[0])*q.Inv[0]*slack < entry) | bit((farY[lane]-q.B[1])*q.Inv[1]*slack < entry)
		dist[lane] = entry
		pass = 2*pass + 1 - missed
	}
	// Few lanes are left to check against the reach.
	for rest := pass; rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros8(uint8(rest)) % lanes
		pass &^= bit(!query.Meets(dist[lane], q.Reach())) << lane
		dist[lane] = query.Min(dist[lane], q.Reach())
	}
	return pass
}

// facing returns the faces on an axis that a slab query meets first, and those that it meets last.
func facing[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], axis int) (near, far *[lanes]T) {
	if q.Near[axis] > q.Far[axis] {
		return b.hi[axis], b.lo[axis]
	}
	return b.lo[axis], b.hi[axis]
}

// around returns the bounds of eight boxes, passing over any NaN.
func around[T broadside.Float, V broadside.Vec[T]](b *boxes[T], lo, hi *V) {
	for k := range len(*lo) {
		below, above := -query.Inf[T](), -query.Inf[T]() // the minima are negated
		for lane := range lanes {
			below = greater(-b.lo[k][lane], below)
			above = greater(b.hi[k][lane], above)
		}
		(*lo)[k], (*hi)[k] = -below, above
	}
}

func planes[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T]) uint {
	pass := uint(1<<lanes - 1)
	for _, plane := range q.PlaneSlice() {
		var sum [lanes]T
		for k := range len(plane.Normal) {
			n := plane.Normal[k]
			corner := b.hi[k] // the farthest along the normal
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

// passing evaluates q on the boxes of a block. It leaves the categories to the caller.
func passing[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *block.Block[T, V], dist *[lanes]T) uint {
	var r boxes[T]
	view(&r, b)
	return evaluate(q, &r, dist)
}

// whole returns a bit for each lane of which everything below matches: the predicate holds at the
// box's worst corner, and no category lies outside the mask.
func whole[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *block.Block[T, V]) uint {
	var r boxes[T]
	view(&r, b)
	r.lo, r.hi = r.hi, r.lo
	return evaluate(q, &r, new([lanes]T)) &^ sharing(&b.Cats, ^q.Mask)
}
