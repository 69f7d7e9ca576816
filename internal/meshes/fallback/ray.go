package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// ray returns the t at which a ray meets a face. If rounding could have decided whether it does,
// the face is in doubt. So the caller's exact arithmetic makes every close call.
func ray[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int) T {
	var inside, outside bool
	if len(w.From) == 2 {
		inside, outside = throughSegment(w, leaf, lane)
	} else {
		inside, outside = throughTriangle(w, leaf, lane)
	}
	if outside {
		return query.Inf[T]()
	}
	entry, exit := Span(w, leaf, lane)
	switch {
	case query.Max(entry, w.Start) > query.Min(exit, w.Best):
		return query.Inf[T]()
	case !inside:
		return abi.Doubt
	}
	normal := leaf.Normal(lane)
	t := normal.Dot(leaf.Corner(0, lane).Sub(geom.Of[T](&w.From))) / (normal.Dot(geom.Of[T](&w.Dir)) + 0)
	t = query.Min(query.Max(t, entry), exit)
	if t < w.Start {
		return query.Inf[T]()
	}
	return t + 0
}

// throughTriangle shears the corners so that the ray runs along an axis, as Woop, Benthin and Wald (2013) do.
// The ray is inside if it lies on the same side of all three edges.
func throughTriangle[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int) (inside, outside bool) {
	lane &= abi.Lanes - 1
	xRow, yRow, zRow := int(w.Axes[0]/query.RowStep), int(w.Axes[1]/query.RowStep), int(w.Axes[2]/query.RowStep)
	shear := func(corner int) (x, y, z T) {
		z = leaf.Row(zRow + corner)[lane] - w.Eye[len(w.Eye)-1]
		x = leaf.Row(xRow + corner)[lane] - w.Eye[0] - T(z*w.Shear[0])
		y = leaf.Row(yRow + corner)[lane] - w.Eye[1] - T(z*w.Shear[1])
		return x, y, z
	}
	x0, y0, z0 := shear(0)
	x1, y1, z1 := shear(1)
	x2, y2, z2 := shear(2)
	a, b, c := T(x2*y1)-T(y2*x1), T(x0*y2)-T(y0*x2), T(x1*y0)-T(y1*x0)
	least, most := min(a, b, c), -min(-a, -b, -c)

	width := -min(x0, -x0, y0, -y0, min(x1, -x1, y1, -y1), min(x2, -x2, y2, -y2))
	size := width - min(z0, -z0, z1, -z1, z2, -z2)
	// The factor 4 makes the bound overflow before an edge function can.
	unit := abi.ShearNoise * abi.Epsilon[T]()
	noise := T(T(size*4)*(width+T(size*unit))*(unit/4)) + abi.Tiny[T]()
	return noise < least || most < -noise, least < -noise && noise < most
}

// throughSegment finds the side of the ray on which each corner lies. The ray is inside if they differ.
func throughSegment[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], leaf *abi.Leaf[T, V], lane int) (inside, outside bool) {
	var side, size [2]T
	for corner := range side {
		m := leaf.Corner(corner, lane).Sub(geom.Of[T](&w.From))
		left, right := T(m.X*w.Dir[1]), T(m.Y*w.Dir[0])
		side[corner], size[corner] = left-right, geom.Abs(left)+geom.Abs(right)
	}
	least, most := min(side[0], side[1]), -min(-side[0], -side[1])
	noise := T((size[0]+size[1])*(abi.SideNoise*abi.Epsilon[T]())) + abi.Tiny[T]()
	return least < -noise && noise < most, noise < least || most < -noise
}
