package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/exact"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// arrows returns two vectors whose cross product is the face's normal.
func (f *facet) arrows() (first, second exact.Arrow) {
	first = exact.Arrow{From: f.corner[0], To: f.corner[1]}
	if f.isSegment() {
		return first, exact.Arrow{To: vec{Z: 1}}
	}
	return first, exact.Arrow{From: f.corner[0], To: f.corner[2]}
}

// side returns exactly whether p lies in front of the face's plane (1), on it (0) or behind it (-1).
func (f *facet) side(p vec) int {
	first, second := f.arrows()
	return exact.Sign(&exact.Arrow{From: f.corner[0], To: p}, &first, &second)
}

// meetsRay decides exactly whether the line of a ray meets the face, and not edge-on. It returns the t,
// to within twice a relative tolerance.
func (f *facet) meetsRay(origin, dir vec, tolerance float64) (t float64, ok bool) {
	way := exact.Arrow{To: dir}
	to := [3]exact.Arrow{{From: origin, To: f.corner[0]}, {From: origin, To: f.corner[1]}, {From: origin, To: f.corner[2]}}
	var least, most int
	if f.isSegment() {
		up := exact.Arrow{To: vec{Z: 1}}
		a, b := exact.Sign(&way, &to[0], &up), -exact.Sign(&way, &to[1], &up)
		least, most = min(a, b), max(a, b)
	} else {
		for i := 0; i < 3 && least*most == 0; i++ {
			sign := exact.Sign(&way, &to[i], &to[next[i]])
			least, most = min(least, sign), max(most, sign)
		}
	}
	if least*most < 0 || least|most == 0 {
		return 0, false
	}
	first, second := f.arrows()
	return exact.Ratio(&to[0], &way, &first, &second, tolerance), true
}

// describeRay fills in the hit of a ray. It moves the point onto the face's plane, from which t's rounding takes it.
func describeRay[T broadside.Float, V broadside.Vec[T]](hit *Hit[T, V], w *abi.Walker[T, V], q *query.Params[T, V], leaf *abi.Leaf[T, V], lane int, t T) {
	// Leaf.Normal and Leaf.Corner are too long to inline.
	dims := len(q.A)
	lane &= abi.Lanes - 1
	normal := geom.Vec[T]{X: leaf.Row(dims * dims)[lane], Y: leaf.Row(dims*dims + 1)[lane]}
	corner := geom.Vec[T]{X: leaf.Row(0)[lane], Y: leaf.Row(dims)[lane]}
	if dims == 3 {
		normal.Z, corner.Z = leaf.Row(11)[lane], leaf.Row(6)[lane]
	}
	way := geom.Of[T](&w.Dir)
	square := normal.Dot(normal)
	point := geom.Of[T](&q.A).Add(geom.Of[T](&q.Dir).Scale(t))
	if square == 0 {
		// The normal has underflowed, or the face has an area only in the world. So it has no plane to move the point onto.
		normal, square, corner = way.Neg(), way.Dot(way), point
	}
	back := normal.Dot(way) >= 0
	normal = normal.Scale([2]T{1, -1}[query.Bit(back)]).Over(geom.Sqrt(square))
	point = point.Sub(normal.Scale(normal.Dot(point.Sub(corner))))
	hit.ID, hit.Face = 0, int32(leaf.Faces[lane])
	hit.Entry, hit.DistSq, hit.Depth, hit.Back = t, 0, 0, back
	geom.Put[T](&hit.Point, point)
	geom.Put[T](&hit.Normal, normal)
}

// Contains reports exactly whether p is on a face, or has an odd number of them on its way out along +X.
func (m *Mesh[T, V]) Contains(p *V) (inside bool) {
	for k := range len(*p) {
		if !(m.bounds.Min[k] <= (*p)[k] && (*p)[k] <= m.bounds.Max[k]) { //nolint:staticcheck // NaN must fail
			return false
		}
	}
	var w abi.Walker[T, V]
	m.begin(&w, broadside.All, -1)
	w.From, w.To = *p, *p
	w.To[0] = m.bounds.Max[0]
	at := geom.Of[T](p).Wide()
	for m.advance(abi.EachBox, &w, nil) {
		var f facet
		load(&f, m.leaf(w.Leaf), takeLane(&w))
		if min(f.corner[0].X, f.corner[1].X, f.corner[2].X) <= at.X && f.touchesBox(at, at) {
			return true
		}
		inside = inside != f.crosses(at)
	}
	return inside
}

// crosses reports whether the way from p along +X crosses the face, which p must not be on. That way counts
// as moved aside by an endlessly small amount, so it meets no edge or corner.
func (f *facet) crosses(p vec) bool {
	a, b, c := &f.corner[0], &f.corner[1], &f.corner[2]
	if f.isSegment() {
		return passesRight(a.X, a.Y, b.X, b.Y, p.X, p.Y)
	}
	over := false
	for i, j := range next {
		over = over != passesRight(f.corner[i].Y, f.corner[i].Z, f.corner[j].Y, f.corner[j].Z, p.Y, p.Z)
	}
	return over && f.side(p)*exact.Sign2(a.Y, a.Z, b.Y, b.Z, c.Y, c.Z) < 0
}

// passesRight reports whether the segment from a to b passes on the right of p, just above p's height.
func passesRight(ax, ay, bx, by, px, py float64) bool {
	rises := by > py
	if (ay > py) == rises {
		return false
	}
	return exact.Sign2(ax, ay, bx, by, px, py) == 2*query.Bit(rises)-1
}
