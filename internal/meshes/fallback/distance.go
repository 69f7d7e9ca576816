package fallback

import (
	"github.com/broadside/broadside"
	"github.com/broadside/broadside/internal/meshes/abi"
	"github.com/broadside/broadside/internal/meshes/geom"
	"github.com/broadside/broadside/internal/query"
)

// next is the corner at which each edge ends.
var next = [3]int{1, 2, 0}

// toEdge returns the squared distance from m to the edge from 0 to e, and how far along e the point m lies.
func toEdge[T broadside.Float](m, e geom.Vec[T]) (distSq, along T) {
	along = m.Dot(e) / e.Dot(e)
	off := m.Sub(e.Scale(geom.Clamp(along, 1)))
	return off.Dot(off), along
}

// point returns the squared distance from the walker's point to a face.
func point[T broadside.Float, V broadside.Vec[T]](w *abi.Walker[T, V], f *face[T]) T {
	p := geom.Of[T](&w.From)
	rim := query.Inf[T]()
	over := true
	var along [3]T
	for i := range f.edges {
		m, e := p.Sub(f.corner[i]), f.corner[next[i]].Sub(f.corner[i])
		var distSq T
		distSq, along[i] = toEdge(m, e)
		rim = query.Min(distSq, rim)
		over = over && (f.edges == 1 || f.normal.Dot(e.Cross(m)) > 0)
	}
	if f.edges == 1 {
		over = along[0] > 0 && along[0] < 1
	} else {
		// Beyond the tip of a needle, rounding can put a point inside all edges. So rule out the corners too.
		for i, j := range next {
			over = over && (along[i] < 1 || along[j] > 0)
		}
	}
	if !over {
		return rim
	}
	height := f.normal.Dot(p.Sub(f.corner[0]))
	return query.Min(height*(height/f.normal.Dot(f.normal)), rim)
}

// inFrame returns the corners of a face in a capsule's frame, and a bound on the size of all coordinates.
func inFrame[T broadside.Float, V broadside.Vec[T]](c *abi.Capsule[T, V], f *face[T], corners *[3]geom.Vec[T]) (reach T) {
	for i := range len(c.A) {
		m := f.corner[i].Sub(geom.Of[T](&c.A))
		p := geom.Vec[T]{X: m.Dot(geom.Of[T](&c.X)), Z: m.Dot(geom.Of[T](&c.Z))}
		if len(c.A) == 3 {
			p.Y = m.Dot(geom.Of[T](&c.Y))
		}
		corners[i] = p
		reach = query.Max(geom.Abs(p.X), query.Max(geom.Abs(p.Y), query.Max(geom.Abs(p.Z), reach)))
	}
	return reach + c.Length
}

// mayOverlap reports whether a face is within a capsule's radius, or so nearly that rounding could hide it.
func mayOverlap[T broadside.Float, V broadside.Vec[T]](c *abi.Capsule[T, V], f *face[T]) bool {
	var corners [3]geom.Vec[T]
	limit := c.Radius + T(inFrame(c, f, &corners)*(abi.FrameNoise*abi.Epsilon[T]()))
	limit *= limit
	for i := range f.edges {
		p := corners[i]
		e := corners[next[i]].Sub(p)
		// Find the point of the edge that is nearest to the axis's line, and the point of the axis beside that.
		along := geom.Clamp(-(T(p.X*e.X)+T(p.Y*e.Y))/(T(e.X*e.X)+T(e.Y*e.Y)), 1)
		z := geom.Clamp(p.Z+T(along*e.Z), c.Length)
		distSq, _ := toEdge(geom.Vec[T]{X: p.X, Y: p.Y, Z: p.Z - z}, e.Neg())
		if query.Min(distSq, query.Inf[T]()) <= limit {
			return true
		}
	}
	if f.edges == 1 {
		return false
	}
	// No edge is near. That leaves the point of the axis that is nearest to the plane, if it is over the face.
	a, axis := geom.Of[T](&c.A), geom.Of[T](&c.Axis)
	height, rise := f.normal.Dot(a.Sub(f.corner[0])), f.normal.Dot(axis)
	along := geom.Clamp(-height/rise, 1)
	height += T(along * rise)
	over := height*(height/f.normal.Dot(f.normal)) <= limit
	for i := range f.edges {
		over = over && inward(f, i, a, axis.Scale(along)) > 0
	}
	return over
}

// inward returns how far a+offset lies inside an edge of a triangle, times the lengths of edge and normal.
func inward[T broadside.Float](f *face[T], edge int, a, offset geom.Vec[T]) T {
	from := f.corner[edge]
	return f.normal.Dot(f.corner[next[edge]].Sub(from).Cross(a.Sub(from).Add(offset)))
}
