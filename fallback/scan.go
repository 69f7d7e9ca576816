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
	dims, z := len(q.A), len(q.A)-1
	var biases []uint64
	if q.Shape == query.Box && d.Sketch != nil && s.Distances == nil && s.To-s.From >= columns.LeastSketched {
		biases = appendBiases(make([]uint64, 0, 6), d.Sketch, q)
	}
	var b boxes[T]
	var dist [lanes]T
	for i := 0; i < s.To-s.From; i += lanes {
		at, word, shift := s.From+i, uint(i)/64, uint(i)%64
		if biases != nil && ruledOut(d.Sketch.Codes[d.Sketch.Position(at):], biases) {
			s.Bits[word] &= 1<<shift - 1
			continue
		}
		b.lo[0], b.lo[1], b.lo[z] = row(d.Rows[0], at), row(d.Rows[1], at), row(d.Rows[z], at)
		b.hi[0], b.hi[1], b.hi[z] = row(d.Rows[dims], at), row(d.Rows[dims+1], at), row(d.Rows[dims+z], at)
		pass := evaluate(q, &b, &dist)
		if s.Masked {
			pass &= sharing(row(d.Cats, at), q.Mask)
		}
		if s.Distances == nil {
			s.Bits[word] = s.Bits[word]&(1<<shift-1) | uint64(pass)<<shift
			s.Found += bits.OnesCount8(uint8(pass))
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

// row returns eight values of a column.
func row[E uint32 | broadside.Float](column []E, at int) *[lanes]E {
	return (*[lanes]E)(column[at : at+lanes])
}
