package fallback

import (
	"math/bits"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/kernel"
	"github.com/broadside/broadside/internal/query"
)

// Scan tests columns. It ignores q.Skip.
func Scan[T broadside.Float, V broadside.Vec[T]](s *kernel.Scan[T], d *columns.Data[T], q *query.Params[T, V]) {
	dims := len(q.A)
	var lifts []uint64
	if q.Kind == query.Box && d.Sketch != nil && s.Distances == nil && s.To-s.From >= columns.LeastSketched {
		lifts = appendLifts(make([]uint64, 0, 6), d.Sketch, q)
	}
	for i := 0; i < s.To-s.From; i += lanes {
		if lifts != nil && ruledOut(d.Sketch.Keys[d.Sketch.Place(s.From+i):], lifts) {
			s.Bits[i/64] &= 1<<(i%64) - 1
			continue
		}
		var b boxes[T]
		var dist [lanes]T
		for k := range dims {
			b.lo[k], b.hi[k] = (*[lanes]T)(d.Rows[k][s.From+i:]), (*[lanes]T)(d.Rows[dims+k][s.From+i:])
		}
		pass := test(q, &b, &dist)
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

// The keys of a sketch are compared four to a word. A key plus its lift has the top bit set if the key
// is great enough, and carries nothing into the next.
const (
	eachKey = 0x0001_0001_0001_0001
	topBits = (columns.MaxKey + 1) * eachKey
)

// appendLifts appends the lift of each row for a box query.
func appendLifts[T broadside.Float, V broadside.Vec[T]](lifts []uint64, s *columns.Sketch[T], q *query.Params[T, V]) []uint64 {
	for _, opposite := range [...]*V{&q.B, &q.A} {
		for k := range len(*opposite) {
			lifts = append(lifts, topBits-uint64(s.Key(len(lifts), (*opposite)[k]))*eachKey)
		}
	}
	return lifts
}

// ruledOut reports whether each of eight boxes has a key that is too small.
func ruledOut(keys []uint16, lifts []uint64) bool {
	first, second := uint64(topBits), uint64(topBits)
	for row, lift := range lifts {
		k := (*[lanes]uint16)(keys[row*columns.Group:])
		first &= lift + (uint64(k[0]) | uint64(k[1])<<16 | uint64(k[2])<<32 | uint64(k[3])<<48)
		second &= lift + (uint64(k[4]) | uint64(k[5])<<16 | uint64(k[6])<<32 | uint64(k[7])<<48)
	}
	return first|second == 0
}
