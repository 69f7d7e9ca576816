package broadside

import (
	"math"
	"unsafe"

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
	var t turnedBox
	turn(&t, &b, &x)
	for k := range len(b.Min) {
		lo, hi := t.bounds(k)
		to.Min[k], to.Max[k] = T(lo), T(hi)
	}
	return to
}

// AppendBoxPlanes appends the planes of b under x, and those of its bounds, for [InFrustum]. There are 8 in 2D
// and 12 in 3D, less those at infinity. Rounding never loses a box that touches the turned one, but a box
// just off an edge can match. If b is not valid, or x is not finite, the query is not valid.
func AppendBoxPlanes[T Float, V Vec[T]](dst []Plane[T, V], b Box[T, V], x Transform[T, V]) []Plane[T, V] {
	var t turnedBox
	turn(&t, &b, &x)
	for k := range len(b.Min) {
		var axis [3]float64
		axis[k] = 1
		for _, normal := range [2][3]float64{t.faceNormal(k), axis} {
			var low, high Plane[T, V]
			for i := range len(low.Normal) {
				low.Normal[i], high.Normal[i] = T(normal[i]), T(-normal[i])
				normal[i] = float64(low.Normal[i])
			}
			lo, hi := t.extent(&normal)
			low.Offset, high.Offset = T(-lo), T(hi)
			if !math.IsInf(lo, -1) {
				dst = append(dst, low)
			}
			if !math.IsInf(hi, 1) {
				dst = append(dst, high)
			}
		}
	}
	return dst
}

// turnedBox is a box under a transform, in any space. It is not generic, so users' packages do not compile it again.
type turnedBox struct {
	min, max, origin [3]float64
	columns          [3][3]float64
	wide             bool // the results are for float64
}

// turn fills a zero t. A 2D box gets a flat third axis.
func turn[T Float, V Vec[T]](t *turnedBox, b *Box[T, V], x *Transform[T, V]) {
	t.wide, t.columns[2][2] = unsafe.Sizeof(T(0)) == 8, 1
	for k := range len(b.Min) {
		t.min[k], t.max[k], t.origin[k] = float64(b.Min[k]), float64(b.Max[k]), float64(x.Origin[k])
		t.columns[0][k], t.columns[1][k] = float64(x.X[k]), float64(x.Y[k])
		if len(b.Min) == 3 {
			t.columns[2][k] = float64(x.Z[k])
		}
	}
}

// faceNormal returns a normal of the two faces that lay across an axis before the box was turned.
func (t *turnedBox) faceNormal(axis int) (normal [3]float64) {
	u, v := shrunk(t.columns[(axis+1)%3]), shrunk(t.columns[(axis+2)%3])
	for k := range 3 {
		i, j := (k+1)%3, (k+2)%3
		normal[k] = float64(u[i]*v[j]) - float64(u[j]*v[i])
	}
	return shrunk(normal)
}

// shrunk scales v so that its largest coordinate is ±1, which keeps products from overflowing. Zero stays zero.
func shrunk(v [3]float64) [3]float64 {
	if largest := max(math.Abs(v[0]), math.Abs(v[1]), math.Abs(v[2])); largest > 0 {
		return [3]float64{v[0] / largest, v[1] / largest, v[2] / largest}
	}
	return v
}

// bounds is extent along an axis. For a valid box whose result is finite, it is quicker and has no branch on a sign.
func (t *turnedBox) bounds(axis int) (lo, hi float64) {
	lo, hi = t.origin[axis], t.origin[axis]
	loSize, hiSize, valid := math.Abs(lo), math.Abs(hi), true
	for k := range 3 {
		a, b := float64(t.columns[k][axis]*t.min[k]), float64(t.columns[k][axis]*t.max[k])
		a, b = min(a, b), max(a, b)
		lo, hi, loSize, hiSize = lo+a, hi+b, loSize+math.Abs(a), hiSize+math.Abs(b)
		valid = valid && t.min[k] <= t.max[k]
	}
	if !valid || !query.Finite(loSize+hiSize) {
		var normal [3]float64
		normal[axis] = 1
		return t.extent(&normal)
	}
	return -t.above(-lo, loSize), t.above(hi, hiSize)
}

// extent returns bounds on normal·p for all p of the box, which hold even if p and the product are rounded.
// The bounds are NaN if the box is not valid or the transform is not finite.
func (t *turnedBox) extent(normal *[3]float64) (lo, hi float64) {
	// loSize and hiSize are the sums of the magnitudes of all terms, which bound the rounding.
	lo, loSize := dotAndSize(normal, &t.origin)
	hi, hiSize := lo, loSize
	valid := query.FiniteVec[float64](&t.origin)
	for k := range 3 {
		from, to := t.min[k], t.max[k]
		valid = valid && from <= to && from < math.Inf(1) && to > math.Inf(-1) && query.FiniteVec[float64](&t.columns[k])
		rate, size := dotAndSize(normal, &t.columns[k])
		if size == 0 {
			continue // zero times an infinite side is zero
		}
		if rate < 0 {
			from, to = to, from
		}
		lo, hi = lo+float64(rate*from), hi+float64(rate*to)
		from, to = math.Abs(from), math.Abs(to)
		if size != math.Abs(rate) {
			// Terms of the rate cancel, so its sign may be wrong, and either side may be the lower one.
			from = max(from, to)
			to = from
		}
		loSize, hiSize = loSize+float64(size*from), hiSize+float64(size*to)
	}
	if !valid {
		return math.NaN(), math.NaN()
	}
	return -t.above(-lo, loSize), t.above(hi, hiSize)
}

// above returns a number of the box's width that is above a sum, however its terms of the given size are rounded.
func (t *turnedBox) above(sum, size float64) float64 {
	// Sixteen roundings cover this one, and those of extent, Apply and a plane's test.
	// The least normal number covers underflow.
	if !t.wide {
		sum += float64(size*0x1p-20) + 0x1p-126
		if math.Abs(sum) < math.MaxFloat32 {
			return float64(float32(sum))
		}
		return float64(roundUp(query.Min(sum, math.Inf(1))))
	}
	return query.Min(sum+(float64(size*0x1p-49)+0x1p-1022), math.Inf(1)) // a NaN, from overflow, sets no bound
}

// dotAndSize returns a·b, and the sum of the magnitudes of its terms.
func dotAndSize(a, b *[3]float64) (dot, size float64) {
	x, y, z := float64(a[0]*b[0]), float64(a[1]*b[1]), float64(a[2]*b[2])
	return x + y + z, math.Abs(x) + math.Abs(y) + math.Abs(z)
}
