package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/columns"
	"github.com/broadside/broadside/internal/query"
)

// The codes of a sketch are compared four to a word. With a row's limit the code of the query's opposite face,
//
//	bias = MaxCode + 1 - limit
//
// So code + bias has its top bit set if code >= limit, and carries nothing into the next code.
const (
	eachCode = 0x0001_0001_0001_0001
	topBits  = (columns.MaxCode + 1) * eachCode
)

// appendBiases appends the bias of each row for a box query.
func appendBiases[T broadside.Float, V broadside.Vec[T]](biases []uint64, s *columns.Sketch[T], q *query.Params[T, V]) []uint64 {
	for _, opposite := range [...]*V{&q.B, &q.A} {
		for k := range len(*opposite) {
			biases = append(biases, topBits-uint64(s.Code(len(biases), (*opposite)[k]))*eachCode)
		}
	}
	return biases
}

// ruledOut reports whether each of eight boxes has a code that is too small.
func ruledOut(codes []uint16, biases []uint64) bool {
	first, second := uint64(topBits), uint64(topBits)
	for row, bias := range biases {
		k := (*[lanes]uint16)(codes[row*columns.Group:])
		first &= bias + (uint64(k[0]) | uint64(k[1])<<16 | uint64(k[2])<<32 | uint64(k[3])<<48)
		second &= bias + (uint64(k[4]) | uint64(k[5])<<16 | uint64(k[6])<<32 | uint64(k[7])<<48)
	}
	return first|second == 0
}
