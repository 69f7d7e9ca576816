package fallback

import (
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Encode writes the codes of a cell's points to one lane.
func Encode[T broadside.Float, V broadside.Vec[T]](s *abi.Encode[T, V], points []T, codes *abi.Codes) {
	z := len(s.Origin) - 1
	scale, rounder := s.Scale, T(abi.Rounder(int(unsafe.Sizeof(s.Scale))))
	xs, ys, zs := points[:s.Count], points[s.Stride:][:s.Count], points[z*s.Stride:][:s.Count]
	lane := s.Lane & (lanes - 1)
	for i, x := range xs {
		code := uint32(i)
		code |= top(T((x-s.Origin[0])*scale)+rounder) << 24
		code |= top(T((ys[i]-s.Origin[1])*scale)+rounder) & 0xff << 16
		if z == 2 {
			code |= top(T((zs[i]-s.Origin[z])*scale)+rounder) & 0xff << 8
		}
		if !query.Finite(x) {
			code = abi.NoCode
		}
		codes[i][lane] = code
	}
}
