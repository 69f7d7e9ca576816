package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
)

// PairUp finds the overlapping pairs among sorted pieces.
func PairUp[T broadside.Float, V broadside.Vec[T]](s *abi.PairUp[T, V], names []uint32, faces []T) {
	s.N = 0
	for tables := 0; tables < abi.MaxTables && s.Row < s.To; tables++ {
		other := s.Row + s.Ahead + 1
		mask, unfinished := testWindows(s, faces)
		for ; mask != 0; mask &= mask - 1 {
			at := uint(bits.TrailingZeros64(mask))
			a, b := names[s.Row+int(at%lanes)], names[other+int(at%lanes+at/lanes)]
			repeated := a&b >= abi.Continues
			a, b = a&abi.PositionMask, b&abi.PositionMask
			s.Out[s.N] = broadside.Pair{A: int32(min(a, b)), B: int32(max(a, b))}
			s.N += int(bit(!repeated))
		}
		s.Ahead += lanes
		if !unfinished {
			s.Row, s.Ahead = s.Row+lanes, 0
		}
	}
}

// testWindows returns the mask of the next table, repeated pairs included, and whether a window goes on beyond it.
func testWindows[T broadside.Float, V broadside.Vec[T]](s *abi.PairUp[T, V], faces []T) (mask uint64, unfinished bool) {
	dims := len(*new(V))
	var own boxes[T]
	var lo, hi [3]*[2 * lanes]T
	for k := range dims {
		minima, maxima := faces[k*s.Stride+s.Row:], faces[(dims+k)*s.Stride+s.Row:]
		own.lo[k], own.hi[k] = (*[lanes]T)(minima), (*[lanes]T)(maxima)
		lo[k], hi[k] = (*[2 * lanes]T)(minima[s.Ahead:]), (*[2 * lanes]T)(maxima[s.Ahead:])
	}
	longest := 0
	for i, window := range (*[lanes]uint32)(s.Windows[s.Row:]) {
		left := int(window) - s.Ahead
		longest = max(longest, left)
		for d := range min(left, lanes) {
			j := uint(i+d+1) % (2 * lanes)
			meet := bit(lo[0][j] <= own.hi[0][i]) & bit(own.lo[0][i] <= hi[0][j])
			meet &= bit(lo[1][j] <= own.hi[1][i]) & bit(own.lo[1][i] <= hi[1][j])
			if dims == 3 {
				meet &= bit(lo[2][j] <= own.hi[2][i]) & bit(own.lo[2][i] <= hi[2][j])
			}
			mask |= uint64(meet) << (uint(d*lanes+i) % 64)
		}
	}
	return mask, longest > lanes
}
