package kit

import (
	"math"
	"unsafe"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/testing/oracle"
)

// Inf returns +Inf.
func Inf[T broadside.Float]() T { return T(math.Inf(1)) }

// NaN returns a NaN.
func NaN[T broadside.Float]() T { return T(math.NaN()) }

// Is32 reports whether T is float32.
func Is32[T broadside.Float]() bool { return unsafe.Sizeof(T(0)) == 4 }

// Nudge returns the T next to x, on the side of toward.
func Nudge[T broadside.Float](x, toward T) T {
	if Is32[T]() {
		return T(math.Nextafter32(float32(x), float32(toward)))
	}
	return T(math.Nextafter(float64(x), float64(toward)))
}

// The methods below draw nothing. They hang on Gen because it knows T and V, which Go cannot infer.

// Dim returns 2 or 3.
func (*Gen[T, V]) Dim() int { return len(*new(V)) }

// At returns the vector of the given coordinates. Missing ones are 0, and a third is dropped in 2D.
func (*Gen[T, V]) At(coordinates ...T) (v V) {
	for a := range min(len(v), len(coordinates)) {
		v[a] = coordinates[a]
	}
	return v
}

// Point returns the box that holds only At(coordinates...).
func (g *Gen[T, V]) Point(coordinates ...T) broadside.Box[T, V] {
	return broadside.Box[T, V]{Min: g.At(coordinates...), Max: g.At(coordinates...)}
}

// Cube returns the box from lo to hi on every axis.
func (g *Gen[T, V]) Cube(lo, hi T) broadside.Box[T, V] {
	return broadside.Box[T, V]{Min: g.At(lo, lo, lo), Max: g.At(hi, hi, hi)}
}

// Everything returns a shape of each kind that matches every box within 1,000 of the origin.
// A ray cannot do that, so the ray is the diagonal through the origin.
func (g *Gen[T, V]) Everything() []*oracle.Shape[T, V] {
	return []*oracle.Shape[T, V]{
		{Type: oracle.Box, Box: g.Cube(-Inf[T](), Inf[T]())},
		{Type: oracle.Sphere, Sphere: broadside.Sphere[T, V]{Radius: Inf[T]()}},
		{Type: oracle.Ray, Ray: broadside.Ray[T, V]{Origin: g.At(-1000, -1000, -1000), Dir: g.At(1, 1, 1), TMax: Inf[T]()}},
		{Type: oracle.Sweep, Sweep: broadside.Sweep[T, V]{Box: g.Cube(-3000, -1000), Delta: g.At(2048, 2048, 2048)}},
		{Type: oracle.Frustum},
	}
}

// Shifted returns b moved by delta.
func Shifted[T broadside.Float, V broadside.Vec[T]](b broadside.Box[T, V], delta V) broadside.Box[T, V] {
	for a := range len(delta) {
		b.Min[a] += delta[a]
		b.Max[a] += delta[a]
	}
	return b
}

// Query returns the library's query for s.
func Query[T broadside.Float, V broadside.Vec[T]](s *oracle.Shape[T, V]) (q broadside.Query[T, V]) {
	switch s.Type {
	case oracle.Box:
		q = broadside.InBox(s.Box)
	case oracle.Sphere:
		q = broadside.InSphere(s.Sphere)
	case oracle.Ray:
		q = broadside.OnRay(s.Ray)
	case oracle.Sweep:
		q = broadside.OnSweep(s.Sweep)
	default:
		q = broadside.InFrustum(s.Planes)
	}
	if s.Hidden != 0 {
		q = q.Only(^s.Hidden)
	}
	if s.HasExcept {
		q = q.Except(s.Except)
	}
	return q
}

// Queries returns the library's query for each shape.
func Queries[T broadside.Float, V broadside.Vec[T]](shapes []*oracle.Shape[T, V]) []broadside.Query[T, V] {
	qs := make([]broadside.Query[T, V], len(shapes))
	for i, s := range shapes {
		qs[i] = Query(s)
	}
	return qs
}
