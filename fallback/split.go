package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/block"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// Split divides a full block.
func Split[T broadside.Float, V broadside.Vec[T]](s *kernel.Split[T, V], blocks []block.Block[T, V], extra *broadside.Box[T, V]) {
	from, to := &blocks[s.From.Index()], &blocks[s.To.Index()]
	s.Lanes = withExtra(widestAxis(from, extra))
	to.Take(from, s.Lanes)
	enclose(&s.Kept, from)
	enclose(&s.Moved, to)
	for k := range len(extra.Min) {
		s.Moved.Min[k], s.Moved.Max[k] = query.Min(s.Moved.Min[k], extra.Min[k])+0, query.Max(s.Moved.Max[k], extra.Max[k])+0
	}
}

// widestAxis returns keys that sort as the centres do, the extra box's last, and the key of their middle.
func widestAxis[T broadside.Float, V broadside.Vec[T]](b *block.Block[T, V], extra *broadside.Box[T, V]) (keys [lanes + 1]uint32, half uint32) {
	var widest uint32
	for k := range len(extra.Min) {
		var centers [lanes + 1]T
		last := center(extra.Min[k], extra.Max[k])
		lo, hi := last, last
		for lane, x := range b.Row(k) {
			c := center(x, b.Row(len(extra.Min) + k)[lane])
			centers[lane], lo, hi = c, min(lo, c), max(hi, c)
		}
		if centers[lanes] = last; k == 0 || top(hi-lo) > widest {
			widest, half = top(hi-lo), top((hi-lo)*0.5)
			for i, c := range centers {
				keys[i] = top(c-lo)&^(2*lanes-1) | uint32(i)
			}
		}
	}
	return keys, half
}

// center is twice the middle of a side, or 0 if that is not finite. It is never -0.
func center[T broadside.Float](lo, hi T) T {
	if sum := lo + hi + 0; query.Finite(sum) {
		return sum
	}
	return 0
}

// withExtra returns a bit for each lane that belongs on the same side as the extra box.
func withExtra(keys [lanes + 1]uint32, half uint32) uint8 {
	var lower uint
	for i, key := range keys {
		rank := 0
		for _, other := range keys {
			rank += query.Bit(other < key)
		}
		lower |= (bit(key < half) | bit(rank < kernel.MinSide)) & bit(rank < len(keys)-kernel.MinSide) << i
	}
	return uint8(lower ^ (lower>>lanes - 1))
}
