package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/query"
)

// Locate writes the centres of items to columns.
func Locate[T broadside.Float, V broadside.Vec[T]](s *abi.Locate, items []broadside.Item[T, V], points []T) {
	var point V
	last, n := len(point)-1, s.To-s.From
	xs, ys, zs, names := points[:n], points[s.Stride:][:n], points[last*s.Stride:][:n], points[(last+1)*s.Stride:][:n]
	picks, from := s.Picks, s.From
	var zeros T
	for i := range xs {
		name := uint32(from + i)
		if len(picks) > 0 {
			name = picks[name]
		}
		b := &items[name].Box
		x := T((b.Min[0] + b.Max[0]) * abi.CenterScale)
		y := T((b.Min[1] + b.Max[1]) * abi.CenterScale)
		xs[i], ys[i] = x, y
		sum := x + y
		if last == 2 {
			z := T((b.Min[last] + b.Max[last]) * abi.CenterScale)
			zs[i] = z
			sum += z
		}
		names[i] = query.FromBits[T](uint64(name))
		zeros += T(sum * 0) // or NaN, if the sum is not finite
	}
	if zeros != 0 {
		s.Endless = true
	}
}
