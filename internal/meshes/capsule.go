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

// startOverlaps sets a walker up for a valid capsule that stands still.
func (m *Mesh[T, V]) startOverlaps(w *abi.Walker[T, V], c *broadside.Capsule[T, V], mask uint32) {
	m.begin(w, mask, -1)
	w.Best = 0
	for k := range len(c.A) {
		// Rounding keeps order, so these sides lose no box that the true ones reach.
		w.From[k], w.To[k] = min(c.A[k], c.B[k])-c.Radius, c.Radius-min(-c.A[k], -c.B[k])
	}
}

// AppendOverlaps appends the faces that a capsule touches, deepest first.
func (m *Mesh[T, V]) AppendOverlaps(dst []Hit[T, V], c *broadside.Capsule[T, V], mask uint32) []Hit[T, V] {
	if !validCapsule(c) {
		return dst
	}
	var w abi.Walker[T, V]
	m.startOverlaps(&w, c, mask)
	var shape abi.Capsule[T, V]
	overlapShape(&shape, c)
	before := len(dst)
	for m.advance(abi.EachOverlap, &w, &shape) {
		leaf := m.leaf(w.Leaf)
		for w.Lanes != 0 {
			lane := takeLane(&w)
			if w.Dist[lane] == abi.Doubt {
				dst = appendDoubtful(dst, c, leaf, lane)
				continue
			}
			dst = append(dst, Hit[T, V]{})
			hit := &dst[len(dst)-1]
			hit.Face, hit.Depth, hit.Back = int32(leaf.Faces[lane]), shape.Depth[lane], shape.Facing[lane] < 0
			geom.Put[T](&hit.Point, geom.Vec[T]{X: shape.Point[0][lane], Y: shape.Point[1][lane], Z: shape.Point[2][lane]})
			geom.Put[T](&hit.Normal, geom.Vec[T]{X: shape.Normal[0][lane], Y: shape.Normal[1][lane], Z: shape.Normal[2][lane]})
		}
	}
	if len(dst) > before+1 {
		slices.SortFunc(dst[before:], CompareOverlaps)
	}
	return dst
}

// appendDoubtful appends the overlap, if there is one, with a face that the kernel has left in doubt.
func appendDoubtful[T broadside.Float, V broadside.Vec[T]](dst []Hit[T, V], c *broadside.Capsule[T, V], leaf *abi.Leaf[T, V], lane int) []Hit[T, V] {
	var f facet
	load(&f, leaf, lane)
	if touch := f.segmentContact(geom.Of[T](&c.A).Wide(), geom.Of[T](&c.B).Wide()); touch.gap <= float64(c.Radius) {
		dst = append(dst, Hit[T, V]{Face: int32(leaf.Faces[lane]), Depth: T(float64(c.Radius) - touch.gap)})
		setContact(&dst[len(dst)-1], &touch)
	}
	return dst
}

// Cast finds the first face that stops a capsule as it moves by t*delta, for t from 0 to a limit of
// at most 1. On a miss it leaves hit alone.
func (m *Mesh[T, V]) Cast(c *broadside.Capsule[T, V], delta *V, mask uint32, limit T, hit *Hit[T, V]) bool {
	if !validCapsule(c) || !query.FiniteVec[T](delta) {
		return false
	}
	if geom.Of[T](delta).Magnitude() > query.Largest[T]()/2 {
		return m.castFar(c, delta, mask, limit, hit)
	}
	var w abi.Walker[T, V]
	m.startCast(&w, c, delta, mask, limit)
	var shape abi.Capsule[T, V]
	castShape(&shape, c, delta)
	a, b, move := geom.Of[T](&c.A).Wide(), geom.Of[T](&c.B).Wide(), geom.Of[T](delta).Wide()
	travel := float64(shape.Travel)

	// A move that is along a face but for rounding does not go deeper, unless that would add up.
	epsilon := float64(abi.Epsilon[T]())
	level := min(float64(4*epsilon*travel), float64(c.Radius)/1024) + float64(travel*0x1p-50)
	var f facet
	for m.advance(abi.FirstCapsule, &w, &shape) {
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
	if !query.Finite(touch.point.Magnitude() + touch.normal.Magnitude() + touch.gap) {
		// Coordinates far beyond their range have overflowed.
		touch = contact{point: f.corner[0], normal: f.front(), gap: float64(c.Radius)}
	}
	setContact(hit, &touch)
	if w.Best == 0 {
		hit.Depth = T(max(float64(c.Radius)-touch.gap, 0))
	}
	return true
}

// castFar is Cast for a move whose length could overflow. An eighth of it still leaves the range of coordinates.
func (m *Mesh[T, V]) castFar(c *broadside.Capsule[T, V], delta *V, mask uint32, limit T, hit *Hit[T, V]) bool {
	var eighth V
	geom.Put[T](&eighth, geom.Of[T](delta).Scale(0.125))
	if !m.Cast(c, &eighth, mask, min(8*limit, 1), hit) {
		return false
	}
	hit.Entry /= 8
	return true
}

// startCast sets a walker up for a valid capsule and move. Its slab test is that of a box around the capsule.
func (m *Mesh[T, V]) startCast(w *abi.Walker[T, V], c *broadside.Capsule[T, V], delta *V, mask uint32, limit T) {
	m.begin(w, mask, -1)
	if geom.Of[T](delta) == (geom.Vec[T]{}) { // it goes no deeper
		w.Next = abi.Done
	}
	w.Best = limit
	dims, epsilon, largest := uint8(len(c.A)), abi.Epsilon[T](), query.Largest[T]()
	for k := range len(c.A) {
		a, b, move := c.A[k], c.B[k], (*delta)[k]
		low, high := min(a, b), -min(-a, -b)
		pad := c.Radius + T((geom.Abs(a)+geom.Abs(b)+c.Radius)*(2*epsilon))
		sides := [2]T{query.Min(high+pad, largest), query.Max(low-pad, -largest)}
		// Which way the capsule moves cannot be predicted, so there is no branch on it.
		back := uint8(math.Float64bits(float64(move)) >> 63)
		w.From[k], w.To[k] = sides[back], sides[back^1]
		w.Near[k], w.Far[k] = query.RowStep*(uint8(k)+back*dims), query.RowStep*(uint8(k)+(back^1)*dims)
		inverse := 1 / move
		w.InvNear[k], w.InvFar[k] = inverse*(1-abi.SlabSlack*epsilon), inverse*(1+abi.SlabSlack*epsilon)
	}
}
