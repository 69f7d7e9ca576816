// Package kernels asks one query of every box of a [soa.Boxes], and chooses the back end.
//
// A flat scan needs no upkeep, and suits a few hundred boxes, or boxes that are queried only a few
// times between changes. An id is a position in the boxes. An invalid query matches nothing.
package kernels

import (
	"math/bits"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/abi"
	"github.com/broadside/broadside/internal/unwrap"
	"github.com/broadside/broadside/soa"
)

// window is the words of bits that are made at a time, on the stack.
const window = 16

// AppendIDs appends the positions of the boxes that match, in ascending order.
func AppendIDs[T broadside.Float, V broadside.Vec[T]](dst []int32, boxes *soa.Boxes[T, V], q broadside.Query[T, V]) []int32 {
	var words [window]uint64
	var s abi.Scan[T]
	s.Bits = words[:]
	for s.To < boxes.Len() {
		scanNext(&s, unwrap.Boxes(boxes), unwrap.Query(&q))
		for i := 0; s.Found > 0; i++ {
			for w := words[i]; w != 0; w &= w - 1 {
				dst = append(dst, int32(s.From+64*i+bits.TrailingZeros64(w)))
				s.Found--
			}
		}
	}
	return dst
}

// Count returns how many boxes match.
func Count[T broadside.Float, V broadside.Vec[T]](boxes *soa.Boxes[T, V], q broadside.Query[T, V]) int {
	var words [window]uint64
	var s abi.Scan[T]
	s.Bits = words[:]
	for s.To < boxes.Len() {
		scanNext(&s, unwrap.Boxes(boxes), unwrap.Query(&q))
	}
	return s.Found
}

// AppendBits appends one word for every 64 boxes or part of them. Bit i%64 of word i/64 is set if
// box i matches, and the bits past the last box are clear.
func AppendBits[T broadside.Float, V broadside.Vec[T]](dst []uint64, boxes *soa.Boxes[T, V], q broadside.Query[T, V]) []uint64 {
	start := len(dst)
	n := boxes.Len()
	words := int((uint(n) + 63) / 64)
	dst = slices.Grow(dst, words)[:start+words]
	var s abi.Scan[T]
	for s.To < n {
		s.Bits = dst[start+s.To/64:]
		scanNext(&s, unwrap.Boxes(boxes), unwrap.Query(&q))
	}
	return dst
}

// AppendDistances appends one number a box: its Entry or DistSq, which is 0 for a box or frustum
// query, or -1 if it does not match.
func AppendDistances[T broadside.Float, V broadside.Vec[T]](dst []T, boxes *soa.Boxes[T, V], q broadside.Query[T, V]) []T {
	start := len(dst)
	n := boxes.Len()
	dst = slices.Grow(dst, n)[:start+n]
	var s abi.Scan[T]
	for s.To < n {
		s.Distances = dst[start+s.To:]
		scanNext(&s, unwrap.Boxes(boxes), unwrap.Query(&q))
	}
	return dst
}
