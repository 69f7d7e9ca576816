// Package geom is vector arithmetic that rounds every product, so that no CPU fuses one with a sum.
package geom

import (
	"math"
	"unsafe"

	"github.com/broadside/broadside/internal/query"
)

// Vec is a point or a direction. In 2D, Z is 0. Go keeps a struct in registers, and an array in memory.
type Vec[T query.Float] struct{ X, Y, Z T }

// Of converts an array.
func Of[T query.Float, V query.Vec[T]](v *V) Vec[T] {
	if len(*v) == 2 {
		return Vec[T]{X: (*v)[0], Y: (*v)[1]}
	}
	return Vec[T]{(*v)[0], (*v)[1], (*v)[len(*v)-1]}
}

// Put rounds v into an array. It turns -0 into +0.
func Put[T query.Float, V query.Vec[T], F query.Float](to *V, v Vec[F]) {
	(*to)[len(*to)-1] = T(v.Z) + 0
	(*to)[0], (*to)[1] = T(v.X)+0, T(v.Y)+0
}

// Wide returns a in float64.
func (a Vec[T]) Wide() Vec[float64] { return Vec[float64]{float64(a.X), float64(a.Y), float64(a.Z)} }

// Array returns the coordinates by axis.
func (a Vec[T]) Array() [3]T { return [3]T{a.X, a.Y, a.Z} }

// Add returns a+b.
func (a Vec[T]) Add(b Vec[T]) Vec[T] { return Vec[T]{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }

// Sub returns a-b.
func (a Vec[T]) Sub(b Vec[T]) Vec[T] { return Vec[T]{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }

// Neg returns -a.
func (a Vec[T]) Neg() Vec[T] { return Vec[T]{-a.X, -a.Y, -a.Z} }

// Scale returns a*s.
func (a Vec[T]) Scale(s T) Vec[T] { return Vec[T]{T(a.X * s), T(a.Y * s), T(a.Z * s)} }

// Over returns a/s.
func (a Vec[T]) Over(s T) Vec[T] { return Vec[T]{T(a.X / s), T(a.Y / s), T(a.Z / s)} }

// Dot returns the dot product, summed in axis order.
func (a Vec[T]) Dot(b Vec[T]) T { return T(a.X*b.X) + T(a.Y*b.Y) + T(a.Z*b.Z) }

// Cross returns the cross product.
func (a Vec[T]) Cross(b Vec[T]) Vec[T] {
	return Vec[T]{T(a.Y*b.Z) - T(a.Z*b.Y), T(a.Z*b.X) - T(a.X*b.Z), T(a.X*b.Y) - T(a.Y*b.X)}
}

// Reach returns the largest magnitude of a coordinate. It compares their bits, since max is slow on floats.
func (a Vec[T]) Reach() T {
	return T(math.Float64frombits(max(math.Float64bits(float64(a.X))<<1, math.Float64bits(float64(a.Y))<<1, math.Float64bits(float64(a.Z))<<1) >> 1))
}

// Unit returns the direction of a, and its length. The direction of the zero vector is zero.
func Unit(a Vec[float64]) (Vec[float64], float64) {
	if square := a.Dot(a); square > 0x1p-900 && square < 0x1p900 {
		length := math.Sqrt(square)
		return a.Over(length), length
	}
	reach := a.Reach()
	if reach == 0 {
		return Vec[float64]{}, 0
	}
	a = a.Over(reach)
	length := math.Sqrt(a.Dot(a))
	return a.Over(length), float64(length * reach)
}

// Magnitude returns the sum of the magnitudes of the coordinates.
func (a Vec[T]) Magnitude() T { return Abs(a.X) + Abs(a.Y) + Abs(a.Z) }

// Abs returns the magnitude of x.
func Abs[T query.Float](x T) T {
	if unsafe.Sizeof(x) == 8 {
		return T(math.Abs(float64(x)))
	}
	return T(math.Float32frombits(math.Float32bits(float32(x)) &^ (1 << 31)))
}

// WithSign returns x, which is not negative, with the sign of another number.
func WithSign[T query.Float](x, sign T) T {
	if unsafe.Sizeof(x) == 8 {
		return T(math.Copysign(float64(x), float64(sign)))
	}
	return T(math.Float32frombits(math.Float32bits(float32(x)) | math.Float32bits(float32(sign))&(1<<31)))
}

// Shrinker returns the power of two that brings x, which is not negative, to between 2 and 4.
// A denormal x ends up smaller.
func Shrinker[T query.Float](x T) T {
	if unsafe.Sizeof(x) == 8 {
		return T(math.Float64frombits((0x7ff - max(math.Float64bits(float64(x))>>52, 1)) << 52))
	}
	return T(math.Float32frombits((0xff - max(math.Float32bits(float32(x))>>23, 1)) << 23))
}

// Sqrt returns the square root of x, correctly rounded.
func Sqrt[T query.Float](x T) T { return T(math.Sqrt(float64(x))) }

// Clamp returns the number from 0 to limit that is nearest to x, and 0 for a NaN.
func Clamp[T query.Float](x, limit T) T { return query.Min(query.Max(x, 0), limit) }
