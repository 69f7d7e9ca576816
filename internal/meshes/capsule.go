package meshes

import (
	"math"
	"slices"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// validCapsule is Capsule.Err() == nil, without the message.
func validCapsule[T broadside.Float, V broadside.Vec[T]](c *broadside.Capsule[T, V]) bool {
	return query.FiniteVec[T](&c.A) && query.FiniteVec[T](&c.B) && c.Radius >= 0 && query.Finite(c.Radius)
}

// startOverlaps sets a walker up for a valid capsule that stands still, and returns the search.
func (m *Mesh[T, V]) startOverlaps(w *abi.Walker[T, V], shape *abi.Capsule[T, V], c *broadside.Capsule[T, V], mask uint32) abi.Search {
	m.begin(w, mask, -1)
	for k := range len(c.A) {
		w.From[k], w.To[k] = min(c.A[k], c.B[k]), max(c.A[k], c.B[k])
	}
	w.Best = query.Min(c.Radius*c.Radius*(1+8*abi.Epsilon[T]()), query.Largest[T]())

	axis := geom.Of[T](&c.B).Wide().Sub(geom.Of[T](&c.A).Wide())
	way, length := geom.Unit(axis)
	if length == 0 {
		way = vec{Y: 1}
	}
	frame(shape, way, vec{})
	geom.Put[T](&shape.Axis, axis)
	shape.A, shape.Length, shape.Radius = c.A, T(length), c.Radius
	return abi.EachOverlap
}

// AppendOverlaps appends the faces that a capsule touches, deepest first.
func (m *Mesh[T, V]) AppendOverlaps(dst []Hit[T, V], c *broadside.Capsule[T, V], mask uint32) []Hit[T, V] {
	if !validCapsule(c) {
		return dst
	}
	var w abi.Walker[T, V]
	var shape abi.Capsule[T, V]
	search := m.startOverlaps(&w, &shape, c, mask)
	a, b := geom.Of[T](&c.A).Wide(), geom.Of[T](&c.B).Wide()
	before := len(dst)
	for m.advance(search, &w, &shape) {
		leaf, lane := m.leaf(w.Leaf), takeLane(&w)
		var f facet
		load(&f, leaf, lane)
		if touch := f.segmentContact(a, b); touch.gap <= float64(c.Radius) {
			dst = append(dst, Hit[T, V]{Face: int32(leaf.Faces[lane]), Depth: T(float64(c.Radius) - touch.gap)})
			setContact(&dst[len(dst)-1], touch)
		}
	}
	slices.SortFunc(dst[before:], CompareOverlaps)
	return dst
}

// Cast finds the first face that stops a capsule as it moves by t*delta, for t from 0 to a limit of
// at most 1. On a miss it leaves hit alone.
func (m *Mesh[T, V]) Cast(c *broadside.Capsule[T, V], delta *V, mask uint32, limit T, hit *Hit[T, V]) bool {
	if !validCapsule(c) || !query.FiniteVec[T](delta) {
		return false
	}
	var w abi.Walker[T, V]
	var shape abi.Capsule[T, V]
	search := m.startCast(&w, &shape, c, delta, mask, limit)
	a, b, move := geom.Of[T](&c.A).Wide(), geom.Of[T](&c.B).Wide(), geom.Of[T](delta).Wide()
	travel := float64(shape.Travel)

	// A move that is along a face but for rounding does not go deeper, unless that would add up.
	epsilon := float64(abi.Epsilon[T]())
	level := min(float64(4*epsilon*travel), float64(c.Radius)/1024) + float64(travel*0x1p-50)
	var f facet
	for m.advance(search, &w, &shape) {
		leaf, lane := m.leaf(w.Leaf), takeLane(&w)
		if t := w.Dist[lane]; t != abi.Doubt {
			offer(&w, leaf, lane, t)
			continue
		}
		// The line of the move met the face at the start or before. If the capsule still draws nearer, it is in the face.
		load(&f, leaf, lane)
		if f.segmentContact(a, b).normal.Dot(move) < -level {
			offer(&w, leaf, lane, 0)
		}
	}
	if w.Face == abi.NoFace {
		return false
	}

	load(&f, m.leaf(w.Addr.Leaf()), w.Addr.Lane())
	*hit = Hit[T, V]{Face: int32(w.Face), Entry: w.Best}
	if w.Best > 0 {
		// Rounding could put the axis of a very thin capsule beyond the face, so look from a little before.
		t := float64(w.Best)
		noise := float64((float64(t*travel) + a.Sub(f.corner[0]).Reach()) * 4 * epsilon)
		move = move.Scale(t - max(noise-float64(c.Radius), 0)/travel)
		a, b = a.Add(move), b.Add(move)
	}
	touch := f.segmentContact(a, b)
	setContact(hit, touch)
	if w.Best == 0 {
		hit.Depth = T(max(float64(c.Radius)-touch.gap, 0))
	}
	return true
}

// startCast sets a walker up for a valid capsule and move, and returns the search.
func (m *Mesh[T, V]) startCast(w *abi.Walker[T, V], shape *abi.Capsule[T, V], c *broadside.Capsule[T, V], delta *V, mask uint32, limit T) abi.Search {
	m.begin(w, mask, -1)
	aimCapsule(w, c, delta)
	w.Best = limit
	way, travel := geom.Unit(geom.Of[T](delta).Wide())
	if travel == 0 { // it goes no deeper
		w.Next = abi.Done
	}
	axis := geom.Of[T](&c.B).Wide().Sub(geom.Of[T](&c.A).Wide())
	x := frame(shape, way, axis)
	shape.A, shape.Radius, shape.Travel = c.A, c.Radius, T(travel)
	along, length := geom.Unit(axis)
	if length == 0 {
		return abi.FirstBall
	}
	geom.Put[T](&shape.Axis, axis)
	shape.AxisX, shape.AxisZ = T(max(axis.Dot(x), 0)), T(axis.Dot(way))
	shape.AlongX, shape.AlongZ = T(max(along.Dot(x), 0)), T(along.Dot(way))
	shape.Length = T(length)
	return abi.FirstCapsule
}

// aimCapsule sets the slab test up for a box around a capsule.
func aimCapsule[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], c *broadside.Capsule[T, V], delta *V) {
	slack := abi.SlabSlack * abi.Epsilon[T]()
	for k := range len(c.A) {
		low, high := min(c.A[k], c.B[k]), -min(-c.A[k], -c.B[k])
		pad := c.Radius + T((c.Radius-min(low, -high))*(2*abi.Epsilon[T]()))
		// The leading side meets the near side of a box. Which that is cannot be predicted, so there is no branch on it.
		sides := [2]T{min(high+pad, query.Largest[T]()), -min(pad-low, query.Largest[T]())}
		back := math.Float64bits(float64((*delta)[k])) >> 63
		w.From[k], w.To[k] = sides[back], sides[back^1]
		w.Near[k], w.Far[k] = query.RowStep*uint8(k+int(back)*len(c.A)), query.RowStep*uint8(k+int(back^1)*len(c.A))
		inverse := 1 / (*delta)[k]
		w.InvNear[k], w.InvFar[k] = inverse*(1-slack), inverse*(1+slack)
	}
}
