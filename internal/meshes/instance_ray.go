package meshes

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// A ray is rounded on its way into a mesh's space, and a vertex on its way into the world. So a ray at the seam
// of two instances could miss each of them in its own space. To prevent that, a search of an instance leaves in doubt
// every face that the ray passes within those roundings. If the ray misses such a face, it is tried again in the world.

// roundoff bounds those roundings, in the mesh's space.
type roundoff[T broadside.Float] struct {
	ofVertices geom.Vec[T]
	perLength  T // what a query adds on each axis, for each unit of its distance from the mesh's origin
}

// setRoundoff is for a steady placement of a mesh with some hull.
func (p *placement[T, V]) setRoundoff(h *hull) {
	x, y, z, origin := columns(&p.at)
	x, y, z = abs(x), abs(y), abs(z)
	rows := [3]vec{abs(p.inverse[0]), abs(p.inverse[1]), abs(p.inverse[2])}
	epsilon, ones := float64(abi.Epsilon[T]()), vec{X: 1, Y: 1, Z: 1}
	condition := float64(rows[0].Add(rows[1]).Add(rows[2]).Dot(ones) * x.Add(y).Add(z).Dot(ones))
	ofInverse := float64(condition * abi.InverseNoise)
	p.roundoff.perLength = T(float64(abi.LocalNoise*epsilon) + ofInverse)

	farthest := abs(h.center).Add(h.half)
	terms := x.Scale(farthest.X).Add(y.Scale(farthest.Y)).Add(z.Scale(farthest.Z)) // of the sums in Apply
	inWorld := terms.Scale(abi.ApplyNoise).Add(abs(origin)).Scale(epsilon)
	least := float64(ofInverse*farthest.Dot(ones)) + float64(abi.Tiny[T]())
	p.roundoff.ofVertices = geom.Vec[T]{X: T(rows[0].Dot(inWorld) + least), Y: T(rows[1].Dot(inWorld) + least), Z: T(rows[2].Dot(inWorld) + least)}
}

// at returns the roundoff on each axis, for a query that starts at a point.
func (d *roundoff[T]) at(point geom.Vec[T]) geom.Vec[T] {
	ofQuery := T(point.Magnitude() * d.perLength)
	return d.ofVertices.Add(geom.Vec[T]{X: ofQuery, Y: ofQuery, Z: ofQuery})
}

// worldRay is a ray in the world, and the instance that it searches. The search of a plain mesh has nil.
type worldRay[T broadside.Float, V broadside.Vec[T]] struct {
	instance    *instance[T, V]
	origin, dir V
}

// localRay fills a query with a ray in the mesh's space, with a new reach, and fills world. It is false if
// that way does not serve.
func (in *instance[T, V]) localRay(to *query.Params[T, V], world *worldRay[T, V], q *query.Params[T, V], reach T) bool {
	if !in.steady {
		return false
	}
	world.instance = in
	world.origin = q.A
	world.dir = q.Dir
	from, way := geom.Of[T](&q.A).Wide().Sub(geom.Of[T](&in.at.Origin).Wide()), geom.Of[T](&q.Dir).Wide()
	var zero T // or NaN, if a number is not finite
	for k := range len(q.A) {
		row := &in.inverse[k]
		origin, dir := T(row.Dot(from)), T(row.Dot(way))
		to.A[k], to.B[k] = origin, origin
		to.Aim(k, dir)
		zero += T(origin*0) + T(dir*0)
	}
	to.Shape, to.Fault, to.Mask, to.Skip, to.Range[0], to.Range[1] = query.Slab, query.Unset, q.Mask, -1, q.Start(), reach
	return zero == 0
}

// widen makes the walker of a ray open all that the ray passes within the roundoff of.
func widen[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], q *query.Params[T, V], d *roundoff[T]) {
	origin := geom.Of[T](&q.A)
	by := d.at(origin)
	w.Blur = (by.X + by.Y + by.Z) * w.Spread * abi.EdgeLength
	along := geom.Vec[T]{X: geom.WithSign(by.X, q.Dir[0]), Y: geom.WithSign(by.Y, q.Dir[1]), Z: geom.WithSign(by.Z, q.Dir[len(q.Dir)-1])}
	geom.Put[T](&w.From, origin.Add(along))
	geom.Put[T](&w.To, origin.Sub(along))
}

// meets is facet.meetsRay for a face of the instance, as it lies in the world.
func (r *worldRay[T, V]) meets(addr abi.Addr, tolerance float64) (t float64, ok bool) {
	var f facet
	load(&f, r.instance.mesh.leaf(addr.Leaf()), addr.Lane())
	r.instance.placeCorners(&f, addr)
	return f.meetsRay(geom.Of[T](&r.origin).Wide(), geom.Of[T](&r.dir).Wide(), tolerance)
}
