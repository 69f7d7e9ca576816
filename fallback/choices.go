package fallback

import (
	"math"
	"unsafe"

	"github.com/broadside/broadside"
)

// The predicates choose between floats by way of their bits, since Go chooses between integers without a branch.
// The built-in max would not do: it spreads a NaN, which the assembly ignores, and in WebAssembly it is a call.
// Each function here must stay short enough to inline.

// greater returns the bits of query.Max(a, b).
func greater[T broadside.Float](a, b T) uint64 {
	var first, chosen uint64
	if unsafe.Sizeof(a) == 8 {
		first, chosen = math.Float64bits(float64(a)), math.Float64bits(float64(b))
	} else {
		first, chosen = uint64(math.Float32bits(float32(a))), uint64(math.Float32bits(float32(b)))
	}
	if a > b {
		chosen = first
	}
	return chosen
}

// positive returns query.Max(x, 0), given the bits of x. Those of NaNs and negative floats lie above those of +Inf.
func positive[T broadside.Float](bits uint64) T {
	if unsafe.Sizeof(T(0)) == 8 {
		if bits > 0x7ff<<52 {
			bits = 0
		}
		return T(math.Float64frombits(bits))
	}
	if bits > 0xff<<23 {
		bits = 0
	}
	return T(math.Float32frombits(uint32(bits)))
}

// timeKey keeps the order of the times from +0 to +Inf, and puts all others below those, NaN included.
// Adding a full fraction takes +Inf to the greatest integer, so that the bits of a NaN wrap around.
func timeKey[T broadside.Float](t T) int64 {
	if unsafe.Sizeof(t) == 8 {
		return int64(math.Float64bits(float64(t)) + (1<<52 - 1))
	}
	return int64(int32(math.Float32bits(float32(t)) + (1<<23 - 1)))
}

// fromTimeKey undoes timeKey.
func fromTimeKey[T broadside.Float](key int64) T {
	if unsafe.Sizeof(T(0)) == 8 {
		return T(math.Float64frombits(uint64(key) - (1<<52 - 1)))
	}
	return T(math.Float32frombits(uint32(key) - (1<<23 - 1)))
}
