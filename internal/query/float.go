package query

import (
	"math"
	"unsafe"
)

// Float mirrors the root package's constraint, which this package cannot import.
type Float interface{ float32 | float64 }

// Vec mirrors the root package's constraint.
type Vec[T Float] interface{ [2]T | [3]T }

// Wide reports whether T is float64. The compiler folds it away.
func Wide[T Float]() bool { return unsafe.Sizeof(T(0)) == 8 }

// Max is the max of every back end: b unless a is greater, so a NaN in a is ignored.
func Max[T Float](a, b T) T {
	if a > b {
		return a
	}
	return b
}

// Min is the min of every back end: b unless a is less, so a NaN in a is ignored.
func Min[T Float](a, b T) T {
	if a < b {
		return a
	}
	return b
}

// Inf returns +Inf.
func Inf[T Float]() T { return T(math.Float32frombits(0x7f800000)) }

// Largest returns the greatest finite T.
func Largest[T Float]() T {
	if Wide[T]() {
		return FromBits[T](math.Float64bits(math.MaxFloat64))
	}
	return math.MaxFloat32
}

// Finite reports whether x is neither infinite nor NaN.
func Finite[T Float](x T) bool { return x*0 == 0 }

// FiniteVec reports whether every coordinate is finite.
func FiniteVec[T Float, V Vec[T]](v *V) bool {
	return T((*v)[0]*0)+T((*v)[1]*0)+T((*v)[len(*v)-1]*0) == 0
}

// Slack is 1+4ε, the factor on a ray's exit that makes the slab test watertight.
func Slack[T Float]() T {
	if unsafe.Sizeof(T(0)) == 8 {
		return 1 + 0x1p-50
	}
	return 1 + 0x1p-21
}

// Bits returns the bits of x. Distances are never negative, so their bits sort as they do.
func Bits[T Float](x T) uint64 {
	if unsafe.Sizeof(x) == 8 {
		return math.Float64bits(float64(x))
	}
	return uint64(math.Float32bits(float32(x)))
}

// FromBits undoes Bits.
func FromBits[T Float](b uint64) T {
	if unsafe.Sizeof(T(0)) == 8 {
		return T(math.Float64frombits(b))
	}
	return T(math.Float32frombits(uint32(b)))
}

// Bit is 1 for true. It compiles without a branch, for outcomes that cannot be predicted.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Next returns the least T that is greater than x.
func Next[T Float](x T) T {
	if Wide[T]() {
		return T(math.Nextafter(float64(x), math.Inf(1)))
	}
	return T(math.Nextafter32(float32(x), Inf[float32]()))
}
