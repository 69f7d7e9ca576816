package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// Scan tests columns. It ignores q.Skip.
func Scan[T broadside.Float, V broadside.Vec[T]](s *kernel.Scan[T], q *query.Params[T, V]) {
	dims, cats := len(q.A), s.Categories()
	for i := 0; i < s.To-s.From; i += lanes {
		var b boxes[T]
		var dist [lanes]T
		for k := range dims {
			b.lo[k], b.hi[k] = (*[lanes]T)(s.Column(k)[i:]), (*[lanes]T)(s.Column(dims + k)[i:])
		}
		pass := test(q, &b, &dist)
		if cats != nil {
			pass &= sharing((*[lanes]uint32)(cats[i:]), q.Mask)
		}
		if s.Distances == nil {
			s.Bits[i/64] = s.Bits[i/64]&(1<<(i%64)-1) | uint64(pass)<<(i%64)
			continue
		}
		for lane, d := range dist {
			if pass>>lane&1 == 0 {
				d = -1
			}
			s.Distances[i+lane] = d
		}
	}
}
