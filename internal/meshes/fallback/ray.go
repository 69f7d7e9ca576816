package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// ray returns the t at which a ray meets a face. If rounding could have decided whether it does, or could
// have moved t by half of abi.RayMargin, the face is in doubt. So the caller's exact arithmetic makes every close call.
func ray[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int) T {
	dir, normal := geom.Of[T](&w.Dir), leaf.Normal(lane)
	m := leaf.Corner(0, lane).Sub(geom.Of[T](&w.Origin))
	approach := normal.Dot(dir)
	var inside, outside bool
	if len(w.Origin) == 2 {
		outside, inside = signs(segmentSides(m, leaf.Corner(1, lane).Sub(geom.Of[T](&w.Origin)), dir, w.Blur))
	} else {
		inside, outside = signs(triangleSides(w, leaf, lane, m, approach))
	}
	if outside {
		return query.Inf[T]()
	}

	terms := geom.Vec[T]{X: T(normal.X * m.X), Y: T(normal.Y * m.Y), Z: T(normal.Z * m.Z)}
	height := terms.X + terms.Y + terms.Z
	steps := height / approach
	t := T(steps*w.Per) + 0
	// Times PlaneNoise, this bounds the error of steps, as a height.
	bulk := terms.Magnitude() + abi.Tiny[T]() + T(geom.Abs(steps)*w.Spread)
	sharp := bulk*(2*abi.PlaneNoise[T]()/abi.RayMargin[T]()) < geom.Abs(height)
	early := T(bulk*abi.PlaneNoise[T]())*w.Per < (w.Start-t)*geom.Abs(approach)
	switch {
	case inside && t < w.Start && (sharp || early):
		return query.Inf[T]()
	case inside && sharp:
		return t
	}
	return abi.Doubt
}

// signs reports whether the numbers from least to most surely have one sign, and whether they surely have both.
func signs[T broadside.Float](least, most, noise T) (same, mixed bool) {
	noise += abi.Tiny[T]()
	return noise < least || most < -noise, least < -noise && noise < most
}

// triangleSides finds the side of each edge on which the ray passes, as Möller and Trumbore do, and a bound on the
// error. The ray is inside if all are the same. m is the way to the first corner.
func triangleSides[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int, m geom.Vec[T], approach T) (least, most, noise T) {
	first, turn := leaf.Corner(0, lane), geom.Of[T](&w.Dir).Cross(m)
	a := turn.Dot(leaf.Corner(1, lane).Sub(first))
	b := turn.Dot(first.Sub(leaf.Corner(2, lane)))
	c := T(approach*leaf.Row(abi.ScaleRow)[lane&7]) - a - b
	// In this order, the bound overflows before a side can.
	size := leaf.Row(abi.SizeRow)[lane&7]
	bound := T((m.Magnitude()+size)*(w.Spread+w.Spread)) * size
	return min(a, b, c), -min(-a, -b, -c), T(bound*(abi.SideNoise3/2*abi.Epsilon[T]())) + T(size*w.Blur)
}

// segmentSides finds the side of the ray on which each corner lies, given the ways to them, and a bound on
// the error. The ray is inside if they differ.
func segmentSides[T broadside.Float](m, n, dir geom.Vec[T], blur T) (least, most, noise T) {
	mLeft, mRight, nLeft, nRight := T(m.X*dir.Y), T(m.Y*dir.X), T(n.X*dir.Y), T(n.Y*dir.X)
	bound := geom.Abs(mLeft) + geom.Abs(mRight) + (geom.Abs(nLeft) + geom.Abs(nRight))
	return min(mLeft-mRight, nLeft-nRight), -min(mRight-mLeft, nRight-nLeft), T(bound*(abi.SideNoise2*abi.Epsilon[T]())) + blur
}
