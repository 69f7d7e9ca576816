package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

// Scan asks one query of a range of columns. It ignores q.Skip.
func Scan[T broadside.Float, V broadside.Vec[T]](s *abi.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	dims := len(q.A)
	var biases []uint64
	if q.Kind == query.Box && d.Sketch != nil && s.Distances == nil && s.To-s.From >= columns.LeastSketched {
		biases = appendBiases(make([]uint64, 0, 6), d.Sketch, q)
	}
	for i := 0; i < s.To-s.From; i += lanes {
		if biases != nil && ruledOut(d.Sketch.Codes[d.Sketch.Position(s.From+i):], biases) {
			s.Bits[i/64] &= 1<<(i%64) - 1
			continue
		}
		var b boxes[T]
		var dist [lanes]T
		for k := range dims {
			b.lo[k] = (*[lanes]T)(d.Rows[k][s.From+i:])
			b.hi[k] = (*[lanes]T)(d.Rows[dims+k][s.From+i:])
		}
		pass := evaluate(q, &b, &dist)
		if s.Masked {
			pass &= sharing((*[lanes]uint32)(d.Cats[s.From+i:]), q.Mask)
		}
		if s.Distances == nil {
			s.Bits[i/64] = s.Bits[i/64]&(1<<(i%64)-1) | uint64(pass)<<(i%64)
			s.Found += bits.OnesCount(pass)
			continue
		}
		for lane, x := range dist {
			if pass>>lane&1 == 0 {
				x = -1
			}
			s.Distances[i+lane] = x
		}
	}
}
