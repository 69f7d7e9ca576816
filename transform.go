package broadside

import (
	"math"

	"github.com/broadside/broadside/internal/query"
)

// Transform takes p to p[0]*X + p[1]*Y + p[2]*Z + Origin. In 2D, Z is unused.
// The zero value takes everything to one point. The identity is a translation by zero.
type Transform[T Float, V Vec[T]] struct{ X, Y, Z, Origin V }

// Translation2 returns the transform that only moves.
func Translation2[T Float](by [2]T) Transform2[T] {
	return Transform2[T]{X: [2]T{1, 0}, Y: [2]T{0, 1}, Origin: by}
}

// Translation3 returns the transform that only moves.
func Translation3[T Float](by [3]T) Transform3[T] {
	return Transform3[T]{X: [3]T{1, 0, 0}, Y: [3]T{0, 1, 0}, Z: [3]T{0, 0, 1}, Origin: by}
}

// TransformOf returns the transform of an affine matrix, laid out as [AppendFrustum] takes it.
// It does not read m[3], m[7], m[11] and m[15].
func TransformOf[T Float](m [16]T) Transform3[T] {
	return Transform3[T]{X: [3]T(m[0:]), Y: [3]T(m[4:]), Z: [3]T(m[8:]), Origin: [3]T(m[12:])}
}

// Apply returns where x takes p. The bits are the same on every CPU.
func (x Transform[T, V]) Apply(p V) (to V) {
	z := len(p) - 1
	for k := range len(p) {
		sum := T(p[0]*x.X[k]) + T(p[1]*x.Y[k]) // the conversions forbid a fused multiply-add
		if z == 2 {
			sum += T(p[z] * x.Z[k])
		}
		to[k] = sum + x.Origin[k]
	}
	return to
}

// Transformed returns a box that encloses b under x. It is wider than the exact one by a few roundings,
// so that no corner is cut off, be it exact or from Apply. If b is not valid, or x is not finite, the result is not valid.
func (b Box[T, V]) Transformed(x Transform[T, V]) (to Box[T, V]) {
	for k := range len(b.Min) {
		var axis V
		axis[k] = 1
		to.Min[k], to.Max[k] = extent(&b, &x, &axis)
	}
	return to
}

// AppendBoxPlanes appends the planes of b under x, and those of its bounds, for [InFrustum]. There are 8 in 2D
// and 12 in 3D, less those at infinity. Rounding never loses a box that touches the turned one, but a box
// just off an edge can match. If b is not valid, or x is not finite, the query is not valid.
func AppendBoxPlanes[T Float, V Vec[T]](dst []Plane[T, V], b Box[T, V], x Transform[T, V]) []Plane[T, V] {
	for k := range len(b.Min) {
		var axis V
		axis[k] = 1
		for _, normal := range [2]V{faceNormal(&x, k), axis} {
			var opposite V
			for i := range len(normal) {
				opposite[i] = -normal[i]
			}
			lo, hi := extent(&b, &x, &normal)
			for _, plane := range [2]Plane[T, V]{{normal, -lo}, {opposite, hi}} {
				if plane.Offset != query.Inf[T]() {
					dst = append(dst, plane)
				}
			}
		}
	}
	return dst
}

// faceNormal returns a normal of the two faces that lie across an axis of a box, once x has turned the box.
func faceNormal[T Float, V Vec[T]](x *Transform[T, V], axis int) (normal V) {
	columns, dim := [3]V{x.X, x.Y, x.Z}, len(normal)
	u := shrunk[T](columns[(axis+1)%dim])
	if dim == 2 {
		normal[0], normal[1] = u[1], -u[0]
		return normal
	}
	v := shrunk[T](columns[(axis+2)%dim])
	for k := range dim {
		i, j := (k+1)%dim, (k+2)%dim
		normal[k] = T(u[i]*v[j]) - T(u[j]*v[i])
	}
	return shrunk[T](normal)
}

// shrunk scales v so that its largest coordinate is ±1, which keeps products from overflowing. Zero stays zero.
func shrunk[T Float, V Vec[T]](v V) V {
	var largest T
	for k := range len(v) {
		largest = max(largest, v[k], -v[k])
	}
	if largest > 0 {
		for k := range len(v) {
			v[k] /= largest
		}
	}
	return v
}

// extent returns bounds on normal·p for all p of b under x, which hold even if p and the product are rounded.
// The bounds are NaN if b is not valid or x is not finite.
func extent[T Float, V Vec[T]](b *Box[T, V], x *Transform[T, V], normal *V) (lo, hi T) {
	// loSize and hiSize are the sums of the magnitudes of all terms, which bound the rounding.
	lo, loSize := dotAndSize[T](normal, &x.Origin)
	hi, hiSize := lo, loSize
	valid := query.FiniteVec[T](&x.Origin)
	columns := [3]*V{&x.X, &x.Y, &x.Z}
	for k := range len(b.Min) {
		from, to := b.Min[k], b.Max[k]
		valid = valid && from <= to && from < query.Inf[T]() && to > -query.Inf[T]() && query.FiniteVec[T](columns[k])
		rate, size := dotAndSize[T](normal, columns[k])
		if size == 0 {
			continue // zero times an infinite side is zero
		}
		if rate < 0 {
			from, to = to, from
		}
		lo, hi = lo+T(rate*from), hi+T(rate*to)
		if size != max(rate, -rate) {
			// Terms of the rate cancel, so its sign may be wrong, and either side may be the lower one.
			from = max(from, -from, to, -to)
			to = from
		}
		loSize, hiSize = loSize+T(size*max(from, -from)), hiSize+T(size*max(to, -to))
	}
	if !valid {
		return T(math.NaN()), T(math.NaN())
	}
	// Sixteen roundings cover this function, Apply and a plane's test. The least normal number covers underflow.
	rounding, least := T(0x1p-20), T(0x1p-126)
	if query.Wide[T]() {
		rounding, least = 0x1p-49, query.FromBits[T](1<<52)
	}
	lo, hi = lo-(T(rounding*loSize)+least), hi+(T(rounding*hiSize)+least)
	return query.Max(lo, -query.Inf[T]()), query.Min(hi, query.Inf[T]()) // a NaN, from overflow, sets no bound
}

// dotAndSize returns a·b, and the sum of the magnitudes of its terms.
func dotAndSize[T Float, V Vec[T]](a, b *V) (dot, size T) {
	for k := range len(*a) {
		term := T((*a)[k] * (*b)[k])
		dot, size = dot+term, size+max(term, -term)
	}
	return dot, size
}
