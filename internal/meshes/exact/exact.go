// Package exact computes determinants of coordinate differences without rounding. They decide on which
// side of a line or plane a point lies.
package exact

import (
	"math"

	"github.com/broadside/broadside/internal/meshes/geom"
)

type vec = geom.Vec[float64]

// Arrow is the vector To-From, before that is rounded.
type Arrow struct{ From, To vec }

// Sign2 returns the sign of (bx-ax)*(py-ay) - (by-ay)*(px-ax): 1 if p lies left of the way from a to b.
func Sign2(ax, ay, bx, by, px, py float64) int {
	left, right := float64((bx-ax)*(py-ay)), float64((by-ay)*(px-ax))
	if det := left - right; math.Abs(det) > float64((math.Abs(left)+math.Abs(right))*0x1p-50)+0x1p-1000 {
		return sign(det)
	}
	if (bx == ax || py == ay) && (by == ay || px == ax) {
		return 0
	}
	return det2(ax, ay, bx, by, px, py).Sign()
}

func det2(ax, ay, bx, by, px, py float64) Number {
	a := vec{X: ax, Y: ay}
	return Det(&Arrow{a, vec{X: bx, Y: by}}, &Arrow{a, vec{X: px, Y: py}}, &Arrow{To: vec{Z: 1}})
}

// Normal returns (b-a)×(c-a). Unless it underflows or overflows, each coordinate is good to 2^-42 of itself.
func Normal(a, b, c geom.Vec[float64]) geom.Vec[float64] {
	e, g := b.Sub(a), c.Sub(a)
	left := vec{X: float64(e.Y * g.Z), Y: float64(e.Z * g.X), Z: float64(e.X * g.Y)}
	normal := left.Sub(vec{X: float64(e.Z * g.Y), Y: float64(e.X * g.Z), Z: float64(e.Y * g.X)})
	const mostCancelled = 0x1p8
	if math.Abs(normal.X)*mostCancelled < math.Abs(left.X) {
		normal.X = minor(a.Y, a.Z, b.Y, b.Z, c.Y, c.Z)
	}
	if math.Abs(normal.Y)*mostCancelled < math.Abs(left.Y) {
		normal.Y = minor(a.Z, a.X, b.Z, b.X, c.Z, c.X)
	}
	if math.Abs(normal.Z)*mostCancelled < math.Abs(left.Z) {
		normal.Z = minor(a.X, a.Y, b.X, b.Y, c.X, c.Y)
	}
	return normal
}

// minor returns (bx-ax)*(py-ay) - (by-ay)*(px-ax) for products that nearly cancel, with no loss by that.
func minor(ax, ay, bx, by, px, py float64) float64 {
	if !subtracts(bx, ax) || !subtracts(by, ay) || !subtracts(px, ax) || !subtracts(py, ay) {
		return det2(ax, ay, bx, by, px, py).Over(Number{fraction: 1})
	}
	left, leftRest := product(bx-ax, py-ay)
	right, rightRest := product(by-ay, px-ax)
	return left - right + leftRest - rightRest // in Kahan's order; the first difference is exact
}

// product returns a*b rounded, and what that leaves out, by Dekker's method.
func product(a, b float64) (rounded, rest float64) {
	halves := func(x float64) (high, low float64) {
		spread := float64(x * (1<<27 + 1))
		high = spread - (spread - x)
		return high, x - high
	}
	aHigh, aLow := halves(a)
	bHigh, bLow := halves(b)
	rounded = float64(a * b)
	return rounded, float64(aHigh*bHigh) - rounded + float64(aHigh*bLow) + float64(aLow*bHigh) + float64(aLow*bLow)
}

// subtracts reports whether a-b is exact. To take the larger term away again is, so one of these shows any rounding.
func subtracts(a, b float64) bool { return a-b+b == a && a-(a-b) == b }

// Sign returns the sign of a·(b×c). It is quick unless that is nearly zero.
func Sign(a, b, c *Arrow) int {
	if det, noise := estimate(a, b, c); math.Abs(det) > noise {
		return sign(det)
	}
	return Det(a, b, c).Sign()
}

// Ratio returns a·(c×d) over b·(c×d), which must not be zero. It is quick if plain arithmetic gets each of
// the two to within a relative tolerance.
func Ratio(a, b, c, d *Arrow, tolerance float64) float64 {
	above, noiseAbove := estimate(a, c, d)
	below, noiseBelow := estimate(b, c, d)
	if noiseAbove < math.Abs(above)*tolerance && noiseBelow < math.Abs(below)*tolerance {
		return above / below
	}
	return Det(a, c, d).Over(Det(b, c, d))
}

// estimate returns a·(b×c) in plain arithmetic, and a bound on its error. After an overflow that is +Inf or NaN.
func estimate(a, b, c *Arrow) (det, noise float64) {
	u, v, w := a.To.Sub(a.From), b.To.Sub(b.From), c.To.Sub(c.From)
	det = u.Dot(v.Cross(w))
	u, v, w = magnitudes(u), magnitudes(v), magnitudes(w)
	const underflow = 0x1p-500 // what a product can lose there, with room to spare
	bound := float64(u.X*(float64(v.Y*w.Z)+float64(v.Z*w.Y)+underflow)) +
		float64(u.Y*(float64(v.Z*w.X)+float64(v.X*w.Z)+underflow)) +
		float64(u.Z*(float64(v.X*w.Y)+float64(v.Y*w.X)+underflow))
	return det, float64(bound*0x1p-49) + 0x1p-1000
}

func magnitudes(v vec) vec { return vec{X: math.Abs(v.X), Y: math.Abs(v.Y), Z: math.Abs(v.Z)} }

func sign(x float64) int {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return 0
}

// Number is fraction * 2^exponent, which may lie far outside the range of a float64.
type Number struct {
	fraction float64
	exponent int
}

// Sign returns -1, 0 or 1.
func (n Number) Sign() int { return sign(n.fraction) }

// Over returns n/d.
func (n Number) Over(d Number) float64 {
	return math.Ldexp(n.fraction/d.fraction, n.exponent-d.exponent)
}

// Det returns a·(b×c), rounded only at the end. Every coordinate must be finite.
func Det(a, b, c *Arrow) Number {
	u, v, w := a.parts(), b.parts(), c.parts()
	s := sum{low: limbs}
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		s.addProducts(&u[i], &v[j], &w[k], 1)
		s.addProducts(&u[i], &v[k], &w[j], -1)
	}
	return s.number()
}

// parts returns, for each axis, two numbers whose sum is the coordinate. Mostly the second is zero.
func (a *Arrow) parts() (parts [3][2]float64) {
	from, to := a.From.Array(), a.To.Array()
	for k := range parts {
		parts[k] = [2]float64{to[k], -from[k]}
		if subtracts(to[k], from[k]) {
			parts[k] = [2]float64{to[k] - from[k], 0}
		}
	}
	return parts
}
