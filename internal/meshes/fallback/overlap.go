package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// overlap returns +Inf for a face that is surely beyond a capsule's radius. If rounding could hide a touch, or
// spoil the contact, it returns abi.Doubt. Otherwise it writes the contact to a lane of the capsule, and returns 0.
func overlap[T broadside.Float, V broadside.Vec[T]](c *abi.Capsule[T, V], f *face[T], lane int) T {
	epsilon := abi.Epsilon[T]()
	a, way := geom.Of[T](&c.A), geom.Of[T](&c.Z)
	var reach T // a bound on the size of all coordinates, measured from a
	for k := range len(c.A) {
		reach = query.Max(query.Max(c.A[k]-f.low[k], f.high[k]-c.A[k]), reach)
	}
	reach += c.Length
	off, rimStep := nearestOnRim(c, f, T(reach*(abi.CornerNoise*epsilon))*c.Radius)
	toRim := geom.Sqrt(off.Dot(off))

	// The point of the axis that is nearest to the plane is nearer than the rim, if it is over the face.
	unit := f.normal.Over(geom.Sqrt(f.normal.Dot(f.normal)))
	height := unit.Dot(a.Sub(f.corner[0]))
	rise := unit.Dot(way)
	step := geom.Clamp(-height/(rise+0), c.Length)
	height += T(step * rise)
	inside := leastInward(f, a, way.Scale(step))
	over, toPlane := inside > 0, geom.Abs(height)
	noise := T(reach * (abi.FrameNoise * epsilon))
	if near := toRim <= c.Radius+noise || over && toPlane <= c.Radius+noise; !near {
		return query.Inf[T]()
	}

	gap, normal, least := toPlane, unit, noise
	switch {
	case !over:
		gap, normal, step = toRim, off.Over(toRim), rimStep
		least = query.Max(reach*abi.RimReach, c.Radius*abi.RimRadius)
	case height < 0:
		normal = unit.Neg()
	}
	span := T(4 * reach) // its square overflows no later than that of an edge does
	margin := T(T(span*span)*(abi.InwardNoise*epsilon)) + abi.Tiny[T]()
	if sure := margin < geom.Abs(inside) && least < gap && gap < c.Radius-noise; !sure {
		return abi.Doubt
	}
	c.Depth[lane], c.Facing[lane] = c.Radius-gap, f.normal.Dot(normal)
	normals, points := normal.Array(), a.Add(way.Scale(step)).Sub(normal.Scale(gap)).Array()
	for k := range len(c.A) {
		// The box puts the point exactly on a face that is square to an axis.
		c.Normal[k][lane], c.Point[k][lane] = normals[k], query.Min(query.Max(points[k], f.low[k]), f.high[k])
	}
	return 0
}

// nearestOnRim returns the way to a capsule's axis from the nearest edge, and how far along the axis that leads.
// A point between two corners counts as nearer by a bias, since rounding ties it with a corner that is well to its side.
func nearestOnRim[T broadside.Float, V broadside.Vec[T]](c *abi.Capsule[T, V], f *face[T], bias T) (best geom.Vec[T], bestStep T) {
	a, way := geom.Of[T](&c.A), geom.Of[T](&c.Z)
	var least T
	for i := range f.edges {
		m, e := a.Sub(f.corner[i]), f.corner[next[i]].Sub(f.corner[i])
		// Find the point of the edge that is nearest to the axis's line, and the point of the axis beside that.
		n := a.Sub(f.corner[next[i]])
		z, nextZ := m.Dot(way), n.Dot(way)
		flat := m.Sub(way.Scale(z))
		across := flat.Sub(n.Sub(way.Scale(nextZ)))
		along := geom.Clamp(flat.Dot(across)/across.Dot(across), 1)
		step := geom.Clamp(T(along*(z-nextZ))-z, c.Length)
		m = m.Add(way.Scale(step))

		// Then find the point of the edge that is nearest to that.
		along = m.Dot(e) / e.Dot(e)
		clamped := geom.Clamp(along, 1)
		off := m.Sub(e.Scale(clamped))
		key := off.Dot(off)
		if along == clamped {
			key -= T(bias)
		}
		if i == 0 || key < least {
			best, bestStep, least = off, step, key
		}
	}
	return best, bestStep
}

// leastInward returns the least inward of a triangle's edges, or the like for a segment's ends.
func leastInward[T broadside.Float](f *face[T], a, offset geom.Vec[T]) T {
	if f.edges == 3 {
		return query.Min(query.Min(inward(f, 0, a, offset), inward(f, 1, a, offset)), inward(f, 2, a, offset))
	}
	e := f.corner[1].Sub(f.corner[0])
	along := e.Dot(a.Sub(f.corner[0]).Add(offset))
	return query.Min(along, e.Dot(e)-along)
}
