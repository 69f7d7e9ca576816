package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// evaluate returns a bit for each box that passes q's predicate. It writes their distances to dist,
// which must start as zeros.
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

func sphere[T broadside.Float, V broadside.Vec[T]](q *query.Params[T, V], b *boxes[T], dist *[lanes]T) (pass uint) {
	for k := range len(q.A) {
		mins, maxes := b.lo[k], b.hi[k]
		c := q.A[k]
		for lane := range lanes {
			gap := query.Gap(mins[lane], maxes[lane], c)
			dist[lane] += T(gap * gap)
		}
	}
	for lane, d := range dist {
		pass |= bit(d <= q.Reach()) << lane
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
		entry, exit := q.Start(), q.Reach()
		for k := range len(q.A) {
			// In this operand order a NaN, from a ray in a face's plane, sets no limit.
			entry = query.Max((near[k][lane]-q.A[k])*q.Inv[k], entry)
			exit = query.Min((far[k][lane]-q.B[k])*q.Inv[k], exit)
		}
		pass |= bit(query.Meets(entry, exit)) << lane
		dist[lane] = query.Min(entry, q.Reach())
	}
	return pass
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
