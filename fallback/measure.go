package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
)

// Measure makes a box take in some rows of points.
func Measure[T broadside.Float, V broadside.Vec[T]](s *abi.Measure[T, V], points []T, box *broadside.Box[T, V]) {
	for axis := range len(box.Min) {
		box.Min[axis], box.Max[axis] = widen(box.Min[axis], box.Max[axis], points[axis*s.Stride:], s.Rows, s.Step)
	}
}
