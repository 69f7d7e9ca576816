package fallback

import (
	"math"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/query"
)

// Go branches to choose between two floats, and on scattered values the CPU often guesses wrong.
// Between integers it does not. So the least float is found as the one that is the fewest floats up
// from -Inf, and the greatest likewise. Counts wrap around, which puts a NaN farther than any number.

// ordinal numbers the floats in their order.
func ordinal[T broadside.Float](x T) uint64 {
	if unsafe.Sizeof(x) == 8 {
		bits := int64(math.Float64bits(float64(x)))
		return uint64(bits) ^ uint64(bits>>63)>>1
	}
	bits := int32(math.Float32bits(float32(x)))
	return uint64(bits ^ int32(uint32(bits>>31)>>1))
}

// fromOrdinal undoes ordinal, but gives every zero as +0, whatever order a CPU reduces in.
func fromOrdinal[T broadside.Float](n uint64) T {
	if int64(n) < 0 {
		return 0 - query.FromBits[T](^n)
	}
	return query.FromBits[T](n)
}

// outermost returns the least of a row of minima and the greatest of a row of maxima, but for NaNs.
func outermost[T broadside.Float](minima, maxima *[lanes]T) (lo, hi T) {
	top := ordinal(query.Inf[T]())
	bottom := ^top
	up, down := top-bottom, top-bottom
	for lane := range lanes {
		up = min(up, ordinal(minima[lane])-bottom)
		down = min(down, top-ordinal(maxima[lane]))
	}
	return fromOrdinal[T](bottom + up), fromOrdinal[T](top - down)
}

// widen returns the range from lo to hi, widened to take in some rows of a column, but for NaNs.
func widen[T broadside.Float](lo, hi T, column []T, rows, step int) (T, T) {
	top := ordinal(query.Inf[T]())
	bottom := ^top
	up, down := ordinal(lo)-bottom, top-ordinal(hi)
	for row := range rows {
		for _, x := range (*[lanes]T)(column[row*step:]) {
			n := ordinal(x)
			up = min(up, n-bottom)
			down = min(down, top-n)
		}
	}
	return fromOrdinal[T](bottom + up), fromOrdinal[T](top - down)
}
