package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Sift keeps a coordinate of the points in a range, and counts those below it.
func Sift[T broadside.Float, V broadside.Vec[T]](s *abi.Sift[T, V], points, kept []T) {
	compared, copied := points[s.Compared:][:s.Count], points[s.Copied:][:s.Count]
	lo, hi := s.Lo, s.Hi
	below, end := s.Below, s.Kept
	for i, x := range compared {
		kept[end] = copied[i]
		under := query.Bit(x < lo)
		below += under
		end += query.Bit(x < hi) - under
	}
	s.Below, s.Kept = below, end
}
