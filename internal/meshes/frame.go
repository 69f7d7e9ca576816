package meshes

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
)

// overlapShape sets up the shape of a valid capsule that stands still.
func overlapShape[T broadside.Float, V broadside.Vec[T]](shape *abi.Capsule[T, V], c *broadside.Capsule[T, V]) {
	shape.A = c.A
	shape.Radius = c.Radius
	way, length := geom.Unit(geom.Of[T](&c.B).Wide().Sub(geom.Of[T](&c.A).Wide()))
	geom.Put[T](&shape.Z, way)
	shape.Length = T(length)
}

// castShape sets up the shape of a valid capsule and a move that is not zero.
func castShape[T broadside.Float, V broadside.Vec[T]](shape *abi.Capsule[T, V], c *broadside.Capsule[T, V], delta *V) {
	z, travel := geom.Unit(geom.Of[T](delta).Wide())
	x, y := basis(z, len(c.A))
	axis := geom.Of[T](&c.B).Wide().Sub(geom.Of[T](&c.A).Wide())
	// Turn the frame about Z until the axis has no Y.
	turn, across := geom.Unit(vec{X: axis.Dot(x), Y: axis.Dot(y)})
	if across > 0 {
		x, y = x.Scale(turn.X).Add(y.Scale(turn.Y)), y.Scale(turn.X).Sub(x.Scale(turn.Y))
	}
	along, length := geom.Unit(vec{X: across, Z: axis.Dot(z)})
	geom.Put[T](&shape.Axis, axis)
	shape.AxisX, shape.AxisZ = T(across), T(axis.Dot(z))
	shape.AlongX, shape.AlongZ = T(along.X), T(along.Z)
	shape.Length = T(length)
	geom.Put[T](&shape.X, x)
	geom.Put[T](&shape.Y, y)
	geom.Put[T](&shape.Z, z)
	shape.A, shape.Radius, shape.Travel = c.A, c.Radius, T(travel)
}

// basis completes a direction of unit length to a frame, as Duff and others (2017) do. In 2D, y is zero.
func basis(z vec, dims int) (x, y vec) {
	if dims == 2 {
		return vec{X: z.Y, Y: -z.X}, vec{}
	}
	sign := math.Copysign(1, z.Z)
	a := -1 / (sign + z.Z)
	b := float64(z.X * z.Y * a)
	return vec{X: 1 + float64(sign*z.X*z.X*a), Y: float64(sign * b), Z: float64(-sign * z.X)}, vec{X: b, Y: sign + float64(z.Y*z.Y*a), Z: -z.Y}
}

// squareTo returns a direction of unit length that is at a right angle to v.
func squareTo(v vec) vec {
	square := vec{X: -v.Y, Y: v.X}
	if math.Abs(v.Z) >= math.Abs(v.X) && v.Z != 0 {
		square = vec{Y: v.Z, Z: -v.Y}
	}
	if square, length := geom.Unit(square); length > 0 {
		return square
	}
	return vec{Y: 1}
}
