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

// inward returns how far a+offset lies inside an edge of a triangle, times the lengths of edge and normal.
func inward[T broadside.Float](f *face[T], edge int, a, offset geom.Vec[T]) T {
	from := f.corner[edge]
	return f.normal.Dot(f.corner[next[edge]].Sub(from).Cross(a.Sub(from).Add(offset)))
}
