package meshes

import (
	"math"

	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/exact"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// instance is a mesh in a place.
//
// The fast way to search it is to take the query into the mesh's own space. That serves a ray unless
// the transform is nearly flat, and a sphere or a capsule if the transform keeps shapes. All other
// queries take the faces into the world instead.
type instance[T broadside.Float, V broadside.Vec[T]] struct {
	mesh     *Mesh[T, V]
	id       int32
	category uint32
	placement[T, V]
}

// placement is a transform, and what a search needs to know of it.
type placement[T broadside.Float, V broadside.Vec[T]] struct {
	mirrored bool
	steady   bool        // the inverse adds little rounding
	square   float64     // the square of the scale if the transform is steady and keeps shapes, or else 0
	inverse  [3]vec      // rows, if steady
	roundoff roundoff[T] // if steady
	at       broadside.Transform[T, V]
}

// set reports whether a transform has an inverse.
func (p *placement[T, V]) set(at *broadside.Transform[T, V]) bool {
	p.at, p.square = *at, 0
	x, y, z, _ := columns(at)
	xx, yy, zz := x.Dot(x), y.Dot(y), z.Dot(z)
	if len(at.X) == 2 {
		z, zz = vec{Z: 1}, 1
	}
	yz := y.Cross(z)
	det := x.Dot(yz)
	// The volume of the columns is at least a sixteenth of what it would be if they were at right angles.
	p.steady = 256*det*det >= xx*yy*zz && xx >= 0x1p-40 && yy >= 0x1p-40 && zz >= 0x1p-40 && xx+yy+zz <= 0x1p40
	if !p.steady {
		if !query.FiniteVec[T](&at.X) || !query.FiniteVec[T](&at.Y) || !query.Finite(z.Reach()) {
			return false
		}
		sign := exact.Sign(&exact.Arrow{To: tamed(x)}, &exact.Arrow{To: tamed(y)}, &exact.Arrow{To: tamed(z)})
		p.mirrored = sign < 0
		return sign != 0
	}
	p.mirrored = det < 0
	per := 1 / det
	p.inverse[0], p.inverse[1], p.inverse[2] = yz.Scale(per), z.Cross(x).Scale(per), x.Cross(y).Scale(per)
	if len(at.X) == 2 {
		zz = xx
	}
	// A turn that was computed in T is off by a few roundings.
	uneven := math.Abs(xx-yy) + math.Abs(xx-zz) + math.Abs(x.Dot(y)) + math.Abs(y.Dot(z)) + math.Abs(z.Dot(x))
	if uneven <= 32*float64(abi.Epsilon[T]())*xx {
		p.square = xx
	}
	return true
}

// tamed scales a column by a power of two, so that a determinant does not overflow.
func tamed(v vec) vec {
	_, power := math.Frexp(v.Reach())
	return vec{X: math.Ldexp(v.X, -power), Y: math.Ldexp(v.Y, -power), Z: math.Ldexp(v.Z, -power)}
}

// columns returns a transform in float64. In 2D, z is zero.
func columns[T broadside.Float, V broadside.Vec[T]](at *broadside.Transform[T, V]) (x, y, z, origin vec) {
	if len(at.Z) == 3 {
		z = geom.Of[T](&at.Z).Wide()
	}
	return geom.Of[T](&at.X).Wide(), geom.Of[T](&at.Y).Wide(), z, geom.Of[T](&at.Origin).Wide()
}

// hull is a box and a ball around a mesh. Their margins cover the rounding of a transform, and of a query in the mesh's space.
type hull struct {
	center, half vec
	radius       float64
}

func (m *Mesh[T, V]) setHull(vertices []V, indices []int) {
	lo, hi := geom.Of[T](&m.bounds.Min).Wide().Scale(0.5), geom.Of[T](&m.bounds.Max).Wide().Scale(0.5)
	center, half := hi.Add(lo), hi.Sub(lo)
	square := 0x1p-1000 // for what underflows
	for _, i := range indices {
		off := geom.Of[T](&vertices[i]).Wide().Sub(center)
		square = query.Max(off.Dot(off), square)
	}
	epsilon := float64(abi.Epsilon[T]())
	margin := half.Add(abs(center)).Scale(8 * epsilon)
	m.hull = hull{center, half.Add(margin), float64(math.Sqrt(square)*(1+float64(64*epsilon))) + margin.Magnitude()}
}

// enclose sets to around a hull in this place, and reports whether that is finite.
func (p *placement[T, V]) enclose(to *broadside.Box[T, V], h *hull) bool {
	radius := math.Inf(1)
	if p.square > 0 { // the corners of a turned box stick out further than a round mesh does
		radius = float64(h.radius * math.Sqrt(p.square))
	}
	finite := true
	for k := range len(to.Min) {
		row, origin := vec{X: float64(p.at.X[k]), Y: float64(p.at.Y[k])}, float64(p.at.Origin[k])
		if len(to.Min) == 3 {
			row.Z = float64(p.at.Z[k])
		}
		margin := float64(math.Abs(origin)*float64(8*abi.Epsilon[T]())) + float64(abi.Tiny[T]())
		center, half := row.Dot(h.center)+origin, min(abs(row).Dot(h.half), radius)+margin
		to.Min[k], to.Max[k] = T(center-half)+0, T(center+half)+0
		finite = finite && math.Abs(center)+half <= float64(query.Largest[T]())
	}
	return finite
}

func abs(v vec) vec { return vec{X: math.Abs(v.X), Y: math.Abs(v.Y), Z: math.Abs(v.Z)} }

// localWay takes a direction into the mesh's space.
func (p *placement[T, V]) localWay(to *V, way vec) {
	geom.Put[T](to, vec{X: p.inverse[0].Dot(way), Y: p.inverse[1].Dot(way), Z: p.inverse[2].Dot(way)})
}

// localPoint takes a point into the mesh's space.
func (p *placement[T, V]) localPoint(to, point *V) {
	p.localWay(to, geom.Of[T](point).Wide().Sub(geom.Of[T](&p.at.Origin).Wide()))
}

// worldNormal takes a normal into the world. Each side of a face stays that side, even in a mirror.
func (p *placement[T, V]) worldNormal(n vec) vec {
	n, _ = geom.Unit(p.inverse[0].Scale(n.X).Add(p.inverse[1].Scale(n.Y)).Add(p.inverse[2].Scale(n.Z)))
	return n
}

func (p *placement[T, V]) worldDistSq(local T) T { return T(float64(local) * p.square) }

// worldHit takes a hit from the mesh's space into the world, all but its DistSq.
func (p *placement[T, V]) worldHit(h *Hit[T, V]) {
	x, y, z, origin := columns(&p.at)
	point := geom.Of[T](&h.Point).Wide()
	geom.Put[T](&h.Point, x.Scale(point.X).Add(y.Scale(point.Y)).Add(z.Scale(point.Z)).Add(origin))
	geom.Put[T](&h.Normal, p.worldNormal(geom.Of[T](&h.Normal).Wide()))
	if h.Depth != 0 {
		h.Depth = T(float64(h.Depth) * math.Sqrt(p.square))
	}
}

// localCapsule takes a capsule into the mesh's space. It is false if that way does not serve.
func (p *placement[T, V]) localCapsule(to, c *broadside.Capsule[T, V]) bool {
	if p.square == 0 {
		return false
	}
	p.localPoint(&to.A, &c.A)
	p.localPoint(&to.B, &c.B)
	to.Radius = T(float64(c.Radius) / math.Sqrt(p.square))
	return validCapsule(to)
}

// localize fills a probe with one in the mesh's space. It is false if that way does not serve.
func (in *instance[T, V]) localize(to, from *probe[T, V]) bool {
	p, q := &in.placement, &from.Params
	switch {
	case from.isRay():
		return in.localRay(&to.Params, &to.world, q, q.Reach())
	case p.square == 0:
		return false
	case from.isCapsule:
		to.isCapsule, to.Mask, to.Range = true, q.Mask, q.Range
		p.localWay(&to.Dir, geom.Of[T](&q.Dir).Wide())
		c := &to.capsule
		if !p.localCapsule(c, &from.capsule) {
			return false
		}
		if q.Shape == query.Slab { // a capsule that is thinner than its rounding could end beyond a face
			c.Radius = max(c.Radius, 2*abi.Epsilon[T]()*max(geom.Of[T](&c.A).Reach(), geom.Of[T](&c.B).Reach()))
		}
		return query.FiniteVec[T](&to.Dir)
	case q.Shape == query.Sphere:
		var ball query.Ball[T, V]
		to.Shape = query.Invalid
		p.localPoint(&ball.Center, &q.A)
		to.SetSphere(&ball)
		to.Mask, to.Range[1] = q.Mask, T(float64(q.Reach())/p.square)
		if p.worldDistSq(to.Reach()) > q.Reach() {
			to.Range[1] = -query.Next(-to.Reach())
		}
		return to.Shape == query.Sphere
	}
	return false
}
