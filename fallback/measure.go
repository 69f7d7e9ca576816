package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Measure makes a box take in some rows of points.
func Measure[T broadside.Float, V broadside.Vec[T]](s *abi.Measure[T, V], points []T, box *broadside.Box[T, V]) {
	for axis := range len(box.Min) {
		lo, hi := box.Min[axis], box.Max[axis]
		for row := range s.Rows {
			for _, x := range (*[lanes]T)(points[axis*s.Stride+row*s.Step:]) {
				lo = query.Min(x, lo)
				hi = query.Max(x, hi)
			}
		}
		box.Min[axis], box.Max[axis] = lo+0, hi+0
	}
}
