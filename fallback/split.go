package fallback

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/query"
)

// Split divides a full block.
func Split[T broadside.Float, V broadside.Vec[T]](s *abi.Split[T, V], blocks []block.Block[T, V], extra *broadside.Box[T, V]) {
	from, to := &blocks[s.From.Index()], &blocks[s.To.Index()]
	s.Lanes = withExtra(widestAxis(from, extra))
	to.Take(from, s.Lanes)
	enclose(&s.Kept, from)
	enclose(&s.Moved, to)
	for k := range len(extra.Min) {
		s.Moved.Min[k] = query.Min(s.Moved.Min[k], extra.Min[k]) + 0 // turns -0 into +0
		s.Moved.Max[k] = query.Max(s.Moved.Max[k], extra.Max[k]) + 0
	}
}

// widestAxis returns centre - mean for each box, the extra one last, on the axis with the greatest
//
//	spread = the sum of |centre - mean|
func widestAxis[T broadside.Float, V broadside.Vec[T]](b *block.Block[T, V], extra *broadside.Box[T, V]) (widest [lanes + 1]T) {
	var most uint32
	for k := range len(extra.Min) {
		var offsets, distances [lanes + 1]T
		for lane, lo := range b.Row(k) {
			offsets[lane] = center(lo, b.Row(len(extra.Min) + k)[lane])
		}
		offsets[lanes] = center(extra.Min[k], extra.Max[k])
		mean := T(sum(&offsets) * (1.0 / (lanes + 1)))
		for i := range offsets {
			offsets[i] -= mean
			distances[i] = T(math.Abs(float64(offsets[i])))
		}
		if total := top(sum(&distances)); k == 0 || total > most {
			widest = offsets
			most = total
		}
	}
	return widest
}

// center stands for the middle of a side, and is 0 if that is not finite.
func center[T broadside.Float](lo, hi T) T {
	if query.Finite(lo + hi) {
		return T((lo + hi) * abi.CenterScale)
	}
	return 0
}

// sum adds in the order that suits vectors.
func sum[T broadside.Float](x *[lanes + 1]T) T {
	return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7])) + x[lanes]
}

// withExtra returns a bit for each lane that belongs on the same side as the extra box.
func withExtra[T broadside.Float](offsets [lanes + 1]T) uint8 {
	var sortKeys [lanes + 1]int32
	for i, x := range offsets {
		// Flipping a negative float's other bits makes it sort as an integer. The lane makes it unique.
		key := int32(top(x))
		sortKeys[i] = (key^key>>31&math.MaxInt32)&^(2*lanes-1) | int32(i)
	}
	var lower uint
	for i, key := range sortKeys {
		rank := 0
		for _, other := range sortKeys {
			rank += query.Bit(other < key)
		}
		near := bit(key < 0) | bit(rank < abi.MinSide)
		lower |= near & bit(rank < len(sortKeys)-abi.MinSide) << i
	}
	flip := lower>>lanes - 1 // all ones if the extra box is on the upper side
	return uint8(lower ^ flip)
}
