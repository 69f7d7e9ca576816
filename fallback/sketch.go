package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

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
