package broadside

import (
	"fmt"
	"math"

	"github.com/broadside/broadside/internal/query"
)

// BoxAt2 returns the box with the given lowest corner and size.
func BoxAt2[T Float](corner, size [2]T) Box2[T] { return boxAt[T](corner, size) }

// BoxAt3 returns the box with the given lowest corner and size.
func BoxAt3[T Float](corner, size [3]T) Box3[T] { return boxAt[T](corner, size) }

func boxAt[T Float, V Vec[T]](corner, size V) Box[T, V] {
	b := Box[T, V]{Min: corner}
	for k := range len(corner) {
		b.Max[k] = corner[k] + size[k]
	}
	return b
}

// Narrow2 returns the smallest float32 box that contains b. A plain conversion can lose hits.
func Narrow2(b Box2[float64]) (n Box2[float32]) {
	narrow(n.Min[:], n.Max[:], b.Min[:], b.Max[:])
	return n
}

// Narrow3 returns the smallest float32 box that contains b. A plain conversion can lose hits.
func Narrow3(b Box3[float64]) (n Box3[float32]) {
	narrow(n.Min[:], n.Max[:], b.Min[:], b.Max[:])
	return n
}

func narrow(lo, hi []float32, wideLo, wideHi []float64) {
	for k := range lo {
		lo[k], hi[k] = -roundUp(-wideLo[k]), roundUp(wideHi[k])
	}
}

func roundUp(x float64) float32 {
	// Go leaves a conversion out of range to the platform.
	switch {
	case x > math.MaxFloat32 || math.IsInf(x, -1):
		return float32(math.Inf(int(math.Copysign(1, x))))
	case x < -math.MaxFloat32:
		return -math.MaxFloat32
	}
	f := float32(x)
	if float64(f) < x {
		return math.Nextafter32(f, math.MaxFloat32)
	}
	return f
}

// Union returns the smallest box that contains b and o.
func (b Box[T, V]) Union(o Box[T, V]) Box[T, V] {
	for k := range len(b.Min) {
		b.Min[k], b.Max[k] = min(b.Min[k], o.Min[k]), max(b.Max[k], o.Max[k])
	}
	return b
}

// Contains reports whether all of o lies in b.
func (b Box[T, V]) Contains(o Box[T, V]) bool {
	z := len(b.Min) - 1
	return b.Min[0] <= o.Min[0] && o.Max[0] <= b.Max[0] &&
		b.Min[1] <= o.Min[1] && o.Max[1] <= b.Max[1] &&
		b.Min[z] <= o.Min[z] && o.Max[z] <= b.Max[z]
}

// Overlaps reports whether b and o share a point.
func (b Box[T, V]) Overlaps(o Box[T, V]) bool {
	z := len(b.Min) - 1
	return b.Min[0] <= o.Max[0] && o.Min[0] <= b.Max[0] &&
		b.Min[1] <= o.Max[1] && o.Min[1] <= b.Max[1] &&
		b.Min[z] <= o.Max[z] && o.Min[z] <= b.Max[z]
}

// Expand returns b with every face moved outward by margin.
func (b Box[T, V]) Expand(margin T) Box[T, V] {
	for k := range len(b.Min) {
		b.Min[k] -= T(margin) // the conversion keeps a caller's product from fusing with the sum
		b.Max[k] += T(margin)
	}
	return b
}

// Err returns nil if b can be stored, or else an [ErrInvalid] that says why not.
func (b Box[T, V]) Err() error {
	inf := query.Inf[T]()
	for k := range len(b.Min) {
		var cause string
		switch lo, hi := b.Min[k], b.Max[k]; {
		case lo <= hi && lo < inf && hi > -inf:
			continue
		case lo > hi:
			cause = "has Min above Max"
		case lo == hi:
			cause = "lies wholly at infinity"
		default:
			cause = "has a NaN"
		}
		return fmt.Errorf("%w: box %v to %v %s on axis %d", ErrInvalid, b.Min, b.Max, cause, k)
	}
	return nil
}
