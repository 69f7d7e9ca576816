package oracle

import (
	"math"

	"github.com/broadside/broadside"
)

// Every product below is converted to T, which forbids the compiler to fuse it with a sum.

// larger and smaller return b on a NaN or a tie, unlike the built-in max and min.
func larger[T broadside.Float](a, b T) T {
	if a > b {
		return a
	}
	return b
}

func smaller[T broadside.Float](a, b T) T {
	if a < b {
		return a
	}
	return b
}

// Epsilon is the gap between 1 and the next T.
func Epsilon[T broadside.Float]() T {
	if 1+T(0x1p-52) == 1 {
		return 0x1p-23
	}
	return 0x1p-52
}

// Storable reports whether an index must accept b as well formed.
func Storable[T broadside.Float, V broadside.Vec[T]](b broadside.Box[T, V]) bool {
	for a := range len(b.Min) {
		lo, hi := float64(b.Min[a]), float64(b.Max[a])
		if math.IsNaN(lo) || math.IsNaN(hi) || lo > hi || math.IsInf(lo, 1) || math.IsInf(hi, -1) {
			return false
		}
	}
	return true
}

// Overlap reports whether two closed boxes share a point.
func Overlap[T broadside.Float, V broadside.Vec[T]](p, q broadside.Box[T, V]) bool {
	for a := range len(p.Min) {
		if p.Min[a] > q.Max[a] || p.Max[a] < q.Min[a] {
			return false
		}
	}
	return true
}

func distSq[T broadside.Float, V broadside.Vec[T]](c V, b broadside.Box[T, V]) (sum T) {
	for a := range len(c) {
		d := larger(larger(b.Min[a]-c[a], c[a]-b.Max[a]), 0)
		sum += T(d * d)
	}
	return sum
}

func insidePlanes[T broadside.Float, V broadside.Vec[T]](planes []broadside.Plane[T, V], b broadside.Box[T, V]) bool {
	for _, p := range planes {
		var sum T
		for a := range len(p.Normal) {
			if n := p.Normal[a]; n > 0 {
				sum += T(n * b.Max[a])
			} else if n < 0 {
				sum += T(n * b.Min[a])
			}
		}
		if sum+p.Offset < 0 {
			return false
		}
	}
	return true
}

// path is a box in motion. A ray is a point in motion.
type path[T broadside.Float, V broadside.Vec[T]] struct {
	from       broadside.Box[T, V]
	dir        V
	tMin, tMax T
}

func (s *Shape[T, V]) path() path[T, V] {
	if s.Type == Sweep {
		return path[T, V]{s.Sweep.Box, s.Sweep.Delta, 0, 1}
	}
	r := s.Ray
	return path[T, V]{broadside.Box[T, V]{Min: r.Origin, Max: r.Origin}, r.Dir, r.TMin + 0, r.TMax + 0}
}

func (p path[T, V]) enter(b broadside.Box[T, V]) (T, bool) {
	entry, exit := p.tMin, p.tMax
	for a := range len(p.dir) {
		inv := 1 / p.dir[a]
		near, far := T((b.Min[a]-p.from.Max[a])*inv), T((b.Max[a]-p.from.Min[a])*inv)
		if math.Signbit(float64(inv)) {
			near, far = far, near
		}
		entry, exit = larger(near, entry), smaller(far, exit)
	}
	slack := 1 + T(4*Epsilon[T]())
	return smaller(entry, p.tMax), entry <= T(exit*slack) && !math.IsInf(float64(entry), 0)
}
