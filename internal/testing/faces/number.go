// Package faces is the oracle for meshes. It works in exact arithmetic, and rounds only its results.
// It shares no code with the library, and no method either: all its distances come from one search over convex hulls.
//
// Everything is in 3D. A 2D point has z = 0, and a 2D face has two corners.
package faces

import "math/big"

// number is an exact sum of products of floats. A number never changes.
type number = *big.Float

// exact returns a zero with more bits than any result here needs. Only the bits in use cost time.
func exact() number { return new(big.Float).SetPrec(1 << 20) }

func num(x float64) number   { return big.NewFloat(x) }
func add(a, b number) number { return exact().Add(a, b) }
func sub(a, b number) number { return exact().Sub(a, b) }
func mul(a, b number) number { return exact().Mul(a, b) }

// ratio returns a/b, rounded.
func ratio(a, b number) float64 {
	x, _ := new(big.Float).SetPrec(64).Quo(a, b).Float64()
	return x
}

// root returns the square root of a, to more bits than a float64 has.
func root(a number) number {
	short := new(big.Float).SetPrec(64).Set(a)
	return short.Sqrt(short)
}

// Vec is a point or a direction.
type Vec = [3]float64

type vector [3]number

func vectorOf(p Vec) vector { return vector{num(p[0]), num(p[1]), num(p[2])} }

func (a vector) plus(b vector) vector {
	return vector{add(a[0], b[0]), add(a[1], b[1]), add(a[2], b[2])}
}
func (a vector) minus(b vector) vector {
	return vector{sub(a[0], b[0]), sub(a[1], b[1]), sub(a[2], b[2])}
}
func (a vector) times(s number) vector { return vector{mul(a[0], s), mul(a[1], s), mul(a[2], s)} }
func (a vector) over(s number) Vec     { return Vec{ratio(a[0], s), ratio(a[1], s), ratio(a[2], s)} }

func (a vector) dot(b vector) number {
	return add(add(mul(a[0], b[0]), mul(a[1], b[1])), mul(a[2], b[2]))
}

func (a vector) cross(b vector) (c vector) {
	for k := range 3 {
		i, j := (k+1)%3, (k+2)%3
		c[k] = sub(mul(a[i], b[j]), mul(a[j], b[i]))
	}
	return c
}
