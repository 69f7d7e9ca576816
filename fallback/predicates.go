package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// evaluate returns a bit for each box that passes q's predicate. For a sphere or slab it writes
// the distances of those that pass to dist, which other queries leave alone.
func evaluate[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) uint {
	switch q.Shape {
	case query.Box:
		return overlap(b, &q.A, &q.B)
	case query.Sphere:
		return sphere(&q.A, q.Reach(), b, dist)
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

// sphere passes the boxes whose squared distance from the centre is within reach.
func sphere[T broadside.Float, V broadside.Vec[T]](center *V, reach T, b *boxes[T], dist *[lanes]T) (pass uint) {
	z := len(*center) - 1
	x0, y0, z0, x1, y1, z1 := b.lo[0], b.lo[1], b.lo[z], b.hi[0], b.hi[1], b.hi[z]
	cx, cy, cz := (*center)[0], (*center)[1], (*center)[z]
	_, _, _, _, _, _, _ = *x0, *y0, *z0, *x1, *y1, *z1, *dist // checks for nil once, and not in each lane
	for lane := lanes - 1; lane >= 0; lane-- {
		dx := positive[T](greater(x0[lane]-cx, cx-x1[lane])) // query.Gap
		dy := positive[T](greater(y0[lane]-cy, cy-y1[lane]))
		distSq := T(dx*dx) + T(dy*dy)
		if z == 2 {
			dz := positive[T](greater(z0[lane]-cz, cz-z1[lane]))
			distSq += T(dz * dz)
		}
		dist[lane] = distSq
		pass = 2*pass + bit(distSq <= reach)
	}
	return pass
}

// slab never finds the exit, the least of several times. Rounding keeps their order, so
//
//	entry <= exit*slack  if and only if  no time*slack < entry
//
// A NaN time, from a ray in a face's plane, sets no limit.
func slab[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) (pass uint) {
	z := len(q.A) - 1
	nearX, farX := facing(q, b, 0)
	nearY, farY := facing(q, b, 1)
	nearZ, farZ := facing(q, b, z)
	slack := query.Slack[T]()
	start, reach := timeKey(q.Start()), timeKey(q.Reach())
	last := min(timeKey(q.Reach()*slack), timeKey(query.Inf[T]())-1)         // the latest entry that query.Meets accepts
	_, _, _, _, _, _, _ = *nearX, *nearY, *nearZ, *farX, *farY, *farZ, *dist // checks for nil once
	for rest := crossing(q, nearX, farX, nearY, farY); rest != 0; rest &= rest - 1 {
		lane := bits.TrailingZeros8(rest) % lanes
		latest := max(start, timeKey((nearX[lane]-q.A[0])*q.Inv[0]), timeKey((nearY[lane]-q.A[1])*q.Inv[1]))
		if z == 2 {
			latest = max(latest, timeKey((nearZ[lane]-q.A[z])*q.Inv[z]))
		}
		entry := fromTimeKey[T](latest)
		hit := bit(latest <= last)
		hit = unless((farX[lane]-q.B[0])*q.Inv[0]*slack < entry, hit)
		hit = unless((farY[lane]-q.B[1])*q.Inv[1]*slack < entry, hit)
		if z == 2 {
			hit = unless((farZ[lane]-q.B[z])*q.Inv[z]*slack < entry, hit)
		}
		dist[lane] = fromTimeKey[T](min(latest, reach))
		pass |= hit << lane
	}
	return pass
}

// crossing returns a bit for each box unless a slab query leaves it on one of two axes before it enters on the
// other. That rules out most boxes, with a part of the work.
func crossing[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], nearX, farX, nearY, farY *[lanes]T) uint8 {
	fromX, fromY, toX, toY := q.A[0], q.A[1], q.B[0], q.B[1]
	invX, invY, slack := q.Inv[0], q.Inv[1], query.Slack[T]()
	var missed uint
	for lane := lanes - 1; lane >= 0; lane-- {
		leavesX := bit((farX[lane]-toX)*invX*slack < (nearY[lane]-fromY)*invY)
		leavesY := bit((farY[lane]-toY)*invY*slack < (nearX[lane]-fromX)*invX)
		missed = 2*missed + (leavesX | leavesY)
	}
	return ^uint8(missed)
}

// facing returns the faces on an axis that a slab query meets first, and those that it meets last.
func facing[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], axis int) (near, far *[lanes]T) {
	if q.Near[axis] > q.Far[axis] {
		return b.hi[axis], b.lo[axis]
	}
	return b.lo[axis], b.hi[axis]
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
