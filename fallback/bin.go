package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Bin adds each of some shapes to a bin on each axis.
func Bin[T broadside.Float, V broadside.Vec[T]](s *abi.Bin[T, V], shapes []abi.Shape[T], bins *abi.Bins[T]) {
	var v V
	for i := range shapes[:s.Count] {
		low, high := &shapes[i].Low, &shapes[i].NegatedHigh
		for axis := range len(v) {
			bin := query.Bits(s.Place(&shapes[i], axis)) >> 8 % abi.MaxBins
			bins.Counts[axis][bin]++
			h := &bins.Hulls[axis][bin]
			h.Low[0], h.NegatedHigh[0] = min(h.Low[0], low[0]), min(h.NegatedHigh[0], high[0])
			h.Low[1], h.NegatedHigh[1] = min(h.Low[1], low[1]), min(h.NegatedHigh[1], high[1])
			if len(v) == 3 {
				h.Low[2], h.NegatedHigh[2] = min(h.Low[2], low[2]), min(h.NegatedHigh[2], high[2])
			}
		}
	}
}
