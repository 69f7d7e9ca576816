package main

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/bench/internal/work"
)

// around returns a box that holds all that touches s, however the distance rounds.
func around[T broadside.Float, V broadside.Vec[T]](s broadside.Sphere[T, V]) (b broadside.Box[T, V]) {
	for k := range len(s.Center) {
		reach := s.Radius + (s.Radius+T(math.Abs(float64(s.Center[k]))))*5e-7
		b.Min[k], b.Max[k] = s.Center[k]-reach, s.Center[k]+reach
	}
	return b
}

func distSq[T broadside.Float, V broadside.Vec[T]](b *broadside.Box[T, V], p V) (sum T) {
	for k := range len(p) {
		d := max(b.Min[k]-p[k], p[k]-b.Max[k], 0)
		sum += T(d * d) // not fused, as in Broadside
	}
	return sum
}

// neighbours is the tally of a nearest-neighbour query.
func neighbours[T broadside.Float](count int, farthestSq T) work.Tally {
	return work.Tally{Hits: count, Distance: math.Sqrt(float64(farthestSq))}
}

// slab is a 2D ray, ready to be tested against boxes.
type slab[T broadside.Float] struct {
	x, y, inverseX, inverseY, tMin, tMax T
}

func newSlab[T broadside.Float, V broadside.Vec[T]](r *broadside.Ray[T, V]) slab[T] {
	return slab[T]{r.Origin[0], r.Origin[1], 1 / r.Dir[0], 1 / r.Dir[1], r.TMin, r.TMax}
}

func (s *slab[T]) entry(low, high [2]T) (T, bool) {
	x0, x1 := (low[0]-s.x)*s.inverseX, (high[0]-s.x)*s.inverseX
	y0, y1 := (low[1]-s.y)*s.inverseY, (high[1]-s.y)*s.inverseY
	entry := max(s.tMin, min(x0, x1), min(y0, y1))
	return entry, entry <= min(s.tMax, max(x0, x1), max(y0, y1))
}

func xy[T broadside.Float, V broadside.Vec[T]](v V) [2]T { return [2]T{v[0], v[1]} }

// widen appends the coordinates of v.
func widen[T broadside.Float, V broadside.Vec[T]](dst []float64, v V) []float64 {
	for k := range len(v) {
		dst = append(dst, float64(v[k]))
	}
	return dst
}
